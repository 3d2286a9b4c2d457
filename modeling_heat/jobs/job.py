"""`analyze`: a file of reviews to files of results, and a summary."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import HeatError
from ..inference.names import Aspect
from ..tables.aspects_file import read_aspects_file, write_aspects_file
from ..tables.notices import tell
from .cautions import Fit, model_warnings
from .judging import Judge, JudgedRow, RowMaker, judged_row
from .processes import Processes
from .progress import Progress, chunks, judge_source, was_finishing
from .request import FileName, Request, check_targets, named_aspects, refuse_existing
from .source import Source
from .writers import check_fits, check_format, write_table

if TYPE_CHECKING:
    from ..analysis.summary import Summary
    from ..hub.loading import Predictor

_CHUNK_FORMAT = 2  # chunks that another release left are not read
_MODEL_SUFFIXES = (".safetensors", ".onnx")


def analyze(input_file: FileName, output: FileName, **options: Any) -> "Summary | None":
    """Judge every review in a table. After an interruption, the same call goes on where it stopped.

    Args:
        input_file: CSV, TSV, a workbook, JSON, JSON Lines, Parquet, or one review a line; `-` is standard input.
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file: one row per review and mentioned aspect.
        options: The command's flags, such as `report`, `aspects` and `model`. `Request` describes them.

    Returns:
        The summary; under `accelerate launch`, None in all processes but the first.
    """
    return Job(Request(input_file=input_file, output=output, **options)).run()


class Job:
    """Making one checks all that can be checked without the model."""

    def __init__(self, request: Request) -> None:
        self.request, self.targets = request, request.targets
        self.processes = Processes.join(request.device, request.backend)
        if self.processes.size > 1 and request.path is None:
            raise HeatError("Several processes cannot share standard input. Save it to a file.")
        check_targets(request.path, self.targets)
        tables = [self.targets[role] for role in ("results", "opinions") if role in self.targets]
        for table in tables:
            check_format(table)
        if self.processes.is_first and not (request.overwrite or was_finishing(self.targets["results"])):
            refuse_existing(self.targets)
        asked = read_aspects_file(request.aspects_file) if request.aspects_file is not None else request.aspects
        self.asked = None if asked is None else named_aspects(asked)
        self.discovered: list[Any] = []
        self.source = Source(request)
        if self.processes.is_first:
            tell(f"Reading {self.source.table.name}", self.source.understood())
        for table in tables:
            check_fits(table, self.source.table)

    def run(self) -> "Summary | None":
        from ..hub.loading import Predictor

        request, processes = self.request, self.processes
        device = processes.device_for(request.model, request.backend)
        predictor = Predictor.load(request.model, backend=request.backend, device=device)
        if request.opinions and not predictor.settings.extracts_opinions:
            raise HeatError("This model cannot extract opinions. Leave out --opinions, or use the starter.")
        judge = Judge(predictor, self._aspects(predictor), request.mention_threshold)
        fingerprint = self._fingerprint(judge)
        if len(set(processes.gathered([fingerprint]))) > 1:
            raise HeatError("The processes did not all read the same input and model. Give each the same files.")
        progress = Progress(self.targets["results"], fingerprint)
        if not processes.is_first:
            judge_source(self.source, judge, progress, processes)
            return None
        if not (request.overwrite or progress.finishing.exists()):
            refuse_existing(self.targets)
        for target in self.targets.values():
            target.parent.mkdir(parents=True, exist_ok=True)
        with progress.claimed():
            judge_source(self.source, judge, progress, processes)
            return self._finish(judge, progress)

    def _aspects(self, predictor: "Predictor") -> list[Aspect]:
        if self.request.discover:
            self.discovered = self.processes.from_first(lambda: discover_in(self.source, predictor))
            if self.processes.is_first:
                tell("Aspects found", describe_aspects(self.discovered))
            return named_aspects(self.discovered)
        return self.asked or named_aspects(predictor.settings.aspects)

    def _fingerprint(self, judge: Judge) -> str:
        """Of all that the verdicts depend on."""
        source, predictor = self.source, judge.predictor
        reading = (source.table.digest, source.table.columns, source.table.guesses, source.text_columns)
        asking = (judge.aspects, judge.mention_threshold, predictor.backend.name)
        digest = hashlib.sha256(ascii((_CHUNK_FORMAT, reading, asking)).encode())
        for path in sorted(predictor.folder.iterdir()):
            if path.suffix in _MODEL_SUFFIXES or path.name in ("config.json", "tokenizer.json"):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]

    def _judged(self, progress: Progress) -> Iterator[tuple[list[Any], JudgedRow]]:
        """Each row's cells, with what was found in them."""
        source, names, number = self.source, self.source.text_names, 0
        for index, chunk in enumerate(chunks(source)):
            for cells, found in zip(chunk, progress.read(index), strict=True):
                number += 1
                row = judged_row(number, names, [cells[column] for column in source.text_columns], found)
                yield cells, row._replace(review=row.review._replace(**source.details(cells)))

    def _finish(self, judge: Judge, progress: Progress) -> "Summary":
        """Write every file under a hidden name, and only then give them their own."""
        drafts = {
            role: target.with_name(f".{target.stem}.part{target.suffix}") for role, target in self.targets.items()
        }
        with ExitStack() as stack:
            for draft in drafts.values():
                stack.callback(draft.unlink, missing_ok=True)
            summary = self._write(drafts, judge, progress)
            for draft in drafts.values():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            progress.finishing.touch()
            for role, draft in drafts.items():
                draft.replace(self.targets[role])
        return summary

    def _write(self, drafts: dict[str, Path], judge: Judge, progress: Progress) -> "Summary":
        from ..analysis.summary import Columns, Tally

        source, table, maker, fit = self.source, self.source.table, RowMaker(self.source.text_names), Fit()
        details = (source.id_column, source.group_column, source.date_column, source.rating_column)
        names = [aspect.name for aspect in judge.aspects]
        tally = Tally(names, judge.predictor.settings.labels, Columns(*map(source.name_of, details)))

        def counted_results() -> Iterator[list[Any]]:
            for cells, row in self._judged(progress):
                tally.add(row.review)
                fit.add(row.review)
                yield from (cells + ours for ours in maker.results(row))

        write_table(drafts["results"], table, maker.result_kinds, counted_results())
        if "opinions" in drafts:
            opinions = (cells + ours for cells, row in self._judged(progress) for ours in maker.opinions(row))
            write_table(drafts["opinions"], table, maker.opinion_kinds, opinions)
        if "aspects" in drafts:
            write_aspects_file(drafts["aspects"], self.discovered)

        summary = tally.summary
        summary.text_column = ", ".join(source.text_names)
        summary.title_rows, summary.blank_rows = table.title_rows, source.blank_rows
        summary.warnings += source.warnings + model_warnings(judge.predictor, tally.texts)
        if not (self.asked or self.discovered):
            summary.warnings += fit.warnings()
        tally.conclude()
        if "report" in drafts:
            from ..report.page import render_report

            page = render_report(tally, table.name, self.request.model)
            drafts["report"].write_text(page, encoding="utf-8", errors="replace")
        return summary


def discover_in(source: Source, predictor: "Predictor", **options: Any) -> list[Any]:
    from ..analysis.discovery import discover

    if not (found := discover(source.texts(), model=predictor, **options)):
        raise HeatError(f"No subject comes up often enough in {source.table.name}. Name the aspects with --aspects.")
    return found


def describe_aspects(found: list[Any]) -> list[str]:
    return [f"{aspect['name']} ({aspect['share']:.0%}): {', '.join(aspect['hints'])}" for aspect in found]
