-- One row per order of two words and year in which they stood so.
select unnest(years) as year
from $bigrams
where (first_word = $a and second_word = $b) or (first_word = $b and second_word = $a)
