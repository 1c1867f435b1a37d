-- One row per measure, term of the page and each of its nearest in the whole lexicon.
select
    stored.measure,
    terms.place,
    stored.plain_rank,
    stored.neighbour
from $internal.neighbour_rows as stored
inner join report_terms as terms on stored.word = terms.word
where stored.plain_rank <= $k
