-- One row per word and neighbour that is among its top k, with or without its inflections.
-- The candidates have word_place, neighbour_place, score, tie_count and is_inflection.
-- Words come as their places in alphabetical order, which sort faster than they do.
with ranked as (
    select
        word_place,
        neighbour_place,
        score,
        row_number() over best_first as rank,
        case
            when not is_inflection then sum((not is_inflection)::integer) over best_first
        end as plain_rank
    from $candidates
    window best_first as (
        partition by word_place
        order by score desc, tie_count desc, neighbour_place asc
        rows unbounded preceding
    )
)

select
    word_place,
    rank::integer as rank,
    plain_rank::integer as plain_rank,
    neighbour_place,
    score
from ranked
where rank <= $k or plain_rank <= $k
order by word_place, rank
