-- One row per measure, word and neighbour in the top k, with or without inflections.
-- plain_rank: The rank when the word's own inflections are left out; NULL for an inflection
create table $internal.neighbour_rows (
    measure varchar not null,
    word varchar not null,
    rank integer not null,
    plain_rank integer,
    neighbour varchar not null,
    score float not null using compression uncompressed
)
