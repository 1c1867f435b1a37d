-- One row per row of a relation of position, word_a and word_b: what is known of the two terms.
-- Each signal's distance is filled in as an expression, from the stored vectors or from the pairs.
select
    pairs.position,
    pairs.word_a,
    pairs.word_b,
    books_a.all_matches as all_matches_a,
    books_b.all_matches as all_matches_b,
    books_a.has_all_bigrams as has_all_bigrams_a,
    books_b.has_all_bigrams as has_all_bigrams_b,
    seen.match_count as together_count,
    seen.periods_together,
    books_a.is_partial or books_b.is_partial as has_partial_counts,
    books_a.is_composed or books_b.is_composed as is_composed,
    case when views_a.has_views then views_a.article end as article_a,
    case when views_b.has_views then views_b.article end as article_b,
    views_a.senses as senses_a,
    views_b.senses as senses_b,
    [
        case
            when books_a.word is null then $internal.why_unknown(pairs.word_a)
            else books_a.books_reason
        end,
        case
            when books_b.word is null then $internal.why_unknown(pairs.word_b)
            else books_b.books_reason
        end,
        case
            when views_a.word is null and books_a.word is not null then $other_article
            else views_a.views_reason
        end,
        case
            when views_b.word is null and books_b.word is not null then $other_article
            else views_b.views_reason
        end,
        books_a.context_reason,
        books_b.context_reason,
        case when coalesce(seen.periods_together, 0) = 0 then books_a.bigrams_reason end,
        case when coalesce(seen.periods_together, 0) = 0 then books_b.bigrams_reason end,
        $no_periods,
        case when books_a.is_composed or books_b.is_composed then $composed_note end
    ] as reasons,
    $book_series as book_series_distance,
    $view_series as view_series_distance,
    $books as books_vector_distance,
    $context as context_vector_distance,
    $views as views_vector_distance,
    $sense_series as closest
from $pairs as pairs
left join $book_terms as books_a on pairs.word_a = books_a.word
left join $book_terms as books_b on pairs.word_b = books_b.word
left join $view_terms as views_a on $is_article_a
left join $view_terms as views_b on $is_article_b
left join $cooccurrences as seen
    on
        least(pairs.word_a, pairs.word_b) = seen.word_a
        and greatest(pairs.word_a, pairs.word_b) = seen.word_b
