-- One row per term that the books have seen and year that has a total.
-- match_count: Matches in the year, with spellings summed
-- per_million: Matches per million words printed that year
-- z: The standardised share; NULL outside the window, and for a flat series
create or replace view word_years as
select
    series.word,
    years.year,
    series.count as match_count,
    1e6 * series.count / years.total_matches as per_million,
    series.z
from $internal.standardised as series
inner join years on series.position = years.position
where series.source = 'books'
