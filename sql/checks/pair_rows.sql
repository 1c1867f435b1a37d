-- Vocabularies with the wrong number of pairs, or with a score outside its measure's range.
with sizes as (
    select
        vocabulary,
        count(*) * (count(*) - 1) // 2 as pairs
    from vocabularies
    group by vocabulary
),

stored as (
    select
        vocabulary,
        count(*) as pairs,
        -- NaN sorts above every number, so it fails these too.
        bool_or(
            word_a >= word_b
            or greatest(abs(relatedness), abs(context)) > 1.001
            or greatest(abs(comovement_books), abs(comovement_views)) > 1.001
            or least(twsr_books, twsr_views, twsr_mean, twsr, twsr_senses) < 0
            or greatest(twsr_books, twsr_views, twsr_mean, twsr, twsr_senses) > 10
            or least(cooccurrence, jaccard, dice, overlap) < 0
            or greatest(cooccurrence, jaccard, dice, overlap) > 1
            or not isfinite(pmi)
        ) as is_wrong
    from $internal.pair_rows
    group by vocabulary
)

select coalesce(sizes.vocabulary, stored.vocabulary) as vocabulary
from sizes
full join stored on sizes.vocabulary = stored.vocabulary
where stored.is_wrong or coalesce(sizes.pairs, 0) <> coalesce(stored.pairs, 0)
