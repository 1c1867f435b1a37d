-- One row per day of a staged file of views that the file in its place has far fewer titles for.
with held as (
    select
        day,
        count(*) as titles
    from (select unnest(days) as day from $earlier) as cells
    group by day
),

offered as (
    select
        day,
        count(*) as titles
    from (select unnest(days) as day from $draft) as cells
    group by day
)

select
    held.day,
    offered.titles as offered_titles,
    held.titles as held_titles
from held
inner join offered on held.day = offered.day
where offered.titles < (1 - $most) * held.titles
order by held.day
