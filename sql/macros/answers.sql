-- Each row of a relation of pairs, as the macro pair gives it. The commands call this too.
--     The relation has position; for each side, _a and _b, the word, is_known, is_retitled and the
--     facts of the table terms; and the distance under each signal, such as distance_context.
create or replace macro $internal.answers(measured_pairs) as table
-- noqa: disable=LT02
with together as not materialized (
    select
        measured.*,
        seen.match_count as together_count,
        seen.periods_together
    from query_table(measured_pairs) as measured
    left join $cooccurrences as seen
        on
            least(measured.word_a, measured.word_b) = seen.word_a
            and greatest(measured.word_a, measured.word_b) = seen.word_b
),

scored as not materialized (
    select
        position,
        word_a,
        word_b,
        -- Each measure's formula, as in: abs(10 - 0.2 * distance_book_series) as twsr_books
        $scores,
        null as percentile,
        -- For each source, as in: distance_book_series as books_distance
        $series_distances,
        -- The name of each signal of relatedness, or NULL if a term lacks it.
        nullif(concat_ws(', ', $blended), '') as signals,
        case when has_views_a and not is_retitled_a then pairs.article_a end as article_a,
        case when has_views_b and not is_retitled_b then pairs.article_b end as article_b,
        null as same_article,
        senses_a[($closest).a] as sense_a,
        senses_b[($closest).b] as sense_b,
        coalesce(is_composed_a or is_composed_b, false) as is_composed,
        coalesce(
            is_partial_a or is_partial_b or (
                $lacks_bigram_shards
                and not (has_all_bigrams_a and has_all_bigrams_b)
                and (together_count is not null or $has_context)
            ),
            false
        ) as is_partial,
        [
            case when not is_known_a then $internal.why_unknown(word_a) end,
            case when not is_known_b then $internal.why_unknown(word_b) end,
            -- Each side's reason under each source, as in: books_reason_a, books_reason_b
            $reasons,
            case
                when is_retitled_a or is_retitled_b then
                    'its capitals name an article outside the lexicon; `wordtide pair` scores that'
            end,
            case when $asks_bigrams and coalesce(periods_together, 0) = 0 then bigrams_reason_a end,
            case when $asks_bigrams and coalesce(periods_together, 0) = 0 then bigrams_reason_b end,
            $no_periods,
            case when is_composed_a or is_composed_b then $composed_note end
        ] as reason
    from $internal.bigram_scores('together') as pairs
)

select
    * replace (
        $internal.percentile_of($default_score, $random_scores) as percentile,
        article_a = article_b and word_a <> word_b as same_article,
        $internal.sentences(reason) as reason
    )
from scored
