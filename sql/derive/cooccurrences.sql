-- One row per pair of words seen side by side in either order; word_a is the earlier word.
-- The periods are counted as bits, which is many times faster than uniting lists of them.
with marked as (
    select
        least(first_word, second_word) as word_a,
        greatest(first_word, second_word) as word_b,
        match_count,
        -- The list has each year's period's bit, from the window's first year on.
        list_bit_or(
            list_transform(years, lambda y: ($bits)[greatest(0, y - $first_year + 1)])
        ) as periods
    from $bigrams
)

select
    word_a,
    word_b,
    sum(match_count)::bigint as match_count,
    coalesce(bit_count(bit_or(periods)), 0)::integer as periods_together
from marked
group by word_a, word_b
order by word_a, word_b
