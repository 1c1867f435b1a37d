-- One row per word in a 1-gram shard, with its matches in the years that count.
-- The list has a 1 for each of those, from the first year on.
select
    word,
    sum(
        list_sum(
            list_transform(
                years,
                lambda y, i: match_counts[i]
                * coalesce(($counted::tinyint[])[greatest(0, y - $first_year + 1)], 0)
            )
        )
    )::bigint as match_count
from $unigrams
-- Letters, and between them a hyphen, an apostrophe, a joiner, or Hebrew's or Catalan's own marks.
where regexp_full_match(word, '\pL[\pL\pM]*([-''\x{200C}\x{200D}\x{5BE}\x{5F3}\x{5F4}·][\pL\pM]+)*')
group by word
