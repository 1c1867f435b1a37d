-- Days that are listed twice, or whose hours are impossible.
select day
from days
group by day
having count(*) > 1 or bool_or(hours not between 0 and 24 or (hours = 0) <> (total_views is null))
