"""Finding the aspects that a file's reviews speak of."""

from collections.abc import Sequence
from typing import Any

from ..errors import HeatError
from ..inference.predictor import BasePredictor
from ..tables.readable import text_of
from ..tables.repair import Repaired
from ..tables.table import Table


class NothingDiscovered(HeatError):
    """The reviews are too few, or too unlike each other, to give any aspect."""


def discover_in(
    table: Table, text_columns: Sequence[int], headings: Sequence[str], reader: BasePredictor, **options: Any
) -> list[Any]:
    """The cells are given just as they will be judged, so that a `remembering` reader encodes them once."""
    from ..analysis.discovery import discover  # most runs need none of its imports

    texts: Any = (
        {"text": Repaired(text_of(cells[column]).text).text, "heading": heading}
        for _, cells in table.rows()
        for column, heading in zip(text_columns, headings, strict=True)
    )
    if not (found := discover(texts, model=reader, **options)):
        raise NothingDiscovered(
            f"No subject comes up often enough in {table.name}.", flags="Name the aspects with --aspects."
        )
    return found


def describe_aspects(found: list[Any]) -> list[str]:
    return [f"{aspect['name']} ({aspect['share']:.0%}): {', '.join(aspect['hints'])}" for aspect in found]
