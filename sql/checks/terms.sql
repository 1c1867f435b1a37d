-- Terms that are empty, or whose vectors are not finite, or not of length 1 where they should be.
select word
from $internal.terms
where word = '' or len(senses) <> len(sense_series) or $has_wrong_vector
