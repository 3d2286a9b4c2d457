"""`analyze`: a file of reviews to a file of results and a report."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from ..errors import HeatError, InputTypeError
from ..loading import ModelName, load, model_folder
from ..names import aspect_key
from ..questions import read_aspects
from ..tables.headers import is_blank
from ..tables.reading import Table, read_table
from .dates import DateReader
from .judging import Processes, Progress, chunks, judge_table, text_of
from .language import foreign_share
from .report import render_report
from .review import JudgedText, Review
from .summary import Columns, Summary, Tally
from .writers import as_text, writer_for

MAX_GROUPS = 10_000
_FOREIGN_SHARE = 0.2
FileName = str | os.PathLike[str]


def analyze(
    input_file: FileName,
    output: FileName,
    *,
    report: FileName | None = None,
    aspects: Sequence[str] | None = None,
    model: ModelName = None,
    text_column: str | None = None,
    group_by: str | None = None,
    date_column: str | None = None,
    date_format: str | None = None,
    mention_threshold: float | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    backend: str | None = None,
    device: str | None = None,
    overwrite: bool = False,
) -> Summary | None:
    """Judge every review in a table. After an interruption, the same call goes on where it stopped.

    Args:
        input_file: CSV, TSV, xlsx, JSON, JSON Lines, Parquet, or one review a line; `-` is standard input.
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file: one row per review and mentioned aspect.
        report: An HTML file to write as well.
        aspects: Names; by default the model's own.
        group_by, date_column: Columns for the report's comparison and its trend.
        date_format: As for `strptime`, where the dates do not show whether the day comes first.

    Returns:
        The summary; under `accelerate launch`, None in all processes but the first.
    """
    processes, device = _processes(device)
    if not isinstance(input_file, str | os.PathLike):
        raise InputTypeError(f"The input is a {type(input_file).__name__}. Give a file's name, or use `load()`.")
    targets = [Path(name).expanduser() for name in ([output, report] if report else [output])]
    if report and targets[1].suffix.lower() not in (".html", ".htm"):
        raise HeatError(f"The report {report} would be HTML. End its name with .html.")
    if date_format and not date_column:
        raise HeatError("--date_format describes a column of dates. Give --date_column too.")
    if (group_by or date_column) and not report:
        raise HeatError("--group_by and --date_column shape the report. Give --report too.")
    with ExitStack() as stack:
        source = _spool_stdin(stack, processes) if os.fspath(input_file) == "-" else Path(input_file).expanduser()
        table = read_table(source, encoding=encoding, sheet=sheet)
        if next(table.rows(), None) is None:
            raise HeatError(f"{table.name} has a header and nothing below it. Give a file with at least one text.")
        _check_targets(source, targets)
        column, write = table.text_column(text_column), writer_for(targets[0], table)
        groups = _group_column(table, group_by) if group_by else None
        days, read_date = (table.column(date_column) if date_column else None), None
        if days is not None:
            cells = (row[days] for _, row in table.rows())
            read_date = DateReader(cells, f"{table.name}, column {date_column!r},", date_format)

        absa = load(model, backend=backend, device=device)
        names = _distinct(absa.model.config.aspects if aspects is None else aspects)
        judge = partial(absa, aspects=names, mention_threshold=mention_threshold)
        judge("")  # refuses an unknown aspect before anything is written
        settings = (table.columns, column, names, mention_threshold, encoding, sheet, type(absa.model).__name__)
        progress = Progress(targets[0], _fingerprint(source, model_folder(model), settings))
        if processes.rank == 0:
            for target in targets:
                if target.exists() and not (overwrite or progress.finishing.exists()):
                    raise HeatError(f"{target} already exists. Choose another name, or pass --overwrite.")
            _claim(stack, progress, targets[0])
        judge_table(table, column, judge, progress, processes)
        if processes.rank:
            return None

        tally = Tally(names, absa.model.config.labels, Columns(group=group_by, date=date_column))
        tally.summary.text_column, tally.summary.title_rows = table.columns[column], table.title_rows
        tally.summary.warnings += table.warnings
        drafts = [progress.chunks / "results"] + [target.with_name(f".{target.name}.part") for target in targets[1:]]
        for draft in drafts:
            stack.callback(draft.unlink, missing_ok=True)
        write(drafts[0], table, _result_rows(table, column, progress, tally, groups, days, read_date))
        _add_warnings(tally, absa, dated=bool(date_column))
        tally.conclude()
        if report:
            page = render_report(tally, table.name, model)
            drafts[1].write_text(page, encoding="utf-8", errors="replace")
        progress.finishing.touch()
        for draft, target in zip(drafts, targets, strict=True):
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    shutil.rmtree(progress.folder)
    return tally.summary


def _processes(device: str | None) -> tuple[Processes, str | None]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        return Processes(), device
    from accelerate import PartialState

    state = PartialState(cpu=device == "cpu" or not torch.accelerator.is_available())
    return Processes(state.process_index, state.num_processes), device or str(state.device).replace("cpu:0", "cpu")


def _spool_stdin(stack: ExitStack, processes: Processes) -> Path:
    if processes.size > 1:
        raise HeatError("Several processes cannot share standard input. Save it to a file.")
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "standard input")
    with path.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return path


def _check_targets(source: Path, targets: list[Path]) -> None:
    for target in targets:
        if target.exists() and target.samefile(source):
            raise HeatError(f"{target} is the input, which is never overwritten. Choose another name.")
        if file := next((parent for parent in target.parents if parent.is_file()), None):
            raise HeatError(f"{file} is a file, so {target} cannot be inside it. Choose another name.")
        if target.is_dir():
            raise HeatError(f"{target} is a folder. Give the name of a file.")
    if len({target.resolve() for target in targets}) < len(targets):
        raise HeatError(f"The results and the report are both {targets[0]}. Give them different names.")
    for target in targets:
        target.parent.mkdir(parents=True, exist_ok=True)


def _distinct(aspects: Sequence[str]) -> list[str]:
    asked = read_aspects(aspects)
    if asked.spans or not asked.names:
        raise HeatError("analyze needs aspects by name, such as --aspects food,service.")
    return list({aspect_key(name): name for name in reversed(asked.names)}.values())[::-1]


def _group_column(table: Table, name: str) -> int:
    column, groups = table.column(name), set()
    for _, cells in table.rows():
        groups.add(as_text(cells[column]))
        if len(groups) > MAX_GROUPS:
            raise HeatError(f"The column {name!r} has over {MAX_GROUPS:,} different values. Group by a coarser one.")
    return column


def _fingerprint(source: Path, model: Path, settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode(errors="replace"))
    for path in (
        source,
        *sorted(one for one in model.iterdir() if one.match("model*.[so]*") or one.match("config.json")),
    ):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def _claim(stack: ExitStack, progress: Progress, output: Path) -> None:
    progress.folder.mkdir(exist_ok=True)
    try:
        stack.enter_context(FileLock(progress.folder / "lock", blocking=False))
    except Timeout as error:
        raise HeatError(f"Another run is writing {output}. Wait for it, or choose another name.") from error
    progress.open()


def _result_rows(
    table: Table,
    column: int,
    progress: Progress,
    tally: Tally,
    groups: int | None,
    days: int | None,
    read_date: DateReader | None,
) -> Iterator[list[Any]]:
    """The output's rows, counted into `tally` as they pass."""
    previous = None
    spellings: dict[str, str] = {}  # "Harbour" and "harbour" are one group
    for index, chunk in enumerate(chunks(table, column)):
        for (number, cells), results in zip(chunk, progress.read(index), strict=True):
            tally.summary.blank_rows += 0 if previous is None else number - previous - 1
            previous = number
            text, note = text_of(cells[column])
            group = "(blank)" if groups is None or is_blank(cells[groups]) else as_text(cells[groups]).strip()
            group = spellings.setdefault(group.casefold(), group)
            day = read_date(cells[days]) if read_date and days is not None else None
            texts = [] if note else [JudgedText(table.columns[column], text, results, [])]
            tally.add(Review(tally.summary.rows + 1, texts, note, group=group, day=day))
            for result in results:
                words = ("; ".join(span["text"] for span in result[key]) for key in ("terms", "evidence"))
                verdict = (result["aspect"], result["label"], round(result["score"], 4))
                yield [*cells, tally.summary.rows, *verdict, *words, None]
            if not results:
                yield [*cells, tally.summary.rows, None, None, None, None, None, note]


def _add_warnings(tally: Tally, absa: Any, dated: bool) -> None:
    config, warnings = absa.model.config, tally.summary.warnings
    if (share := foreign_share(tally.texts, absa.tokenizer, config.language)) >= _FOREIGN_SHARE:
        warnings.append(
            f"About {share:.0%} of the reviews do not look like the model's language ({config.language}). "
            "Its verdicts on those are not reliable."
        )
    if not config.detects_mentions:
        warnings.append("This model does not detect mentions, so every review has a label for every aspect.")
    if dated and 5 * tally.undated > tally.summary.judged:
        warnings.append(f"{tally.undated:,} reviews have no readable date, and are not in the trend.")
