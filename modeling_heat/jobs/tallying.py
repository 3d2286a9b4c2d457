"""Judged rows to the counts and findings that the terminal and the report show."""

from collections.abc import Iterable
from typing import Any

from ..analysis.summary import Columns, Tally
from ..analysis.theme_index import ThemeIndex
from .cautions import Fit, model_warnings
from .judging import Judge
from .models import Models
from .request import Request
from .rows import JudgedRow
from .source import Source


def tally_of(
    request: Request,
    source: Source,
    models: Models,
    judge: Judge,
    rows: Iterable[tuple[list[Any], JudgedRow]],
    index: ThemeIndex,
) -> Tally:
    settings, fit = models.main.settings, Fit()
    columns = Columns(
        id=source.name_of(source.id_column),
        group=source.group_name,
        date=source.name_of(source.date_column),
        rating=source.name_of(source.rating_column),
        rating_unit=source.rating_unit,
    )
    is_chosen = request.discover or request.aspects is not None or request.aspects_file is not None
    tally = Tally(
        [aspect.name for aspect in judge.aspects],
        settings.labels,
        columns,
        themes=index,
        min_reviews=request.min_reviews,
        since=request.first_day,
        hints={name: hints or settings.aspect_hints.get(name, ()) for name, hints in judge.aspects},
        chosen_aspects=is_chosen,
    )
    for cells, row in rows:
        tally.add(row.review._replace(**source.details(cells)))
        fit.add(row.review)

    summary = tally.summary
    summary.text_column = ", ".join(source.text_names)
    summary.title_rows, summary.blank_rows = source.table.title_rows, source.blank_rows
    summary.warnings += source.warnings + model_warnings(models.main, source.languages.shares)
    if judge.aspects and not is_chosen:
        summary.warnings += fit.warnings()
    tally.conclude()
    return tally
