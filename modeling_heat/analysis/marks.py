"""The words of a text that stand behind each verdict, in one form whether or not the model extracts opinions."""

from collections.abc import Iterator
from typing import NamedTuple

from ..inference.results import Opinion, Result
from .review import JudgedText


class Highlight(NamedTuple):
    kind: str  # "term": what is spoken of; "evidence": what is said of it
    aspect: str | None  # None: under none of the aspects
    label: str | None
    start: int
    end: int


def highlights(judged: JudgedText) -> list[Highlight]:
    """Those of each verdict, and of the opinions that belong to no aspect."""
    owned = [opinion for result in judged.results for opinion in result["opinions"]]
    found = [mark for result in judged.results for mark in _of_verdict(result, judged)]
    return found + [mark for opinion in judged.opinions if opinion not in owned for mark in _of_opinion(None, opinion)]


def _of_opinion(aspect: str | None, opinion: Opinion) -> Iterator[Highlight]:
    for kind, span in (("evidence", opinion["opinion"]), ("term", opinion["term"])):
        if span:
            yield Highlight(kind, aspect, opinion["label"], span["start"], span["end"])


def _of_verdict(result: Result, judged: JudgedText) -> list[Highlight]:
    aspect, label, mentions = result["aspect"], result["label"], result["mentions"]
    found = [mark for opinion in result["opinions"] for mark in _of_opinion(aspect, opinion)]
    marked = {(mark.kind, mark.start, mark.end) for mark in found}
    sentences = [] if judged.opinions else mentions  # without opinions, words take the label of their sentence
    for kind, spans in (("term", result["terms"]), ("evidence", result["evidence"])):
        for start, end in ((span["start"], span["end"]) for span in spans):
            if (kind, start, end) not in marked:
                own = next((one["label"] for one in sentences if one["start"] <= start < one["end"]), label)
                found.append(Highlight(kind, aspect, own, start, end))

    # Where no word carries the verdict's label, the sentence that gave the verdict is marked whole.
    if not any(mark.kind == "evidence" and mark.label == label for mark in found):
        agreeing = [one for one in mentions if one["label"] == label] or mentions
        start, end = (agreeing[0]["start"], agreeing[0]["end"]) if agreeing else (0, len(judged.text))
        found.append(Highlight("evidence", aspect, label, start, end))
    return found
