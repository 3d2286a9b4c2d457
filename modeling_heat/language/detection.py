"""Which languages some texts are in, by Google's CLD3."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

MEASURED_LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "id", "ja", "pt", "ru", "tr", "zh")
MULTILINGUAL = "multilingual"  # as a model's language
SAMPLED_TEXTS = 300  # enough to tell a file's languages by

_LEAST_BYTES = 36  # the detector is often wrong, and sure, about shorter texts
_MOST_BYTES = 1000
_LEAST_PROBABILITY = 0.95
_NOTABLE_SHARE = 0.03  # a language with a smaller share is not named, as it may be the detector's mistake
_NOT_IN_LATIN = ("ar", "el", "he", "hi", "ja", "ko", "ru", "th", "zh")  # the commonest language of their scripts
# Old codes, and the languages that the detector confuses with a much commoner neighbour.
_READ_AS = {"iw": "he", "nb": "no", "nn": "no", "tl": "fil", "ms": "id", "gl": "es", "mr": "hi", "ne": "hi"}

Shares = dict[str, float]  # of the texts, by the code of their language, the largest first


def language_code(tag: str) -> str:
    """Without the region: `en` for `en-GB`."""
    code = tag.replace("_", "-").partition("-")[0].lower()
    return _READ_AS.get(code, code)


def is_english(tag: str | None) -> bool:
    return language_code(tag or "") == "en"


def language_name(code: str) -> str:
    from babel import Locale

    language, _, script = code.partition("-")
    return Locale("en").languages.get(language, language) + (" in Latin letters" if script else "")


@cache
def _detector() -> Any:
    import gcld3

    return gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=_MOST_BYTES)


def language_of(text: str, expected: Collection[str] = ()) -> str | None:
    """The text's language, or None if that is unclear. A doubtful guess counts only if it is one of `expected`."""
    guess = _detector().FindLanguage(data := text.encode(errors="replace"))
    is_sure = len(data) >= _LEAST_BYTES and guess.probability >= _LEAST_PROBABILITY
    code = _READ_AS.get(guess.language, guess.language)  # "hi-Latn", for Hindi in Latin letters, stays apart from "hi"
    return code if _script(text) and (is_sure or code in expected) else None


def _script(text: str) -> str | None:
    """That of its middle letter, such as LATIN. All the scripts of Chinese and Japanese are one."""
    if not (letters := list(filter(str.isalpha, text[:200]))):
        return None
    name = unicodedata.name(letters[len(letters) // 2], "?").partition(" ")[0]
    return "CJK" if "KANA" in name or "GANA" in name else name


def language_shares(texts: Iterable[str]) -> Shares:
    """The languages of a sample. The texts that are too short to tell are read together, script by script."""
    found, unclear = Counter[str](), defaultdict(list)
    for text in texts:
        if code := language_of(text):
            found[code] += 1
        elif script := _script(text):
            unclear[script].append(text)
    for script, short in unclear.items():
        # A script other than Latin is not English, however short. A heap of Latin scraps can look like anything.
        together = " ".join(dict.fromkeys(short))
        code = language_of(together, expected=() if script == "LATIN" else _NOT_IN_LATIN)
        if code and (code in MEASURED_LANGUAGES or script != "LATIN" or len(short) > found.total()):
            found[code] += len(short)
    return {code: count / found.total() for code, count in found.most_common()}


def share_outside(shares: Shares, languages: Collection[str]) -> float:
    return sum(share for code, share in shares.items() if code not in languages)


def notable(shares: Shares) -> Shares:
    return {code: share for code, share in shares.items() if share >= _NOTABLE_SHARE}


def describe_shares(shares: Shares) -> str:
    """Such as "Spanish (80%), English (19%), others (1%)"."""
    named = {language_name(code): share for code, share in notable(shares).items()}
    if (rest := share_outside(shares, notable(shares))) > 0.005:
        named["others"] = rest
    return ", ".join(f"{name} ({share:.0%})" for name, share in named.items())
