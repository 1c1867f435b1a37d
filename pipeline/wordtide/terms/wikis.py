"""Each Wikipedia's names, and when two titles are the same article.

The rules are those of MediaWiki (`MediaWikiTitleCodec`, and `ucfirst` in its language classes) as
Wikimedia sets it up (`wgCapitalLinks` and `wgLanguageCode` in `InitialiseSettings.php`).
"""

import re
import unicodedata
from array import array
from functools import cache
from pathlib import Path

# Wikis that are known by another code than their language's.
_WIKI_OF_LANGUAGE = {
    "be-x-old": "be-tarask",
    "bho": "bh",
    "cbk": "cbk-zam",
    "gsw": "als",
    "lzh": "zh-classical",
    "nan": "zh-min-nan",
    "nb": "no",
    "rup": "roa-rup",
    "sgs": "bat-smg",
    "vro": "fiu-vro",
    "yue": "zh-yue",
}
# Its database keeps the former code, and so do the page views from before it was renamed.
_FORMER_CODES = {"be-tarask": "be-x-old"}
_CAPITALS = {
    **dict.fromkeys(("tr", "az", "gag", "kaa"), "dotted"),
    **dict.fromkeys(("jbo", "pwn", "szy", "tay", "tok"), "none"),
}
# For DuckDB: requests that reach the dumps though they name no article, unless a page dump says so.
SCRIPT = r"(?i:\.(php\d?|[ps]?html?|aspx?|jsp|cgi|ico|png|jpe?g|gif|svg)($|[/?&]))"
# A namespace's colon, as in Special:Search, has no space after it; an article's mostly has.
_NAMESPACE = r"^\pL[\pL\pM\p{Cf}_]*:[^_]"
# The wiki refuses these, or sends the reader on to the tidy title, whose view is then counted.
_NO_TITLE = r"[#<>\[\]|{}\x{200E}\x{200F}\x{202A}-\x{202E}\pZ]|^_|__|_$"
NOT_AN_ARTICLE = f"{SCRIPT}|{_NAMESPACE}|{_NO_TITLE}"
AFTER_LAST_CASED = 0x1E944
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
# A code and a title to a line, from `python -m tests.mediawiki.main_pages`.
MAIN_PAGES = Path(__file__).with_name("main_pages.tsv")


def wiki_named(code: str) -> str:
    return _WIKI_OF_LANGUAGE.get(code, code)


def codes_of(wiki: str) -> list[str]:
    """Those that it has had in page view dumps, the oldest last."""
    return [wiki, _FORMER_CODES[wiki]] if wiki in _FORMER_CODES else [wiki]


def database_of(wiki: str) -> str:
    """Its name in SQL dumps."""
    return f"{codes_of(wiki)[-1].replace('-', '_')}wiki"


def capitals_of(wiki: str) -> str:
    """How its titles begin: with a `usual` capital, with a `dotted` İ for i, or with `none`."""
    return _CAPITALS.get(wiki, "usual")


def first_letter(letter: str, wiki: str) -> str:
    """A letter as it stands at the start of a title: in title case, which Georgian lacks."""
    capitals = capitals_of(wiki)
    if capitals == "dotted" and letter == "i":
        return "İ"
    # A letter whose capital is two letters, such as ß, is left alone.
    return letter if capitals == "none" or len(letter.title()) != 1 else letter.title()


@cache
def cased_letters() -> str:
    """Every letter that has a capital other than itself."""
    points = array("I", range(AFTER_LAST_CASED)).tobytes().decode("utf-32", "surrogatepass")
    pages = (points[start : start + 256] for start in range(0, len(points), 256))
    cased = (page for page in pages if page.upper() != page)  # most pages have none
    return "".join(c for page in cased for c in page if c.upper() != c or c.title() != c)


@cache
def upper_cased(wiki: str) -> dict[str, str]:
    """The first letters that format 1 staged otherwise than the wiki has them, and how.

    It gave every title the upper case of its first letter. A dotted wiki's i is left out here, as
    it has been added to I for good.
    """
    plain = (c for c in cased_letters() if len(c.upper()) == 1 and c.upper().lower() == c)
    pairs = ((first_letter(c, wiki), c.upper()) for c in plain)
    return {own: upper for own, upper in pairs if own not in (upper, "İ")}


def title_of(term: str, wiki: str) -> str:
    """The title that the wiki makes of what is typed."""
    text = _DIRECTION_MARKS.sub("", unicodedata.normalize("NFC", term))
    title = "_".join(text.replace("_", " ").split())
    return first_letter(title[:1], wiki) + title[1:]


@cache
def main_pages(wiki: str) -> list[str]:
    """The titles that MediaWiki gives the main page, in the wiki's language and in English."""
    rows = (line.split("\t") for line in MAIN_PAGES.read_text(encoding="utf-8").splitlines())
    return [
        title_of(title, wiki)
        for code, title in rows
        # A code may name a script too, as sr-ec does.
        if wiki_named(code) in ("en", wiki) or code.partition("-")[0] == wiki
    ]
