"""The process that runs `analyze` on a work folder."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

from ..errors import HeatError
from ..jobs.discovering import NothingDiscovered
from ..jobs.job import Job
from ..jobs.progress import OnProgress
from ..jobs.request import Request
from ..jobs.source import Source
from ..jobs.theming import read_saved_themes
from ..storage.files import write_files
from ..storage.folders import model_settings
from .aspects import aspects_text, saved_aspects
from .corrections import rename_in_corrections
from .folder import Work, WorkFolder, json_text
from .runs import perform


def analyse(folder: WorkFolder, on_progress: OnProgress) -> None:
    work = folder.read()
    on_progress("Reading the files", 0, 0)
    job = Job(_request(folder, work), on_progress)
    if not job.request.since:
        job.request = replace(job.request, since=_start_of_latest(job.source))
    try:
        summary = job.run()
    except NothingDiscovered:  # in a very small file, which still gets a report
        own = dict.fromkeys(model_settings(job.request.model).aspects, ())
        write_files({folder.aspects: aspects_text(own)})
        return analyse(folder, on_progress)
    assert summary, "only a launcher's other processes get none"

    hidden = [theme.id for theme in read_saved_themes(folder.themes).themes.values() if theme.hidden]
    overview = {
        "rows": summary.rows,
        "judged_now": job.judged_rows,
        "repeats": job.source.repeats,
        "since": job.request.since and str(job.request.since),
        "is_multilingual": job.source.languages.bundled is not None,
        "changes": summary.changes,
        "mentions": summary.mentions,
        "themes": [(theme["id"], len(theme["reviews"])) for theme in summary.themes] + [(one, None) for one in hidden],
    }
    if job.discovered:
        job.targets["aspects"].replace(folder.aspects)
    # Until now the page showed the old report, whose corrections use the old names.
    aspects = saved_aspects(folder)
    if renamed := {was: now for was, now in work.renamed.items() if was not in aspects}:
        rename_in_corrections(folder, renamed)
    write_files({folder.overview: json_text(overview)}, overwrite=True)
    folder.save(replace(work, renamed={}, is_analysed=True))


def _request(folder: WorkFolder, work: Work) -> Request:
    if not work.exports:
        raise HeatError("Add a file of reviews first.")
    if not work.options["text_column"]:
        raise HeatError(f"Choose the column of {work.exports[0]['name']} that holds the reviews.")
    options: dict[str, Any] = work.options | {"id_column": work.options["id_column"] or "none"}
    if not options["date_column"]:
        options["date_format"] = None
    return Request(
        input_file=[folder.export(export["name"]) for export in work.exports],
        output=folder.results / "results.csv",
        themes=folder.results / "themes.csv",
        report=folder.results / "report.html",
        summary=folder.results / "summary.html",
        saved_themes=folder.themes,
        readings=folder.readings,
        aspects_file=folder.aspects if folder.aspects.exists() else None,
        discover=not folder.aspects.exists(),
        model=folder.model(work.model),
        overwrite=True,
        **options,
    )


def _start_of_latest(source: Source) -> date | None:
    """The first day of the latest file. None if the files cover much the same time, as those of two shops would."""
    if source.file_column is None or source.date_column is None:
        return None
    days: dict[str, list[date]] = defaultdict(list)
    for _, cells in source.table.rows():
        if day := source.details(cells).get("day"):
            days[cells[source.file_column]].append(day)
    *earlier, latest = sorted(days.values(), key=min) or [[]]
    start = min(latest, default=None)
    are_before = [day < start for own in earlier for day in own if start]
    return start if 2 * sum(are_before) > len(are_before) else None


if __name__ == "__main__":
    perform(analyse)
