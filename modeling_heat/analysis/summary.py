"""Counts and samples of the results, in memory that does not grow with the number of rows."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import Any, NamedTuple

from ..pipeline_heat import Result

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


def highlighted(text: str, result: Result, start: int, end: int) -> list[tuple[str, str]]:
    """text[start:end] in pieces, each marked as `term`, `evidence` or neither."""
    spans = [
        (kind, max(start, span["start"]), min(end, span["end"]))
        for kind, key in (("term", "terms"), ("evidence", "evidence"))
        for span in result[key]
        if span["start"] < end and span["end"] > start
    ]
    kinds = [""] * (end - start)
    for kind, first, last in reversed(spans):
        kinds[first - start : last - start] = [kind] * (last - first)
    edges = [start + i for i in range(len(kinds)) if i == 0 or kinds[i] != kinds[i - 1]]
    return [(text[first:last], kinds[first - start]) for first, last in zip(edges, [*edges[1:], end], strict=False)]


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
        counts: For each aspect, the number of rows with each label.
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

    @property
    def judged(self) -> int:
        return self.rows - self.not_judged.total()


class Tally:
    """A `Summary`, and the further counts and samples that the report draws on."""

    def __init__(self, aspects: list[str], labels: list[str]) -> None:
        self.summary = Summary(aspects, labels)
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

    def add(self, text: str, results: list[Result], note: str | None, group: str, day: date | None) -> None:
        summary = self.summary
        summary.rows += 1
        if note:
            summary.not_judged[note] += 1
            return
        summary.without_mention += not results
        self.group_sizes[group] += 1
        self.undated += day is None
        if slot := self._slot(self.texts, _LANGUAGE_SAMPLE, summary.rows):
            self.texts[slot] = [text[:_EXCERPT]]
        for result in results:
            aspect, label = key = result["aspect"], result["label"]
            summary.counts[aspect][label] += 1
            self.by_group[aspect, group][label] += 1
            if day:
                self.by_day[aspect, day][label] += 1
            if slot := self._slot(self.examples[key], self._room, summary.counts[aspect][label]):
                self.examples[key][slot] = [_excerpt(summary.rows, text, result)]
            self._count_terms(result)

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
