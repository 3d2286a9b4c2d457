"""CSV, TSV and one review a line. A stray quotation mark never hides rows inside a cell."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...errors import HeatError
from ..cells import is_code, is_figure
from ..headers import from_grid
from ..names import names_text
from ..table import Layout, Row, Table
from .delimiters import DELIMITERS, NO_DELIMITER, find_delimiter, find_odd_header
from .text import MAX_LINE_CHARACTERS, Text

_SPELLED = {"tab": "\t", "\\t": "\t", "none": NO_DELIMITER}
_AS_TEXT = "If quotation marks are only text in this file, give --quoting none."


class _Record(NamedTuple):
    line: int  # the number of its first
    lines: list[str]
    cells: list[str]
    is_literal: bool = False  # its quotation marks broke CSV's rules, and were read as text


def read_text_table(text: Text, head: list[str], layout: Layout) -> Table:
    """A delimited table, or a file with one review a line. `head` is the first lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    hint = re.fullmatch(r"sep=(.)\s*", head[0])  # Excel's own way to name the delimiter
    given = _SPELLED.get(layout.delimiter or "", layout.delimiter) or (hint and hint[1])
    odd = None if layout.header_row == 0 else find_odd_header(head)
    odd = odd if odd and given in (None, odd.row_delimiter) else None
    delimiter = given or (odd.row_delimiter if odd else find_delimiter(head, text.snapshot.suffix))
    if delimiter == NO_DELIMITER and text.snapshot.suffix not in (".csv", ".tsv") and layout.quoting != "standard":
        return _one_a_line(text, head, layout)

    def records() -> Iterator[_Record]:
        lines: Iterable[str] = chain("\n", islice(text.lines(), 1, None)) if hint else text.lines()
        if odd:
            lines = (delimiter.join(odd.names) + "\n" if line == odd.line else line for line in lines)
        if layout.quoting == "none":
            return (_Record(number, [line], _split(line, delimiter)) for number, line in enumerate(lines, 1))
        return _records(text.name, lines, delimiter)

    table = from_grid(text.name, lambda: enumerate((record.cells for record in records()), 1), layout)
    named = DELIMITERS.get(delimiter, "none, so one column" if delimiter == NO_DELIMITER else repr(delimiter))
    if odd:
        named += f" in the rows, and {DELIMITERS[odd.delimiter]} in the header"
    table.guesses.insert(0, f"Delimiter: {named} (--delimiter).")
    if layout.quoting is None:
        _check_quoting(table, records(), delimiter)
    return table


def _one_a_line(text: Text, head: list[str], layout: Layout) -> Table:
    def grid() -> Iterator[Row]:
        return ((number, [line.rstrip("\r\n")]) for number, line in enumerate(text.lines(), 1) if line.strip())

    header_row = int(names_text(head[0])) if layout.header_row is None else layout.header_row
    table = from_grid(text.name, grid, Layout(header_row=header_row, first_row=layout.first_row))
    table.columns = table.columns if header_row else ["text"]
    table.guesses.insert(0, "Delimiter: none, so one review a line (--delimiter).")
    return table


def _split(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter) if line.strip("\r\n") else []


def _records(name: str, lines: Iterable[str], delimiter: str) -> Iterator[_Record]:
    source, line = iter(lines), 1
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for text in source:
            taken.append(text)
            yield text

    reader = csv.reader(remembered(), delimiter=delimiter, strict=True)
    while True:
        is_literal = False
        try:
            cells = next(reader)
            if len(cells) > 1 and any(cell.startswith(' "') for cell in cells):  # typed as: a, "b, c"
                again = chain(list(taken), remembered())
                cells = next(csv.reader(again, delimiter=delimiter, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) > 1 or "expected after" not in str(error):
                raise HeatError(
                    f"{name}, line {line}, opens a quotation mark that is not closed properly ({error}). "
                    'Close it, and double any " inside a cell.',
                    flags=_AS_TEXT,
                ) from error
            cells, is_literal = _split(taken[0], delimiter), True  # a cell that merely begins with a quotation
        yield _Record(line, list(taken), cells, is_literal)
        line += len(taken)
        taken.clear()


def _check_quoting(table: Table, records: Iterable[_Record], delimiter: str) -> None:
    """Two stray quotation marks make valid CSV of the rows between them: one cell with line breaks."""
    spanning, suspects = 0, []
    for record in records:
        if record.is_literal and any(record.cells[table.header_width :]):
            raise HeatError(
                f"{table.name}, line {record.line}, has a quotation mark inside a quoted cell, so its cells cannot be "
                'told apart. Double any " inside a cell.',
                flags=_AS_TEXT,
            )
        if len(record.lines) > 1:
            spanning += 1
            if delimiter != NO_DELIMITER and _holds_rows(record, delimiter, table.header_width):
                suspects.append((record.line, record.line + len(record.lines) - 1))
    if suspects:
        first, last = suspects[0]
        doubt = (
            f"{table.name}, line {first}, opens a quotation mark that closes on line {last}, past what look like rows."
        )
        if 10 * len(suspects) > spanning:  # otherwise this file often has line breaks in its cells
            raise HeatError(doubt, flags=f"{_AS_TEXT} If those lines are one cell, give --quoting standard.")
        table.warnings.append(f"{doubt} They were read as one cell.")
    if spanning:
        table.guesses.append(f"Rows that run over several lines, within quotation marks: {spanning:,} (--quoting).")


def _holds_rows(record: _Record, delimiter: str, width: int) -> bool:
    """Whether the record's first line, and half of its others, would pass for rows if quotation marks were text."""
    first, *others = (line.rstrip("\r\n") for line in record.lines if line.strip())

    def lead_of(line: str) -> str:
        return re.sub('^"([^"]+)"$', r"\1", line.partition(delimiter)[0].strip())

    lead = lead_of(first)
    # In a text, a blank follows a comma, or the line ends there: "Dear Jo,".
    is_spaced = delimiter not in ",;" or f'{delimiter} "' in first
    between_cells = re.escape(delimiter) + ("" if is_spaced else "(?! |$)" if width == 2 else "(?! )")

    def is_row(line: str) -> bool:
        own_lead = lead_of(line)
        if is_code(lead):
            return delimiter in line and is_code(own_lead) and is_figure(own_lead) == is_figure(lead)
        same_kind = lead.startswith('"') or any(map(str.isdigit, lead)) == any(map(str.isdigit, own_lead))
        return same_kind and len(re.findall(between_cells, line)) >= width - 1

    return is_row(first) and 2 * sum(map(is_row, others)) >= len(others)
