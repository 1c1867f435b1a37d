-- Terms whose views are negative or do not span the days, or whose vectors are not finite.
select word
from $internal.view_terms
where
    len(counts) <> (select count(*) from days)
    or list_min(counts) < 0
    or not (isfinite(mean) and isfinite(deviation) and isfinite(list_sum(levels)))
    or not isfinite(list_dot_product(view_series, view_series))
    or abs(list_dot_product(views, views) - 1) > 1e-3
    or not isfinite(list_sum(flatten(sense_series)))
    or len(senses) <> len(sense_series)
    or word not in (select terms.word from $internal.book_terms as terms)
