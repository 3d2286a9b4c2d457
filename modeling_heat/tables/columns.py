"""Which columns hold the reviews, and which their ids, dates and ratings."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ..errors import HeatError
from ..language import column_names
from .cells import is_blank, is_figure, name_key
from .names import HEAD_ROWS, TEXT_NAMES, has_word, name_keys, names_text
from .profiles import REPLY_WORDS, TITLE_WORDS, ColumnProfile
from .table import Table

# Words in a column's name that suggest the customer's own text, or something else such as a reply or a title.
_ONE_SIDE_WORDS = name_keys(column_names.ONE_SIDE)
_TEXT_WORDS = TEXT_NAMES | _ONE_SIDE_WORDS | name_keys(column_names.OWN_WORDS)
_EITHER_PARTY_WORDS = name_keys(f"{column_names.EITHER_PARTY} {column_names.RESPONSE}")  # the review, or the reply
_DATE_WORDS, _RATING_WORDS = name_keys(column_names.DATE), name_keys(column_names.RATING)
_NUMBER_WORDS = name_keys(column_names.RATING_IF_NUMBERS)
_RETRIEVAL_DATE = re.compile(column_names.RETRIEVAL, re.IGNORECASE)
_WHOLE_DATE = re.compile(
    r"\d{1,4}[-/.年]\d\d?[-/.月]\d{2,4}|\d{4}年\d|(\d\d?\W+[^\W\d]+|[^\W\d]+\W+\d\d?)\W+(19|20)\d\d\b"
)


class TextColumns(NamedTuple):
    chosen: list[int]
    others: list[int]  # that hold prose too


def text_columns(
    table: Table, names: str | Sequence[str] | None = None, without: Sequence[int | None] = ()
) -> TextColumns:
    """The columns asked for; else the one that is named like a review, or that alone holds prose."""
    texts = likely_text_columns(table, names, without)
    if len(texts.chosen) > 1 and not names:
        raise HeatError(
            f"It is not clear which column of {table.name} holds the text.",
            flags=f"Give --text_column with one of: {', '.join(table.columns[column] for column in texts.chosen)}. "
            "To analyze several, repeat the flag.",
        )
    return texts


def likely_text_columns(
    table: Table, names: str | Sequence[str] | None = None, without: Sequence[int | None] = ()
) -> TextColumns:
    """As `text_columns`, but all are chosen where several are equally likely."""
    chosen = list(dict.fromkeys(map(table.column, [names] if isinstance(names, str) else names or ())))
    profiles = [ColumnProfile(index, name) for index, name in enumerate(table.columns) if index not in without]
    for _, cells in table.rows():
        for profile in profiles:
            profile.add(cells[profile.index])
    chosen = chosen or _review_columns(table, profiles)
    others = [
        profile.index
        for profile in profiles
        if profile.holds_prose
        or (profile.holds_short_answers and profile.is_question)
        or (profile.holds_text and profile.named(_TEXT_WORDS | TITLE_WORDS))
    ]
    return TextColumns(chosen, [column for column in others if column not in chosen])


def _review_columns(table: Table, profiles: list[ColumnProfile]) -> list[int]:
    """The columns that are most likely to hold the reviews: those of the first tier that has any."""
    eligible = [profile for profile in profiles if profile.holds_text and not profile.aside]
    prose = [profile for profile in eligible if profile.holds_prose]
    varied_prose = [profile for profile in prose if not (profile.repetitive or profile.holds_names)]
    # Where several questions have prose answers, a word such as "feedback" in one of them does not favour it.
    questions = sum(profile.is_question for profile in varied_prose) > 1
    named = [profile for profile in eligible if names_text(profile.name)]
    nests = [profile.name for profile in profiles if profile.nests_records and profile.named(TEXT_NAMES)]
    if nests and not named:
        raise HeatError(
            f"{table.name} has lists of records under {nests[0]!r}. If those are the reviews, save them as one list.",
            flags="If not, give --text_column.",
        )
    hinted = [profile for profile in eligible if profile.named(_TEXT_WORDS) and not questions]
    if any(profile.named(_ONE_SIDE_WORDS | _EITHER_PARTY_WORDS) or not profile.holds_prose for profile in hinted):
        hinted = [profile for profile in eligible if profile in hinted or profile in varied_prose]
    tiers = (
        named,
        hinted,
        varied_prose,
        [
            profile
            for profile in eligible
            if profile.holds_prose or (profile.holds_short_answers and profile.is_question)
        ],
        [profile for profile in profiles if names_text(profile.name) and not profile.filled],
        [profile for profile in profiles if profile.holds_prose and not profile.named(REPLY_WORDS)],
        [profile for profile in profiles if names_text(profile.name)],
        [profile for profile in eligible if profile.holds_short_answers or profile.is_question],
        eligible if sum(profile.worded > 0 for profile in profiles) == 1 else [],
        profiles,
    )
    if not (candidates := next(filter(None, tiers), [])):
        raise HeatError(f"{table.name} has no column of text beside {', '.join(table.columns)}. Add one.")
    return [profile.index for profile in candidates]


def id_column(table: Table) -> int | None:
    """The column that is named like a review's own id."""
    keys = [name_key(column) for column in table.columns]
    return next((keys.index(key) for key in map(name_key, column_names.IDS) if key in keys), None)


def date_column(table: Table) -> int | None:
    """The first column that seems to say when each review was written. One that is named so is preferred."""
    found = [column for column in _date_columns(table) if not _RETRIEVAL_DATE.search(table.columns[column])]
    return min(found, key=lambda column: not has_word(table.columns[column], _DATE_WORDS), default=None)


def retrieval_date_column(table: Table) -> int | None:
    """The column that says when the reviews were copied from their site, such as `scraped_at`."""
    return next((column for column in _date_columns(table) if _RETRIEVAL_DATE.search(table.columns[column])), None)


def rating_column(table: Table) -> int | None:
    """The first column that is named like a rating and has short cells. One such as "rating date" comes last."""

    def is_rating(name: str, cells: list[str]) -> bool:
        is_named = has_word(name, _RATING_WORDS) or (has_word(name, _NUMBER_WORDS) and all(map(is_figure, cells)))
        return bool(cells) and is_named and max(map(len, cells)) <= 40 and not _WHOLE_DATE.search(cells[0])

    found = [column for column, cells in enumerate(_first_cells(table)) if is_rating(table.columns[column], cells)]
    return min(found, key=lambda column: has_word(table.columns[column], _DATE_WORDS), default=None)


def _date_columns(table: Table) -> list[int]:
    def is_date(name: str, cell: str) -> bool:
        return len(cell) <= 60 and bool(re.search(r"\d" if has_word(name, _DATE_WORDS) else _WHOLE_DATE, cell))

    return [
        column
        for column, cells in enumerate(_first_cells(table))
        if 2 * sum(is_date(table.columns[column], cell) for cell in cells) > len(cells)
    ]


def _first_cells(table: Table) -> list[list[str]]:
    """Each column's filled cells, in the table's first rows."""
    columns = zip(*(cells for _, cells in islice(table.rows(), HEAD_ROWS)), strict=True)
    return [[str(cell) for cell in cells if not is_blank(cell)] for cells in columns]


def describe_texts(table: Table, texts: TextColumns, advice: str) -> list[str]:
    """The choice of columns, for the user to check. `advice` says what to do about the other prose."""

    def names(columns: list[int]) -> str:
        return ", ".join(repr(table.columns[column]) for column in columns)

    lines = [f"Text: {names(texts.chosen)} (--text_column)."]
    if texts.others:
        lines.append(f"Also text, but not read: {names(texts.others)}. {advice}")
    return lines
