"""Showing what was understood, on standard error so that results can be piped."""

import sys
from collections.abc import Iterable

from ..errors import printable as printable


def tell(title: str, lines: Iterable[str] = ()) -> None:
    print(printable(title), *(f"  {printable(line)}" for line in lines), sep="\n", file=sys.stderr)
