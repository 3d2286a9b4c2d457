"""The text of a cell as the model should read it, and the way back from its spans to the user's own cell.

Garbled characters ("canâ€™t", "can&#39;t") are mended, and a terminal's colour codes are removed. Of a review that
Google gives in two languages, one is kept.
"""

import re
from bisect import bisect_left, bisect_right
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, NamedTuple

_RUN = re.compile(r"[^ \t\r\n]{1,200}")  # repairing a run at a time keeps the alignment cheap
_ONE_LANGUAGE = (  # Google's layouts of a translated review. The first that matches counts.
    re.compile(r".*?\(Translated by Google\)\s*(?P<kept>\S.*?)(\(Original\).*)?", re.IGNORECASE | re.DOTALL),
    # A label in another language means a translation into that language, so only the original can be English.
    re.compile(r"\s*\([^()\n]{0,30}Google[^()\n]{0,30}\).*?\n\([^()\n]{1,30}\)[ \r]*\n(?P<kept>.+)", re.DOTALL),
)


class _Edit(NamedTuple):
    start: int  # in the repaired text
    end: int
    cell_start: int
    cell_end: int


def _is_plain(text: str) -> bool:
    return text.isascii() and "&" not in text and "\x1b" not in text


@lru_cache(maxsize=50_000)
def _mended(run: str) -> tuple[str, tuple[_Edit, ...]]:
    import ftfy
    import ftfy.fixes

    mended = ftfy.fix_encoding(ftfy.fixes.unescape_html(ftfy.fixes.remove_terminal_escapes(run)))
    if mended == run or len(mended) > len(run):
        return run, ()
    steps = SequenceMatcher(None, mended, run, autojunk=False).get_opcodes()
    return mended, tuple(_Edit(*bounds) for kind, *bounds in steps if kind != "equal")


def kept_part(cell: str) -> tuple[int, int] | None:
    """Where the part to judge starts and ends, in a review that Google has translated. None for any other text."""
    if "google" in cell.lower():
        for layout in _ONE_LANGUAGE:
            if match := layout.fullmatch(cell):
                return match.start("kept"), match.start("kept") + len(match["kept"].rstrip())
    return None


class Repaired:
    """`text` is what the model reads of `cell`."""

    def __init__(self, cell: str) -> None:
        self.cell = cell
        self._start, end = kept_part(cell) or (0, len(cell))
        self.text = cell[self._start : end]
        self._edits = [_Edit(0, 0, 0, self._start)] if self._start else []
        if not _is_plain(self.text):
            self._shortened = 0
            self.text = _RUN.sub(self._repair, self.text)

    def _repair(self, run: re.Match[str]) -> str:
        if _is_plain(run[0]):
            return run[0]
        mended, edits = _mended(run[0])
        offset, cell_offset = run.start() - self._shortened, self._start + run.start()
        self._edits += [
            _Edit(edit.start + offset, edit.end + offset, edit.cell_start + cell_offset, edit.cell_end + cell_offset)
            for edit in edits
        ]
        self._shortened += len(run[0]) - len(mended)
        return mended

    def restored(self, found: Any) -> Any:
        """A copy of what was found in `text`, however nested, whose spans index the cell."""
        if not self._edits or not isinstance(found, list | dict):
            return found
        if isinstance(found, list):
            return [self.restored(item) for item in found]
        if not isinstance(found.get("start"), int):
            return {key: self.restored(value) for key, value in found.items()}
        start, end = self._cell_start(found["start"]), self._cell_end(found["end"])
        return found | {"start": start, "end": end} | ({"text": self.cell[start:end]} if "text" in found else {})

    def _cell_start(self, position: int) -> int:
        if not (before := bisect_right(self._edits, position, key=lambda edit: edit.start)):
            return position
        edit = self._edits[before - 1]
        return edit.cell_start if position < edit.end else edit.cell_end + position - edit.end

    def _cell_end(self, position: int) -> int:
        if not (before := bisect_left(self._edits, position, key=lambda edit: edit.start)):
            return position
        edit = self._edits[before - 1]
        return edit.cell_end + max(0, position - edit.end)
