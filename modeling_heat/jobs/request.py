"""What a user asks of `analyze`, checked before any file is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import HeatError
from ..inference.names import Aspect, aspect_key
from ..inference.questions import read_aspects
from ..storage.folders import ModelName
from .inputs import FileName as FileName
from .inputs import Input as Input


@dataclass(frozen=True, kw_only=True)
class Request(Input):
    """An input, what to ask of it, and where the answers go.

    Attributes:
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file: one row per review and mentioned aspect.
        opinions: Such a file with one row per opinion.
        report: An HTML file.
        aspects: Names, or `{"name": ..., "hints": [...]}`. By default the model's own.
        aspects_file: The same, from a file with one aspect a line.
        discover: Find the aspects in the reviews, and keep them in `OUTPUT.aspects.txt`.
    """

    output: FileName
    opinions: FileName | None = None
    report: FileName | None = None
    overwrite: bool = False
    aspects: Sequence[Any] | None = None
    aspects_file: FileName | None = None
    discover: bool = False
    mention_threshold: float | None = None
    model: ModelName = None
    backend: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.discover + (self.aspects is not None) + (self.aspects_file is not None) > 1:
            raise HeatError("--aspects, --aspects_file and --discover each name the aspects. Give one of them.")
        if self.report and Path(self.report).suffix.lower() not in (".html", ".htm"):
            raise HeatError(f"The report {self.report} would be HTML. End its name with .html.")

    @property
    def targets(self) -> dict[str, Path]:
        """The files to write, by what they hold."""
        output = Path(self.output)
        discovered = output.with_name(f"{output.stem}.aspects.txt") if self.discover and output.name else None
        names = {"results": output, "opinions": self.opinions, "report": self.report, "aspects": discovered}
        return {role: Path(name).expanduser() for role, name in names.items() if name}


def check_targets(source: Path | None, targets: dict[str, Path]) -> None:
    """Refuse names that cannot be written, or would destroy the input or each other."""
    roles: dict[Path, str] = {}
    for role, target in targets.items():
        if source and source.exists() and target.exists() and target.samefile(source):
            raise HeatError(f"{target} is the input, which is never overwritten. Choose another name.")
        if file := next((parent for parent in target.parents if parent.is_file()), None):
            raise HeatError(f"{file} is a file, so {target} cannot be inside it. Choose another name.")
        if target.is_dir():
            raise HeatError(f"{target} is a folder. Give the name of a file.")
        if (earlier := roles.setdefault(target.resolve(), role)) != role:
            raise HeatError(f"The {earlier} and the {role} are both {target}. Give them different names.")


def refuse_existing(targets: dict[str, Path]) -> None:
    for target in targets.values():
        if target.exists():
            raise HeatError(f"{target} already exists. Choose another name, or pass --overwrite.")


def named_aspects(aspects: Any) -> list[Aspect]:
    """The aspects, each once under its first spelling, with the hints of all its spellings."""
    asked = read_aspects(aspects)
    if asked.spans or not asked.aspects:
        raise HeatError("analyze needs aspects by name, such as --aspects food,service.")
    distinct: dict[str, Aspect] = {}
    for aspect in asked.aspects:
        first = distinct.get(aspect_key(aspect.name), aspect)
        distinct[aspect_key(aspect.name)] = Aspect(first.name, tuple(dict.fromkeys(first.hints + aspect.hints)))
    return list(distinct.values())
