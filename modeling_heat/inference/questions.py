"""What a caller asks of the predictor, checked before any work is done."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..errors import HeatError, InputTypeError
from .names import SPAN, Aspect, aspect_key

MAX_CHARACTERS = 200_000
MAX_ASPECTS = 256
MAX_NAME_CHARACTERS = 500
MAX_HINTS = 40
MAX_HEADING_CHARACTERS = 160


class Asked(NamedTuple):
    """The aspects asked of one text."""

    aspects: list[Aspect]  # named SPAN for those given as spans
    spans: dict[int, tuple[int, int]]  # by position in `aspects`
    only_mentioned: bool = False  # leave the aspects that are not mentioned out of the results
    heading: str = ""  # the question that the text answers

    @property
    def names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]


def read_aspects(aspects: Any) -> Asked:
    if isinstance(aspects, str) and "," in aspects:
        raise HeatError(f"aspects is the one string {aspects[:60]!r}. Give a list, such as ['food', 'service'].")
    if isinstance(aspects, str | Mapping):
        aspects = [aspects]
    if isinstance(aspects, bytes) or not isinstance(aspects, Iterable):
        raise InputTypeError(f"aspects is a {type(aspects).__name__}; expected a list such as ['food', 'service'].")
    asked = Asked([], {})
    for position, aspect in enumerate(aspects):
        if position == MAX_ASPECTS:
            raise HeatError(f"More than {MAX_ASPECTS} aspects were asked of one text. Ask them in several calls.")
        if isinstance(aspect, str):
            asked.aspects.append(Aspect(_checked(aspect, "aspect")))
        elif isinstance(aspect, Mapping) and "name" in aspect:
            asked.aspects.append(_with_hints(aspect))
        elif _is_span(aspect):
            asked.aspects.append(Aspect(SPAN))
            asked.spans[position] = (int(aspect["start"]), int(aspect["end"]))
        else:
            raise InputTypeError(
                f"The aspect {str(aspect)[:60]} is neither a name nor a span. Give 'food', "
                "{'name': 'fit', 'hints': ['size']} or {'start': 4, 'end': 9}."
            )
    return asked


def _checked(words: Any, what: str) -> str:
    if not isinstance(words, str):
        raise InputTypeError(f"The {what} {str(words)[:40]} is a {type(words).__name__}; expected a string.")
    if len(words) > MAX_NAME_CHARACTERS or not aspect_key(words):
        raise HeatError(f"The {what} {words[:40]!r} is blank or too long. Name it in a few words.")
    return words


def _with_hints(aspect: Mapping[str, Any]) -> Aspect:
    name, hints = _checked(aspect["name"], "aspect"), aspect.get("hints")
    if unknown := set(aspect) - {"name", "hints", "share", "examples"}:  # the last two come with `discover`'s results
        raise HeatError(f"The aspect {name!r} has the key {unknown.pop()!r}; expected 'name' and 'hints'.")
    if hints is None:
        return Aspect(name)
    if isinstance(hints, str | bytes | Mapping) or not isinstance(hints, Collection):
        raise InputTypeError(f"The hints of {name!r} are a {type(hints).__name__}; expected a list such as ['size'].")
    if len(hints) > MAX_HINTS:
        raise HeatError(f"The aspect {name!r} has {len(hints)} hints; the limit is {MAX_HINTS}. A few are enough.")
    return Aspect(name, tuple(_checked(hint, "hint") for hint in hints))


def _is_span(aspect: Any) -> bool:
    return (
        isinstance(aspect, Mapping)
        and set(aspect) <= {"start", "end", "text", "score"}  # so that a span from a result can be passed back
        and all(isinstance(aspect.get(key), Integral) for key in ("start", "end"))
    )


def read_item(item: Any, position: int, default: Asked) -> tuple[str, Asked]:
    """One input, a text or `{"text": ..., "aspects": ..., "heading": ...}`, as its text and what is asked of it."""
    text, asked = item, default
    if not isinstance(item, str) and isinstance(item, Mapping):
        if "text" not in item or not set(item) <= {"text", "aspects", "heading"}:
            raise HeatError(
                f"Input {position} has the keys {list(item)}; expected 'text' and, optionally, 'aspects' and 'heading'."
            )
        text = item["text"]
        if item.get("aspects") is not None:
            asked = read_aspects(item["aspects"])
        if (heading := item.get("heading")) is not None:
            if not isinstance(heading, str) or len(heading) > MAX_HEADING_CHARACTERS:
                raise HeatError(
                    f"The heading of input {position} is not a text of up to {MAX_HEADING_CHARACTERS} characters."
                )
            asked = asked._replace(heading=heading)
    if not isinstance(text, str):
        raise InputTypeError(
            f"Input {position} is a {type(text).__name__} ({str(text)[:40]}), not a text. "
            "Pass strings, with '' for a missing one."
        )
    if len(text) > MAX_CHARACTERS:
        raise HeatError(f"Input {position} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it.")
    if asked.only_mentioned and not asked.aspects:
        raise HeatError("This model has no aspects of its own. Name some, such as aspects=['food', 'service'].")
    for start, end in asked.spans.values():
        if not 0 <= start < end <= len(text) or text[start:end].isspace():
            raise HeatError(
                f"The span {start}:{end} holds no word of input {position}, which has {len(text)} characters. "
                "Give positions such that text[start:end] is the aspect."
            )
    return text, asked


class Questions(NamedTuple):
    """All Q questions about some texts, in the texts' order. A question is one aspect asked of one text."""

    first: np.ndarray  # (texts,) index of the text's first question
    counts: np.ndarray  # (texts,)
    aspect: np.ndarray  # (Q,) index into `aspects`
    is_span: np.ndarray  # (Q,)
    spans: dict[int, tuple[int, int]]  # by question
    aspects: list[Aspect]


def list_questions(asked_of_texts: Sequence[Asked]) -> Questions:
    distinct: dict[Aspect, int] = {}
    indices: dict[int, list[int]] = {}  # most texts share one Asked
    aspect: list[int] = []
    spans = {}
    for asked in asked_of_texts:
        if id(asked) not in indices:
            indices[id(asked)] = [distinct.setdefault(each, len(distinct)) for each in asked.aspects]
        for position, span in asked.spans.items():
            spans[len(aspect) + position] = span
        aspect += indices[id(asked)]
    count = np.array([len(asked.aspects) for asked in asked_of_texts], np.int64)
    is_span = np.zeros(len(aspect), bool)
    is_span[list(spans)] = True
    return Questions(np.cumsum(count) - count, count, np.array(aspect, np.int64), is_span, spans, list(distinct))
