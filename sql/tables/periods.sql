-- One row per source and period on its timeline.
-- position: Its place in date order, from 1
-- exposure: What a count is divided by, to give a rate
-- regime: Periods that are counted alike share a number; NULL if unusable or outside the window
create table $internal.periods (
    source varchar not null,
    position integer not null,
    exposure double not null,
    regime integer
)
