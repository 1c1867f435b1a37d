-- One row per pair of lexicon words seen side by side in either order; word_a is the earlier word.
-- match_count: Matches of both orders, in all loaded years
create table $internal.cooccurrences (
    word_a varchar not null,
    word_b varchar not null,
    match_count bigint not null,
    periods_together integer not null
)
