-- One row per term of a vocabulary: the commonest first, and after them the most viewed.
select
    books.word,
    books.stem,
    books.match_count,
    views.mean as daily_views,
    books.books_reason,
    books.context_reason,
    books.bigrams_reason,
    views.views_reason,
    case when views.has_views then views.article end as article
from vocabularies
inner join $internal.book_terms as books on vocabularies.word = books.word
inner join $internal.view_terms as views on vocabularies.word = views.word
where vocabularies.vocabulary = $vocabulary
order by books.match_count desc nulls last, views.mean desc nulls last, books.word asc
