"""The names among which `discover` chooses: the things that a file's statements judge, and a list of common aspects."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ..inference.results import FullReading, Statement
from ..language.english import is_used_as_noun
from ..language.words import ATTACHED, character_kind, without_elision, words_in

COMMON_ASPECTS = Path(__file__).with_name("common_aspects.txt")  # for what reviews imply, as "it broke" does durability
_OWN_TERMS = 120
_OF_ANY_PRODUCT = 12  # the kinds of product that must have an aspect, for it to be tried on all
_STEM = 5  # letters, so that "waterproof" counts for "waterproofing"
_NAME = re.compile(r"[^\W\d_][\w&-]+(?: [\w&-]+){0,2}|[\u3400-\u9fff]")
_BETWEEN_WORDS = re.compile(r"[\s_&/'’-]+")
_PRODUCT = 0.4  # how often a word's statements must be general for it to name the product, beside the usual share
_LONGEST_WORD = 6  # in a script without spaces


@lru_cache(maxsize=20_000)
def spelling_key(words: str) -> str:
    """What a name's spellings share: "Leg rooms" and "legroom" are both "legroom"."""
    return "".join(re.sub(r"(?<=[^s])s$", "", word) for word in _BETWEEN_WORDS.split(words.casefold()))


def terms_of(statement: Statement, reading: FullReading) -> list[str]:
    """The things that a statement judges, where a person could have typed them as a name."""
    spans = (opinion["term"] for opinion in reading.opinions)
    inside = (span["text"] for span in spans if span and statement["start"] <= span["start"] < statement["end"])
    names = (without_elision(" ".join(text.casefold().split())) for text in inside)
    return list(dict.fromkeys(name for name in names if len(name) <= 30 and _NAME.fullmatch(_unmarked(name))))


def _unmarked(name: str) -> str:
    """Without the vowel signs of scripts such as Devanagari, which `\\w` does not match."""
    return name if name.isascii() else "".join(sign for sign in name if character_kind(ord(sign)) != ATTACHED)


def common_aspects() -> dict[str, int]:
    """Each name, and how many kinds of product in the starter's data have it."""
    rows = (line.split(",") for line in COMMON_ASPECTS.read_text(encoding="utf-8").splitlines())
    return {name: int(products) for name, products in rows}


def _plausible_aspects(statements: Sequence[Statement], least: int) -> list[str]:
    """The common aspects that any product may have, and those others whose words the statements use."""

    def stems(text: str) -> set[str]:
        return {spelling_key(word)[:_STEM] for word in words_in(text)}

    uses = Counter(stem for statement in statements for stem in stems(statement["text"]))
    return [
        name
        for name, products in common_aspects().items()
        if products >= _OF_ANY_PRODUCT or all(uses[stem] >= least for stem in stems(name))
    ]


def _product_words(statements: Sequence[Statement]) -> set[str]:
    """The words that general statements use freely, as "Great tent" does. They name the product, not a part of it."""
    everywhere, in_general = Counter[str](), Counter[str]()
    for statement in statements:
        words = set(map(spelling_key, words_in(statement["text"], _LONGEST_WORD)))
        everywhere.update(words)
        in_general.update(words if statement["general"] else ())
    usual = sum(statement["general"] for statement in statements) / len(statements)
    return {word for word, times in in_general.items() if times >= max(2, _PRODUCT * usual * everywhere[word])}


def candidate_names(readings: Sequence[FullReading], least: int, in_english: bool) -> list[str]:
    """The terms of at least `least` statements, each in its usual spelling, and the common aspects."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for reading in readings:
        for term in (term for statement in reading.statements for term in terms_of(statement, reading)):
            spellings[spelling_key(term)][term] += 1
    statements = [statement for reading in readings for statement in reading.statements]
    everything = " ".join(statement["text"] for statement in statements).casefold()
    common = _plausible_aspects(statements, least) if in_english else list(common_aspects())
    names = {spelling_key(name): name for name in reversed(common)}  # "price" replaces "prices"
    for key in sorted(spellings, key=lambda key: -spellings[key].total())[:_OWN_TERMS]:
        name, uses = spellings[key].most_common(1)[0]
        if spellings[key].total() >= least and (not in_english or is_used_as_noun(name, uses, everything)):
            names.setdefault(key, name)
    products = _product_words(statements)
    return [name for name in names.values() if spelling_key(name.split()[-1]) not in products]
