"""The names among which `discover` chooses: a file's own terms, and catalogue names that the file vouches for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..inference.results import Opinion

CATALOGUE = Path(__file__).with_name("catalogue.tsv")
_OWN_TERMS, _CATALOGUE_NAMES = 140, 200
_ANY_TRADE = 17  # domains of the catalogue; a name that so many share needs no file to spell it
_NAME = re.compile(r"[^\W\d_][\w&-]+(?: [\w&-]+){0,2}")
_WORD = re.compile(r"[^\W_]+")
_POINTED_AT = re.compile(r"\b(?:this|these) (\w+)", re.IGNORECASE)
_CAPITAL_INSIDE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_TERM_SHARE = 0.12  # of a word's uses; one that is seldom a term is a verb, or a slip of the tagger
_PRODUCT_SHARE, _BRAND_SHARE = 0.15, 0.5

Key = tuple[str, ...]


class Candidate(NamedTuple):
    name: str
    key: Key
    as_term: int  # reviews that hold an opinion about it in so many words
    spelled: int  # reviews that hold its words
    uses: int  # domains of the catalogue in which it names an aspect
    firsts: int  # and in which it is that aspect's plainest name
    is_product: bool  # what is reviewed, or its brand

    @property
    def is_general(self) -> bool:
        return self.uses >= _ANY_TRADE

    @property
    def plainness(self) -> float:
        """How likely a person is to choose this name among several for one thing."""
        return math.log1p(self.as_term) + 0.5 * math.log1p(self.spelled) + math.log1p(self.firsts + self.uses / 4)


def key_of(words: str) -> Key:
    """What a name's spellings share: its words, without case or plural."""
    return tuple(re.sub(r"(?<=[^s])s$", "", word) for word in _WORD.findall(words.casefold()))


def as_name(words: str) -> str | None:
    """The words as a name or a hint, if a person could have typed them as one."""
    name = " ".join(words.casefold().split())
    return name if len(name) <= 30 and _NAME.fullmatch(name) else None


def _catalogue() -> Iterator[tuple[str, int, int, int]]:
    for line in CATALOGUE.read_text(encoding="utf-8").splitlines():
        name, uses, firsts, wholes = line.split("\t")
        yield name, int(uses), int(firsts), int(wholes)


def list_candidates(texts: Sequence[str], opinions: Sequence[list[Opinion]], least: int) -> list[Candidate]:
    """`least` is the number of reviews that must hold a word for it to count as the file's own."""
    spelled, pointed_at, capitalised = Counter[Key](), Counter[Key](), Counter[Key]()
    for text in texts:
        words = key_of(text)
        spelled.update({words[start : start + size] for size in (1, 2, 3) for start in range(len(words))})
        pointed_at.update({key_of(word) for word in _POINTED_AT.findall(text)})
        capitalised.update({key_of(word) for word in _CAPITAL_INSIDE.findall(text)})
    wordings: dict[Key, Counter[str]] = defaultdict(Counter)
    for own in opinions:
        names = {as_name(opinion["term"]["text"]) for opinion in own if opinion["term"]}
        for name in sorted(filter(None, names)):
            wordings[key_of(name)][name] += 1

    # People point at what they review ("this tent", "these boots"), and say "the" of its parts.
    products = {noun for noun, times in pointed_at.items() if times >= max(2, _PRODUCT_SHARE * spelled[noun])}
    names_its_product = any(noun in wordings for noun in products)

    def candidate(name: str, uses: int = 0, firsts: int = 0, wholes: int = 0) -> Candidate:
        key = key_of(name)
        is_brand = not uses and (
            capitalised[key[-1:]] > _BRAND_SHARE * spelled[key[-1:]] or any(map(str.isdigit, name))
        )
        # "Purchase" is never a part. "App" is one of a doorbell, and the whole where nothing else is.
        is_whole = wholes > max(1, firsts) or (wholes > 2 and not names_its_product)
        as_term = wordings.get(key, Counter()).total()
        return Candidate(name, key, as_term, spelled[key], uses, firsts, key[-1:] in products or is_brand or is_whole)

    listed = {entry[0]: candidate(*entry) for entry in _catalogue()}
    terms = [listed.get(name) or candidate(name) for own in wordings.values() for name, _ in own.most_common(1)]
    own_terms = sorted(
        (term for term in terms if term.as_term >= max(least, _TERM_SHARE * term.spelled)),
        key=lambda term: (-term.as_term, term.name),
    )
    vouched = [
        name for name in listed.values() if name.is_general or (name.spelled >= least and (name.firsts or name.as_term))
    ]
    vouched.sort(key=lambda name: (not name.is_general, -name.plainness, name.name))
    return list(dict.fromkeys(own_terms[:_OWN_TERMS] + vouched[:_CATALOGUE_NAMES]))
