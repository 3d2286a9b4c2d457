"""What a word is, in scripts with spaces and without."""

import re
import unicodedata
from functools import cache
from itertools import groupby

# The kinds of character. One that is ALONE is a word by itself: an emoji, or a letter of a script without spaces.
PUNCTUATION, BLANK, LETTER, ALONE, ATTACHED, APOSTROPHE = range(6)
JOINER = 0x200D
GLUED = re.compile(r"[A-Z](?<=[a-z]{2}[A-Z])(?=[a-z '])")  # the capital that starts a sentence with no space before it
CONJUNCTIONS = frozenset(  # "and" and "but", in the measured languages that write them as words of their own
    ("and", "but", "y", "pero", "et", "mais", "und", "aber", "e", "mas", "и", "но", "ve", "ama", "dan", "tapi", "और")
)

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
_IDEOGRAPH = re.compile("[\u3040-\u9fff]")
_LETTERS_TO_AN_IDEOGRAPH = 3  # it says about as much as this many letters of an alphabet


@cache
def character_kind(code: int) -> int:
    character = chr(code)
    category = unicodedata.category(character)
    if character.isspace() or character == "-":
        return BLANK
    if character in "'’":
        return APOSTROPHE
    if category[0] == "M" or code in (0xAD, 0x200C, JOINER) or 0x1F3FB <= code <= 0x1F3FF:  # skin tones
        return ATTACHED
    if category[0] in "LN":
        return ALONE if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else LETTER
    return ALONE if category in ("So", "Sc") else PUNCTUATION


def _part_of_word(character: str) -> int | None:
    if (kind := character_kind(ord(character))) == ALONE:
        return ALONE if character.isalpha() else None
    return LETTER if kind in (LETTER, ATTACHED) else None


def words_in(text: str, longest: int = 2) -> list[str]:
    """The words, to compare texts by. In a script without spaces, any run of 2 to `longest` characters is one."""
    if text.isascii():
        return re.findall(r"[^\W_]+", text)
    words = []
    for kind, characters in groupby(text, _part_of_word):
        run = "".join(characters)
        if kind == LETTER or (kind == ALONE and len(run) == 1):
            words.append(run)
        elif kind == ALONE:
            words += [run[at : at + size] for size in range(2, longest + 1) for at in range(len(run) - size + 1)]
    return words


def without_elision(words: str) -> str:
    """Without an article that is joined to it, as in the French l'accueil."""
    return re.sub("^[ld]['’]", "", words)


def split_list(typed: str) -> list[str]:
    """The items of a list, with the commas and semicolons of any script between them."""
    return [item.strip() for item in re.split("[,;，；、،؛]", typed) if item.strip()]


def _ideographs(text: str) -> int:
    return 0 if text.isascii() else len(_IDEOGRAPH.findall(text))


def word_count(text: str) -> float:
    return len(text.split()) + _ideographs(text) / 2


def reading_length(text: str) -> int:
    """About how many characters it would take to say the same in English."""
    return len(text) + (_LETTERS_TO_AN_IDEOGRAPH - 1) * _ideographs(text)
