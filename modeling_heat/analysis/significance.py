"""The tests behind the findings. scipy and statsmodels are slow to import, so each is imported where it is used."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .counts import Counts, Slice, joined
from .periods import Period
from .remarks import COMPLAINT, PRAISE
from .sample import Kept

ALPHA = 0.05 / 3  # ratings, dates and groups share a 5% chance that anything false is reported
MIN_COMPLAINTS = 5  # of an aspect, to test it by period or group
MIN_RATED = 10  # rated complaints of an aspect, to estimate its cost
_MIN_SLICE = 3  # reviews


class Contrast(NamedTuple):
    """A slice of the reviews that complains more often than the rest, or less often."""

    position: int  # of the slice, among those tested
    aspect: str | None  # None: any aspect
    complaints: int
    reviews: int
    other_complaints: int
    other_reviews: int

    @property
    def worse(self) -> bool:
        return self.complaints * self.other_reviews > self.other_complaints * self.reviews


class Change(NamedTuple):
    periods: list[Period]
    lasting: bool  # they run to the end, so the rest came before them
    contrast: Contrast


class Cost(NamedTuple):
    """How much lower a review that complains of an aspect rates, its other verdicts being equal."""

    aspect: str
    stars: float
    low: float
    high: float
    on_average: float  # stars, times the share of rated reviews that complain
    clear: bool  # it is above zero, by the corrected test


def _contrasts(slices: Sequence[Slice], whole: Slice, aspects: Sequence[str | None]) -> list[Contrast]:
    """Fisher's exact test of each slice against the rest, for each aspect, by Bonferroni's rule. Strongest first."""
    from scipy.stats import chi2_contingency, hypergeom
    from statsmodels.stats.multitest import multipletests

    tested = [
        Contrast(position, aspect, count, part.reviews, whole.complaints[aspect] - count, whole.reviews - part.reviews)
        for position, part in enumerate(slices)
        if _MIN_SLICE <= part.reviews <= whole.reviews - _MIN_SLICE
        for aspect in aspects
        if whole.complaints[aspect] >= MIN_COMPLAINTS
        for count in [part.complaints[aspect]]
    ]
    if not tested:
        return []
    # Many small groups have the same table, which is tested once.
    cells = [(test.complaints, test.complaints + test.other_complaints, test.reviews) for test in tested]
    tables, table_of = np.unique(cells, axis=0, return_inverse=True)
    count, complaints, reviews = tables.T
    by_chance = hypergeom(whole.reviews, complaints, reviews)
    p_values = np.minimum(1, 2 * np.minimum(by_chance.cdf(count), by_chance.sf(count - 1)))[table_of]
    survives = multipletests(p_values, ALPHA, method="bonferroni")[0]

    def strength(test: Contrast) -> float:
        """The likelihood ratio, which still ranks where p-values round to zero."""
        inside = [test.complaints, test.reviews - test.complaints]
        outside = [test.other_complaints, test.other_reviews - test.other_complaints]
        return chi2_contingency([inside, outside], correction=False, lambda_="log-likelihood").statistic

    return sorted((test for test, kept in zip(tested, survives, strict=True) if kept), key=strength, reverse=True)


def standouts(counts: Counts) -> dict[str, list[Contrast]]:
    """The groups that differ from the rest, the worse ones first."""
    groups = list(counts.by_group)
    found = _contrasts(list(counts.by_group.values()), counts.whole, [*counts.aspects, None])
    explained = {contrast.aspect for contrast in found if contrast.worse}  # beside a bad group, the others look good
    worse = [contrast for contrast in found if contrast.worse]
    better = [c for c in found if not c.worse and c.aspect not in explained and (c.aspect or not explained)]
    by_group: dict[str, list[Contrast]] = {}
    for contrast in worse + better:
        by_group.setdefault(groups[contrast.position], []).append(contrast)
    return by_group


def changes(periods: list[Period], aspects: list[str]) -> list[Change]:
    """Each aspect's clearest change: from some period on, or a burst of up to three periods."""
    filled = [index for index, period in enumerate(periods) if period.counts.reviews]
    steps = [periods[start:] for start in filled[1:]]
    bursts = [periods[start : end + 1] for start in filled[1:] for end in filled[:-1] if 0 <= end - start < 3]
    windows = steps + bursts
    slices = [joined(period.counts for period in window) for window in windows]
    clearest: dict[str | None, Change] = {}
    for contrast in _contrasts(slices, joined(period.counts for period in periods), aspects):
        clearest.setdefault(
            contrast.aspect, Change(windows[contrast.position], contrast.position < len(steps), contrast)
        )
    return sorted(clearest.values(), key=lambda change: not change.contrast.worse)


def costs(rated: list[Kept], aspects: list[str]) -> list[Cost]:
    """Least squares of the rating on every aspect's complaints and praise at once. The costliest in all comes first."""
    from scipy.linalg import null_space
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.multitest import multipletests

    ratings = np.array([review.rating for review in rated], dtype=float)
    verdicts = [(aspect, label) for aspect in aspects for label in (COMPLAINT, PRAISE)]
    present = np.array([[verdict in (review.verdicts or ()) for verdict in verdicts] for review in rated], dtype=bool)
    if len(set(ratings)) < 2:
        return []
    common = np.flatnonzero(present.sum(axis=0) >= MIN_RATED)
    design = np.column_stack([present[:, common], np.ones(len(rated))])
    if len(rated) < 2 * design.shape[1]:
        return []
    # Verdicts that always come together have no cost of their own.
    entangled = np.abs(null_space(design.T @ design)).sum(axis=1) > 1e-6
    wanted = [
        column for column, index in enumerate(common) if verdicts[index][1] == COMPLAINT and not entangled[column]
    ]
    if not wanted:
        return []
    # Robust errors are too small for a few like ratings, and plain ones for unequal spreads: the wider counts.
    plain = OLS(ratings, design).fit()
    with np.errstate(divide="ignore", invalid="ignore"):
        fits = [plain, plain.get_robustcov_results("HC3")]
        p_values = np.fmax(*(fit.pvalues for fit in fits))
        lowest = np.fmin(*(fit.conf_int()[:, 0] for fit in fits))
        highest = np.fmax(*(fit.conf_int()[:, 1] for fit in fits))
    survives = multipletests(np.nan_to_num(p_values[wanted], nan=1), ALPHA, method="bonferroni")[0]
    found = []
    for column, clear in zip(wanted, survives, strict=True):
        aspect, stars, share = verdicts[common[column]][0], -plain.params[column], design[:, column].mean()
        visible = round(stars, 2) > 0  # a perfect fit makes rounding errors significant
        found.append(Cost(aspect, stars, -highest[column], -lowest[column], stars * share, bool(clear and visible)))
    return sorted(found, key=lambda cost: -cost.on_average)


def clearly_more(first: int, second: int) -> bool:
    """Whether one count of complaints is above another by more than chance, by the binomial test."""
    from scipy.stats import binomtest

    return binomtest(first, first + second).pvalue < 0.05


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    from statsmodels.stats.proportion import proportion_confint

    return proportion_confint(count, total, method="wilson")
