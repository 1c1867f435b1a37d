-- One row per term whose article has views and loaded day.
-- views: Views of the article and its redirects, as counted; NULL if the day has no data
-- z: The standardised views, scaled to 24 hours and levelled across sources; NULL outside the
--     window, on unusable days, and for a flat series
create or replace view word_days as
select
    series.word,
    days.day,
    case when days.hours > 0 then series.count end as views,
    series.z
from $internal.standardised as series
inner join days on series.position = days.position
where series.source = 'views'
