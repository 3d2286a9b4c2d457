"""A file's themes as points among statements' vectors. It places new statements, and can be edited and saved."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import HeatError
from ..inference.backend import KINDS
from ..inference.results import Statement

FORMAT_VERSION = 2  # format 1 had no `joins` and no `reader`
JOINS = 0.6  # the loosest limit for joining a theme
SURE = 0.5  # the score from which a statement can be in a theme
CENTRING = 0.5  # the share of the file's mean vector that is subtracted
_FEW_STATEMENTS = 50  # with so few, the mean is more likely one theme than the product, and counts half


@dataclass
class KnownTheme:
    id: int  # never changes, and is never used again
    kind: str
    title: str
    centres: np.ndarray  # (n, V) of length one; several after a merge
    hidden: bool = False
    joins: float = JOINS  # the cosine with a centre from which a statement belongs to it


def can_have_theme(statement: Statement) -> bool:
    """General statements have none. Nor do doubtful ones, which are often fragments and would make poor quotes."""
    return not statement["general"] and statement["score"] >= SURE


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def origin_of(vectors: np.ndarray) -> np.ndarray:
    """What all of a product's statements share. Subtracting it leaves what tells them apart."""
    return CENTRING * vectors.sum(0) / (len(vectors) + _FEW_STATEMENTS)


@dataclass
class ThemeIndex:
    """`origin` is subtracted from each vector before it is compared."""

    origin: np.ndarray
    themes: dict[int, KnownTheme] = field(default_factory=dict)
    next_id: int = 1
    reader: str | None = None  # the language of the model that last read for it

    def loosen_unless_read_by(self, language: str | None) -> None:
        """The two bundled models' vectors agree only roughly, so one must hold the other's themes to a loose limit."""
        if language != self.reader:
            for theme in self.themes.values():
                theme.joins = min(theme.joins, JOINS)

    def centred(self, vectors: np.ndarray) -> np.ndarray:
        if vectors.shape[1] != len(self.origin):
            raise HeatError("These themes were made with another kind of model. Find the themes anew, without them.")
        return unit(vectors.astype(np.float32) - self.origin)

    def add(self, kind: str, title: str, centre: np.ndarray, joins: float = JOINS) -> KnownTheme:
        self.themes[self.next_id] = theme = KnownTheme(self.next_id, kind, title, centre[None], joins=joins)
        self.next_id += 1
        return theme

    def nearest(self, kind: str, centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each vector, the id of the closest theme of that kind, and their cosine. Both are 0 if there is none."""
        themes = [theme for theme in self.themes.values() if theme.kind == kind]
        if not (themes and len(centred)):
            return np.zeros(len(centred), int), np.zeros(len(centred))
        ids = np.repeat([theme.id for theme in themes], [len(theme.centres) for theme in themes])
        cosines = centred @ np.concatenate([theme.centres for theme in themes]).T
        return ids[cosines.argmax(1)], cosines.max(1)

    def place(self, statements: Sequence[Statement], vectors: np.ndarray) -> list[int | None]:
        """Each statement's theme, hidden or not; None if it has none. Give many at once, as that is faster."""
        placed, centred = np.zeros(len(statements), int), self.centred(vectors)
        for kind in KINDS:
            rows = [row for row, one in enumerate(statements) if one["kind"] == kind and can_have_theme(one)]
            ids, cosines = self.nearest(kind, centred[rows])
            placed[rows] = ids * (cosines >= [self.themes[theme].joins if theme else 1 for theme in ids.tolist()])
        return [theme or None for theme in placed.tolist()]

    def merge(self, kept: int, other: int) -> None:
        """Make the second theme part of the first."""
        if kept == other or self.themes[kept].kind != self.themes[other].kind:
            raise HeatError("Only two different themes of the same kind can be merged.")
        self.themes[kept].centres = np.concatenate([self.themes[kept].centres, self.themes.pop(other).centres])

    def to_json(self) -> dict[str, Any]:
        themes = [{**vars(theme), "centres": _encoded(theme.centres)} for theme in self.themes.values()]
        return {
            "format_version": FORMAT_VERSION,
            "origin": _encoded(self.origin),
            "next_id": self.next_id,
            "reader": self.reader,
            "themes": themes,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "ThemeIndex":
        try:
            is_newer = saved["format_version"] > FORMAT_VERSION
            if not is_newer:
                index = cls(_decoded(saved["origin"]), {}, int(saved["next_id"]), saved.get("reader"))
                for theme in saved["themes"]:
                    centres = _decoded(theme["centres"]).reshape(-1, len(index.origin))
                    index.themes[theme["id"]] = KnownTheme(**{**theme, "centres": centres})
                return index
        except (KeyError, TypeError, ValueError) as error:
            raise HeatError(f"The saved themes are damaged ({error}). Use a copy, or find the themes anew.") from error
        raise HeatError("The saved themes are from a newer release. Upgrade heat-absa to open them.")


def _encoded(vectors: np.ndarray) -> str:
    return base64.b64encode(vectors.astype("<f4").tobytes()).decode()


def _decoded(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f4").copy()
