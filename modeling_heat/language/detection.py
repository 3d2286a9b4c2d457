"""Which languages some texts are in, by Google's CLD3."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

MEASURED_LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "id", "ja", "pt", "ru", "tr", "zh")
MULTILINGUAL = "multilingual"  # as a model's language
SAMPLED_TEXTS = 300  # enough to tell a file's languages by

_LEAST_BYTES = 36  # the detector is often wrong, and sure, about shorter texts
_MOST_BYTES = 1000
_LEAST_PROBABILITY = 0.95
_NOTABLE_SHARE = 0.03  # a smaller share may be the detector's own mistakes
# Old codes, and the languages that the detector confuses with a much commoner neighbour.
_READ_AS = {"iw": "he", "nb": "no", "nn": "no", "tl": "fil", "ms": "id", "gl": "es", "mr": "hi", "ne": "hi"}

Shares = dict[str, float]  # of the texts, by the code of their language, the largest first


def language_code(tag: str) -> str:
    """Without the region: `en` for `en-GB`."""
    code = tag.replace("_", "-").partition("-")[0].lower()
    return _READ_AS.get(code, code)


def language_name(code: str) -> str:
    from babel import Locale

    return Locale("en").languages.get(code, code)


@cache
def _detector() -> Any:
    import gcld3

    return gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=_MOST_BYTES)


def language_of(text: str, expected: Collection[str] = ()) -> str | None:
    """The text's language, or None if that is unclear. A doubtful guess counts only if it is one of `expected`."""
    guess = _detector().FindLanguage(data := text.encode(errors="replace"))
    is_sure = len(data) >= _LEAST_BYTES and guess.probability >= _LEAST_PROBABILITY
    # Text typed in capitals or with stretched words is taken for a language in transliteration, such as "hi-Latn".
    is_guess = any(map(str.isalpha, text)) and "-" not in guess.language
    code = language_code(guess.language)
    return code if is_guess and (is_sure or code in expected) else None


def language_shares(texts: Iterable[str]) -> Shares:
    """The languages of a sample. If most of its texts are too short to tell, they are read as one text."""
    texts = [text for text in texts if text.strip()]
    guesses = list(map(language_of, texts))
    found = Counter(filter(None, guesses))
    unclear = [text for text, guess in zip(texts, guesses, strict=True) if not guess]
    if 2 * len(unclear) > len(texts) and (together := language_of(" ".join(dict.fromkeys(unclear)))):
        found[together] += len(unclear)
    shares = {code: count / found.total() for code, count in found.most_common()}
    return {code: share for code, share in shares.items() if share >= _NOTABLE_SHARE}


def share_outside(shares: Shares, languages: Collection[str]) -> float:
    return sum(share for code, share in shares.items() if code not in languages)


def describe_shares(shares: Shares) -> str:
    """Such as "Spanish (80%), English (20%)"."""
    return ", ".join(f"{language_name(code)} ({share:.0%})" for code, share in shares.items())
