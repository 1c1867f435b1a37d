-- One row per ordered pair of lexicon words seen side by side. Query it through bigrams.
create table $internal.bigram_rows (
    first_word varchar not null,
    second_word varchar not null,
    match_count bigint not null,
    years smallint[] not null
)
