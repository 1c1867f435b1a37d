-- One row per row of a relation of pairs, with the measures that come from 2-grams added.
-- The relation has together_count and periods_together (NULL if never seen side by side), and for
-- each word all_matches and has_all_bigrams.
with counted as not materialized (
    select
        *,
        all_matches_a is not null and all_matches_b is not null as are_known,
        has_all_bigrams_a and has_all_bigrams_b as is_complete,
        -- Not seeing a pair means 0 only if both words are known and no shard could hide it.
        case
            when all_matches_a > 0 and all_matches_b > 0
                then coalesce(together_count, case when is_complete then 0 end)::double
        end as shared,
        all_matches_a::double + all_matches_b as either
    from $pairs
)

select
    * exclude (are_known, is_complete, shared, either),
    $internal.periods_seen(periods_together, together_count is not null, are_known, is_complete)
    / nullif($periods, 0) as cooccurrence,
    -- "a b a" holds the pair twice, so it can outnumber the rarer word: hence the caps.
    shared / greatest(either - shared, shared) as jaccard,
    2 * shared / greatest(either, 2 * shared) as dice,
    shared / greatest(least(all_matches_a, all_matches_b), shared) as overlap,
    log2(nullif(shared, 0) * nullif($all_matches, 0) / all_matches_a / all_matches_b) as pmi
from counted
