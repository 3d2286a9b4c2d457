"""What a caller gets back. Results are plain dicts, so they go into JSON as they are."""

from typing import NamedTuple, TypedDict


class Span(TypedDict):
    """Whole words of the caller's string: `text == string[start:end]`."""

    text: str
    start: int
    end: int
    score: float


class Opinion(TypedDict):
    """One thing said about one thing. `term` is None where the text names nothing ("Broke in a week")."""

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
    """What a text says of one aspect. The verdict is None where it does not speak of it."""

    aspect: str
    label: str | None
    score: float | None
    scores: dict[str, float] | None
    mention_score: float | None
    terms: list[Span]
    evidence: list[Span]
    mentions: list[Mention]
    opinions: list[Opinion]


class Reading(NamedTuple):
    """All that one pass over a text gives."""

    results: list[Result]  # one for each aspect
    opinions: list[Opinion]  # all of them, in reading order, those under none of the aspects too
