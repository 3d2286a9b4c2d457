"""Whether a column's header changes what its cells mean: "Parking" is a complaint under "What could we improve?"."""

from collections.abc import Sequence

from ..inference.backend import KINDS
from ..inference.predictor import BasePredictor
from ..inference.questions import MAX_HEADING_CHARACTERS

_BARE_NOUNS = ("Price", "Staff", "Design")  # answers that say nothing without their question
_ENOUGH, _SURE = 2, 0.65


def heading_for(header: str, model: BasePredictor) -> str:
    """The header as the model is to read it before each cell, or "" if it is neutral, as "review" is.

    The model decides: a header leans if, under it, bare nouns are surely problems, or requests, or praise.
    """
    if not model.settings.statement_size:
        return ""
    words = " ".join(header.replace("_", " ").split())
    # A survey's long header has its question at one end, and instructions at the other.
    parts = dict.fromkeys([words[:MAX_HEADING_CHARACTERS], words[-MAX_HEADING_CHARACTERS:]])
    for part in parts:
        if max(map(_sure_kinds(model, part).count, KINDS)) >= _ENOUGH:
            return part
    return ""


def _sure_kinds(model: BasePredictor, heading: str) -> list[str]:
    """The kinds of the specific statements that the bare nouns surely make under a heading."""
    found = model.statements([{"text": noun, "heading": heading} for noun in _BARE_NOUNS])
    return [one["kind"] for statements in found for one in statements if not one["general"] and one["score"] >= _SURE]


def describe_headings(headers: Sequence[str], headings: Sequence[str]) -> list[str]:
    return [
        f"The header {header!r} says whether its answers praise or complain, so each is read under it. "
        "If that is wrong, rename the column."
        for header, heading in zip(headers, headings, strict=True)
        if heading
    ]
