-- Bigrams that are listed twice, or that have no matches.
select
    first_word,
    second_word
from $internal.bigram_rows
group by first_word, second_word
having count(*) > 1 or min(match_count) <= 0 or min(len(years)) = 0
