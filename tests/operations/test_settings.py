import re
import tomllib
from datetime import date
from operator import attrgetter

import pytest

from wordtide import settings
from wordtide.errors import WordtideError
from wordtide.settings import parse_settings


def parsed(key, text):
    return attrgetter(key)(parse_settings(tomllib.loads(f"{key} = {text}")))


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("sources.wiki", '"NB"', "no"),
        ("sources.corpus", '"ENG-1m"', "eng-1M"),
        *(("sources.release", text, 2020) for text in ("2020", "20200217", '"20200217"')),
        ("series.days", '["2015-07-01", 2016-01-01]', (date(2015, 7, 1), date(2016, 1, 1))),
        ("twsr.metric", '"DTW"', "dtw"),
        ("twsr.p", "2", 2.0),
        ("score.measures", '["PMI", "context", "pmi"]', ("context", "pmi")),
        ("resources.memory", '"1.5 GiB"', 3 << 29),
        ("download.views_from", "20240501", date(2024, 5, 1)),
    ],
)
def test_a_value_gets_its_one_spelling(key, text, value):
    assert repr(parsed(key, text)) == repr(value)


@pytest.mark.parametrize(
    ("key", "text", "words"),
    [
        ("sources.wiki", "true", "a Wikipedia language code"),
        ("sources.corpus", '"klingon"', "one of eng, "),
        ("lexicon.size", "true", "a whole number from 0 to 5,000,000"),
        ("series.years", "[2000, 1900]", "a first and a later last value"),
        ("series.years", "[0, 1900]", "a whole number from 1 to 9,999"),
        *(("twsr.p", text, "a number of at least 1") for text in ("0.5", "inf", "nan", '"2"')),
        ("score.measures", "[]", "a list such as"),
        ("score.measures", '["pmi", "love"]', "one of relatedness, "),
        ("resources.memory", '"4MB"', "a size of at least 500 MB"),
        ("download.wiki_url", '"ftp://example.org"', "an http or https address"),
    ],
)
def test_a_bad_value_is_told_what_it_must_be(key, text, words):
    with pytest.raises(WordtideError, match=re.escape(f"{key} must be {words}")):
        parsed(key, text)


@pytest.mark.parametrize(
    ("key", "advice"),
    [("lexicon.sise", "size, under [lexicon]"), ("twsr.workers", "workers, under [resources]")],
)
def test_an_unknown_key_is_told_the_nearest(key, advice):
    with pytest.raises(WordtideError, match=re.escape(f"Did you mean {advice}?")):
        parsed(key, "1")


def test_a_measure_that_is_added_later_can_be_chosen(monkeypatch):
    monkeypatch.setattr(settings, "MEASURES", dict.fromkeys([*settings.MEASURES, "toy"]))
    assert parsed("score.measures", '["toy", "pmi"]') == ("pmi", "toy")
