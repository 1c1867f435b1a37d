-- One row per pair in a vocabulary; word_a is the earlier word. Query it through pair_scores.
create table $internal.pair_rows (
    vocabulary varchar not null,
    word_a varchar not null,
    word_b varchar not null,
    relatedness float using compression uncompressed,
    comovement_books float using compression uncompressed,
    comovement_views float,
    context float using compression uncompressed,
    twsr_books float using compression uncompressed,
    twsr_views float,
    twsr_mean float,
    twsr float,
    twsr_senses float,
    cooccurrence double,
    jaccard float,
    dice float,
    overlap float,
    pmi float
)
