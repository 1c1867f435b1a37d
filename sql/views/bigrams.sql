-- One row per ordered pair of lexicon words seen side by side.
create or replace view bigrams as
select
    first_word,
    second_word,
    match_count,
    years
from $internal.bigram_rows
