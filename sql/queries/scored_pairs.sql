-- One row per row of a relation of word_a and word_b, with the measures from 2-grams added.
with counted as not materialized (
    select
        pairs.*,
        term_a.all_matches as all_matches_a,
        term_b.all_matches as all_matches_b,
        term_a.has_all_bigrams as has_all_bigrams_a,
        term_b.has_all_bigrams as has_all_bigrams_b,
        seen.match_count as together_count,
        seen.periods_together
    from $pairs as pairs
    left join $terms as term_a on pairs.word_a = term_a.word
    left join $terms as term_b on pairs.word_b = term_b.word
    left join $cooccurrences as seen
        on
            least(pairs.word_a, pairs.word_b) = seen.word_a
            and greatest(pairs.word_a, pairs.word_b) = seen.word_b
)

select * from $internal.bigram_scores('counted')
