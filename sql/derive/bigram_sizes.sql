-- One row per first word, with how many staged rows it has. This sizes the slices of the work.
select
    staged.first_word,
    count(*) as staged_rows
from $bigrams as staged
semi join $firsts as firsts on staged.first_word = firsts.word
semi join $seconds as seconds on staged.second_word = seconds.word
group by staged.first_word
order by staged.first_word
