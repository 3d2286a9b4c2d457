"""`analyze`: files of reviews to files of results, and a summary."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..analysis.theme_index import ThemeIndex
from ..errors import HeatError
from ..storage.files import FileName, Overwrite, check_outputs, write_files
from ..tables.aspects_file import read_aspects_file
from ..tables.notices import tell
from .chunks import Chunks
from .discovering import describe_aspects, discover_in
from .headings import describe_headings, heading_for
from .judging import Judge
from .models import Models
from .outputs import FileWriters, check_cells, check_formats
from .processes import Processes
from .progress import OnProgress, Progress
from .readings import ReadingsFolder, digest_of
from .request import Request, input_files, named_aspects
from .rows import RowMaker
from .scales import favour
from .source import Source
from .theming import group, read_saved_themes
from .threads import quick_switching

if TYPE_CHECKING:
    from ..analysis.summary import Summary


def analyze(input_file: FileName | Sequence[FileName], output: FileName, **options: Any) -> "Summary | None":
    """Judge every review in a table, or in several. After an interruption, the same call goes on where it stopped.

    Args:
        input_file: CSV, TSV, a workbook, JSON, JSON Lines, Parquet, or one review a line; or a list of such files.
            `-` is standard input.
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file: one row per review and mentioned aspect.
        options: The command's flags, such as `report`, `aspects` and `model`. `Request` describes them.

    Returns:
        The summary; under `accelerate launch`, None in all processes but the first.
    """
    return Job(Request(input_file=input_file, output=output, **options)).run()


class Job:
    """One run. Making it checks all that can be checked without the model.

    Args:
        on_progress: Takes a stage's name, the rows done and all rows. Without it, progress is shown on standard error.
        cancelled: Asked before each batch. Once it answers true, `run` raises `Cancelled`.
    """

    def __init__(
        self, request: Request, on_progress: OnProgress | None = None, cancelled: Callable[[], bool] | None = None
    ) -> None:
        self.request, self.targets, self._cancelled = request, request.targets, cancelled
        self.processes = Processes.join(request.device, request.backend)
        self._on_progress = on_progress if self.processes.is_first else lambda *_: None
        if self.processes.size > 1 and None in request.paths:
            raise HeatError("Several processes cannot share standard input. Save it to a file.")
        self._inputs = input_files(request, request.aspects_file)
        check_formats(self.targets)
        if self.processes.is_first:
            self._saved_themes()
            check_outputs(self.targets.values(), overwrite=self._replaceable(), inputs=self._inputs)
        asked = read_aspects_file(request.aspects_file) if request.aspects_file is not None else request.aspects
        self.asked = None if asked is None else named_aspects(asked)
        self.discovered: list[Any] = []
        self.judged_rows = 0  # by this run; the others were kept from an earlier one
        self.source = Source(request, favour)
        choice = self.source.languages.describe_choice(request.model)
        self._tell(f"Reading {self.source.table.name}", [*self.source.understood(), *choice])
        check_cells(self.targets, self.source.table)

    def run(self) -> "Summary | None":
        request, source, processes = self.request, self.source, self.processes
        progress = Progress(self._on_progress, self._cancelled)
        with progress.stopping_threads(), quick_switching(), ExitStack() as stack:
            progress.tell("Loading the model", 0, source.rows)
            device, bundled = processes.device_for(request.model, request.backend), source.languages.bundled
            models = Models(request.model, bundled, request.backend, device, "results" in self.targets, progress.check)
            if request.opinions and not models.main.settings.extracts_opinions:
                raise HeatError(
                    "This model cannot extract opinions.", flags="Leave out --opinions, or use the starter."
                )
            judge = self._judge(models, progress)
            folder = self._folder() or ReadingsFolder(Path(stack.enter_context(TemporaryDirectory())))
            chunks = Chunks(source.table, source.text_columns, [file.rows for file in source.files], judge, folder)
            question = (models.digest(), judge.aspects, judge.mention_threshold)
            if len(set(processes.gathered([digest_of((question, chunks.plan))]))) > 1:
                raise HeatError("The processes did not all read the same input and model. Give each the same files.")
            if processes.is_first:
                stack.enter_context(folder.claimed(question, keep=request.readings is not None))
            self.judged_rows = chunks.judge_missing(processes, progress, meanwhile=self._import_the_rest)
            return self._finish(models, chunks, progress) if processes.is_first else None

    def _judge(self, models: Models, progress: Progress) -> Judge:
        if self.request.discover:
            models.remember()
        source, predictor, reader = self.source, models.predictor, models.reader
        headings = [heading_for(header, reader) for header in source.text_names]
        if lines := describe_headings(source.text_names, headings):
            self._tell("Headers", lines)
        if self.request.discover:
            progress.tell("Finding the aspects", 0, source.rows)
            find = partial(discover_in, source.table, source.text_columns, headings, reader)
            self.discovered = self.processes.from_first(find)
            self._tell("Aspects found", describe_aspects(self.discovered))
        aspects = (self.asked or named_aspects(self.discovered or predictor.settings.aspects)) if predictor else []
        return Judge(predictor, reader, headings, aspects, self.request.mention_threshold)

    def _finish(self, models: Models, chunks: Chunks, progress: Progress) -> "Summary":
        from .tallying import tally_of

        request, source = self.request, self.source
        progress.tell("Finding the themes", source.rows, source.rows)
        index = group(chunks.readings(), models.reader.settings, self._saved_themes(), request.min_reviews)
        tally = tally_of(request, source, models, chunks.judge, chunks.rows(index), index)
        progress.tell("Writing the files", source.rows, source.rows)
        maker = RowMaker(source.text_names)
        model = request.model or source.languages.bundled
        writers = FileWriters(source.table, maker, chunks.rows, tally, index, self.discovered, model)

        def write(role: str, draft: Path) -> None:
            getattr(writers, role)(draft)
            progress.check()
            chunks.folder.mark_written(draft)

        contents = {target: partial(write, role) for role, target in self.targets.items()}
        write_files(contents, overwrite=self._replaceable(), inputs=self._inputs)
        return tally.summary

    def _import_the_rest(self) -> None:
        """Import what the last steps need while the model's threads are busy. Later, the other cores would be idle."""
        import_module(".tallying", __package__)
        import_module("scipy.cluster.hierarchy")
        request = self.request
        if self.source.group_name or request.date_column or request.rating_column or request.report or request.summary:
            import_module("scipy.stats")

    def _folder(self) -> ReadingsFolder | None:
        """The one that the user named, or else a hidden one beside the results."""
        if self.request.readings is not None:
            return ReadingsFolder(Path(self.request.readings).expanduser())
        return ReadingsFolder.beside(self.targets["results"]) if "results" in self.targets else None

    def _saved_themes(self) -> ThemeIndex | None:
        path = self.targets.get("saved_themes")
        return read_saved_themes(path) if path and path.is_file() else None

    def _replaceable(self) -> Overwrite:
        """Without `overwrite`: the saved themes, and what this job put in place just before it was killed."""
        folder = self._folder()
        return self.request.overwrite or [
            path for role, path in self.targets.items() if role == "saved_themes" or folder and folder.was_written(path)
        ]

    def _tell(self, title: str, lines: list[str]) -> None:
        if self.processes.is_first:
            tell(title, lines)
