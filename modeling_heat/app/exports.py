"""Adding and removing the user's files of reviews, and saying what their columns hold."""

import filecmp
import shutil
from datetime import date
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from ..errors import HeatError, printable
from ..jobs.preview import preview_file
from ..storage.files import write_files
from ..tables.cells import counted, name_key
from ..tables.reading import read_table
from .folder import WorkFolder

MAX_BYTES = 100_000_000  # of one file
MAX_ROWS = 200_000  # of all files together
TOO_LARGE = f"is larger than {MAX_BYTES // 10**6} MB, the limit for one file. Split it, or delete some of its columns."
ONE_COLUMN_OPTIONS = ("date_column", "rating_column", "group_by", "id_column")
_SHOWN_ROWS, _SHOWN_CHARACTERS = 5, 200


def file_name(name: str) -> str:
    """A name from the browser, as one that stays inside a folder and is not hidden."""
    return printable(name).replace("/", "_").replace("\\", "_").strip(". ") or "reviews"


def add_export(folder: WorkFolder, file: Path) -> str:
    """Copy a file into the folder. The columns are guessed from the first one. Returns a message for the user."""
    work = folder.read()
    for export in work.exports:
        if filecmp.cmp(file, folder.export(export["name"]), shallow=False):
            raise HeatError(f"{file.name} is already here, as {export['name']}.")
    room = MAX_ROWS - sum(export["row_count"] for export in work.exports)
    if next(islice(read_table(file).rows(), room, None), None):
        raise HeatError(
            f"{file.name} would take this work past {MAX_ROWS:,} rows, which is the limit. "
            "Split the file, or remove an older one."
        )
    seen = preview_file(file, rows=_SHOWN_ROWS)
    taken = {export["name"].casefold() for export in work.exports}
    names = (file.name if copy == 1 else f"{file.stem} ({copy}){file.suffix}" for copy in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    if not work.exports:
        work.options = {"text_column": seen.text_columns}
        work.options |= {option: getattr(seen, option, None) for option in ONE_COLUMN_OPTIONS}
    rows = [[_shortened(cell) for cell in row] for row in seen.rows]
    work.exports.append({"name": name, "row_count": seen.row_count, "columns": seen.columns, "first_rows": rows})
    write_files({folder.export(name): partial(shutil.copyfile, file)}, overwrite=True)
    folder.save_edit(work)

    added = f"Added {name}, with {counted(seen.row_count, 'row')}."
    if set(map(name_key, work.options["text_column"])).isdisjoint(map(name_key, seen.columns)):
        return f"{added} Choose which of its columns holds the reviews."
    return added


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _SHOWN_CHARACTERS else cell[:_SHOWN_CHARACTERS] + "…"


def remove_export(folder: WorkFolder, name: str | None) -> str:
    work = folder.read()
    if name is None or name not in [export["name"] for export in work.exports]:
        raise HeatError("Choose the file to remove.")
    work.exports = [export for export in work.exports if export["name"] != name]
    columns, options = work.columns, work.options
    options["text_column"] = [column for column in options["text_column"] if column in columns]
    options |= {option: None for option in ONE_COLUMN_OPTIONS if options[option] not in columns}
    folder.save_edit(work)
    folder.export(name).unlink(missing_ok=True)
    return f"Removed {name} from this work. Your own copy is untouched."


def set_option(folder: WorkFolder, option: str, value: Any) -> str:
    """Save one of `analyze`'s arguments. A blank value unsets it."""
    work = folder.read()
    value = list(value or ()) if option == "text_column" else value or None
    if option == "since" and value:
        try:
            value = date.fromisoformat(value.strip()).isoformat()
        except ValueError as error:
            raise HeatError(f"“{value}” is not a day to compare from. Write it as 2026-02-01.") from error
    if value == work.options.get(option):
        return ""
    work.options[option] = value
    folder.save_edit(work)
    return "Saved."
