-- One row per source, term that it has seen, and period.
-- position: The period's place in date order, from 1
-- count: As counted
-- z: The standardised rate; NULL where the period is not used, and for a flat series
create or replace view $internal.standardised as
with counted as (
    select
        * exclude (counts),
        unnest(counts) as count,
        generate_subscripts(counts, 1) as position
    from $internal.series
)

select
    counted.source,
    counted.word,
    counted.position,
    counted.count,
    (counted.count / periods.exposure * counted.levels[periods.regime + 1] - counted.mean)
    / counted.deviation as z
from counted
inner join $internal.periods as periods
    on counted.source = periods.source and counted.position = periods.position
