-- Dumps of the published build whose data are gone from the draft, although nobody forgot them.
-- A dump may give way to another, such as its unpacked copy or a better file for the same hour,
-- so a dump is lost only if its staged file now holds fewer.
with wanted as (
    select
        name,
        staged_as,
        count(*) over (partition by staged_as) as dumps
    from $earlier
    where not list_contains($forgotten::varchar[], name)
),

present as (
    select
        staged_as,
        list(name) as dump_names
    from $draft
    group by staged_as
)

select wanted.name
from wanted
left join present on wanted.staged_as = present.staged_as
where
    present.staged_as is null
    or (
        len(present.dump_names) < wanted.dumps
        and not list_contains(present.dump_names, wanted.name)
    )
order by wanted.name
