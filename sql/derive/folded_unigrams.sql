-- One row per staged 1-gram that folding changes, under its word.
select
    folded.word,
    staged.years,
    staged.match_counts
from $staged as staged
inner join $folded as folded on staged.word = folded.token
order by all
