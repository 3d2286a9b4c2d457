"""Which columns hold the reviews, and which their ids. Judged over the whole file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import HeatError
from .cells import is_blank, is_code, name_key, word_count
from .table import Table


def _keys(names: str) -> set[str]:
    return set(map(name_key, names.split()))


_TEXT_NAMES = _keys("text review review_text review_body comment feedback sentence body content")
# Words within a name: those that promise a customer's own text, and those that mark something beside it.
_ONE_SIDE_WORDS = _keys("pros cons liked disliked positive negative complaint praise improve improvement suggestion")
_TEXT_WORDS = _TEXT_NAMES | _ONE_SIDE_WORDS | _keys("verbatim opinion remark testimonial tweet message")
_EITHER_PARTY_WORDS = _keys("response answer manager management staff agent")  # the customer's text, or the reply
_ANSWER_WORDS = _keys("reply replies owner developer merchant seller")
_ASIDE_WORDS = _ANSWER_WORDS | _keys("title headline subject id url link date time author name type language source")
_ID_NAMES = ("review id", "id", "response id", "respondent id", "comment id", "feedback id", "ticket id", "uuid")
_VERDICT_WORDS = _keys("positive negative neutral yes no true false")
_MANY_VALUES = 1_000
_SAMPLED_CHARACTERS = 300


class TextColumns(NamedTuple):
    chosen: list[int]
    others: list[int]  # that hold prose too


def names_text(cell: Any) -> bool:
    return isinstance(cell, str) and name_key(cell) in _TEXT_NAMES


@dataclass
class _Profile:
    """What a column's name and cells say of it."""

    index: int
    name: str
    filled: int = 0
    worded: int = 0  # cells that are text, and not a figure, an id or a link
    words: float = 0
    sentences: int = 0  # cells with a sentence's ending
    nests_records: bool = False
    values: set[str] = field(default_factory=set)

    def add(self, cell: Any) -> None:
        if is_blank(cell):
            return
        self.filled += 1
        self.nests_records |= isinstance(cell, list) and any(isinstance(item, dict) for item in cell)
        if isinstance(cell, str):
            start = cell[:_SAMPLED_CHARACTERS].strip()
            words = word_count(start)
            if words > 4 or not (is_code(start) or start.startswith(("http://", "https://"))):
                self.worded += 1
                self.words += words
                self.sentences += start.endswith((".", "!", "?", "。"))
                if len(self.values) < _MANY_VALUES:
                    self.values.add(start)

    def named(self, words: set[str]) -> bool:
        return not words.isdisjoint(map(name_key, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", self.name)))

    @property
    def aside(self) -> bool:
        """Whether the name marks it as the owner's answer, a title or the like."""
        answers = self.named(_keys("response")) and self.named(_keys("review business management hotel company host"))
        marked = self.named(_ASIDE_WORDS if word_count(self.name) <= 4 else _keys("reply replies"))
        return answers or (marked and "?" not in self.name)

    @property
    def repetitive(self) -> bool:
        return len(self.values) < _MANY_VALUES and 2 * len(self.values) <= self.worded

    @property
    def holds_names(self) -> bool:
        """Whether it is written As Products And Places Are."""
        words = [word for value in self.values for word in value.split() if not word.isupper()]
        return 2 * self.sentences < self.worded and 3 * sum(word[0].isupper() for word in words) > 2 * len(words)

    @property
    def holds_text(self) -> bool:
        """However terse, so long as it is no choice from a list."""
        listed = self.words <= 1.2 * self.worded and (
            (self.repetitive and len(self.values) <= 10) or set(map(name_key, self.values)) <= _VERDICT_WORDS
        )
        return 2 * self.worded > self.filled and not listed

    @property
    def holds_prose(self) -> bool:
        punctuated = 2 * self.sentences > self.worded and self.words >= 1.5 * self.worded
        return self.holds_text and (self.words >= 3 * self.worded or punctuated)


def text_columns(
    table: Table, names: str | Sequence[str] | None = None, without: Sequence[int | None] = ()
) -> TextColumns:
    """The columns asked for; else the one that is named like a review, or that alone holds prose."""
    chosen = list(dict.fromkeys(map(table.column, [names] if isinstance(names, str) else names or ())))
    profiles = [_Profile(index, name) for index, name in enumerate(table.columns) if index not in without]
    for _, cells in table.rows():
        for profile in profiles:
            profile.add(cells[profile.index])
    chosen = chosen or [_review_column(table, profiles)]
    others = [
        profile.index
        for profile in profiles
        if profile.index not in chosen
        and (profile.holds_prose or (profile.holds_text and profile.named(_TEXT_WORDS | _keys("title headline"))))
    ]
    return TextColumns(chosen, others)


def _review_column(table: Table, profiles: list[_Profile]) -> int:
    eligible = [profile for profile in profiles if profile.holds_text and not profile.aside]
    prose = [profile for profile in eligible if profile.holds_prose]
    varied_prose = [profile for profile in prose if not (profile.repetitive or profile.holds_names)]
    # Among a form's questions, a word such as "feedback" in one does not make the answers to the others less.
    questions = sum(word_count(profile.name) > 4 or "?" in profile.name for profile in varied_prose) > 1
    named = [profile for profile in eligible if names_text(profile.name)]
    nests = [profile.name for profile in profiles if profile.nests_records and profile.named(_TEXT_NAMES)]
    if nests and not named:
        raise HeatError(
            f"{table.name} has lists of records under {nests[0]!r}. If those are the reviews, save them as one list; "
            "if not, give --text_column."
        )
    hinted = [profile for profile in eligible if profile.named(_TEXT_WORDS) and not questions]
    if any(profile.named(_ONE_SIDE_WORDS | _EITHER_PARTY_WORDS) or not profile.holds_prose for profile in hinted):
        hinted = [profile for profile in eligible if profile in hinted or profile in varied_prose]
    tiers = (
        named,
        hinted,
        varied_prose,
        prose,
        [profile for profile in profiles if names_text(profile.name) and not profile.filled],
        [profile for profile in profiles if profile.holds_prose and not profile.named(_ANSWER_WORDS)],
        [profile for profile in profiles if names_text(profile.name)],
        profiles,
    )
    if not (candidates := next(filter(None, tiers), [])):
        raise HeatError(f"{table.name} has no column of text beside {', '.join(table.columns)}. Add one.")
    if len(candidates) == 1:
        return candidates[0].index
    raise HeatError(
        f"It is not clear which column of {table.name} holds the text. Give --text_column with one of: "
        f"{', '.join(profile.name for profile in candidates)}. To analyze several, repeat the flag."
    )


def id_column(table: Table) -> int | None:
    """The column that is named like a review's own id."""
    keys = [name_key(column) for column in table.columns]
    return next((keys.index(key) for key in map(name_key, _ID_NAMES) if key in keys), None)


def describe_texts(table: Table, texts: TextColumns, advice: str) -> list[str]:
    """The choice of columns, for the user to check. `advice` says what to do about the other prose."""

    def names(columns: list[int]) -> str:
        return ", ".join(repr(table.columns[column]) for column in columns)

    lines = [f"Text: {names(texts.chosen)} (--text_column)."]
    if texts.others:
        lines.append(f"Also text, but not read: {names(texts.others)}. {advice}")
    return lines
