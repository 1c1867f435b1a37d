-- Pairs that are listed twice or in the wrong order, or whose counts are impossible.
select
    word_a,
    word_b
from $internal.cooccurrences
group by word_a, word_b
having count(*) > 1 or word_a > word_b or min(match_count) <= 0 or min(periods_together) < 0
