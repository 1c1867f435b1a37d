"""The releases and corpora of Google Books Ngrams."""

RELEASES = {"20090715": 2009, "20120701": 2012, "20200217": 2020}
# Each corpus, and its language.
CORPORA = {
    **dict.fromkeys(("eng", "eng-us", "eng-gb", "eng-1M", "eng-fiction"), "en"),
    "fre": "fr",
    "ger": "de",
    "ita": "it",
    "rus": "ru",
    "spa": "es",
    "heb": "he",
    "chi_sim": "zh",
}


def corpus_named(text: object) -> str | None:
    """A corpus under its one name; the releases spell `eng-all` and `chi-sim` differently."""
    wanted = str(text).lower().removesuffix("-all").replace("chi-sim", "chi_sim")
    return next((corpus for corpus in CORPORA if corpus.lower() == wanted), None)
