-- One row per staged 2-gram that folding changes, under its words.
with changed as (
    select * from $staged
    where first_word in (select token from $folded) or second_word in (select token from $folded)
)

select
    coalesce(firsts.word, changed.first_word) as first_word,
    coalesce(seconds.word, changed.second_word) as second_word,
    changed.years,
    changed.match_counts
from changed
left join $folded as firsts on changed.first_word = firsts.token
left join $folded as seconds on changed.second_word = seconds.token
order by all
