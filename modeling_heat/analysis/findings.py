"""What to fix first, why, what changed and where: sentences whose counts lead to their reviews."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from statistics import fmean
from typing import NamedTuple

from . import significance
from .counts import Counts
from .periods import Period, date_range, timeline
from .phrases import Phrase, Topic
from .remarks import COMPLAINT, PRAISE
from .sample import Sample
from .significance import Change, Contrast

_LEADERS = 3  # aspects, or phrases, that a sentence names
_SENTENCES = 5  # about changes, and about groups
_FURTHER_NAMES = 20


class Link(NamedTuple):
    text: str
    reviews: int
    filters: dict[str, str | None]  # as templates/filters.js reads them


Words = list[str | Link]


class Finding(NamedTuple):
    kind: str  # "fix", "why", "changed" or "where"
    words: Words  # the first is a string, whose lead up to a colon the page sets in bold
    found: bool = True  # False where it only says that nothing stands out

    def __str__(self) -> str:
        return "".join(word if isinstance(word, str) else word.text for word in self.words)


def _count(reviews: int, **filters: str | None) -> Link:
    return Link(f"{reviews:,}", reviews, filters)


def _reviews(reviews: int, **filters: str | None) -> Link:
    return Link(f"{reviews:,} review{'' if reviews == 1 else 's'}", reviews, filters)


def _listed(items: Iterable[Words]) -> Words:
    return [word for item in items for word in (", ", *item)][1:]


def _name(name: str | None) -> str:
    """A user's name for something, on one line of a readable length."""
    name = " ".join((name or "").split())
    return name if len(name) <= 80 else f"{name[:79]}…"


def percent(count: int, total: int) -> str:
    share = count / total if total else 0
    return f"{share:.1%}" if 0.0005 <= share < 0.01 else "<0.1%" if 0 < share < 0.0005 else f"{share:.0%}"


def stars(amount: float) -> str:
    return f"{amount:z.2f}" if abs(amount) < 0.095 else f"{amount:.1f}"


