-- One row per pair in a vocabulary; word_a is the earlier word. Query it through pair_scores.
create table $internal.pair_rows (
    vocabulary varchar not null,
    word_a varchar not null,
    word_b varchar not null,
    -- One for each measure, as in: relatedness float
    $measure_columns
)
