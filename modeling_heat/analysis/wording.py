"""A remark as a short phrase, and the stems by which its variants are recognised."""

import re
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

from .remarks import Place, Remark

_MAX_WORDS = 8  # of an opinion: a longer one is a sentence, which no other review repeats
_MAX_CHARACTERS = 80
_MAX_GAP = 2  # words between a term and its opinion, for the two to be quoted as they stand
_NOT = "not"
_NEGATION = re.compile(r"\b(\w+n['’]t|(ca|wo|do|does|did|is|was)nt|cannot|never|no)\b")
_GRAMMAR = re.compile(  # articles, pronouns, auxiliaries and words of degree, which tell no two phrases apart
    "an?|the|this|that|these|those|my|our|your|their|its?|i|we|you|they|s|and|of|to"
    "|am|is|are|was|were|be|been|being|has|have|had|do|does|did|will|would|can|could|keeps?|kept"
    "|very|really|so|too|quite|just|rather|extremely|absolutely|totally|incredibly|bit"
)
_stem = lru_cache(50_000)(snowballstemmer.stemmer("english").stemWord)


class Gist(NamedTuple):
    """Sorted stems, joined by spaces. Phrases with the same gist are one phrase."""

    term: str
    opinion: str

    def covers(self, other: "Gist") -> bool:
        """Whether `other` says the same of the same thing, in more words: "zip broke", "main zip broke at once"."""
        term, opinion, other_term, other_opinion = (set(stems.split()) for stems in (*self, *other))
        same_thing = term <= other_term and bool(term) == bool(other_term)
        return bool(opinion) and same_thing and opinion <= other_opinion and _NOT not in other_opinion - opinion


@lru_cache(20_000)
def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"\w+|[\u2600-\u27bf\U0001f300-\U0001faff]", _NEGATION.sub(_NOT, text))  # or emoji
    return frozenset(_stem(word) for word in words if not _GRAMMAR.fullmatch(word))


def quoted(text: str, place: Place) -> str:
    return " ".join(text[place.start : place.end].lower().split()).strip(".,;:! ").encode(errors="replace").decode()


def repeats_name(words: str, aspect: str | None) -> bool:
    return _stems(words) <= _stems((aspect or "").lower())


def phrase(text: str, remark: Remark) -> tuple[Gist, str] | None:
    """The remark's gist and its words, or None if it is too long, or says no more than its term or aspect."""
    opinion, term = quoted(text, remark.opinion), quoted(text, remark.term) if remark.term else ""
    if len(opinion.split()) > _MAX_WORDS or len(term + opinion) > _MAX_CHARACTERS:
        return None
    name, thing = _stems((remark.aspect or "").lower()), _stems(term)
    said = _stems(opinion) - thing
    gist = Gist(" ".join(sorted(thing - name)), " ".join(sorted(said - name)))
    negates_term = said == {_NOT} and remark.term is not None and remark.opinion.start <= remark.term.start
    if not (said - name - {_NOT} or negates_term):  # a lone "not" says nothing, but "no refund" does
        return None
    if not remark.term or not (gist.term or negates_term):
        return gist, opinion
    first, second = sorted([remark.term, remark.opinion])
    gap = text[first.end : second.start]
    if len(gap.split()) <= _MAX_GAP and re.fullmatch(r"[\w\s'’]{0,30}", gap):
        return gist, quoted(text, Place(first.start, max(first.end, second.end)))
    return gist, f"{term} … {opinion}"
