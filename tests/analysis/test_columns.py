"""Dates and ratings as people export them, and garbled text."""

from datetime import date, datetime

import ftfy.bad_codecs  # noqa: F401
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import HeatError
from modeling_heat.tables.dates import DateReader
from modeling_heat.tables.ratings import RatingReader
from modeling_heat.tables.repair import Repaired


@pytest.mark.parametrize(
    "cell",
    [
        *(1678017600, "1678017600000", 1678017600.5, 1678017600 * 10**6, 44990, "44990.5", 20230305),
        *("2023-03-05T23:00:00-07:00", "Sun 2023-03-05", "2023/03/05", "2023年3月5日", datetime(2023, 3, 5, 9)),
        *("Sun, 05/03/2023 10:15", "10:15 05.03.2023", "5 March 2023", "Reviewed in Canada on March 5, 2023"),
    ],
)
def test_forms_of_a_date(cell):
    assert DateReader([cell, "25/03/2023"], "", None)(cell) == date(2023, 3, 5)


@pytest.mark.parametrize("cell", ["3 weeks ago", "May", "7", "2023", "9999-12-31", "n/a", "050124", "05 01 2024"])
def test_what_is_no_date_is_counted(cell):
    reader = DateReader([cell, "2023-03-05"], "", None)
    assert reader(cell) is None and repr(cell) in reader.warnings[0]


def test_dates_that_a_spreadsheet_has_half_swapped_are_refused():
    cells = [datetime(2025, 6, 1), datetime(2025, 3, 2), datetime(2025, 9, 3), "25/03/2025"]
    with pytest.raises(HeatError, match="swaps day and month"):
        DateReader(cells, "", None)
    assert DateReader([*cells, datetime(2025, 3, 20)], "", None)(cells[0]) == date(2025, 6, 1)


@pytest.mark.parametrize("lead", ["Fri.", "Date:", "on-"])
def test_the_column_settles_the_order_whatever_touches_the_date(lead):
    cells = [f"{lead}05/01/2024", f"{lead}13/01/2024"]
    assert list(map(DateReader(cells, "", None), cells)) == [date(2024, 1, 5), date(2024, 1, 13)]


def test_many_missing_dates_are_counted():
    assert DateReader([None, "", "2023-03-05"], "", None).warnings[0].endswith("not in the trend: 2.")


def test_a_date_format_settles_the_order_whatever_stands_beside_the_date():
    cells = ["Mon 06/01/2025", "03/02/2025 10:15"]
    with pytest.raises(HeatError, match="--date_format"):
        DateReader(cells, "", None)
    assert list(map(DateReader(cells, "", "%d/%m/%Y"), cells)) == [date(2025, 1, 6), date(2025, 2, 3)]
    assert list(map(DateReader(cells, "", "%m/%d/%Y"), cells)) == [date(2025, 6, 1), date(2025, 3, 2)]
    with pytest.raises(HeatError, match="'Mon 06/01/2025', which does not fit %Y"):
        DateReader(cells, "", "%Y")


@pytest.mark.parametrize(
    "cell",
    [4, 4.0, "4", "4,0", "4.0 out of 5", "4.0 out of 5 stars", "4/5", "4 / 5", "Rated 4 of 5", "4,0 von 5 Sternen"]
    + ["4 stars", "4 - Good", "★★★★☆", "FOUR", "8/10", "80%", "4E+00"],
)
def test_forms_of_a_rating(cell):
    assert RatingReader(["1/5", "5/5", cell], "")(cell) == 4


def test_the_scale_is_the_columns_and_codes_are_left_out():
    cells = [*range(1, 11)] * 10 + [99, -1, "#DIV/0!", "n/a", None]
    reader = RatingReader(cells, "")
    assert reader.top == 10 and list(map(reader, cells))[-6:] == [10, *[None] * 5]
    assert reader.warnings[0].endswith(": 4.")
    reader = RatingReader([*range(1, 6)] * 10 + [9], "")
    assert (reader.top, reader(9)) == (5, None) and "'9'" in reader.warnings[0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["North", "South"], "holds 'North'"), ([None], "is empty"), ([5, datetime(2025, 4, 5)], "such as 4/5")],
)
def test_a_column_of_something_else_is_refused(cells, message):
    with pytest.raises(HeatError, match=message):
        RatingReader(cells, "")


def test_the_spans_of_repaired_text_index_the_cell():
    words = st.sampled_from(["can’t", "café", "“soup”", "👍", "plain", "R&D"])
    garblers = st.sampled_from([str, lambda word: word.encode().decode("sloppy-windows-1252")])

    @given(st.lists(st.tuples(words, garblers), min_size=1, max_size=8))
    def check(pairs):
        clean, typed = [word for word, _ in pairs], [garble(word) for word, garble in pairs]
        repaired, start = Repaired(" ".join(typed)), 0
        assert repaired.text == " ".join(clean)
        for word, own in zip(clean, typed, strict=True):
            (span,) = repaired.restored([{"text": word, "start": start, "end": start + len(word)}])
            assert span["text"] == repaired.cell[span["start"] : span["end"]] == own
            start += len(word) + 1

    check()
    assert Repaired("It wasn&#39;t good &amp; hot").text == "It wasn't good & hot"


@pytest.mark.parametrize(
    ("cell", "date_format"),
    [
        ("2024. 01. 15. 10:30:00", None),
        ("2024. 01. 15. 10:30:00", "%Y. %m. %d."),
        ("2024. 1. 15. 10.30", None),
        ("2024-01-15 10.30.00", None),
        ("10.30.00 15.01.2024", None),
        ("15. 01. 24 10:30:00.2019", None),
    ],
)
def test_the_time_is_not_taken_for_part_of_the_date(cell, date_format):
    assert DateReader([cell], "", date_format)(cell) == date(2024, 1, 15)
