"""The work folder: plain files that hold all that the app knows. docs/app.md describes them.

Every file is replaced whole, so a reader needs no lock, and a kill leaves each file either old or new.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..errors import HeatError
from ..storage.files import FileName, write_files

FORMAT_VERSION = 1


@dataclass
class Work:
    """The content of `work.json`.

    Attributes:
        exports: What `preview_file` saw in each of the user's files, in the order in which they were added.
        options: Arguments of `analyze`, such as `text_column` and `since`.
        renamed: The aspects that were renamed or merged since the report was made: each old name, and its new one.
        model: The number of the taught model that is in use. None stands for the bundled one.
        models_kept: The highest number that a kept model has had.
        proposal: A taught model that is neither kept nor rejected yet: its number, and how it did.
        is_analysed: Whether the results were made from the work as it is now.
    """

    format_version: int = FORMAT_VERSION
    exports: list[dict[str, Any]] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    model: int | None = None
    models_kept: int = 0
    proposal: dict[str, Any] | None = None
    is_analysed: bool = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for export in self.exports for column in export["columns"]))


class WorkFolder:
    def __init__(self, path: FileName) -> None:
        self.path = path = Path(path).expanduser().absolute()
        self.work_file, self.run_file, self.error_log = path / "work.json", path / "run.json", path / "error.log"
        self.aspects, self.themes = path / "aspects.txt", path / "themes.json"
        self.corrections = path / "corrections.jsonl"
        self.exports, self.readings, self.models = path / "exports", path / "readings", path / "models"
        self.results = path / "results"
        self.overview = self.results / "overview.json"

    @classmethod
    def open(cls, path: FileName) -> "WorkFolder":
        """Check a work folder, or make one. A folder that holds other things is refused, as they could be replaced."""
        folder = cls(path)
        if not folder.work_file.exists():
            if any(folder.path.glob("[!.]*")):
                raise HeatError(f"{folder.path} holds other files. Give a new or empty folder, or one of the app's.")
            folder.save(Work())
        folder.read()
        folder.results.mkdir(exist_ok=True)
        return folder

    def read(self) -> Work:
        saved = read_json(self.work_file)
        try:
            if saved["format_version"] > FORMAT_VERSION:
                raise HeatError(f"{self.path} is from a newer release. Upgrade heat-absa to open it.")
            return Work(**saved)
        except (KeyError, TypeError) as error:
            raise HeatError(f"{self.work_file} is damaged ({error}). Put back a copy of it.") from error

    def save(self, work: Work, then: Mapping[Path, str] | None = None) -> None:
        write_files({self.work_file: json_text(asdict(work)), **(then or {})}, overwrite=True)

    def save_edit(self, work: Work, then: Mapping[Path, str] | None = None) -> None:
        """Save a change that the results do not show yet. They are marked as old before the other files change."""
        work.is_analysed = False
        self.save(work, then)

    def export(self, name: str) -> Path:
        return self.exports / Path(name).name

    def model(self, number: int | None) -> Path | None:
        return None if number is None else self.models / f"{number:d}"


def json_text(value: Any) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def read_json(path: Path) -> Any:
    """None if there is no such file."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise HeatError(f"{path} is damaged ({error}). Put back a copy of it.") from error


def explained(error: HeatError | OSError) -> str:
    """An error in words for the page, where there are no flags."""
    if isinstance(error, HeatError):
        return error.without_flags
    return f"{error.filename or 'A file'} could not be used: {error.strerror or error}. Put that right, and try again."
