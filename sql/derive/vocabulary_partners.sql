-- One row per word and each other word that shares a vocabulary with it, under one measure.
select distinct
    unnest([terms_a.place, terms_b.place]) as word_place,
    unnest([terms_b.place, terms_a.place]) as neighbour_place,
    pairs.$measure as score,
    0 as tie_count,
    terms_a.stem = terms_b.stem as is_inflection
from $pairs as pairs
inner join $lexicon as terms_a on pairs.word_a = terms_a.word
inner join $lexicon as terms_b on pairs.word_b = terms_b.word
where pairs.$measure is not null
