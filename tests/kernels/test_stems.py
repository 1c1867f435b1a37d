import pytest

from wordtide.terms.corpora import CORPORA
from wordtide.terms.stems import stems


def test_inflections_share_a_stem_word_by_word():
    assert stems(["cars", "car", "hard drives"], "english") == ["car", "car", "hard drive"]
    assert stems(["häuser", "haus"], "german") == ["haus", "haus"]


def test_without_a_stemmer_a_term_is_its_own_stem():
    assert stems(["cars", "中国"], "he") == ["cars", "中国"]


@pytest.mark.parametrize("corpus", CORPORA)
def test_every_corpus_has_a_stemmer_that_leaves_other_scripts_alone(corpus):
    assert stems(["中国"], CORPORA[corpus]) == ["中国"]
