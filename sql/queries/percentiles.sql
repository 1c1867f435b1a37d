-- One row per score, in order: its percentile among the random scores of its measure.
select $internal.percentile_of(scores.score, random.scores) as percentile
from $scores as scores
inner join $random as random on scores.measure = random.measure
order by scores.position
