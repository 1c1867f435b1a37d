-- One row for each of the most viewed titles in a batch of days, as served_views gives it.
select
    title,
    is_upper_cased,
    sum(list_sum(views))::bigint as views
from $served
group by title, is_upper_cased
having sum(list_sum(views)) > 0
order by views desc, title asc
limit $size
