-- What `status` says of a build without opening its database.
select
    build.is_sample,
    build.first_year,
    build.last_year,
    build.first_day,
    build.last_day,
    strftime(build.built_at, '%Y-%m-%dT%H:%M:%SZ') as built_at,
    (select count(*) from years) as year_count,
    (select count(days.total_views) from days) as day_count,
    (select count(days.total_views) filter (not days.is_usable) from days) as unusable_days
from build
