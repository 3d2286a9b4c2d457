"""What a complaint costs in stars, and whether the ratings belong to the texts at all."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # its parts load when first used, which takes a second

from .counts import COMPLAINT, PRAISE, Subject

MIN_RATED = 10  # rated reviews with a subject, to estimate its cost
_MAX_FACTORS = 300  # in one regression: the commonest
_MIN_TO_CORRELATE = 30  # reviews
_WEAK, _USUAL = 0.15, 0.3  # correlations of rating and tone


class Rated(NamedTuple):
    rating: float
    tone: float | None  # from -1, all complaints, to 1, all praise. None: it holds neither
    verdicts: tuple[tuple[str, str], ...]  # aspect and label
    themes: tuple[int, ...]


class Cost(NamedTuple):
    """How much lower a review with the subject rates than one that says the same otherwise."""

    stars: float
    low: float  # the 95% interval
    high: float
    on_average: float  # stars, times the share of rated reviews with the subject
    clear: bool  # it is above zero, by the corrected test


def aspect_costs(rated: Sequence[Rated], alpha: float) -> dict[Subject, Cost]:
    """From one regression of the rating on every aspect's complaints and praise."""
    said = [[verdict for verdict in review.verdicts if verdict[1] in (COMPLAINT, PRAISE)] for review in rated]
    return _costs(rated, said, {each: each[0] for own in said for each in own if each[1] == COMPLAINT}, alpha)


def theme_costs(rated: Sequence[Rated], wanted: Collection[int], alpha: float) -> dict[Subject, Cost]:
    """From one regression of the rating on all themes, praise among them."""
    return _costs(rated, [review.themes for review in rated], {theme: theme for theme in wanted}, alpha)


def _costs(
    rated: Sequence[Rated], factors: Sequence[Sequence[Hashable]], wanted: dict[Hashable, Subject], alpha: float
) -> dict[Subject, Cost]:
    """`factors` holds what each review says, and `wanted` names those whose cost is asked for.

    `alpha` is the chance, for all of them together, that one is called clear though it has no cost.
    """
    counted = Counter(factor for one in factors for factor in one).most_common(_MAX_FACTORS)
    common = [factor for factor, count in counted if count >= MIN_RATED]
    ratings = np.array([review.rating for review in rated], float)
    if not common or len(rated) < 2 * (len(common) + 1) or np.ptp(ratings) == 0:
        return {}

    design = np.array([[*(factor in one for factor in common), True] for one in map(set, factors)], float)
    weights, errors, freedom = _least_squares(design, ratings)
    entangled = np.abs(scipy.linalg.null_space(design.T @ design)).sum(axis=1) > 1e-6  # they always come together
    columns = [column for column, factor in enumerate(common) if factor in wanted and not entangled[column]]
    usual, corrected = scipy.stats.t.isf([0.05 / 2, alpha / 2 / max(1, len(columns))], freedom)  # two-sided; Bonferroni
    found = {}
    for column in columns:
        stars, error = float(-weights[column]), float(errors[column])
        clear = bool(stars > corrected * error) and round(stars, 2) > 0  # a perfect fit has only rounding errors
        interval = (stars - usual * error, stars + usual * error)
        found[wanted[common[column]]] = Cost(stars, *interval, stars * design[:, column].mean(), clear)
    return dict(sorted(found.items(), key=lambda item: -item[1].on_average))


def _least_squares(design: np.ndarray, ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The weights, their standard errors, and the degrees of freedom.

    Plain errors are too small where spreads differ, and robust ones (HC3) where a few ratings are all alike.
    So each is the larger of the two.
    """
    gram = design.T @ design
    influence = design @ np.linalg.pinv(gram, 1e-10, hermitian=True)  # (reviews, factors): of a rating on a weight
    weights = ratings @ influence
    residuals, freedom = ratings - design @ weights, len(ratings) - int(np.linalg.matrix_rank(gram))
    leverage = np.einsum("rf,rf->r", influence, design).clip(max=1 - 1e-6)
    plain = np.full(len(ratings), residuals @ residuals / freedom)
    variances = np.array([plain, (residuals / (1 - leverage)) ** 2]) @ influence**2
    return weights, np.sqrt(variances.max(axis=0)), freedom


def rating_fault(rated: Sequence[Rated]) -> str | None:
    """Whether the ratings are "unrelated" to the tone of the texts, or "reversed". None where that is not clear."""
    pairs = np.array([(review.rating, review.tone) for review in rated if review.tone is not None])
    if len(pairs) < _MIN_TO_CORRELATE or not np.ptp(pairs, axis=0).all():
        return None

    result = scipy.stats.pearsonr(*pairs.T, alternative="less")
    at_most = result.confidence_interval().high
    if at_most < -_WEAK:
        return "reversed"
    return "unrelated" if result.statistic < _WEAK and at_most < _USUAL else None
