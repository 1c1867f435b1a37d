-- The few lexicon words within two slips of the keyboard, nearest and commonest first.
select word
from $internal.terms
where
    word <> $word
    and abs(length(word) - length($word)) <= 2
    and damerau_levenshtein(word, $word) <= if(length($word) > 4, 2, 1)
order by damerau_levenshtein(word, $word) asc, match_count desc nulls last, word asc
limit 5
