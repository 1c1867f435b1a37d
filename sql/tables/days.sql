-- One row per loaded day.
-- source: The kind of dump that serves the day
-- hours: How many of its 24 hours are loaded; 0 if its files have no views of the wiki
-- is_usable: Whether it may enter a series
-- reason: Why it is unusable
-- is_in_window: Whether it lies within the setting series.days
-- has_mobile: Whether its source counts mobile views
-- total_views: Views of the whole wiki; NULL if its files have none
-- other_sources: Loaded sources that also cover the day, and are not used
-- regime: Usable days that count views in the same way share a number; 0 has the most days
-- position: Its place in date order, from 1
create table days (
    day date not null,
    source varchar not null,
    hours integer not null,
    is_usable boolean not null,
    reason varchar,
    is_in_window boolean not null,
    has_mobile boolean not null,
    total_views bigint,
    other_sources varchar[] not null,
    regime integer,
    position integer not null
)
