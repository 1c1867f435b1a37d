-- One row per pair of different words seen side by side, with its score under each bigram measure.
with terms as (
    select
        lexicon.place,
        lexicon.stem,
        books.word,
        books.all_matches,
        books.has_all_bigrams
    from $terms as books
    inner join $lexicon as lexicon on books.word = lexicon.word
),

counted as not materialized (
    select
        terms_a.place as place_a,
        terms_b.place as place_b,
        seen.match_count as together_count,
        seen.periods_together,
        terms_a.all_matches as all_matches_a,
        terms_b.all_matches as all_matches_b,
        terms_a.has_all_bigrams as has_all_bigrams_a,
        terms_b.has_all_bigrams as has_all_bigrams_b,
        terms_a.stem = terms_b.stem as is_inflection
    from $cooccurrences as seen
    inner join terms as terms_a on seen.word_a = terms_a.word
    inner join terms as terms_b on seen.word_b = terms_b.word
    where seen.word_a <> seen.word_b
)

select
    place_a,
    place_b,
    is_inflection,
    together_count,
    -- Each measure that is built, as in: dice::float as dice
    $scores
from $internal.bigram_scores('counted')
