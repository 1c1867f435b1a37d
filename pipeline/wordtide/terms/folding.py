"""What fills in sql/macros/word_of.sql, so that it folds as `words.fold` does."""

from wordtide.terms.words import DOTLESS_I, DOTTED_I, FINAL_SIGMA, Language, variants


def folding_values(language: Language) -> dict[str, object]:
    return {
        "lower_i": "ı" if language.code in DOTLESS_I else "i",
        "dotted_i": DOTTED_I,
        "final_sigma": FINAL_SIGMA,
        "variants": "".join(variants()),
        "plain_forms": "".join(f"\x01{letter}{plain}" for letter, plain in variants().items()),
    }
