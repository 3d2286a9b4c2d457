"""Each theme and aspect against the ratings, over time, and between groups. Findings and report show the results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from statistics import fmean
from typing import NamedTuple

from .costs import Rated, aspect_costs, rating_fault, theme_costs
from .counts import Counts, Subject, joined
from .periods import Period, day_title, timeline
from .significance import ALPHA, Contrast, contrasts

_LONGEST_BURST = 3  # periods


class Window(NamedTuple):
    """A stretch of days, to be compared with the other days."""

    first: date
    last: date
    when: str  # "since Sep 2025", "in Jun 2025"
    lasting: bool  # it runs to the end, so the other days came before it


class Change(NamedTuple):
    window: Window
    contrast: Contrast

    @property
    def direction(self) -> str:
        if not self.window.lasting:
            return "higher" if self.contrast.higher else "lower"
        if self.contrast.higher:
            return "rising" if self.contrast.other_having else "new"
        return "falling"

    def __str__(self) -> str:
        return f"{self.direction} {self.window.when}"


class Comparisons:
    """`themes` gives the kind of each theme, by id. Dates and groups are tested for those and for `aspects`.

    Attributes:
        costs: The costliest first, among themes and among aspects. Absent where too few reviews are rated.
        changes: The clearest change of each subject that has one. Rises come first.
        standouts: For each group that differs from the others, how it does.
        testable_by_date, testable_by_group: The subjects with enough reviews for a difference to be found.
    """

    def __init__(
        self, counts: Counts, themes: Mapping[int, str], aspects: list[str], rated: list[Rated], since: date | None
    ) -> None:
        self.counts, self.rated, self.since = counts, rated, since
        self.timeline = timeline(counts.by_day)
        self._compare_ratings([theme for theme, kind in themes.items() if kind != "praise"])
        self._compare_dates([*themes, *aspects])
        self._compare_groups([*themes, *aspects, None] if aspects else [*themes])

    def _compare_ratings(self, themes: list[int]) -> None:
        self.costs = theme_costs(self.rated, themes, ALPHA / 2) | aspect_costs(self.rated, ALPHA / 2)
        self.rating_fault = rating_fault(self.rated)
        if self.rating_fault == "unrelated" and any(cost.clear for cost in self.costs.values()):
            self.rating_fault = None
        ratings = defaultdict(list)
        for review in self.rated:
            for theme in review.themes:
                ratings[theme].append(review.rating)
        self.average_ratings = {theme: fmean(own) for theme, own in ratings.items()}

    def _compare_dates(self, subjects: Sequence[Subject]) -> None:
        """With `since`, that is the only window, and every dated review counts. Otherwise many windows are tried."""
        by_day, periods = self.counts.by_day, self.timeline.periods if self.timeline else []
        if self.since and by_day:
            self.days = (min(by_day), max(by_day))
            windows = [Window(self.since, max(self.since, *by_day), f"since {day_title(self.since)}", True)]
            slices = [joined(part for day, part in by_day.items() if day >= self.since)]
            whole = joined(by_day.values())
        else:
            self.days = (periods[0].first, periods[-1].last) if periods else (date.min, date.max)
            runs = _runs(periods)
            windows = [self._window(run, lasting=run[-1] is periods[-1]) for run in runs]
            slices = [joined(period.counts for period in run) for run in runs]
            whole = joined(period.counts for period in periods)
        found, self.testable_by_date = contrasts(slices, whole, subjects)
        clearest: dict[Subject, Change] = {}
        for contrast in found:
            clearest.setdefault(contrast.subject, Change(windows[contrast.position], contrast))
        self.changes = dict(sorted(clearest.items(), key=lambda item: not item[1].contrast.higher))

    def _window(self, run: list[Period], lasting: bool) -> Window:
        unit = self.timeline.unit if self.timeline else None
        first, last = (("the week of " if unit == "week" else "") + run[end].title for end in (0, -1))
        if lasting:
            when = f"since {first}"
        else:
            when = f"from {first} to {last}" if first != last else f"{'on' if unit == 'day' else 'in'} {first}"
        return Window(run[0].first, run[-1].last, when, lasting)

    def _compare_groups(self, subjects: Sequence[Subject]) -> None:
        names = list(self.counts.by_group)
        found, self.testable_by_group = contrasts(list(self.counts.by_group.values()), self.counts.whole, subjects)
        higher = [contrast for contrast in found if contrast.higher]
        # Beside a group with many complaints all the others have few, which is no further finding.
        explained = {contrast.subject for contrast in higher}
        lower = [one for one in found if one.subject not in explained and (one.subject or not explained)]
        self.standouts: dict[str, list[Contrast]] = {}
        self.commoner_in: dict[Subject, list[str]] = {}
        for contrast in higher + lower:
            self.standouts.setdefault(names[contrast.position], []).append(contrast)
        for contrast in higher:
            self.commoner_in.setdefault(contrast.subject, []).append(names[contrast.position])

    def trend(self, subject: Subject) -> str:
        if subject in self.changes:
            return str(self.changes[subject])
        return "no clear change" if subject in self.testable_by_date else "too few for a trend"

    def clear_cost(self, subject: Subject) -> float | None:
        return cost.stars if (cost := self.costs.get(subject)) and cost.clear else None


def _runs(periods: list[Period]) -> list[list[Period]]:
    """The runs of periods to test: from each period to the end, and short bursts in between."""
    filled = [index for index, period in enumerate(periods) if period.counts.reviews]
    bursts = [periods[at : end + 1] for at in filled[1:] for end in filled[:-1] if 0 <= end - at < _LONGEST_BURST]
    return [periods[start:] for start in filled[1:]] + bursts
