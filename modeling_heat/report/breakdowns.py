"""What the report's tables of groups and its charts over time show."""

from collections.abc import Iterable
from typing import NamedTuple

from ..analysis.counts import Slice, Subject, joined
from ..analysis.findings import Findings
from ..analysis.periods import Period
from ..analysis.significance import MIN_HAVING

MAX_THEMES = 10  # the largest problems and requests, beside any that stands out
MAX_ASPECTS = 30
MAX_LARGEST_GROUPS = 20
MAX_STANDING_OUT = 100  # groups, beside the largest
GROUPS_IN_A_TABLE = 8  # so that each fits a screen and a sheet of paper
FEW_REVIEWS = 10  # the share of a period with fewer says little


class GroupColumn(NamedTuple):
    name: str
    filters: dict[str, str]
    counts: Slice
    higher: dict[Subject, bool]  # for each subject in which it stands out


class Bar(NamedTuple):
    period: Period
    having: int  # reviews with the subject
    height: float  # from 0 to 1
    changed: bool
    few: bool


def _subjects(findings: Findings, standing_out: Iterable[Subject]) -> list[Subject]:
    """Themes and then aspects, the largest first."""
    having = findings.counts.whole.having
    aspects = [aspect for aspect in findings.counts.ranked() if having[aspect] and aspect in findings.aspects]
    to_fix = [theme.id for theme in findings.themes.values() if theme.kind != "praise"]
    shown = {*to_fix[:MAX_THEMES], *aspects[:MAX_ASPECTS], *standing_out}
    every: list[Subject] = [*findings.themes, *aspects]
    return [subject for subject in every if subject in shown]


def tabled(findings: Findings) -> list[Subject]:
    standing_out = (one.subject for contrasts in findings.tests.standouts.values() for one in contrasts)
    subjects = _subjects(findings, standing_out)
    return [*subjects, None] if subjects and findings.aspects and findings.counts.complaint_label else subjects


def charted(findings: Findings) -> list[Subject]:
    """Those that changed come first. Those with very few reviews are left out, unless all have so few."""
    having, changes = findings.counts.whole.having, findings.tests.changes
    subjects = _subjects(findings, changes)
    enough = [subject for subject in subjects if having[subject] >= MIN_HAVING] or subjects
    return sorted(enough, key=lambda subject: subject not in changes)


def shown_groups(findings: Findings) -> list[str]:
    """Those that stand out, then the largest."""
    by_group = findings.counts.by_group
    largest = sorted(by_group, key=lambda group: (-by_group[group].reviews, group))[:MAX_LARGEST_GROUPS]
    return list(dict.fromkeys([*list(findings.tests.standouts)[:MAX_STANDING_OUT], *largest]))


def group_tables(findings: Findings) -> list[list[GroupColumn]]:
    """Each table begins with a column for all the reviews."""
    by_group, standouts, shown = findings.counts.by_group, findings.tests.standouts, shown_groups(findings)
    columns = [
        GroupColumn(name, {"group": name}, by_group[name], {one.subject: one.higher for one in standouts.get(name, [])})
        for name in shown
    ]
    if rest := [counts for name, counts in by_group.items() if name not in shown]:
        columns.append(GroupColumn(f"{len(rest):,} more", {"among": "smaller"}, joined(rest), {}))
    whole = GroupColumn("All", {}, findings.counts.whole, {})
    return [[whole, *columns[at : at + GROUPS_IN_A_TABLE]] for at in range(0, len(columns), GROUPS_IN_A_TABLE)]


def chart(findings: Findings, subject: Subject) -> list[Bar]:
    """A bar's height is the subject's share of its period's reviews. Periods with few reviews do not set the scale."""
    periods = findings.tests.timeline.periods if findings.tests.timeline else []
    shares = [period.counts.having[subject] / max(1, period.counts.reviews) for period in periods]
    few = [period.counts.reviews < FEW_REVIEWS for period in periods]
    tallest = max([share for share, is_few in zip(shares, few, strict=True) if not is_few], default=0)
    scale, change = tallest or max(shares, default=0) or 1, findings.tests.changes.get(subject)
    bars = []
    for period, share, is_few in zip(periods, shares, few, strict=True):
        changed = change is not None and change.window.first <= period.last and period.first <= change.window.last
        bars.append(Bar(period, period.counts.having[subject], min(1, share / scale), changed, is_few))
    return bars
