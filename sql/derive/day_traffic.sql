-- One row per day of a staged file: the views of its articles, with the most viewed capped.
-- Robots pile onto some titles, while an outage takes from them all. A cap of only a few views
-- would turn the sum into a count of titles, so the barely viewed do not lower it.
with cells as (
    select
        unnest(days) as day,
        unnest(desktop) + unnest(mobile) as views
    from $staged
    where not regexp_matches(title, $not_an_article) and not list_contains($main_pages, title)
),

totals as (
    select
        day,
        sum(views) as views,
        list_slice(max(views, 5000), 1, count(*) filter (views >= 10) // 2 + 1) as largest
    from cells
    group by day
)

select
    day::varchar as day,
    (views - list_sum(largest) + len(largest) * largest[-1])::bigint as traffic
from totals
