"""Showing what was understood, on standard error so that results can be piped."""

import re
import sys
from collections.abc import Iterable


def printable(text: str) -> str:
    """Users' text without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def tell(title: str, lines: Iterable[str] = ()) -> None:
    print(printable(title), *(f"  {printable(line)}" for line in lines), sep="\n", file=sys.stderr)
