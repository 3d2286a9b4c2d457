"""Finding the reviews that come more than once, within a file or in several. The first copy is the one to keep."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ..language.words import word_count
from .cells import counted, preview, value_key

_DISTINCTIVE_WORDS = 12  # two people seldom write the same text of this length
_NO_TEXT = hash("")


class RowIdentity(NamedTuple):
    """What tells a row from others. Hashes stand in for long values, to save memory."""

    id: str | None
    text: int
    dated_text: int | None  # None without a date or without a text
    whole_row: int
    distinctive_start: str | None  # of a text that is too long to recur by chance

    @classmethod
    def of(cls, own_id: str | None, text: str, day: Hashable, cells: Iterable[str]) -> "RowIdentity":
        key = value_key(text)
        own_id = own_id and re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", own_id)  # a spreadsheet turns 007 into 7 or 7.0
        start = text[:40] if word_count(text) >= _DISTINCTIVE_WORDS else None
        return cls(own_id, hash(key), hash((key, day)) if day and key else None, hash(tuple(cells)), start)


class Repeats:
    """Give it each file's rows, in order. What it finds in a file does not depend on later files."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._names_by_digest: dict[str, str] = {}
        self._text_by_id: dict[str, int] = {}
        self._group_ids: set[str] = set()  # with several texts in one file, as a product's id has
        self._dated_texts: Counter[int | None] = Counter()  # of the rows kept from earlier files
        self._dated_texts_without_id: Counter[int | None] = Counter()
        self._texts: set[int] = set()

    def find(self, name: str, digest: str, rows: list[RowIdentity]) -> set[int]:
        """The positions of the rows that are copies of earlier ones."""
        if (twin := self._names_by_digest.setdefault(digest, name)) != name:
            self.warnings.append(f"{name} is a copy of {twin}. Each review counts once.")
            return set(range(len(rows)))
        first: dict[str, int] = {}
        self._group_ids |= {row.id for row in rows if row.id and first.setdefault(row.id, row.text) != row.text}
        copies = self._copies_within(name, rows)
        earlier = self._in_earlier_files(name, {at: row for at, row in enumerate(rows) if at not in copies})
        self._remember(name, [row for at, row in enumerate(rows) if at not in copies and at not in earlier])
        return copies | earlier

    def _copies_within(self, name: str, rows: list[RowIdentity]) -> set[int]:
        """Rows with an id of their own that equal an earlier row in every cell."""
        first: dict[int, int] = {}
        with_ids = ((at, row) for at, row in enumerate(rows) if row.id and row.id not in self._group_ids)
        copies = {at for at, row in with_ids if first.setdefault(row.whole_row, at) != at}
        if copies:
            self.warnings.append(
                f"{name} has {counted(len(copies), 'repeated row')}, with the same id and cells as an earlier one. "
                "Each review counts once, and the results leave out the repeats."
            )
        return copies

    def _in_earlier_files(self, name: str, rows: dict[int, RowIdentity]) -> set[int]:
        """Rows with an earlier file's id; or, where either has no id, with its text and date."""
        shared = [row for row in rows.values() if row.id in self._text_by_id]
        changed = {row.id for row in shared if row.text != self._text_by_id[row.id or ""]}
        # A few changed texts are edited reviews. If most are changed, each file numbers its own rows.
        # Blanks and stock answers such as "No" agree by chance, so they show nothing.
        agreeing = Counter({row.id: row.text for row in shared if row.id not in changed}.values())
        unchanged = [text for text, count in agreeing.items() if count == 1 and text != _NO_TEXT]
        is_lone_copy = len(shared) == 1 and shared[0].id not in ("0", "1") and shared[0].text != _NO_TEXT
        own_numbers = bool(shared) and len(unchanged) < max(1, len(changed)) and not is_lone_copy
        unusable = self._group_ids & self._text_by_id.keys()
        changed -= unusable
        found, matched = set(), Counter[int | None]()
        for at, row in rows.items():
            has_id = row.id is not None and not own_numbers and row.id not in unusable
            candidates = self._dated_texts_without_id if has_id else self._dated_texts
            if has_id and row.id in self._text_by_id:
                found.add(at)
            elif row.dated_text and matched[row.dated_text] < candidates[row.dated_text]:
                matched[row.dated_text] += 1
                found.add(at)
        if own_numbers:
            self.warnings.append(f"{name} seems to reuse earlier ids for other reviews, so its ids were not compared.")
        if found:
            edited = "" if own_numbers or not changed else f" The text has since changed in {len(changed):,}."
            self.warnings.append(
                f"{name} repeats {counted(len(found), 'review')} of an earlier file (the same id, or the same text "
                f"and date). Each counts once, as the earlier file has it.{edited}"
            )
        return found

    def _remember(self, name: str, kept: list[RowIdentity]) -> None:
        """Also warns of kept rows that look like copies, though nothing proves it."""
        suspects, texts_with_ids = [], set()
        for row in kept:
            if (row.distinctive_start and row.text in self._texts) or (row.id, row.text) in texts_with_ids:
                suspects.append(preview(row.distinctive_start + "…") if row.distinctive_start else f"id {row.id!r}")
            if row.distinctive_start:
                self._texts.add(row.text)
            if row.id is None:
                self._dated_texts_without_id[row.dated_text] += 1
            else:
                self._text_by_id.setdefault(row.id, row.text)
                texts_with_ids.add((row.id, row.text))
            self._dated_texts[row.dated_text] += 1
        if suspects:
            self.warnings.append(
                f"{name} has {counted(len(suspects), 'row')} whose text repeats an earlier one, such as {suspects[0]}. "
                "All were counted. If they are copies, remove them."
            )
