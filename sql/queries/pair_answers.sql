-- One row per row of pair_facts with its bigram_scores: every measure, and why any is missing.
with scored as not materialized (
    select
        *,
        $scores
    from $facts
)

select
    position,
    word_a,
    word_b,
    $measures,
    $of_default_measure as percentile,
    book_series_distance as books_distance,
    view_series_distance as views_distance,
    case
        when relatedness is not null then concat_ws(
            ', ',
            case when books_vector_distance is not null then 'books' end,
            case when context_vector_distance is not null then 'context' end,
            case when views_vector_distance is not null then 'views' end
        )
    end as signals,
    article_a,
    article_b,
    article_a = article_b and word_a <> word_b as same_article,
    senses_a[closest.a] as sense_a,
    senses_b[closest.b] as sense_b,
    coalesce(is_composed, false) as is_composed,
    coalesce(
        has_partial_counts or (
            $lacks_bigram_shards
            and not (has_all_bigrams_a and has_all_bigrams_b)
            and coalesce(together_count, context_vector_distance) is not null
        ),
        false
    ) as is_partial,
    $internal.sentences(reasons) as reason
from scored
