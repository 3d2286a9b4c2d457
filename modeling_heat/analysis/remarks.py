"""What a text says and under which aspect, in one form whether or not the model extracts opinions."""

from collections.abc import Iterator
from typing import NamedTuple

from ..inference.results import Opinion, Result, Span
from .review import JudgedText

COMPLAINT, PRAISE = "negative", "positive"


class Place(NamedTuple):
    start: int
    end: int


class Remark(NamedTuple):
    aspect: str | None  # None: under none of the aspects
    label: str
    term: Place | None
    opinion: Place


def place(span: Span) -> Place:
    return Place(span["start"], span["end"])


def remarks(judged: JudgedText) -> list[Remark]:
    """The text's opinions, once for each aspect that they belong to. Where it has none, its evidence stands in."""
    if not judged.opinions:
        return [remark for result in judged.results for remark in _from_evidence(result)]
    owned = [_remark(result["aspect"], opinion) for result in judged.results for opinion in result["opinions"]]
    claimed = {(remark.term, remark.opinion) for remark in owned}
    every = (_remark(None, opinion) for opinion in judged.opinions)
    return owned + [remark for remark in every if (remark.term, remark.opinion) not in claimed]


def _remark(aspect: str | None, opinion: Opinion) -> Remark:
    term = place(opinion["term"]) if opinion["term"] else None
    return Remark(aspect, opinion["label"], term, place(opinion["opinion"]))


def _from_evidence(result: Result) -> Iterator[Remark]:
    """Each piece of evidence, with its sentence's label and nearest term. A sentence with none stands for itself."""
    for mention in result["mentions"]:
        sentence = Place(mention["start"], mention["end"])
        terms, evidence = (
            [place(span) for span in spans if sentence.start <= span["start"] < sentence.end]
            for spans in (result["terms"], result["evidence"])
        )
        for opinion in evidence or [sentence]:
            by_distance = sorted((abs(term.start - opinion.start), term) for term in terms)
            yield Remark(result["aspect"], mention["label"], by_distance[0][1] if terms else None, opinion)
