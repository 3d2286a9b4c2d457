"""The summary of a run, and the tally that builds it in memory that does not grow with the number of rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from .counts import Columns, Counts, verdicts
from .findings import Findings
from .phrases import Phrases
from .remarks import remarks
from .review import Review
from .sample import Sample

_LANGUAGE_SAMPLE = 300  # texts
_LANGUAGE_CHARACTERS = 400  # of each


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


class Tally:
    """A `Summary`, and the further counts and samples that the findings and the report draw on."""

    def __init__(self, aspects: list[str], labels: list[str], columns: Columns | None = None) -> None:
        self.summary = Summary(aspects, labels)
        self.columns = columns or Columns()
        self.counts = Counts(aspects, labels, self.columns)
        self.sample = Sample()
        self.undated = 0
        self.texts: list[str] = []  # a uniform sample, to tell the language by
        self._phrases = Phrases()
        self._random = Random(0)

    def add(self, review: Review) -> None:
        summary = self.summary
        summary.rows += 1
        said = [remarks(judged) for judged in review.texts]
        self.sample.add(review, said)
        if review.note:
            summary.not_judged[review.note] += 1
            return
        found = verdicts(review)
        for aspect, label in sorted(found):
            summary.counts[aspect][label] += 1
        summary.mentions.update({aspect for aspect, _ in found})
        summary.without_mention += not found
        self.undated += review.day is None
        self.counts.add(review, [remark for of_text in said for remark in of_text])
        for index, judged in enumerate(review.texts):
            self._phrases.add(review.number, index, judged, said[index])
        slot = len(self.texts) if len(self.texts) < _LANGUAGE_SAMPLE else self._random.randrange(summary.judged)
        if slot < _LANGUAGE_SAMPLE:
            self.texts[slot : slot + 1] = [" ".join(judged.text for judged in review.texts)[:_LANGUAGE_CHARACTERS]]

    @cached_property
    def findings(self) -> Findings:
        """Computed when first read, which must be after the last review."""
        kept = {review.number for review in self.sample.kept}
        return Findings(self.counts, self._phrases.commonest(kept), self.sample)

    def conclude(self) -> Summary:
        """The summary with its findings. Call it after the last review."""
        self.summary.findings = [str(finding) for finding in self.findings.sentences]
        return self.summary
