"""`find_themes`: what many reviews say in common, in the reviewers' own words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypedDict

import numpy as np

from ..errors import HeatError
from ..hub.loading import statement_reader
from ..inference.results import Statement
from .grouping import Grouping, check_min_reviews, default_min_reviews
from .texts import checked_reviews

_PLACED_AT_ONCE = 2000  # reviews


class ThemeStatement(TypedDict):
    review: int
    text: str
    start: int
    end: int


class Theme(TypedDict):
    kind: str  # problem, request or praise
    title: str  # the text of one of its statements
    reviews: list[int]
    share: float  # of the reviews that have a text
    statements: list[ThemeStatement]


def find_themes(texts: Iterable[str | None], model: Any = None, min_reviews: int | None = None) -> list[Theme]:
    """The problems, requests and praise that several reviews share, the largest first.

    Args:
        texts: The reviews. A theme's `reviews` are positions among them. Missing ones are in no theme.
        model: A folder or a Hub id, a `Predictor` or a pipeline. By default, or if it reads no statements, the
            bundled model for the reviews' languages.
        min_reviews: The fewest reviews that make a theme. By default it grows with their number, from 2.
    """
    check_min_reviews(min_reviews)
    reviews = list(checked_reviews(texts))
    reader = statement_reader(model, [review["text"] for review in reviews])
    readings = reader.read_fully(iter(reviews), [])
    read = [(reading.statements, reading.vectors.astype(np.float16)) for reading in readings]
    return group_statements(read, min_reviews, sum(bool(review["text"].strip()) for review in reviews))


def group_statements(
    read: Sequence[tuple[list[Statement], np.ndarray]], min_reviews: int | None, total: int
) -> list[Theme]:
    """Themes from each review's statements and their vectors. Shares are of `total` reviews."""
    if not any(statements for statements, _ in read):
        return []
    least, grouping = min_reviews or default_min_reviews(total), Grouping()
    for review, (statements, vectors) in enumerate(read):
        grouping.add(review, statements, vectors)
    index = grouping.index(read[0][1].shape[1], least=min(2, least))

    members: dict[int | None, list[ThemeStatement]] = defaultdict(list)
    for first in range(0, len(read), _PLACED_AT_ONCE):
        of_reviews, vectors_of_reviews = zip(*read[first : first + _PLACED_AT_ONCE], strict=True)
        placed = iter(index.place(list(chain(*of_reviews)), np.concatenate(vectors_of_reviews)))
        for review, statements in enumerate(of_reviews, first):
            for one in statements:
                members[next(placed)].append(
                    ThemeStatement(review=review, text=one["text"], start=one["start"], end=one["end"])
                )
    themes = []
    for known in index.themes.values():
        own = members[known.id]
        if len(reviews := sorted({one["review"] for one in own})) >= least:
            share = len(reviews) / total
            themes.append(Theme(kind=known.kind, title=known.title, reviews=reviews, share=share, statements=own))
    return sorted(themes, key=lambda theme: -len(theme["reviews"]))


def group_themes(statements: Iterable[Any], vectors: Iterable[Any], min_reviews: int | None = None) -> list[Theme]:
    """`find_themes` for reviews that were read elsewhere, as by the workers of a cluster. It loads no model.

    Args:
        statements: For each review, the `statements` that `Predictor.read_fully` gave.
        vectors: For each review, its `vectors`, as an array or as lists.
        min_reviews: The fewest reviews that make a theme. By default it grows with their number, from 2.
    """
    check_min_reviews(min_reviews)
    try:
        pairs = [(list(own), np.array(list(rows), np.float16)) for own, rows in zip(statements, vectors, strict=True)]
        width = max((rows.shape[-1] for _, rows in pairs), default=0)
        read = [(own, rows.reshape(len(own), width)) for own, rows in pairs]
    except (TypeError, ValueError) as error:
        raise HeatError(
            f"The statements and the vectors do not match ({error}). Give a list of each for every review, "
            "with one vector for each statement, all from one model."
        ) from error
    return group_statements(read, min_reviews, len(read))
