"""Counts and samples of the results, in memory that does not grow with the number of rows."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import Any, NamedTuple

from ..highlights import highlighted
from ..results import Result
from .review import Review

MAX_EXAMPLES = 600
_EXAMPLES_OF_A_KIND = 20
_EXCERPT = 400  # characters
_LANGUAGE_SAMPLE = 300
_MAX_TERMS = 20_000  # of one aspect and label; past it, the rarer half is forgotten


class Excerpt(NamedTuple):
    row: int
    score: float
    pieces: list[tuple[str, str]]  # text, and "term", "evidence" or ""


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    if not total:
        return 0.0, 1.0
    z = 1.96
    centre, spread = count + z * z / 2, z * math.sqrt(count * (total - count) / total + z * z / 4)
    return max(0.0, (centre - spread) / (total + z * z)), min(1.0, (centre + spread) / (total + z * z))


def _excerpt(row: int, text: str, result: Result) -> Excerpt:
    start, end = 0, len(text)
    if len(text) > _EXCERPT:
        passage = max(result["mentions"], key=lambda one: (one["label"] == result["label"], one["score"]))
        start, end = passage["start"], min(passage["end"], passage["start"] + _EXCERPT)
    pieces = [("… ", "")] * (start > 0) + highlighted(text, result, start, end) + [(" …", "")] * (end < len(text))
    return Excerpt(row, result["score"], pieces)


@dataclass
class Summary:
    """What `analyze` found.

    Attributes:
        text_column: The column that was read.
        title_rows: Filled rows above the header, which were passed over.
        rows: Rows of the input, without wholly blank ones, which `blank_rows` counts.
        without_mention: Rows that were judged and mention none of the aspects.
        not_judged: Rows that could not be judged, by reason.
        counts: For each aspect, the number of rows with each label. A row whose text columns disagree has both.
        mentions: For each aspect, the number of rows in which it comes up.
        findings: What to fix first, why, what changed and where, as sentences that carry their counts.
        warnings: Sentences for the reader, such as that the text seems to be in another language.
    """

    aspects: list[str]
    labels: list[str]
    text_column: str = ""
    title_rows: int = 0
    rows: int = 0
    blank_rows: int = 0
    without_mention: int = 0
    not_judged: Counter[str] = field(default_factory=Counter)
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    warnings: list[str] = field(default_factory=list)
    mentions: Counter[str] = field(default_factory=Counter)
    findings: list[str] = field(default_factory=list)

    @property
    def judged(self) -> int:
        return self.rows - self.not_judged.total()


class Columns(NamedTuple):
    """The names of the user's columns from which each `Review` takes these fields. None: there is no such column."""

    id: str | None = None
    group: str | None = None
    date: str | None = None
    rating: str | None = None


class Tally:
    """A `Summary`, and the further counts and samples that the report draws on."""

    def __init__(self, aspects: list[str], labels: list[str], columns: Columns | None = None) -> None:
        self.summary = Summary(aspects, labels)
        self.columns = columns or Columns()
        self.terms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # by aspect and label
        self.group_sizes: Counter[str] = Counter()
        self.by_group: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # by aspect and group
        self.by_day: dict[tuple[str, date], Counter[str]] = defaultdict(Counter)
        self.undated = 0
        self.examples: dict[tuple[str, str], list[Excerpt]] = defaultdict(list)
        self.texts: list[str] = []
        self._random = Random(0)
        self._room = max(1, min(_EXAMPLES_OF_A_KIND, MAX_EXAMPLES // (len(aspects) * len(labels))))

    def _slot(self, sample: list[Any], room: int, seen: int) -> slice | None:
        """Where the newest of `seen` items goes in a uniform sample, if anywhere."""
        index = len(sample) if len(sample) < room else int(self._random.random() * seen)
        return slice(index, index + 1) if index < room else None

    def add(self, review: Review) -> None:
        summary, group, day = self.summary, review.group or "(blank)", review.day
        summary.rows += 1
        if review.note:
            summary.not_judged[review.note] += 1
            return
        verdicts = {
            (result["aspect"], result["label"]): (judged.text, result)
            for judged in review.texts
            for result in judged.results
            if result["label"]
        }
        summary.without_mention += not verdicts
        summary.mentions.update({aspect for aspect, _ in verdicts})
        self.group_sizes[group] += 1
        self.undated += day is None
        if slot := self._slot(self.texts, _LANGUAGE_SAMPLE, summary.rows):
            self.texts[slot] = [review.texts[0].text[:_EXCERPT]]
        for key, (text, result) in verdicts.items():
            aspect, label = key
            summary.counts[aspect][label] += 1
            self.by_group[aspect, group][label] += 1
            if day:
                self.by_day[aspect, day][label] += 1
            if slot := self._slot(self.examples[key], self._room, summary.counts[aspect][label]):
                self.examples[key][slot] = [_excerpt(summary.rows, text, result)]
            self._count_terms(result)

    def conclude(self) -> Summary:
        """The summary with its findings. Call it once, after the last review and before `render_report`."""
        summary = self.summary
        worst = max(summary.aspects, key=lambda aspect: summary.counts[aspect]["negative"])
        if count := summary.counts[worst]["negative"]:
            summary.findings = [f"Most complaints are about {worst}: {count:,} of {summary.judged:,} reviews."]
        return summary

    def _count_terms(self, result: Result) -> None:
        """A term takes the label of its own passage, and counts once for a review."""
        found: dict[tuple[str, str], None] = {}
        passages = iter(result["mentions"])
        passage = next(passages)
        for term in result["terms"]:
            while term["start"] >= passage["end"] and (following := next(passages, None)):
                passage = following
            found[passage["label"], " ".join(term["text"].lower().split())[:60]] = None
        for label, term in found:
            counts = self.terms[result["aspect"], label]
            counts[term] += 1
            if len(counts) > _MAX_TERMS:
                self.terms[result["aspect"], label] = Counter(dict(counts.most_common(_MAX_TERMS // 2)))
