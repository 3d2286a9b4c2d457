"""Whether a subject is more common in a slice of the reviews than in the rest, by more than chance."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from .counts import Slice, Subject

ALPHA = 0.05 / 3  # ratings, dates and groups share a 5% chance that anything false is reported
MIN_HAVING = 5  # reviews with a subject, to test it
_MIN_SLICE = 3  # reviews, in a slice and outside it


class Contrast(NamedTuple):
    """`having` of a slice's `reviews` have the subject, against `other_having` of the `other_reviews`."""

    position: int  # of the slice, among those given
    subject: Subject
    having: int
    reviews: int
    other_having: int
    other_reviews: int

    @property
    def higher(self) -> bool:
        return self.having * self.other_reviews > self.other_having * self.reviews


class Tested(NamedTuple):
    found: list[Contrast]  # the strongest first
    testable: set[Subject]  # those with enough reviews that a difference could have been found


def contrasts(slices: Sequence[Slice], whole: Slice, subjects: Sequence[Subject]) -> Tested:
    """Fisher's exact test of each slice against the rest, for each subject, with Bonferroni's correction."""
    positions = [at for at, part in enumerate(slices) if _MIN_SLICE <= part.reviews <= whole.reviews - _MIN_SLICE]
    sizes = np.array([slices[at].reviews for at in positions])
    having: dict[Subject, dict[int, int]] = defaultdict(dict)
    for row, at in enumerate(positions):
        for subject, count in slices[at].having.items():
            having[subject][row] = count

    tests, best, candidates = 0, {}, []
    for subject in subjects:
        if not positions or (total := whole.having[subject]) < MIN_HAVING:
            continue
        counts = np.zeros_like(sizes)
        counts[list(having[subject])] = list(having[subject].values())
        p_values, least = _fisher(counts, sizes, total, whole.reviews)
        tests += int(np.sum(least <= ALPHA))  # a test that no outcome could pass cannot give a false finding
        best[subject] = least.min()
        for row in np.flatnonzero(p_values <= ALPHA).tolist():
            count, size = int(counts[row]), int(sizes[row])
            contrast = Contrast(positions[row], subject, count, size, total - count, whole.reviews - size)
            candidates.append((p_values[row], contrast))
    limit = ALPHA / max(1, tests)
    found = sorted((contrast for p_value, contrast in candidates if p_value <= limit), key=_strength, reverse=True)
    return Tested(found, {subject for subject, least in best.items() if least <= limit})


def _fisher(counts: np.ndarray, sizes: np.ndarray, total: int, reviews: int) -> tuple[np.ndarray, np.ndarray]:
    """Each slice's two-sided p-value, which is twice its smaller tail, and the least that any count could give."""
    tables, table_of = np.unique([counts, sizes], axis=1, return_inverse=True)  # many small groups are alike
    (count, size), table_of = tables, table_of.ravel()
    shape = (reviews, total, size)
    tails = np.minimum(scipy.stats.hypergeom.cdf(count, *shape), scipy.stats.hypergeom.sf(count - 1, *shape))
    extremes = np.exp(scipy.stats.hypergeom.logpmf(scipy.stats.hypergeom.support(*shape), *shape)).min(axis=0)
    return 2 * tails[table_of], 2 * extremes[table_of]


def _strength(contrast: Contrast) -> float:
    """The likelihood ratio, which still ranks where p-values round to zero."""
    inside = [contrast.having, contrast.reviews - contrast.having]
    outside = [contrast.other_having, contrast.other_reviews - contrast.other_having]
    return scipy.stats.chi2_contingency([inside, outside], correction=False, lambda_="log-likelihood").statistic


def clearly_more(first: int, second: int) -> bool:
    """Whether one count is above another by more than chance, by the two-sided binomial test.

    Every run needs this, so it does without `scipy.stats`, which takes most of a second to import.
    """
    return 2 * scipy.special.bdtr(min(first, second), first + second, 0.5) < 0.05


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    return tuple(scipy.stats.binomtest(count, total).proportion_ci(method="wilson"))
