"""Which language a text is in, by Google's CLD3."""

from collections.abc import Iterable

_LEAST_BYTES = 36  # it is often wrong, and sure, about shorter texts
_LEAST_PROBABILITY = 0.95
_CLD3_CODES = {"he": "iw", "nb": "no", "nn": "no", "tl": "fil"}


def foreign_share(texts: Iterable[str], language: str) -> float:
    """The share in another language than `language` (such as `en` or `pt-BR`), of the texts that are long enough."""
    import gcld3

    if len(own := language_code(language)) != 2:  # such as "multilingual"
        return 0.0
    detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000)
    guesses = [
        detector.FindLanguage(data) for text in texts if len(data := text.encode(errors="replace")) >= _LEAST_BYTES
    ]
    found = [language_code(guess.language) for guess in guesses if guess.probability >= _LEAST_PROBABILITY]
    return sum(code != _CLD3_CODES.get(own, own) for code in found) / max(1, len(found))


def language_code(tag: str) -> str:
    """Without the region: `en` for `en-GB`."""
    return tag.replace("_", "-").partition("-")[0].lower()
