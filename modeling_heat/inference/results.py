"""What a caller gets back. Results are plain dicts, so they go into JSON as they are."""

from typing import NamedTuple, TypedDict

import numpy as np


class Span(TypedDict):
    """Whole words of the caller's string: `text == string[start:end]`."""

    text: str
    start: int
    end: int
    score: float


class Opinion(TypedDict):
    """An opinion phrase and the term that it is about. `term` is None if the text names none ("Broke in a week")."""

    term: Span | None
    opinion: Span
    label: str
    score: float


class Mention(TypedDict):
    """A sentence that speaks of an aspect, with its own verdict."""

    start: int
    end: int
    label: str
    score: float


class Result(TypedDict):
    """What a text says about one aspect. `label`, `score` and `scores` are None if it does not mention the aspect."""

    aspect: str
    label: str | None
    score: float | None
    scores: dict[str, float] | None
    mention_score: float | None
    terms: list[Span]
    evidence: list[Span]
    mentions: list[Mention]
    opinions: list[Opinion]


class Statement(TypedDict):
    """A stretch of a review that says one thing and can be read alone: `text == string[start:end]`."""

    text: str
    start: int
    end: int
    kind: str  # problem, request or praise
    general: bool  # it names nothing that one could act on, as in "Worst app ever"
    score: float


class Reading(NamedTuple):
    """A text's verdicts and opinions, from one pass."""

    results: list[Result]  # one for each aspect
    opinions: list[Opinion]  # all of them in reading order, including those that belong to no asked aspect


class FullReading(NamedTuple):
    """A `Reading` with the text's statements, from the same pass."""

    results: list[Result]
    opinions: list[Opinion]
    statements: list[Statement]
    vectors: np.ndarray  # (statements, width) unit vectors; statements that mean the same have similar ones
