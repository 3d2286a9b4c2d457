"""What one column holds: prose, short answers, names, choices from a list or ticked boxes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..language import column_names
from ..language.words import word_count
from .cells import is_blank, is_code, name_key
from .names import has_word, name_keys, names_text

REPLY_WORDS, TITLE_WORDS = name_keys(column_names.REPLY), name_keys(column_names.TITLE)
_ASIDE_WORDS = REPLY_WORDS | TITLE_WORDS | name_keys(column_names.ASIDE)
_VERDICT_WORDS = name_keys(column_names.VERDICTS)
_MANY_VALUES = 1_000
_MAX_OPTIONS = 60  # of a question with boxes to tick
_SAMPLED_CHARACTERS = 300


@dataclass
class ColumnProfile:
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
                self.sentences += start.endswith((".", "!", "?", "。", "！", "।"))
                if len(self.values) < _MANY_VALUES:
                    self.values.add(start)

    def named(self, words: set[str]) -> bool:
        return has_word(self.name, words)

    @property
    def aside(self) -> bool:
        """Whether the name marks it as the owner's answer, a title or the like."""
        answers = self.named(name_keys(column_names.RESPONSE)) and self.named(name_keys(column_names.BUSINESS))
        marked = self.named(_ASIDE_WORDS if word_count(self.name) <= 4 else name_keys("reply replies"))
        return answers or (marked and not self._has_question_mark)

    @property
    def _has_question_mark(self) -> bool:
        return any(mark in self.name for mark in "?？؟")

    @property
    def repetitive(self) -> bool:
        return len(self.values) < _MANY_VALUES and 2 * len(self.values) <= self.worded

    @property
    def holds_names(self) -> bool:
        """Whether most words are capitalised, as in the names of products and places."""
        words = [word for value in self.values for word in value.split() if not word.isupper()]
        return 2 * self.sentences < self.worded and 3 * sum(word[0].isupper() for word in words) > 2 * len(words)

    @cached_property
    def holds_ticked_boxes(self) -> bool:
        """Whether its cells are combinations of a few options, such as "Easy parking;Opening hours"."""
        if names_text(self.name) or 2 * self.sentences > self.worded:
            return False
        cells = [[option.strip() for option in re.split(r"[;,|\n]", value) if option.strip()] for value in self.values]
        options = Counter(option for cell in cells for option in set(cell))
        recurring = [count for count in options.values() if count > 1]
        combined = 4 * sum(len(cell) > 1 for cell in cells) > len(cells)
        recur = len(recurring) <= _MAX_OPTIONS and 3 * sum(recurring) >= 2 * options.total()
        unspaced = sum(bool(re.search(r"[^\W\d][;|][^\W\d]", value)) for value in self.values)  # people type a blank
        return (combined and recur) or 2 * unspaced > len(cells)

    @property
    def holds_short_answers(self) -> bool:
        """Whether it holds people's own words, though too few to be prose: "Rude staff"."""
        return self.holds_text and self.words >= 1.5 * self.worded and not (self.repetitive or self.holds_names)

    @property
    def is_question(self) -> bool:
        return word_count(self.name) > 4 or self._has_question_mark

    @property
    def holds_text(self) -> bool:
        """Whether it holds words, however few, that are not choices from a list."""
        listed = self.words <= 1.2 * self.worded and (
            (self.repetitive and len(self.values) <= 10) or set(map(name_key, self.values)) <= _VERDICT_WORDS
        )
        return 2 * self.worded > self.filled and not listed and not self.holds_ticked_boxes

    @property
    def holds_prose(self) -> bool:
        punctuated = 2 * self.sentences > self.worded and self.words >= 1.5 * self.worded
        return self.holds_text and (self.words >= 3 * self.worded or punctuated)
