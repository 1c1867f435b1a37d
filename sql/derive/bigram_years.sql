-- One row per staged 2-gram that is a wanted two-word term.
select
    terms.position,
    bigrams.years,
    bigrams.match_counts
from $staged as bigrams
inner join $terms as terms
    on
        bigrams.first_word = split_part(terms.token, ' ', 1)
        and bigrams.second_word = split_part(terms.token, ' ', 2)
