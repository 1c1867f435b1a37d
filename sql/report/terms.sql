-- One row per term of a vocabulary: the commonest first, and after them the most viewed.
select
    terms.word,
    terms.stem,
    terms.match_count,
    views.mean as daily_views,
    $reasons,  -- why it lacks a signal, as in: books_reason, views_reason
    case when terms.has_views then terms.article end as article
from vocabularies
inner join $internal.terms as terms on vocabularies.word = terms.word
left join $internal.series as views on terms.word = views.word and views.source = 'views'
where vocabularies.vocabulary = $vocabulary
order by terms.match_count desc nulls last, views.mean desc nulls last, terms.word asc
