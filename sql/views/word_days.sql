-- One row per term whose article has views and loaded day.
-- views: Views of the article and its redirects, as counted; NULL if the day has no data
-- z: The standardised views, scaled to 24 hours and levelled across sources; NULL outside the
--     window, on unusable days, and for a flat series
create or replace view word_days as
with counted as (
    select
        word,
        levels,
        mean,
        deviation,
        unnest(counts) as views,
        generate_subscripts(counts, 1) as position
    from $internal.series
    where source = 'views'
)

select
    counted.word,
    days.day,
    case when days.hours > 0 then counted.views end as views,
    (counted.views * 24 / days.hours * counted.levels[days.regime + 1] - counted.mean)
    / counted.deviation as z
from counted
inner join days on counted.position = days.position
