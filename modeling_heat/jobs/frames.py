"""Data frames and datasets: `analyze`'s rows without a file, in types that do not depend on the content."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import HeatError, InputTypeError
from ..hub.loading import as_predictor
from ..storage.choice import bundled_for_texts
from ..tables.columns import text_columns
from ..tables.readable import texts_in
from ..tables.table import Table
from .headings import heading_for
from .judging import CHUNK_ROWS, Judge
from .request import named_aspects
from .rows import RowMaker, input_names, judged_row

if TYPE_CHECKING:
    import datasets
    import pandas

_DTYPES = {int: "int64", float: "float64", str: "string"}


def analyze_frame(
    frame: "pandas.DataFrame",
    text_column: str | Sequence[str] | None = None,
    aspects: Sequence[Any] | None = None,
    model: Any = None,
    *,
    mention_threshold: float | None = None,
) -> "pandas.DataFrame":
    """`analyze`'s rows for a data frame: one for each review and mentioned aspect, under the review's own index.

    Args:
        text_column: One name or several. By default, the column that clearly holds the reviews.
        aspects: Names, or `{"name": ..., "hints": [...]}`. By default the model's own.
        model: A folder or a Hub id; or, to load it only once for many frames, a `Predictor` or a pipeline.
    """
    import pandas

    if not isinstance(frame, pandas.DataFrame):
        raise InputTypeError(f"The frame is a {type(frame).__name__}. Give a pandas DataFrame.")
    columns = _text_columns(frame, text_column)
    asked = None if aspects is None else named_aspects(aspects)
    names, texts = [str(frame.columns[column]) for column in columns], _cells(frame.iloc[:, columns])
    predictor = as_predictor(model)
    if model is None and bundled_for_texts(" ".join(texts_in(cells, range(len(names)))) for cells in texts):
        warnings.warn('These reviews are not all in English. Give model="multilingual".', stacklevel=2)
    headings = [heading_for(name, predictor) for name in names]
    judge = Judge(predictor, None, headings, asked or named_aspects(predictor.settings.aspects), mention_threshold)

    maker, rows = RowMaker(names), []
    for start in range(0, len(texts), CHUNK_ROWS):
        chunk = texts[start : start + CHUNK_ROWS]
        for number, (cells, found) in enumerate(zip(chunk, judge(chunk), strict=True), start + 1):
            rows += maker.results(judged_row(number, names, cells, found))

    kinds = maker.result_kinds
    ours = pandas.DataFrame(rows, columns=list(kinds)).astype({name: _DTYPES[kind] for name, kind in kinds.items()})
    theirs = frame.iloc[ours["row"].to_numpy() - 1].set_axis(input_names(list(frame.columns), kinds), axis="columns")
    return theirs.assign(**{name: ours[name].array for name in kinds})


def _cells(frame: "pandas.DataFrame") -> list[list[Any]]:
    """Plain values, with None for each of pandas' kinds of missing one."""
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def _text_columns(frame: "pandas.DataFrame", names: Any) -> list[int]:
    table = Table("The frame", list(map(str, frame.columns)), lambda: enumerate(_cells(frame), 1))
    if names is None:
        return text_columns(table).chosen
    if not (wanted := names if isinstance(names, list | tuple) else [names]):
        raise HeatError(f"text_column names no column. Choose one of: {', '.join(table.columns)}.")
    return list(dict.fromkeys(table.column(str(name)) for name in wanted))


def result_features(model: Any = None) -> "datasets.List":
    """The type of one text's results, for `datasets`, which cannot infer it from a batch that mentions nothing."""
    from datasets import List, Value

    text, position, score = Value("string"), Value("int64"), Value("float64")
    span = {"text": text, "start": position, "end": position, "score": score}
    return List(
        {
            "aspect": text,
            "label": text,
            "score": score,
            "scores": dict.fromkeys(as_predictor(model).settings.labels, score),
            "mention_score": score,
            "terms": List(span),
            "evidence": List(span),
            "mentions": List({"start": position, "end": position, "label": text, "score": score}),
            "opinions": List({"term": span, "opinion": span, "label": text, "score": score}),
        }
    )
