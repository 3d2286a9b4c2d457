"""The files of reviews that a user gives, and what the user says about their columns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import HeatError, InputTypeError
from ..storage.files import FileName as FileName
from ..tables.table import Layout

STANDARD_INPUT = "-"


@dataclass(frozen=True, kw_only=True)
class Input(Layout):
    """One file of reviews or several, and what their columns hold.

    Attributes:
        input_file: A table of any kind that is read, a list of them, or `-` for standard input.
        text_column: One name or several. By default, the column that clearly holds the reviews.
        id_column: Shown with each review in the report. By default one that is named like an id; "none" for none.
        group_by, date_column, rating_column: For the findings on where, on what changed and on what costs stars.
            `group_by="language"` needs no such column, and is the default for a file in several languages.
        date_format: As for `strptime`, where the dates do not show whether the day comes first.
        relative_to: The day from which dates such as "3 weeks ago" count back, or a column that holds that day.
        rating_order: The answers of a scale in words, from worst to best.
    """

    input_file: FileName | Sequence[FileName]
    text_column: str | Sequence[str] | None = None
    id_column: str | None = None
    group_by: str | None = None
    date_column: str | None = None
    date_format: str | None = None
    relative_to: str | None = None
    rating_column: str | None = None
    rating_order: Sequence[str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.paths:
            raise HeatError("The list of input files is empty. Give at least one file.")
        if self.paths.count(None) > 1:
            raise HeatError("Standard input can be read only once. Give - once.")
        for option in ("date_format", "relative_to"):
            if getattr(self, option) and not self.date_column:
                raise HeatError("No column of dates is chosen.", flags=f"--{option} needs one: give --date_column too.")
        if self.rating_order and not self.rating_column:
            raise HeatError(
                "No column of ratings is chosen.", flags="--rating_order needs one: give --rating_column too."
            )

    @property
    def paths(self) -> list[Path | None]:
        """None stands for standard input."""
        names = self.input_file if isinstance(self.input_file, list | tuple) else [self.input_file]
        paths = []
        for name in names:
            if not isinstance(name, str | os.PathLike):
                raise InputTypeError(
                    f"The input is a {type(name).__name__}. Give a file's name, or use `analyze_frame`."
                )
            paths.append(None if os.fspath(name) == STANDARD_INPUT else Path(name).expanduser())
        return paths
