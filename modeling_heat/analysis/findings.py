"""What to fix first, what changed and where: sentences whose counts lead to their reviews."""

from collections.abc import Iterator

from .comparisons import Change, Comparisons
from .counts import Subject
from .periods import date_range, day_title
from .sentences import Finding, Words, count_link, listed, one_line, percent, reviews_link, stars
from .significance import clearly_more
from .theme_tally import CountedTheme

TOP_THEMES = {"problem": 5, "request": 3, "praise": 2}  # with which the findings open
TITLE_CHARACTERS = 160
_LEADERS = 3  # aspects, or groups, that a sentence names
_SENTENCES = 3  # about changes, and about groups
_FURTHER_NAMES = 5


class Findings:
    """The themes, the tests' results and the sentences that state them. `aspects` are those worth a sentence."""

    def __init__(self, themes: list[CountedTheme], aspects: list[str], tests: Comparisons) -> None:
        self.aspects, self.tests, self.counts = aspects, tests, tests.counts
        self.themes = {theme.id: theme for theme in themes}
        self.by_kind = {kind: [theme for theme in themes if theme.kind == kind] for kind in TOP_THEMES}
        self.top = {kind: self.by_kind[kind][:count] for kind, count in TOP_THEMES.items()}
        self.by_aspect: dict[str, list[CountedTheme]] = {}
        for theme in themes:
            for aspect in theme.aspects:
                self.by_aspect.setdefault(aspect, []).append(theme)
        columns, self._label = self.counts.columns, self.counts.complaint_label
        self.sentences = [
            *(self._theme(theme, rank) for top in self.top.values() for rank, theme in enumerate(top, 1)),
            *(self._changes() if columns.date else ()),
            *(self._groups() if columns.group else ()),
            *(self._ranking() if aspects else ()),
            *(self._costs() if aspects and columns.rating and self._label else ()),
        ]

    def filters(self, subject: Subject) -> dict[str, str | None]:
        """Those that select the reviews with the subject."""
        if isinstance(subject, int):
            return {"theme": str(subject)}
        return {"aspect": subject, "label": self._label, "only": None if subject or self._label else "any"}

    def named(self, subject: Subject) -> Words:
        if isinstance(subject, int):
            return ["“", one_line(self.themes[subject].title), "”"]
        return ["complaints of " if self._label else "mentions of ", one_line(subject) or "any aspect"]

    def rating_words(self, theme: CountedTheme) -> str | None:
        """Its cost where that is clear, and otherwise the average rating of its reviews."""
        if self.tests.rating_fault or theme.id not in self.tests.average_ratings:
            return None
        if cost := self.tests.clear_cost(theme.id):
            return f"costs {stars(cost)} {self.counts.columns.rating_unit}"
        return f"rated {self.tests.average_ratings[theme.id]:.1f} on average"

    def group_words(self, theme: CountedTheme) -> Words:
        if not (groups := self.tests.commoner_in.get(theme.id)):
            return []
        further = f" and {len(groups) - _LEADERS:,} more" if len(groups) > _LEADERS else ""
        return ["more common in ", *listed([one_line(group, 30)] for group in groups[:_LEADERS]), further]

    def _theme(self, theme: CountedTheme, rank: int) -> Finding:
        count, change, rating = len(theme.reviews), self.tests.changes.get(theme.id), self.rating_words(theme)
        facts: list[Words] = [
            [reviews_link(count, theme=str(theme.id)), f" ({percent(count, self.counts.whole.reviews)})"],
            [str(change)] if change else [],
            [rating] if rating else [],
            self.group_words(theme),
        ]
        title = f"{theme.kind.capitalize()} {rank}: “{one_line(theme.title, TITLE_CHARACTERS)}”: "
        quotes = [f" Also: “{one_line(quote, TITLE_CHARACTERS)}”" for quote in theme.quotes[:1]]
        return Finding("theme", [title, *listed(filter(None, facts)), ".", *quotes])

    def _ranking(self) -> Iterator[Finding]:
        having, beside = self.counts.whole.having, self.counts.beside
        leaders = [aspect for aspect in self.counts.ranked() if having[aspect]][:_LEADERS]
        if not leaders:
            verb = "complains of" if self._label else "mentions"
            yield Finding("aspects", [f"No review {verb} any of the aspects."], found=False)
        else:
            lead = "Most complained of: " if self._label else "Most mentioned, as no label is “negative”: "
            counts = listed([one_line(one), " (", count_link(having[one], **self.filters(one)), ")"] for one in leaders)
            is_close = len(leaders) > 1 and not clearly_more(having[leaders[0]], having[leaders[1]])
            yield Finding("aspects", [lead, *counts, ". The first two are too close to rank." if is_close else "."])
        if beside and not self.themes:
            counts = listed(
                [one_line(aspect), " (", count_link(count, aspect=aspect, only="beside"), ")"]
                for aspect, count in sorted(beside.items(), key=lambda item: (-item[1], item[0]))[:_LEADERS]
            )
            yield Finding("aspects", ["Further reviews hold a complaint beside praise: ", *counts, "."])

    def _costs(self) -> Iterator[Finding]:
        costs = {aspect: cost for aspect, cost in self.tests.costs.items() if isinstance(aspect, str)}
        clear = [aspect for aspect, cost in costs.items() if cost.clear][:_LEADERS]
        if not costs:
            yield Finding("aspects", ["There are too few ratings to tell what each aspect costs."], found=False)
        elif not clear:
            yield Finding("aspects", ["No aspect's complaints go with clearly lower ratings."], found=False)
        else:
            each = listed(
                [
                    one_line(aspect),
                    f" ({stars(costs[aspect].stars)} {self.counts.columns.rating_unit} in each of ",
                    reviews_link(self.counts.whole.having[aspect], **self.filters(aspect)),
                    ")",
                ]
                for aspect in clear
            )
            yield Finding("aspects", ["Costs the rating most: ", *each, "."])

    def _share(self, subject: Subject, count: int, total: int, **filters: str) -> Words:
        part = count_link(count, **self.filters(subject), **filters)
        return [f"{percent(count, total)} (", part, " of ", count_link(total, only="judged", **filters), ")"]

    def shares(self, change: Change) -> tuple[Words, Words]:
        """The subject's share in the change's window, and outside it."""
        contrast, window = change.contrast, date_range(change.window.first, change.window.last)
        rest = {"period": date_range(*self.tests.days), "not_period": window}
        return (
            self._share(contrast.subject, contrast.having, contrast.reviews, period=window),
            self._share(contrast.subject, contrast.other_having, contrast.other_reviews, **rest),
        )

    def _repeats_a_theme(self, change: Change) -> bool:
        """Whether it is an aspect's change, and one of the aspect's own problems changed in the same way."""
        subject = change.contrast.subject
        own = self.by_aspect.get(subject, []) if isinstance(subject, str) else []
        return any(theme.kind != "praise" and self.tests.trend(theme.id) == str(change) for theme in own)

    def _changes(self) -> Iterator[Finding]:
        tests = self.tests
        changes = [change for change in tests.changes.values() if tests.since or not self._repeats_a_theme(change)]
        when = f"since {day_title(tests.since)}" if tests.since else "over time"
        if not tests.testable_by_date:
            sides = ""
            if tests.since:
                after = sum(part.reviews for day, part in self.counts.by_day.items() if day >= tests.since)
                before = self.counts.whole.reviews - self.counts.undated - after
                sides = f": {before:,} before that day, and {after:,} from it on"
            yield Finding("changed", [f"There are too few reviews to tell what changed {when}{sides}."], found=False)
        elif not changes:
            yield Finding("changed", [f"Nothing changed {when} by more than chance."], found=False)
        for change in changes[:_SENTENCES]:
            (inside, outside), lead = self.shares(change), str(change)
            words = [f"{lead[0].upper()}{lead[1:]}: ", *self.named(change.contrast.subject), ", ", *inside]
            end = " before." if change.window.lasting else " at other times."
            yield Finding("changed", [*words, " against ", *outside, end])
        if further := [[*self.named(one.contrast.subject), f" ({one.direction})"] for one in changes[_SENTENCES:]]:
            yield Finding("changed", ["These changed too: ", *_first_few(further), "."])

    def _groups(self) -> Iterator[Finding]:
        column, groups = one_line(self.counts.columns.group), list(self.tests.standouts)
        if len(self.counts.by_group) < 2:
            yield Finding("where", ["All the reviews have the same ", column, "."], found=False)
        elif not self.tests.testable_by_group:
            yield Finding("where", ["There are too few reviews to compare by ", column, "."], found=False)
        elif not groups:
            yield Finding("where", ["Nothing stands out by ", column, ": no difference is beyond chance."], found=False)
        for group in groups[:_SENTENCES]:
            yield Finding("where", [one_line(group), f" ({column}) stands out: ", *self._group(group)])
        if further := groups[_SENTENCES:]:
            yield Finding("where", ["These stand out too: ", *_first_few([[one_line(one)] for one in further]), "."])

    def _group(self, group: str) -> Words:
        contrasts = self.tests.standouts[group]
        first = next((one for one in contrasts if one.subject is not None), contrasts[0])
        return [
            *self.named(first.subject),
            ", " if first.higher else ", only ",
            *self._share(first.subject, first.having, first.reviews, group=group),
            " against ",
            *self._share(first.subject, first.other_having, first.other_reviews, not_group=group),
            " elsewhere.",
        ]


def _first_few(items: list[Words]) -> Words:
    more = len(items) - _FURTHER_NAMES
    return [*listed(items[:_FURTHER_NAMES]), f", and {more:,} more" if more > 0 else ""]
