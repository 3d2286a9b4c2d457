"""Finding the header among a file's first rows, which may also be a title, a survey's questions or reviews."""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from ..errors import HeatError
from ..language.words import word_count
from .cells import is_blank, is_code, is_figure, name_key, preview, unused_name
from .names import HEAD_ROWS, are_names, is_common_name, names_text
from .table import MAX_COLUMNS, Layout, Row, Rows, Table

_SURVEY_MARK = re.compile(r'\{"ImportId":|Open-Ended Response$')  # Qualtrics and SurveyMonkey
_MAX_QUESTION_ROWS = 3
_FENCE = "```"  # around a table that was copied from Markdown


def from_grid(name: str, grid: Rows, layout: Layout) -> Table:
    """The rows below the header. Cells beyond it get columns of their own."""
    filled = ((number, cells) for number, cells in grid() if number >= (layout.header_row or 0) and _width(cells))
    head = list(islice(filled, HEAD_ROWS))
    if layout.header_row and (not head or head[0][0] != layout.header_row):
        raise HeatError(
            f"Row {layout.header_row} of {name} is blank or past its end.", flags="Give another --header_row."
        )
    if not head:
        raise HeatError(f"{name} is empty. Give a file with at least one text.")
    index = _find_header(head) if layout.header_row is None else 0 if layout.header_row else None
    header_row, header = (0, []) if index is None else head[index]
    if layout.first_row is not None and layout.first_row <= header_row:
        raise HeatError(
            f"The header of {name} is row {header_row}.", flags="Give a --first_row below it, or --header_row."
        )
    questions = [] if index is None else _question_rows(header, head[index + 1 :])
    first_row = layout.first_row or max([header_row, *questions]) + 1

    def is_header(cells: list[Any]) -> bool:
        return len(header) > 1 and cells == header

    width, widest_row = _width(header), header_row
    title_rows = repeated_headers = passed_over = 0
    for number, cells in grid():
        if number >= first_row:
            repeated_headers += is_header(cells)
            if len(cells) > width and _width(cells) > width:
                width, widest_row = _width(cells), number
        elif _width(cells):
            title_rows += number < header_row
            passed_over += number > header_row
    if width > MAX_COLUMNS:
        raise HeatError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Remove some.")

    def rows() -> Iterator[Row]:
        for number, cells in grid():
            # A wholly blank row is spacing. A lone "" is how programs write an empty text.
            holds_review = not all(map(is_blank, cells)) or (width == 1 and cells == [""])
            if number >= first_row and holds_review and not is_header(cells) and cells != [_FENCE]:
                yield number, (cells + [None] * width)[:width]

    columns: list[str] = []
    for position, cell in enumerate((header + [None] * width)[:width], 1):
        columns.append(unused_name(f"column {position}" if is_blank(cell) else str(cell).strip(), columns))
    table = Table(name, columns, rows, title_rows=title_rows, repeated_headers=repeated_headers)
    table.header_width = _width(header or head[0][1])
    if header:
        shown = preview(", ".join(columns))
        table.guesses.append(f"Header: row {header_row}, {shown} (--header_row; 0 if the file has no header).")
    else:
        table.guesses.append("Header: none (--header_row).")
    if passed_over:
        reason = "" if layout.first_row else ", as the survey's questions"
        table.guesses.append(f"Passed over{reason}: {passed_over:,} before row {first_row} (--first_row).")
    if repeated_headers:
        table.guesses.append(f"Passed over, as repeats of the header: {repeated_headers:,}.")
    if width > len(header) > 0:
        table.warnings.append(
            f"Row {widest_row} of {name} has more cells than the header. If a comma has cut its text in two, "
            "put that text in quotation marks."
        )
    return table


