"""`discover`: the aspects that some reviews speak of. An aspect is a family of themes, under a name that fits them."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from random import Random
from typing import Any, TypedDict

import numpy as np

from ..errors import HeatError
from ..hub.loading import statement_reader
from ..inference.names import Aspect
from ..inference.predictor import BasePredictor
from ..inference.questions import MAX_ASPECTS
from ..inference.remembering import remembering
from ..language.detection import is_english
from ..language.words import reading_length
from .candidates import candidate_names, common_aspects, spelling_key, terms_of
from .grouping import groups
from .sampling import Reservoir
from .texts import checked_reviews
from .theme_index import origin_of, unit

SAMPLE_REVIEWS, SAMPLE_CHARACTERS, REVIEW_CHARACTERS = 2500, 400_000, 3000
HINTS, EXAMPLES = 3, 3
_SCREENING_REVIEWS = 150
_LEAST_SHARE = 0.01  # of the reviews: the statements that an aspect must add to those already found
_FITS = 0.5  # the mean mention score from which a name fits a theme
_FITS_UNSPELLED = 0.65  # or a name that no statement of the file uses as its term
_SPELLED = 0.7  # how much better it fits if all of the theme's statements use it as their term
_COMMON = 1.2  # and if it is one of the common aspects, which people know at once
_SAME = 0.55  # the overlap of their statements from which two names are one aspect
_NEW = 0.45  # the share of a name's statements that no chosen aspect may cover yet
_ABOUT_A_HINT = "I do not like the {}."


class Discovered(TypedDict):
    name: str
    hints: list[str]
    share: float  # of the reviews, as `analyze` would count it with these hints
    examples: list[str]


def discover(texts: Iterable[str | None], count: int = 15, model: Any = None) -> list[Discovered]:
    """Propose aspects for some reviews, the commonest first. They can be passed as `aspects` just as they are.

    Args:
        texts: The reviews. Missing ones are passed over, and of many a fixed random sample is read.
        count: At most this many; fewer, or none, where the reviews hold no more.
        model: A folder or a Hub id, a `Predictor` or a pipeline. By default, or if it reads no statements, the
            bundled model for the reviews' languages.
    """
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= MAX_ASPECTS:
        raise HeatError(f"count is {count!r}; expected a whole number from 1 to {MAX_ASPECTS}.")
    sample = Reservoir[dict[str, str]](SAMPLE_REVIEWS, SAMPLE_CHARACTERS)
    for review in checked_reviews(texts):
        if text := review["text"][:REVIEW_CHARACTERS].rstrip():
            sample.add({**review, "text": text}, len(text))
    reader = statement_reader(model, [review["text"] for review in sample.items()])
    survey = _Survey(remembering(reader), sample.items())
    return survey.described(survey.choose(count)) if survey.statements else []


class _Survey:
    """The specific statements of some reviews, their themes, and how well each candidate name fits them."""

    def __init__(self, reader: BasePredictor, reviews: list[dict[str, str]]) -> None:
        self.reader, self.reviews, self.least = reader, reviews, max(2, round(_LEAST_SHARE * len(reviews)))
        readings = reader.read_fully(reviews, [])
        specific = [
            (owner, statement, vector)
            for owner, reading in enumerate(readings)
            for statement, vector in zip(reading.statements, reading.vectors, strict=True)
            if not statement["general"]
        ]
        self.statements = [statement for _, statement, _ in specific]
        if not specific:
            return
        self.owner = np.array([owner for owner, _, _ in specific])
        self.terms = [terms_of(statement, readings[owner]) for owner, statement, _ in specific]
        names = candidate_names(
            readings, least=max(2, self.least // 3), in_english=is_english(reader.settings.language)
        )
        self.names = self._likely(names)
        self.scores = self._ask([Aspect(name) for name in self.names])[0]  # (statements, names)

        vectors = np.array([vector for _, _, vector in specific])
        self.vectors = unit(vectors - origin_of(vectors))
        keys = np.array([spelling_key(name) for name in self.names])
        spelled = np.array([np.isin(keys, list(map(spelling_key, terms))) for terms in self.terms])
        least_fit = np.where(spelled.any(0), _FITS, _FITS_UNSPELLED)
        self.fit = np.zeros_like(self.scores)  # of each name to the theme of each statement
        for members in groups(self.vectors):
            score = self.scores[members].mean(0)
            self.fit[members] = (score >= least_fit) * score * (1 + _SPELLED * spelled[members].mean(0) ** 0.5)
        self.fit[:, np.isin(self.names, list(common_aspects()))] *= _COMMON

    def _likely(self, names: list[str]) -> list[str]:
        """Most of the common aspects fit no review of a given product. A few reviews show which, and save much time."""
        if len(self.reviews) < 2 * _SCREENING_REVIEWS:
            return names
        tried = Random(0).sample(self.reviews, max(_SCREENING_REVIEWS, len(self.reviews) // 4))
        scores, own = self.reader.sentence_scores(tried, list(map(Aspect, names))).scores, set(chain(*self.terms))
        fits = (scores >= _FITS_UNSPELLED).sum(0)
        return [name for name, times in zip(names, fits, strict=True) if times >= 2 or name in own]

    def _ask(self, aspects: list[Aspect]) -> tuple[np.ndarray, np.ndarray]:
        """The mention scores of each statement's sentence, and each aspect's share of the reviews."""
        owner, bounds, scores = self.reader.sentence_scores(self.reviews, aspects)
        starts = self.owner * REVIEW_CHARACTERS + [statement["start"] for statement in self.statements]
        sentence = np.searchsorted(owner * REVIEW_CHARACTERS + bounds[:, 0], starts, "right") - 1
        mentioned = np.zeros((len(self.reviews), len(aspects)), bool)
        np.logical_or.at(mentioned, owner, scores >= self.reader.settings.mention_threshold)
        return scores[sentence], mentioned.mean(0)

    def choose(self, count: int) -> list[int]:
        """Again and again, the name that best fits the themes that have no good name yet."""
        covers = (self.fit > 0).astype(np.float32)
        sizes, is_open = covers.sum(0), np.ones(len(self.names), bool)
        best_fit, chosen = np.zeros(len(covers), np.float32), list[int]()
        while len(chosen) < count:
            uncovered = (best_fit == 0) @ covers
            is_open &= uncovered >= np.maximum(self.least, _NEW * sizes)
            if not is_open.any():
                break
            gains = np.maximum(self.fit - best_fit[:, None], 0).sum(0)
            chosen.append(name := int(np.argmax(np.where(is_open, gains, -1))))
            is_open &= 2 * (covers[:, name] @ covers) < _SAME * (sizes + sizes[name])
            best_fit = np.maximum(best_fit, self.fit[:, name])
        return chosen

    def _hints(self, name: int, family: np.ndarray) -> tuple[str, ...]:
        """The candidate names that the family's statements use as terms, and that hardly fit any others."""
        inside = Counter(spelling_key(term) for row in np.flatnonzero(family) for term in self.terms[row])
        covers = self.fit > 0
        is_within = covers[family].sum(0) >= 0.8 * np.maximum(covers.sum(0), 1)
        within = [other for other, holds in zip(self.names, is_within, strict=True) if holds]
        hints, known = [], [spelling_key(self.names[name])]
        for hint in sorted(within, key=lambda other: -inside[spelling_key(other)]):
            key = spelling_key(hint)
            if inside[key] >= 2 and not any(key in other or other in key for other in known):
                hints.append(hint)
                known.append(key)
        # A hint must belong to the aspect by its meaning, and not only by the company that it keeps in these reviews.
        results = self.reader([_ABOUT_A_HINT.format(hint) for hint in hints], [self.names[name]])
        return tuple(hint for hint, (result,) in zip(hints, results, strict=True) if result["label"])[:HINTS]

    def described(self, chosen: list[int]) -> list[Discovered]:
        """Each aspect's share and examples, asked as the analyst will ask it."""
        if not chosen:
            return []
        fit = self.fit[:, chosen]
        families = ((fit > 0) & (fit == fit.max(1, keepdims=True))).T
        aspects = [Aspect(self.names[name], self._hints(name, own)) for name, own in zip(chosen, families, strict=True)]
        scores, shares = self._ask(aspects)
        is_readable = np.array([25 <= reading_length(statement["text"]) <= 120 for statement in self.statements])
        described = []
        for (name, hints), family, own_scores, share in zip(aspects, families, scores.T, shares, strict=True):
            rows = np.flatnonzero(family & (own_scores >= self.reader.settings.mention_threshold))
            typical = self.vectors[rows] @ unit(self.vectors[rows].sum(0))
            ranked = rows[np.argsort(-(own_scores[rows] + is_readable[rows] + typical), kind="stable")]
            if examples := list(dict.fromkeys(self.statements[row]["text"] for row in ranked))[:EXAMPLES]:
                described.append(
                    Discovered(name=name, hints=list(hints), share=round(float(share), 4), examples=examples)
                )
        return sorted(described, key=lambda aspect: -aspect["share"])
