-- Terms that a vocabulary lists twice, or that are not in the lexicon.
select
    vocabulary,
    word
from vocabularies
group by vocabulary, word
having count(*) > 1 or word not in (select terms.word from $internal.terms as terms)
