-- Words whose neighbours' ranks repeat or have gaps, that are their own neighbour, or whose
--     scores are not finite.
select
    measure,
    word,
    count(*) filter (rank <= $k) as ranked
from $internal.neighbour_rows
group by measure, word
having
    -- Past k, only those that move up when inflections are left out are kept.
    sum(rank) filter (rank <= $k) <> ranked * (ranked + 1) // 2
    or max(rank) filter (rank <= $k) <> ranked
    or bool_or(word = neighbour or not isfinite(score))
