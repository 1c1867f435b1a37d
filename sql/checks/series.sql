-- Series that are not a lexicon term's, that are negative, or that do not span the years or days.
select
    source,
    word
from $internal.series
where
    (source = 'books' and len(counts) <> (select count(*) from years))
    or (source = 'views' and len(counts) <> (select count(*) from days))
    or list_min(counts) < 0
    or not (isfinite(mean) and isfinite(deviation) and isfinite(list_sum(levels)))
    or word not in (select terms.word from $internal.terms as terms)
