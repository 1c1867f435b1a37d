-- Terms whose counts are negative or do not span the years, or whose vectors are not finite.
select word
from $internal.book_terms
where
    word = ''
    or len(counts) <> (select count(*) from years)
    or list_min(counts) < 0
    or not (isfinite(mean) and isfinite(deviation))
    or not isfinite(list_dot_product(book_series, book_series))
    or abs(list_dot_product(books, books) - 1) > 1e-3
    or abs(list_dot_product(context, context) - 1) > 1e-3
