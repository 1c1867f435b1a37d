-- One row per measure, word and each of its exact top k in the lexicon, inflections included.
-- is_inflection: Whether the neighbour has the word's stem
create or replace view neighbours as
select
    measure,
    word,
    rank,
    neighbour,
    score,
    plain_rank is null as is_inflection
from $internal.neighbour_rows
where rank <= $k
