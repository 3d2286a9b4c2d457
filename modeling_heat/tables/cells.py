"""Small helpers for single cells: what kind of value one holds, and how to show it."""

import json
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, time
from typing import Any

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?\s*")
_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d.,/: T+-]*(Z|[AP]M)?( ?(UTC|GMT|[A-Z]{1,2}[SD]?T)[\d:+-]*)?", re.IGNORECASE)
_CODE = re.compile(r"[\w#.:/-]*\d[\w#.:/-]*", re.ASCII)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip()) or cell != cell  # NaN


def is_figure(cell: Any) -> bool:
    """Whether it is a number, a date or a time."""
    return isinstance(cell, int | float | date | time) or _NUMBER_OR_DATE.fullmatch(str(cell).strip()) is not None


def is_code(cell: Any) -> bool:
    """Whether it is a figure, or an id such as R_001."""
    return is_figure(cell) or (len(text := str(cell).strip()) <= 64 and _CODE.fullmatch(text) is not None)


def as_text(cell: Any) -> str:
    """The cell as a string that can be encoded. JSON can hold half of an emoji, which cannot."""
    if isinstance(cell, list | dict):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    text = "" if cell is None else str(cell)
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def guarded(cell: Any) -> str:
    """The cell for a CSV file, with an apostrophe before what a spreadsheet would run as a formula."""
    text = as_text(cell)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def name_key(name: str) -> str:
    """What the spellings of a column's name share."""
    return re.sub(r"[\W_]+", "", value_key(name)).removesuffix("s")


def value_key(text: str) -> str:
    """What the spellings of a value share, whatever their letter case, spacing, Unicode form or final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def unused_name(name: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return next(new for new in (name, *(f"{name}_{n}" for n in range(2, len(names) + 3))) if new not in names)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """For a message: "1 row", "1,200 rows"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def preview(cell: Any, length: int = 70) -> str:
    """The cell's start for a message: in quotation marks, on one line, and without control codes."""
    text = " ".join(as_text(cell)[: 4 * length].split())
    return repr(text if len(text) <= length else text[: length - 1] + "…")
