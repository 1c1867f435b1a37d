-- One row per staged 1-gram that is a wanted term. Case variants are rows of their own.
select
    terms.position,
    unigrams.years,
    unigrams.match_counts
from $staged as unigrams
inner join $terms as terms on unigrams.word = terms.token
