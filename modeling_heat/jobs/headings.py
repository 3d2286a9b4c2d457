"""Whether a column's header changes what its cells mean: "Parking" is a complaint under "What could we improve?"."""

from collections.abc import Sequence

from ..inference.predictor import BasePredictor
from ..inference.questions import MAX_HEADING_CHARACTERS

_BARE_NOUNS = ("Price", "Staff", "Design")  # answers that say nothing without their question
_ENOUGH = 2


def heading_for(header: str, model: BasePredictor) -> str:
    """The header as the model is to read it before each cell, or "" if it is neutral, as "review" is.

    The model decides: a header leans if bare nouns make specific statements under it that they do not make alone.
    """
    if not model.settings.statement_size:
        return ""
    words = " ".join(header.replace("_", " ").split())
    # A survey's long header has its question at one end, and instructions at the other.
    parts = dict.fromkeys([words[:MAX_HEADING_CHARACTERS], words[-MAX_HEADING_CHARACTERS:]])
    alone = _kinds(model, "")
    for part in parts:
        if sum(bool(under - without) for under, without in zip(_kinds(model, part), alone, strict=True)) >= _ENOUGH:
            return part
    return ""


def _kinds(model: BasePredictor, heading: str) -> list[set[str]]:
    """The kinds of specific statement that each bare noun makes under a heading."""
    found = model.statements([{"text": noun, "heading": heading} for noun in _BARE_NOUNS])
    return [{one["kind"] for one in statements if not one["general"]} for statements in found]


def describe_headings(headers: Sequence[str], headings: Sequence[str]) -> list[str]:
    return [
        f"The header {header!r} says whether its answers praise or complain, so each is read under it. "
        "If that is wrong, rename the column."
        for header, heading in zip(headers, headings, strict=True)
        if heading
    ]
