import numpy as np
import pytest
from gensim.models import KeyedVectors

from tests.sharing.fixtures import build_warehouse
from wordtide.errors import WordtideError
from wordtide.outputs.export import export
from wordtide.queries.published import Published
from wordtide.warehouse.sql import INTERNAL

SIGNALS = "books is not null as b, context is not null as c, views is not null as v"
TERMS = f"select word, {SIGNALS} from {INTERNAL}.terms"


def exported(build, measure, path, all_terms=False):
    notes = export(build, measure, path, all_terms)
    return KeyedVectors.load_word2vec_format(path, binary=path.suffix == ".bin"), " ".join(notes)


def assert_same_neighbours(build, measure, vectors):
    """Among the terms in the file. Where the order differs, the cosines must be tied."""
    query = (
        f"select word, list(neighbour order by rank) from neighbours where measure = '{measure}'"
    )
    compared = 0
    for word, stored in build.answer(f"{query} group by word").rows:
        key, *keys = (term.replace(" ", "_") for term in (word, *stored))
        if key in vectors and (keys := [other for other in keys if other in vectors]):
            found = [cosine for _, cosine in vectors.most_similar(key, topn=len(keys))]
            assert found == pytest.approx([vectors.similarity(key, k) for k in keys], abs=1e-5)
            compared += len(keys)
    assert compared > 100


@pytest.fixture(scope="module")
def blended(tmp_path_factory):
    """Most terms have all three signals, and TWSR is a cosine."""
    settings = '[twsr]\nmetric = "pearson"\n'
    return Published(build_warehouse(tmp_path_factory.mktemp("blended"), settings, fillers=""))


@pytest.mark.parametrize("file", ["out.vec", "out.bin"])
@pytest.mark.parametrize(
    "measure", ["relatedness", "comovement_books", "comovement_views", "context"]
)
def test_gensim_gives_the_stored_neighbours(build, tmp_path, measure, file):
    assert_same_neighbours(build, measure, exported(build, measure, tmp_path / file)[0])


@pytest.mark.parametrize("measure", ["relatedness", "twsr_books", "twsr_views", "twsr"])
def test_blends_and_cosine_metrics_keep_their_neighbours(blended, tmp_path, measure):
    vectors, _ = exported(blended, measure, tmp_path / "out.vec")
    assert "gold" in vectors
    assert_same_neighbours(blended, measure, vectors)


def test_euclidean_twsr_has_vectors_for_one_source_only(tmp_path):
    build = Published(build_warehouse(tmp_path / "w", "[twsr]\np = 2\n"))
    assert_same_neighbours(
        build, "twsr_books", exported(build, "twsr_books", tmp_path / "a.bin")[0]
    )
    with pytest.raises(WordtideError, match="rank by cosine"):
        export(build, "twsr", tmp_path / "b.bin")


def test_a_cosine_is_the_score_and_both_formats_agree(build, tmp_path):
    text, notes = exported(build, "comovement_books", tmp_path / "out.txt")
    binary, _ = exported(build, "comovement_books", tmp_path / "out.bin")
    assert text.index_to_key == binary.index_to_key
    assert np.array_equal(text.vectors, binary.vectors)
    score = build.row("from pair('hard drive', '=cmd')")["comovement_books"]
    assert text.similarity("hard_drive", "=cmd") == pytest.approx(score, abs=1e-5)
    assert "café" in text and "unread" not in text
    assert "Left out 1 term that comovement_books cannot score" in notes


def test_terms_with_other_signals_are_counted_or_kept(blended, tmp_path):
    terms = blended.answer(TERMS).rows
    complete = {word.replace(" ", "_") for word, *has in terms if all(has)}
    exact, notes = exported(blended, "relatedness", tmp_path / "out.bin")
    assert set(exact.index_to_key) == complete
    assert f"Left out {len(terms) - len(complete)} terms" in notes

    every, notes = exported(blended, "relatedness", tmp_path / "out.bin", all_terms=True)
    assert len(every) == len(terms) and "approximate" in notes
    assert every.similarity("lonely", "cat") > every.similarity("lonely", "gold")
    assert every.similarity("gold", "war") == pytest.approx(exact.similarity("gold", "war"))
