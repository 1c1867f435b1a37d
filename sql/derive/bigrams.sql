-- One row per ordered pair of wanted words seen side by side, with case variants summed.
with wanted as (
    select
        staged.first_word,
        staged.second_word,
        staged.years,
        list_sum(staged.match_counts)::bigint as match_count
    from $bigrams as staged
    semi join $firsts as firsts on staged.first_word = firsts.word
    semi join $seconds as seconds on staged.second_word = seconds.word
    where staged.first_word between $low and $high
),

variants as (
    select
        first_word,
        second_word,
        sum(match_count)::bigint as match_count,
        list(years) as years
    from wanted
    where match_count > 0
    group by first_word, second_word
)

select
    first_word,
    second_word,
    match_count,
    case
        when len(years) = 1 then years[1]
        else list_sort(list_distinct(flatten(years)))
    end as years
from variants
order by first_word, second_word
