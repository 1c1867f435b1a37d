-- Series that are not a lexicon term's, that are negative, or that do not span the periods.
with sizes as (
    select
        source,
        count(*) as periods
    from $internal.periods
    group by source
)

select
    series.source,
    series.word
from $internal.series as series
left join sizes on series.source = sizes.source
where
    len(series.counts) <> coalesce(sizes.periods, 0)
    or list_min(series.counts) < 0
    or not (isfinite(series.mean) and isfinite(series.deviation))
    or not isfinite(list_sum(series.levels))
    or series.word not in (select terms.word from $internal.terms as terms)