def _width(cells: list[Any]) -> int:
    """The number of cells up to the last filled one."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if not is_blank(cell)), 0)


def _columns(rows: list[Row]) -> list[list[Any]]:
    """The filled cells of each column."""
    return [[cell for cell in column if not is_blank(cell)] for column in zip_longest(*(cells for _, cells in rows))]


def _find_header(head: list[Row]) -> int | None:
    """Which of the first filled rows is the header. None if the file starts with its first review."""
    filled = [sum(not is_blank(cell) for cell in cells) for _, cells in head]
    typical = sorted(filled)[len(filled) // 2]

    def is_wide(count: int) -> bool:
        return count >= min(typical, 2) and 2 * count > typical

    first_wide = next(index for index, count in enumerate(filled) if is_wide(count))
    found = None
    for index, (number, cells) in enumerate(head[:10]):
        # A row with a cell such as "Feedback" is no header if an equally full row stands right above it.
        apart = number > head[index - 1][0] + 1
        leads = index <= first_wide or filled[index] > max(filled[:index]) or apart
        names_more = filled[index] > 1 and any(map(is_common_name, cells))  # even if unquoted commas widen the rows
        # A wider row of names is preferred to a title such as "Report, Reviews".
        is_best = found is None or (apart and filled[index] > filled[found] and are_names(cells))
        if leads and is_best and any(map(names_text, cells)) and (is_wide(_width(cells)) or names_more):
            found = index
    if found is not None:
        return found
    cells = head[first_wide][1]
    if any(map(_heads, cells, _columns(head[first_wide + 1 :]))):
        return first_wide
    is_record = any(map(is_figure, cells)) and any(word_count(str(cell)) >= 3 for cell in cells)
    return first_wide if are_names(cells) and not is_record else None


def _heads(name: Any, column: list[Any]) -> bool:
    """Whether a cell is plainly a name, and not one more of the values below it."""
    if is_blank(name) or is_figure(name):
        return False
    if is_common_name(name):
        return True
    kind = is_figure if is_code(name) else is_code
    return 2 * sum(map(kind, column)) > len(column) and word_count(str(name)) <= 30 and not _repeats(name, column)


def _repeats(cell: Any, column: list[Any]) -> bool:
    return str(cell) in map(str, column)


def _question_rows(header: list[Any], below: list[Row]) -> list[int]:
    """The numbers of the rows under the header in which a survey's export describes its columns further."""
    found: list[int] = []
    for index, (number, cells) in enumerate(below[:_MAX_QUESTION_ROWS]):
        if any(map(is_figure, filter(None, cells))):
            break
        if any(_SURVEY_MARK.match(str(cell)) for cell in cells) or _describes(header, cells, below[index + 1 :]):
            found.append(number)
    return found


def _describes(header: list[Any], cells: list[Any], below: list[Row]) -> bool:
    """Whether a row describes the columns: it has words where the rows below have numbers and ids."""
    columns = zip(header, cells, _columns(below), strict=False)
    coded = [(name, cell, rest) for name, cell, rest in columns if 2 * sum(map(is_code, rest)) > len(rest)]
    if not coded or any(not is_blank(cell) and is_code(cell) for _, cell, _ in coded):
        return False
    odd = [(name, str(cell)) for name, cell, rest in coded if not is_blank(cell) and not _repeats(cell, rest)]
    words = [(name, cell) for name, cell in odd if not re.match(r"\W*\d", cell)]
    echoes_name = any(name_key(cell) == name_key(str(name)) for name, cell in words)
    asks = any(str(cell).rstrip().endswith(("?", ":")) for cell in cells)
    beneath = zip(header[: _width(header)], cells, strict=False)
    under_merged_cell = are_names(cells) and any(is_blank(name) and not is_blank(cell) for name, cell in beneath)
    different_words = {cell.casefold() for _, cell in words if len(cell) > len("none")}
    is_wordy = len(different_words) > 1 or any(asks or word_count(cell) >= 4 for cell in different_words)
    return echoes_name or is_wordy or under_merged_cell
