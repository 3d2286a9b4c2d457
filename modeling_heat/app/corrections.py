"""The verdicts that the user has corrected or confirmed in the report, kept as a file that `train` reads."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from filelock import FileLock

from ..errors import HeatError
from ..inference.names import aspect_key
from ..storage.files import write_files
from .folder import WorkFolder

NOT_MENTIONED = "none"


@dataclass(frozen=True)
class Correction:
    text: str
    aspect: str
    label: str

    @property
    def key(self) -> tuple[str, str]:
        """Spellings that training reads as one text and one aspect share a correction, as they do in the report."""
        return " ".join(self.text.split()), aspect_key(unicodedata.normalize("NFKC", self.aspect)).removesuffix(".")


@dataclass(frozen=True)
class CorrectionChange:
    """One edit in the report. `set` replaces a correction, whereas `add` leaves one that exists as it is."""

    set: tuple[Correction, ...] = ()
    add: tuple[Correction, ...] = ()
    remove: tuple[Correction, ...] = ()


def saved_corrections(folder: WorkFolder) -> list[Correction]:
    lines = folder.corrections.read_bytes().splitlines() if folder.corrections.exists() else []
    try:
        return [Correction(**json.loads(line)) for line in lines if line.strip()]
    except (TypeError, ValueError) as error:
        raise HeatError(f"{folder.corrections} is damaged ({error}). Put back a copy of it.") from error


def corrections_text(rows: Iterable[Correction]) -> str:
    return "".join(json.dumps(vars(row)) + "\n" for row in rows)


def apply_change(folder: WorkFolder, change: CorrectionChange) -> list[Correction]:
    """Returns all corrections, once they are on the disk."""
    with _editing(folder) as rows:
        rows.update((row.key, row) for row in change.set)
        for row in change.add:
            rows.setdefault(row.key, row)
        for row in change.remove:
            rows.pop(row.key, None)
    return list(rows.values())


def rename_in_corrections(folder: WorkFolder, renamed: Mapping[str, str]) -> None:
    """Move corrections to their aspects' new names. Doing it twice is harmless.

    Of two merged aspects, a verdict wins over "not mentioned". If their verdicts differ, both stay as they are.
    """
    with _editing(folder) as rows:
        for row in [row for row in rows.values() if row.aspect in renamed]:
            del rows[row.key]
            moved = replace(row, aspect=renamed[row.aspect])
            there = rows.get(moved.key)
            if not there or there.label == NOT_MENTIONED:
                rows[moved.key] = moved
            elif row.label not in (NOT_MENTIONED, there.label):
                rows[row.key] = row


@contextmanager
def _editing(folder: WorkFolder) -> Iterator[dict[tuple[str, str], Correction]]:
    """Several tabs and a run may all write, so each reads the file anew under a lock."""
    with FileLock(folder.path / ".corrections.lock"):
        rows = {row.key: row for row in saved_corrections(folder)}
        yield rows
        write_files({folder.corrections: corrections_text(rows.values())}, overwrite=True)