class Findings:
    """The tests' results, which the report's tables show too, and the sentences that state them."""

    def __init__(self, counts: Counts, phrases: dict[Topic, list[Phrase]], sample: Sample) -> None:
        self.counts, self.phrases = counts, phrases
        columns, self._label = counts.columns, counts.complaint_label
        self._verb, self._noun = ("complain of", "Complaints of") if self._label else ("mention", "Mentions of")
        self.rated = [review for review in sample.kept if review.rating is not None and review.verdicts is not None]
        self.rating_unit = "points" if any((review.rating or 0) > 5 for review in self.rated) else "stars"
        self.costs = significance.costs(self.rated, counts.aspects) if self.rated and self._label else []
        self.timeline = timeline(counts.by_day)
        self.changes = significance.changes(self.timeline.periods, counts.aspects) if self.timeline else []
        self.standouts = significance.standouts(counts) if columns.group else {}
        self.sentences = [
            *(self._costs() if columns.rating and self._label else ()),
            *self._ranking(),
            *self._reasons(),
            *(self._changes() if columns.date else ()),
            *(self._groups() if columns.group else ()),
        ]

    def _complaints(self, aspect: str) -> Link:
        return _reviews(self.counts.whole.complaints[aspect], aspect=aspect, label=self._label)

    def _costs(self) -> Iterator[Finding]:
        clear = [cost for cost in self.costs if cost.clear][:_LEADERS]
        if not clear:
            reason = "no aspect's complaints go with clearly lower ratings" if self.costs else "too little to compare"
            yield Finding("fix", [f"Nothing stands out in the ratings: {reason}."], found=False)
            return
        first, *others = clear
        average = fmean(review.rating or 0 for review in self.rated)
        words: Words = [
            f"Fix {_name(first.aspect)} first: the ",
            self._complaints(first.aspect),
            f" that complain of it rate {stars(first.stars)} {self.rating_unit} lower (95% interval {stars(first.low)} "
            f"to {stars(first.high)}), which takes {first.on_average:.2f} off the average of {average:.2f}. ",
        ]
        if others:
            following: list[Words] = [
                [
                    f"{_name(cost.aspect)} (",
                    self._complaints(cost.aspect),
                    f", {stars(cost.stars)} lower, interval {stars(cost.low)} to {stars(cost.high)})",
                ]
                for cost in others
            ]
            words += ["Next: ", *_listed(following), ". "]
        if len(self.rated) < self.counts.whole.reviews:
            words.append(f"The {self.rating_unit} are those of {len(self.rated):,} rated reviews. ")
        yield Finding("fix", [*words, "This is association, not proof of cause."])

    def _ranking(self) -> Iterator[Finding]:
        whole, beside = self.counts.whole, self.counts.beside
        leaders = [aspect for aspect in self.counts.ranked() if whole.complaints[aspect]][:_LEADERS]
        if not leaders:
            yield Finding("fix", [f"Nothing stands out: no verdicts {self._verb} these aspects."], found=False)
        else:
            words: Words = [
                "Most complained of: " if self._label else "Most mentioned, as no label is “negative”: ",
                *_listed(
                    [f"{_name(aspect)} (", _count(whole.complaints[aspect], aspect=aspect, label=self._label), ")"]
                    for aspect in leaders
                ),
                ", in ",
                _reviews(whole.reviews, only="judged"),
                ".",
            ]
            if len(leaders) > 1 and not significance.clearly_more(*(whole.complaints[name] for name in leaders[:2])):
                words.append(" The first two counts are too close to rank.")
            yield Finding("fix", words)
        if beside:
            hidden = _listed(
                [f"{_name(aspect)} (", _count(count, aspect=aspect, only="beside"), ")"]
                for aspect, count in sorted(beside.items(), key=lambda item: (-item[1], item[0]))[:_LEADERS]
            )
            yield Finding("fix", ["Further reviews hold a complaint beside praise: ", *hidden, "."])

    def _repeated(self, topic: Topic) -> Words:
        repeated = [phrase for phrase in self.phrases.get(topic, []) if phrase.reviews > 1][:_LEADERS]
        return _listed(
            [f"“{phrase.words}” (", _count(phrase.reviews, aspect=topic.aspect, phrase=phrase.key), ")"]
            for phrase in repeated
        )

    def _reasons(self) -> Iterator[Finding]:
        costliest = [cost.aspect for cost in self.costs if cost.clear]
        in_turn = chain(*zip_longest(costliest[:_LEADERS], self.counts.ranked()[:_LEADERS]))
        reasons = {aspect: self._repeated(Topic("phrase", aspect, COMPLAINT)) for aspect in in_turn if aspect}
        for aspect in [aspect for aspect in reasons if reasons[aspect]][:_LEADERS]:
            yield Finding("why", [f"Complaints of {_name(aspect)}: ", *reasons[aspect], "."])
        praise = [
            found[0]
            for topic, found in self.phrases.items()
            if topic.kind == "phrase" and topic.aspect and topic.label == PRAISE and found[0].reviews > 1
        ]
        if praise:
            best = max(praise, key=lambda phrase: phrase.reviews).topic
            yield Finding("why", [f"Praise of {_name(best.aspect)}: ", *self._repeated(best), "."])
        if self.counts.unasked:
            words: Words = ["Complaints under none of the aspects: ", _reviews(self.counts.unasked, only="unasked")]
            if phrases := self._repeated(Topic("phrase", None, COMPLAINT)):
                words += [", such as ", *phrases]
            if terms := self._repeated(Topic("term", None, COMPLAINT)):
                words += [". They name ", *terms]
            yield Finding("why", [*words, "."])

    def _share(self, aspect: str | None, count: int, total: int, **filters: str) -> Words:
        part = _count(count, aspect=aspect, label=self._label, only=None if aspect or self._label else "any", **filters)
        return [part, " of ", _reviews(total, only="judged", **filters), f" ({percent(count, total)})"]

    def _changes(self) -> Iterator[Finding]:
        if not self.timeline or len(self.timeline.periods) < 2:
            yield Finding("changed", ["Nothing stands out over time: there are too few dates to compare."], found=False)
            return
        if not self.changes:
            yield Finding("changed", ["Nothing stands out over time: no rise or fall is beyond chance."], found=False)
        for change in self.changes[:_SENTENCES]:
            yield Finding("changed", self._change(change, self.timeline.periods, self.timeline.unit))
        if further := [_name(change.contrast.aspect) for change in self.changes[_SENTENCES:]]:
            yield Finding("changed", [f"These changed too: {', '.join(further)}."])

    def _change(self, change: Change, periods: list[Period], unit: str) -> Words:
        contrast, window = change.contrast, date_range(change.periods)
        first, last = (("the week of " if unit == "week" else "") + change.periods[end].title for end in (0, -1))
        if change.lasting:
            what, otherwise = f"{'rose' if contrast.worse else 'fell'} from {first} on", " before."
        else:
            when = f"from {first} to {last}" if first != last else f"{'on' if unit == 'day' else 'in'} {first}"
            what, otherwise = f"{'rose' if contrast.worse else 'fell'} for a time, {when}", " at other times."
        rest = {"period": date_range(periods), "not_period": window}
        return [
            f"{self._noun} {_name(contrast.aspect)} {what}: ",
            *self._share(contrast.aspect, contrast.complaints, contrast.reviews, period=window),
            ", against ",
            *self._share(contrast.aspect, contrast.other_complaints, contrast.other_reviews, **rest),
            otherwise,
        ]

    def _groups(self) -> Iterator[Finding]:
        column, groups = _name(self.counts.columns.group), list(self.standouts)
        if not groups:
            reason = "no difference is beyond chance" if len(self.counts.by_group) > 1 else "there is only one"
            yield Finding("where", [f"Nothing stands out by {column}: {reason}."], found=False)
        for group in groups[:_SENTENCES]:
            yield Finding("where", self._group(group, self.standouts[group]))
        if further := groups[_SENTENCES:]:
            unnamed = f", and {len(further) - _FURTHER_NAMES:,} more" if len(further) > _FURTHER_NAMES else ""
            names = ", ".join(map(_name, further[:_FURTHER_NAMES]))
            yield Finding("where", [f"These stand out too, by {column}: {names}{unnamed}."])

    def _group(self, group: str, contrasts: list[Contrast]) -> Words:
        alike = [contrast for contrast in contrasts if contrast.worse == contrasts[0].worse]
        first, *others = [contrast for contrast in alike if contrast.aspect] or alike
        words: Words = [
            f"{_name(group)} ({_name(self.counts.columns.group)}) stands out: {'' if first.worse else 'only '}",
            *self._share(first.aspect, first.complaints, first.reviews, group=group),
            f" {self._verb} {_name(first.aspect) or 'one aspect or more'}, against ",
            *self._share(first.aspect, first.other_complaints, first.other_reviews, not_group=group),
            " elsewhere.",
        ]
        if others:
            also = _listed(
                [f"{_name(c.aspect)} (", _count(c.complaints, aspect=c.aspect, label=self._label, group=group), ")"]
                for c in others
            )
            words += [" Likewise ", *also, "."]
        return words
