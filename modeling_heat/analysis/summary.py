"""The summary of a run, and the tally that builds it one review at a time."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from .comparisons import Change, Comparisons
from .costs import Rated
from .counts import COMPLAINT, PRAISE, Counts
from .counts import Columns as Columns
from .findings import Findings
from .grouping import default_min_reviews
from .marks import highlights
from .review import Review
from .sample import Sample
from .sampling import Reservoir
from .sentences import one_line
from .theme_index import ThemeIndex
from .theme_tally import CountedTheme, ThemeTally

_TERM_SAMPLE = 300  # of each aspect
_TONES = {PRAISE: 1, "praise": 1, COMPLAINT: -1, "problem": -1}  # of verdicts, and of statements
_RATING_WARNINGS = {
    "unrelated": "The ratings in “{}” bear no relation to what the reviews say. "
    "Check that it is the right column, and that it has not been shifted or sorted apart from its rows.",
    "reversed": "In “{}”, reviews that complain have the higher ratings. "
    "Costs assume that higher is better: reverse the scale, or choose another column.",
}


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
        findings: The top problems and requests, what changed and where, as sentences that carry their counts.
        warnings: Sentences for the reader, such as that the text seems to be in another language.
        themes: As `find_themes` gives them, each with its `id`. `reviews` are positions among the rows, from 0.
        changes: With `since`, the themes and aspects that are new, rising or falling.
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
    themes: list[dict[str, Any]] = field(default_factory=list, repr=False)
    changes: list[dict[str, Any]] = field(default_factory=list)

    @property
    def judged(self) -> int:
        return self.rows - self.not_judged.total()


class Tally:
    """A `Summary`, and the further counts and samples that the findings and the report draw on.

    Args:
        themes: The index in which the reviews' statements were placed.
        min_reviews: The fewest reviews that make a theme. By default it grows with their number.
        since: Compare the time from this day on with the time before it.
        hints: Words that say what each aspect covers.
        chosen_aspects: False if the aspects are only the model's defaults. Findings then leave them out, unless
            there are no themes.
    """

    def __init__(
        self,
        aspects: list[str],
        labels: list[str],
        columns: Columns | None = None,
        *,
        themes: ThemeIndex | None = None,
        min_reviews: int | None = None,
        since: date | None = None,
        hints: Mapping[str, Sequence[str]] | None = None,
        chosen_aspects: bool = True,
    ) -> None:
        self.summary = Summary(aspects, labels)
        self.columns, self.hints, self.chosen_aspects = columns or Columns(), hints or {}, chosen_aspects
        self.counts = Counts(aspects, labels, self.columns)
        self.sample = Sample()
        self.terms: dict[str, Reservoir[str]] = defaultdict(lambda: Reservoir(_TERM_SAMPLE))  # by aspect
        self._themes, self._min_reviews, self._since = ThemeTally(themes), min_reviews, since
        self._text_columns: set[str] = set()

    def add(self, review: Review) -> None:
        summary, marks = self.summary, [highlights(judged) for judged in review.texts]
        summary.rows += 1
        if review.note:
            summary.not_judged[review.note] += 1
            self.sample.add(review, marks, None)
            return
        results = [result for judged in review.texts for result in judged.results]
        verdicts = {(result["aspect"], result["label"]) for result in results if result["label"]}
        for aspect, label in sorted(verdicts):
            summary.counts[aspect][label] += 1
        summary.mentions.update({aspect for aspect, _ in verdicts})
        summary.without_mention += not verdicts

        themes = self._themes.add(review)
        criticised = {mark.aspect for own in marks for mark in own if mark.label == COMPLAINT}
        self.counts.add(review.group, review.day, verdicts, themes, criticised)
        rated = None
        if review.rating is not None:
            rated = Rated(review.rating, _tone(review, verdicts), tuple(sorted(verdicts)), tuple(sorted(themes)))
        self.sample.add(review, marks, rated)
        for result in results:
            for term in result["terms"]:
                self.terms[result["aspect"]].add(one_line(term["text"], 40).lower())
        self._text_columns.update(judged.column for judged in review.texts)

    @cached_property
    def findings(self) -> Findings:
        """Computed when first read, which must be after the last review."""
        themes = self._themes.themes(self._min_reviews or default_min_reviews(self.summary.judged))
        aspects = self.summary.aspects if self.chosen_aspects or not themes else []
        rated = [kept.rated for kept in self.sample.kept.items() if kept.rated]
        tests = Comparisons(self.counts, {theme.id: theme.kind for theme in themes}, aspects, rated, self._since)
        return Findings(themes, aspects, tests)

    def conclude(self) -> Summary:
        """The summary with its themes and findings. Call it once, after the last review."""
        summary, findings = self.summary, self.findings
        summary.findings = [str(finding) for finding in findings.sentences]
        summary.themes = [self._public_theme(theme) for theme in findings.themes.values()]
        if self._since:
            summary.changes = [self._public_change(change) for change in findings.tests.changes.values()]
        if fault := findings.tests.rating_fault:
            summary.warnings.append(_RATING_WARNINGS[fault].format(one_line(self.columns.rating)))
        return summary

    def _public_theme(self, theme: CountedTheme) -> dict[str, Any]:
        keys = ("review", "text", "start", "end", *(["text_column"] if len(self._text_columns) > 1 else []))
        return {
            "id": theme.id,
            "kind": theme.kind,
            "title": theme.title,
            "reviews": theme.reviews,
            "share": len(theme.reviews) / self.summary.judged,
            "statements": [dict(zip(keys, placed, strict=False)) for placed in theme.statements],
        }

    def _public_change(self, change: Change) -> dict[str, Any]:
        contrast = change.contrast
        theme = self.findings.themes[contrast.subject] if isinstance(contrast.subject, int) else None
        return {
            "kind": theme.kind if theme else "aspect",
            "name": theme.title if theme else contrast.subject,
            "id": theme.id if theme else None,
            "change": change.direction,
            "before": contrast.other_having,
            "reviews_before": contrast.other_reviews,
            "after": contrast.having,
            "reviews_after": contrast.reviews,
        }


def _tone(review: Review, verdicts: set[tuple[str, str]]) -> float | None:
    said = [statement["kind"] for judged in review.texts for statement in judged.statements]
    tones = [_TONES[word] for word in (*said, *(label for _, label in verdicts)) if word in _TONES]
    return sum(tones) / len(tones) if tones else None
