-- One row per staged row of a views file, cut to the days that the file serves.
with summed as (
    select
        title,
        days,
        list_transform(desktop, lambda v, i: v::bigint + mobile[i]) as views
    from $staged
)

select
    title,
    $upper_cases as is_upper_cased,
    case when $serves_all then days else list_filter(days, lambda d: list_contains($days, d)) end
        as days,
    case
        when $serves_all then views
        else list_filter(views, lambda v, i: list_contains($days, days[i]))
    end as views
from summed
