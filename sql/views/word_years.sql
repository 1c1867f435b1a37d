-- One row per term that the books have seen and year that has a total.
-- match_count: Matches in the year, with spellings summed
-- per_million: Matches per million words printed that year
-- z: The standardised share; NULL outside the window, and for a flat series
create or replace view word_years as
with counted as (
    select
        word,
        mean,
        deviation,
        unnest(counts) as match_count,
        generate_subscripts(counts, 1) as position
    from $internal.series
    where source = 'books'
)

select
    counted.word,
    years.year,
    counted.match_count,
    1e6 * counted.match_count / years.total_matches as per_million,
    case
        when years.is_in_window
            then (counted.match_count / years.total_matches - counted.mean) / counted.deviation
    end as z
from counted
inner join years on counted.position = years.position
