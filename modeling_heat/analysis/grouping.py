"""Statements into themes: average linkage on a sample of their vectors, and a title for each group."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..errors import HeatError
from ..inference.backend import KINDS
from ..inference.results import Statement
from ..language.words import reading_length, words_in
from .sampling import Reservoir
from .theme_index import JOINS, ThemeIndex, can_have_theme, origin_of, unit

SAMPLED_STATEMENTS = 6000  # of each kind. Average linkage needs memory in the square of this number.
# A few statements must be grouped loosely to be grouped at all. Many can be told apart more finely, and must be, or a
# theme gathers every complaint about one subject. Each pair below is for a kind with this few or this many statements.
FEW_AND_MANY = (200, 500)
CUTS = (0.54, 0.42)  # the mean cosine distance up to which two groups are one
JOINING = (JOINS, 0.78)  # the cosine with a theme's centre from which a statement belongs to it
SAME = 0.8  # the cosine from which two groups' centres are one theme
_TITLE_CHARACTERS = (18, 70)  # a shorter statement is seldom clear alone, and a longer one seldom says one thing


class _Sampled(NamedTuple):
    review: int
    statement: Statement
    vector: np.ndarray


def default_min_reviews(reviews: int) -> int:
    """2 for up to about 400 reviews, 4 for 1,000 and 28 for 50,000."""
    return max(2, round(reviews**0.5 / 8))


def check_min_reviews(min_reviews: Any) -> None:
    is_count = isinstance(min_reviews, Integral) and not isinstance(min_reviews, bool) and int(min_reviews) >= 1
    if min_reviews is not None and not is_count:
        raise HeatError(f"min_reviews is {min_reviews!r}; expected a whole number, 1 or more.")


class Grouping:
    """Takes every review's statements in turn, and then gives the file's themes."""

    def __init__(self) -> None:
        self.samples = {kind: Reservoir[_Sampled](SAMPLED_STATEMENTS) for kind in KINDS}

    def add(self, review: int, statements: Sequence[Statement], vectors: np.ndarray) -> None:
        for statement, vector in zip(statements, vectors, strict=True):
            if can_have_theme(statement):
                self.samples[statement["kind"]].add(_Sampled(review, statement, vector.astype(np.float32)))

    def index(self, width: int, known: ThemeIndex | None = None, least: int = 2) -> ThemeIndex:
        """The `known` themes, and a new one for each group of at least `least` sampled reviews that is none of them."""
        samples = {kind: sample.items() for kind, sample in self.samples.items()}
        vectors = np.array([one.vector for sample in samples.values() for one in sample], np.float32).reshape(-1, width)
        index = copy.deepcopy(known) if known else ThemeIndex(origin_of(vectors))
        for kind, sample in samples.items():
            if sample:
                _add_themes(index, kind, sample, least)
        return index


def _add_themes(index: ThemeIndex, kind: str, sample: list[_Sampled], least: int) -> None:
    centred, reviews = index.centred(np.array([one.vector for one in sample])), np.array([one.review for one in sample])
    cut, joins = (float(np.interp(len(sample), FEW_AND_MANY, pair)) for pair in (CUTS, JOINING))
    new = []
    for members in groups(centred, cut):
        centre = unit(centred[members].sum(0))
        if len(set(reviews[members])) >= least and index.nearest(kind, centre[None])[1][0] < SAME:
            new.append(index.add(kind, "", centre, joins))

    # Every statement goes to its nearest theme, as those outside the sample will. The title must be one that does.
    ids, cosines = index.nearest(kind, centred)
    for theme in new:
        if len(members := np.flatnonzero((ids == theme.id) & (cosines >= joins))):
            theme.title = _title([sample[row].statement for row in members], cosines[members])
        else:
            del index.themes[theme.id]


def groups(vectors: np.ndarray, cut: float = CUTS[0]) -> Iterator[np.ndarray]:
    """The rows of each group, the largest group first."""
    labels = np.zeros(1, int)
    if len(vectors) > 1:
        distances = scipy.spatial.distance.squareform(1 - vectors @ vectors.T, checks=False).clip(0)
        tree = scipy.cluster.hierarchy.linkage(distances, "average")
        labels = scipy.cluster.hierarchy.fcluster(tree, cut, "distance")
    for group in np.argsort(-np.bincount(labels), kind="stable")[: len(set(labels))]:
        yield np.flatnonzero(labels == group)


def _title(statements: list[Statement], cosines: np.ndarray) -> str:
    """The statement closest to the theme's centre, preferring a whole, short one without details of its own."""
    texts = [statement["text"] for statement in statements]
    lengths = np.array(list(map(reading_length, texts)))
    misfit = np.abs(np.log(lengths / lengths.clip(*_TITLE_CHARACTERS)))
    wholeness = np.array([(not text[0].islower()) + (not text[-1].isalnum()) for text in texts])
    sureness = np.array([statement["score"] for statement in statements])
    words = [set(words_in(text.casefold())) for text in texts]
    uses = Counter(word for own in words for word in own)
    details = np.array([sum(uses[word] < max(2, len(texts) / 10) for word in own) for own in words])
    return texts[int(np.argmax(cosines + 0.3 * sureness + 0.02 * wholeness - 0.25 * misfit - 0.025 * details))]
