-- Each row of a relation of pairs, with the measures that come from 2-grams added.
--     The relation has together_count and periods_together (NULL if never seen side by side), and
--     for each word all_matches and has_all_bigrams.
create or replace macro $internal.bigram_scores(counted_pairs) as table
-- noqa: disable=LT02
with quantities as not materialized (
    select
        *,
        -- Not seeing a pair means 0 only if both words are known and no shard could hide it.
        case
            when all_matches_a > 0 and all_matches_b > 0 then coalesce(
                together_count, case when has_all_bigrams_a and has_all_bigrams_b then 0 end
            )::double
        end as shared,
        all_matches_a::double + all_matches_b as either,
        least(all_matches_a, all_matches_b) as rarer,
        all_matches_a::double * all_matches_b / nullif($all_matches, 0) as expected,
        $internal.periods_seen(
            periods_together,
            together_count is not null,
            all_matches_a + all_matches_b is not null,
            has_all_bigrams_a and has_all_bigrams_b
        ) as periods_seen,
        nullif($periods, 0) as all_periods
    from query_table(counted_pairs)
)

select
    *,
    -- From the table of measures, as in: shared / greatest(rarer, shared) as overlap
    $formulas
from quantities
