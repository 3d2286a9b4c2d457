"""The statements of each theme, the aspects that it falls under, and the quotes that show it."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from ..inference.results import Result, Statement
from ..language.words import reading_length, words_in
from .review import Review
from .theme_index import ThemeIndex

QUOTES = 3  # of each theme
_CANDIDATES = 60  # statements of a theme, among which its quotes are chosen
_QUOTE_CHARACTERS = range(25, 141)  # a quote of this length is preferred
_NEAR_COPY = 0.8  # the share of their words above which two quotes are too alike
_UNDER_ASPECT = 0.4  # a theme is an aspect's if this share of its reviews state it in words about the aspect


class Placed(NamedTuple):
    """A statement, and where it is."""

    review: int  # the row's position, from 0
    text: str
    start: int
    end: int
    text_column: str


class CountedTheme(NamedTuple):
    id: int
    kind: str
    title: str
    reviews: list[int]
    statements: list[Placed]
    quotes: list[str]
    aspects: dict[str, int]  # those that it falls under, with the number of its reviews that have a verdict on each


class ThemeTally:
    def __init__(self, index: ThemeIndex | None) -> None:
        self._shown = {theme.id: theme for theme in index.themes.values() if not theme.hidden} if index else {}
        self._statements: dict[int, list[Placed]] = defaultdict(list)
        self._about: dict[int, Counter[str]] = defaultdict(Counter)  # reviews whose statement is about the aspect
        self._with: dict[int, Counter[str]] = defaultdict(Counter)  # reviews that mention the aspect anywhere

    def add(self, review: Review) -> set[int]:
        """Count a review, and give its themes."""
        about: dict[int, set[str]] = defaultdict(set)
        for judged in review.texts:
            for statement, theme in zip(judged.statements, judged.themes, strict=False):
                if theme is not None and theme in self._shown:
                    where = (statement["start"], statement["end"], judged.column)
                    self._statements[theme].append(Placed(review.number - 1, statement["text"], *where))
                    about[theme] |= {result["aspect"] for result in judged.results if _is_about(statement, result)}
        mentioned = {result["aspect"] for judged in review.texts for result in judged.results}
        for theme, aspects in about.items():
            self._about[theme].update(aspects)
            self._with[theme].update(mentioned)
        return set(about)

    def themes(self, min_reviews: int) -> list[CountedTheme]:
        """The largest first."""
        candidates = {
            theme: [" ".join(one.text.split()) for one in statements[:: math.ceil(len(statements) / _CANDIDATES)]]
            for theme, statements in self._statements.items()
        }
        themes_using = Counter(word for texts in candidates.values() for word in _words(" ".join(texts)))
        rarity = {word: math.log((len(candidates) + 1) / count) for word, count in themes_using.items()}
        found = []
        for theme, known in self._shown.items():
            statements = self._statements.get(theme, [])
            if len(reviews := sorted({one.review for one in statements})) >= min_reviews:
                under = [name for name, count in self._about[theme].items() if count >= _UNDER_ASPECT * len(reviews)]
                aspects = {name: self._with[theme][name] for name in sorted(under)}
                quotes = _quotes(known.title, candidates[theme], rarity)
                found.append(CountedTheme(theme, known.kind, known.title, reviews, statements, quotes, aspects))
        return sorted(found, key=lambda theme: -len(theme.reviews))


def _is_about(statement: Statement, result: Result) -> bool:
    spans = [*result["terms"], *result["evidence"]] or result["mentions"]
    return any(span["start"] < statement["end"] and statement["start"] < span["end"] for span in spans)


def _words(text: str) -> set[str]:
    return set(words_in(text.lower()))


def _quotes(title: str, texts: list[str], rarity: dict[str, float]) -> list[str]:
    """The texts that use the theme's own words most (by TF-IDF), without near-copies of the title or each other."""
    words = {text: _words(text) for text in (*texts, title)}
    uses = Counter(word for text in texts for word in words[text])

    def merit(text: str) -> tuple[bool, float]:
        shared = math.fsum((uses[word] - 1) * rarity[word] for word in words[text])
        return reading_length(text) in _QUOTE_CHARACTERS, shared / math.sqrt(1 + len(words[text]))

    def differ(one: set[str], other: set[str]) -> bool:
        return 2 * len(one & other) <= _NEAR_COPY * (len(one) + len(other))

    chosen = [title]
    for text in sorted(dict.fromkeys(texts), key=merit, reverse=True):
        if all(differ(words[text], words[other]) for other in chosen):
            chosen.append(text)
        if len(chosen) > QUOTES:
            break
    return chosen[1:]
