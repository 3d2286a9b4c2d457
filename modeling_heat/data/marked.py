"""A text with its opinions and statements marked in place, which is what the taggers learn from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .examples import CharacterRange, Example, LabelledOpinion

Range = tuple[int, int]


class Remark(NamedTuple):
    """One verdict in a text, with the positions of its words."""

    aspects: tuple[str, ...]
    label: str | None
    place: Range  # the words that say it
    terms: tuple[Range, ...] = ()
    phrases: tuple[Range, ...] = ()  # the opinion words
    kind: str | None = None  # problem, request or praise, if `place` is a statement
    general: bool = False
    name: str = ""  # a free-form name for its subject, if that differs from the names in `aspects`
    gist: str = ""  # a summary, in a few words, of what it says about that subject
    vector: np.ndarray | None = None  # the training target for the statement's vector

    def links(self) -> list[tuple[Range, Range]]:
        """(phrase, term) pairs: matched in order if there are equally many, else every phrase with every term."""
        if len(self.terms) == len(self.phrases):
            return list(zip(self.phrases, self.terms, strict=True))
        return [(phrase, term) for phrase in self.phrases for term in self.terms]


class MarkedText(NamedTuple):
    text: str
    remarks: tuple[Remark, ...] = ()
    absent: tuple[str, ...] = ()  # aspects that it does not judge
    unmarked: tuple[Range, ...] = ()  # ranges whose terms and phrases are not fully labelled
    complete: bool = False  # `remarks` holds every verdict that the text gives on its product's aspects
    has_statements: bool = False  # its statements are exactly the remarks that have a kind
    heading: str = ""  # the question that it answers

    def moved(self, text: str, move: Callable[[int], int]) -> "MarkedText":
        """The same labels on an edited `text`. `move` maps an old position to its new one."""

        def moved(ranges: tuple[Range, ...]) -> tuple[Range, ...]:
            return tuple((move(start), move(end)) for start, end in ranges)

        remarks = tuple(
            remark._replace(place=moved((remark.place,))[0], terms=moved(remark.terms), phrases=moved(remark.phrases))
            for remark in self.remarks
        )
        return self._replace(text=text, remarks=remarks, unmarked=moved(self.unmarked))


def _ranges(spans: list[CharacterRange] | None) -> tuple[Range, ...]:
    return tuple((span["start"], span["end"]) for span in spans or [])


def remark_of(opinion: LabelledOpinion, text: str) -> Remark:
    terms, phrases = _ranges([opinion["span"]] if opinion["span"] else opinion["terms"]), _ranges(opinion["evidence"])
    return Remark((opinion["aspect"],), opinion["label"], next(iter(phrases + terms), (0, len(text))), terms, phrases)


def marked_example(example: Example) -> MarkedText:
    """An example counts as fully marked if each of its opinions has its opinion words."""
    text, opinions = example["text"], example["opinions"]
    is_marked = all(opinion["evidence"] for opinion in opinions)
    remarks = tuple(remark_of(opinion, text) for opinion in opinions)
    return MarkedText(text, remarks, tuple(example["absent"]), () if is_marked and opinions else ((0, len(text)),))
