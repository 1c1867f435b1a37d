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
        bool_or(word_a >= word_b or $has_wrong_score) as is_wrong
    from $internal.pair_rows
    group by vocabulary
)

select coalesce(sizes.vocabulary, stored.vocabulary) as vocabulary
from sizes
full join stored on sizes.vocabulary = stored.vocabulary
where stored.is_wrong or coalesce(sizes.pairs, 0) <> coalesce(stored.pairs, 0)
