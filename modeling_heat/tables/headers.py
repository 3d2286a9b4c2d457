"""Telling a header from a title, and from the first review."""

import re
from typing import Any

TEXT_NAMES = ("text", "review", "review text", "review body", "comment", "feedback", "sentence", "body", "content")

Row = tuple[int, list[Any]]  # its number in the file, as a spreadsheet shows it, and its cells


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip()) or cell != cell  # NaN


def name_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("s")


def word_count(text: str) -> float:
    return len(text.split()) + len(re.findall("[\u3040-\u9fff]", text)) / 2


def names_text(cell: Any) -> bool:
    return name_key(str(cell)) in map(name_key, TEXT_NAMES)


def _is_number(cell: Any) -> bool:
    return re.fullmatch(r"\s*-?[\d.,/:-]+\s*", str(cell)) is not None


def used_width(cells: list[Any]) -> int:
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if not is_blank(cell)), 0)


def _are_names(cells: list[Any]) -> bool:
    return not any(
        word_count(text) > 6 and "?" not in text or text.endswith(("!", "。")) or re.search(r"\s\w+\.$", text)
        for text in (str(cell).strip() for cell in cells if cell is not None)
    )


def is_prose(lines: list[str]) -> bool:
    """Whether all their commas are punctuation."""
    return not any(re.search(r",\S", line) or any(map(names_text, line.split(","))) for line in lines)


def has_header(head: list[str], delimiter: str) -> bool:
    """Tells a table from lines of prose, in a file whose name does not."""
    first = next((line for line in head if delimiter in line), "").rstrip().split(delimiter)
    if any(map(names_text, first)):
        return True
    return _are_names(first) and (delimiter == "\t" or not any(cell.startswith(" ") for cell in first))


def find_header(head: list[Row]) -> int | None:
    """Which of the first filled rows is the header. None if the file starts with its first review."""
    filled = [sum(not is_blank(cell) for cell in cells) for _, cells in head]
    typical = sorted(filled)[len(filled) // 2]
    first_wide = next(index for index, count in enumerate(filled) if count >= min(typical, 2) and 2 * count > typical)
    for index, (number, cells) in enumerate(head[:10]):
        # Below a row as full as itself, "Feedback" is a value, unless a blank row sets the two apart.
        leads = index <= first_wide or filled[index] > max(filled[:index]) or number > head[index - 1][0] + 1
        if (
            leads
            and any(map(names_text, cells))
            and used_width(cells) >= min(typical, 2)
            and 2 * used_width(cells) > typical
        ):
            return index
    cells, below = head[first_wide][1], [cells for _, cells in head[first_wide + 1 :]]
    columns = zip(cells, zip(*below, strict=False), strict=False)
    if any(not _is_number(name) and not is_blank(name) and all(map(_is_number, rest)) for name, rest in columns):
        return first_wide
    is_record = any(map(_is_number, cells)) and any(word_count(str(cell)) >= 3 for cell in cells)
    return first_wide if _are_names(cells) and not is_record else None
