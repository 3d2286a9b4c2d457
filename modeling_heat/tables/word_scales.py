"""Ratings in words, such as "Very satisfied" or "Not Recommended", as ranks on a scale."""

import re
from collections.abc import Callable, Sequence
from configparser import ConfigParser

from ..errors import HeatError
from .cells import preview, value_key

MAX_ANSWERS = 11
_MAX_ANSWER_CHARACTERS = 60
_NO_ANSWER = re.compile(r"n[/.]?a|nan|null|none|[-–?.]*|#.*")  # what programs write for a missing value
_BOOLEANS = {**ConfigParser.BOOLEAN_STATES, "y": True, "n": False, "t": True, "f": False}

# Gives a score for each answer, higher for a better one; or None if their order is not clear.
Favour = Callable[[Sequence[str]], Sequence[float] | None]


def _key(answer: str) -> str:
    """Commas are left out, because they separate the answers on the command line."""
    return value_key(re.sub("[,;_]", " ", answer))


class WordScale:
    """Answers from worst to best. Two count as 0 and 1, like no and yes; more count from 1."""

    def __init__(self, answers: Sequence[str], is_guess: bool = False) -> None:
        self.answers = [answer.strip() for answer in (answers.split(",") if isinstance(answers, str) else answers)]
        self.is_guess = is_guess
        lowest = 0 if len(self.answers) == 2 else 1
        self._values = {_key(answer): float(value) for value, answer in enumerate(self.answers, lowest)}
        if len(self._values) < max(2, len(self.answers)):
            raise HeatError(f"The order of the ratings is {', '.join(self.answers)}. Name two or more, each once.")

    def value(self, answer: str) -> float | None:
        return self._values.get(_key(answer))

    def __str__(self) -> str:
        return ", ".join(f"{self.value(answer):g} {preview(answer)}" for answer in self.answers)


def find_scale(texts: Sequence[str], where: str, favour: Favour | None) -> WordScale | None:
    """The scale that a column's different texts make. None if they are too many or too long to be one."""
    spellings: dict[str, str] = {}
    for text in texts:
        if not _NO_ANSWER.fullmatch(_key(text)):
            spellings.setdefault(_key(text), text)
    answers = sorted(spellings.values(), key=_key)
    if not 2 <= len(answers) <= MAX_ANSWERS or max(map(len, answers)) > _MAX_ANSWER_CHARACTERS:
        return None
    truths = [_BOOLEANS.get(_key(answer), 0.5) for answer in answers]
    if sorted(truths) in ([0, 1], [0, 0.5, 1]):  # no and yes, and perhaps one between them
        return WordScale([answer for _, answer in sorted(zip(truths, answers, strict=True))], is_guess=0.5 in truths)
    if not (scores := favour and favour(list(map(_key, answers)))):
        raise HeatError(
            f"{where} holds {', '.join(map(preview, spellings.values()))}, and their order is not clear. "
            "Replace them by numbers, or choose another column.",
            flags="Or list them from worst to best, as in --rating_order 'bad,fair,good'. "
            "Answers that are not listed count as no rating.",
        )
    return WordScale([answer for _, answer in sorted(zip(scores, answers, strict=True))], is_guess=True)
