"""Files in the layouts of real exports. Those in `exports/` are model-written."""

import csv
import gzip
import io
import json
from datetime import date

import pandas
import pyarrow
import pyarrow.parquet
import pytest
import xlwt
from hypothesis import example, given, settings
from hypothesis import strategies as st

from modeling_heat import HeatError
from modeling_heat.jobs.inputs import Input
from modeling_heat.jobs.source import Source
from modeling_heat.tables.reading import read_table
from modeling_heat.tables.table import Layout

from ..support import write_csv
from .forms import EXPORTS, GRID, ROWS

TEXTS = ["Great pizza here, thanks.", "The soup was very cold."]


def opened(path, **options):
    return Source(Input(input_file=path, **options))


def texts(path, **options):
    source = opened(path, **options)
    return [cell or "" for cell in source.table.cells(source.text_columns[0])]


def shown(path, **options):
    return "\n".join(opened(path, **options).understood())


def saved(tmp_path, content, name="a.csv"):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "options", "count", "first"),
    [
        ("title_and_body.csv", {}, 2, "We had the pizza and it was fine."),
        ("reply_column.csv", {}, 4, "Useless"),
        ("late_comments.csv", {}, 201, "The battery is terrible."),
        ("survey_three_headers.csv", {}, 2, "The waiter was rude to us."),
        ("survey_two_headers.csv", {}, 2, "The food was great but slow service."),
        ("survey_two_headers.csv", {"first_row": 4}, 1, "Cold soup and a rude waiter."),
        ("form_long_header.csv", {}, 3, "The soup was delicious."),
        ("no_header.csv", {"header_row": 0}, 3, "Great food"),
        ("open_quote.csv", {"quoting": "none"}, 4, "The waiter said"),
        ("stray_quote.tsv", {"quoting": "none"}, 4, '"Great food and quick service'),
        ("nested_feed.json", {}, 2, "The app is terribly slow."),
        ("by_id.json", {}, 3, "Great food here today."),
        ("shift_jis.csv", {}, 3, "料理はとても美味しかったです。"),
        ("mac_roman.csv", {"encoding": "mac_roman"}, 3, "The food wasn’t good."),
        ("windows_1250.csv", {"encoding": "cp1250"}, 2, "Jedzenie było pyszne, obsługa miła"),
    ],
)
def test_the_reviews_are_found(name, options, count, first):
    found = texts(EXPORTS / name, **options)
    assert (len(found), next(filter(None, found))) == (count, first)


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("title_and_body.csv", "not read: 'title'. To judge several columns, give --text_column for each"),
        ("no_header.csv", "Header: row 1, 'Great food' (--header_row; 0 if"),
        ("survey_three_headers.csv", "questions: 2 before row 4 (--first_row)"),
        ("nested_feed.json", "Text: 'content.label'"),
        ("mac_roman.csv", "Windows-1252, a guess that gives 'wasnÕt'. If that is garbled, give --encoding"),
        ("windows_1250.csv", "Windows-1252, a guess that gives 'by³o'"),
        ("by_id.json", "Id: 'id' (--id_column)"),
    ],
)
def test_guesses_are_shown_with_their_flags(name, notice):
    assert notice in shown(EXPORTS / name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("liked_disliked.json", "--text_column with one of: positive, negative"),
        ("open_quote.csv", "line 2, opens a quotation mark"),
        ("stray_quote.tsv", "line 2, opens a quotation mark that closes on line 4"),
        ("html_table.xls", "is HTML"),
    ],
)
def test_what_is_unclear_is_asked(name, message):
    with pytest.raises(HeatError, match=message):
        opened(EXPORTS / name)


@pytest.mark.parametrize(
    ("name", "column", "days"),
    [
        ("weekday_dates.csv", "date", [date(2025, 1, 6), date(2025, 1, 13), date(2025, 2, 3)]),
        ("epoch_dates.jsonl", "posted", [date(2023, month, 15) for month in (1, 3, 5)]),
    ],
)
def test_dates_of_exports(name, column, days):
    source = opened(EXPORTS / name, date_column=column)
    assert [source.details(cells)["day"] for _, cells in source.table.rows()] == days


@pytest.mark.parametrize(
    "content",
    [
        'reviewId,content,replyContent\nx1,"{0}",{reply}\nx2,"{1}",{reply} Bye.\n',
        'customer_review,product description\n"{0}",{reply}\n"{1}",{reply} Bye.\n',
        'Bewertung,Response from owner\n"{0}",{reply}\n"{1}",{reply} Bye.\n',
        'feedback,note\nPositive,"{0}"\nNegative,"{1}"\n',
        'review,words\n17,"{0}"\n18,"{1}"\n',
        'V1,V2,Q1\nResponseID,StartDate,How did we do today\nR_1,2024-01-02,"{0}"\nR_2,2024-01-03,"{1}"\n',
        'id,Q1\nRespondent number,What could we do better?\n1,"{0}"\n2,"{1}"\n',
        'id,rating,review\n,n/a,"{0}"\n2,5,"{1}"\n',
        'rating,review\nunrated,"{0}"\n5,"{1}"\n',
        'id,review\n1,"{0}"\nid,review\n2,"{1}"\n',
        '```\nid,review\n1,"{0}"\n2,"{1}"\n```\n',
        "Timestamp;Tell us more about your stay with us!\n1/2/2024 9:01;{0}\n1/3/2024 9:02;{1}\n",
        'Export of 1 May\nTimestamp,Tell us more about your stay with us.\n1/2/2024 9:01,"{0}"\n1/3/2024 9:02,"{1}"\n',
        'id,review,\n,"{0}",x\n2,"{1}",\n',
        'item,notes\nAcme Wireless Headphones X2,"{0}"\nBeta Smart Watch Pro,"{1}"\n',
        'R_1,"{0}"\nR_2,"{1}"\n',
    ],
)
def test_other_files_of_these_kinds(tmp_path, content):
    assert texts(saved(tmp_path, content.format(*TEXTS, reply="Thank you so much for writing to us. " * 3))) == TEXTS


@pytest.mark.parametrize("header", ["What did you enjoy most?", "Antwort"])
def test_answers_of_one_word_are_found(tmp_path, header):
    assert texts(saved(tmp_path, f"id,{header}\n0,Toilets\n1,Music\n2,Prices\n")) == ["Toilets", "Music", "Prices"]


@pytest.mark.parametrize(
    "header",
    ["pros,cons", "Positive_Review,Negative_Review", "review,comment", "Any feedback?,What went wrong?", "a,b"],
)
def test_rivals_are_listed(tmp_path, header):
    with pytest.raises(HeatError, match="--text_column with one of") as error:
        opened(saved(tmp_path, f"{header}\nA quiet room with a fine view of the sea.,Rude staff.\n"))
    assert header.replace(",", ", ") in str(error.value)


@pytest.mark.parametrize(
    "document",
    [
        {"data": {"count": 2, "tags": ["a"], "items": [{"body": {"text": text}} for text in TEXTS]}},
        {"a7": {"stars": 5, "text": TEXTS[0]}, "b9": {"stars": 1, "text": TEXTS[1]}},
        {"alice": {"stars": 5, "text": TEXTS[0]}, "bob": {"stars": 1, "text": TEXTS[1]}},
        {"alice": TEXTS[0], "bob": TEXTS[1]},
        {"reviews": {"r1": TEXTS[0], "r2": TEXTS[1]}},
        {"status": "ok", "reviews": {"r1": {"text": TEXTS[0]}, "r2": {"text": TEXTS[1]}}},
        {"product": "Soup", "body": "A warming soup for cold days.", "reviews": [{"text": text} for text in TEXTS]},
        [{"text": TEXTS[0], "reply": None}, {"text": TEXTS[1], "reply": {"text": "We are sorry to hear of it."}}],
        {"id": [1, 2], "text": TEXTS},
        *(
            json.loads(pandas.DataFrame({"id": [1, 2], "text": TEXTS}).to_json(orient=orient))
            for orient in ("columns", "index", "split", "table")
        ),
    ],
)
def test_shapes_of_json(tmp_path, document):
    assert texts(saved(tmp_path, json.dumps(document), "a.json")) == TEXTS


def test_two_lists_of_reviews_are_asked_about(tmp_path):
    document = {"ios": [{"text": TEXTS[0]}], "android": [{"text": TEXTS[1]}]}
    with pytest.raises(HeatError, match="several lists that could be the reviews: ios, android"):
        opened(saved(tmp_path, json.dumps(document), "a.json"))


def test_nested_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"body": [{"text": text} for text in TEXTS]}), tmp_path / "a.parquet")
    assert texts(tmp_path / "a.parquet", text_column="body.text") == TEXTS


def write_xls(path, sheets):
    book = xlwt.Workbook()
    for title, grid in sheets.items():
        sheet = book.add_sheet(title)
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
    book.save(path)


def write_with_pandas(path, sheets):
    with pandas.ExcelWriter(path) as writer:
        for title, grid in sheets.items():
            pandas.DataFrame(grid).to_excel(writer, sheet_name=title, header=False, index=False)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_sheets_of_each_kind_of_workbook(tmp_path, suffix):
    path, write = tmp_path / f"a.{suffix}", write_xls if suffix == "xls" else write_with_pandas
    write(path, {"Notes": [["Exported in May"]], "Spring": [["id", "review"], [1, TEXTS[0]], [2, TEXTS[1]]]})
    with pytest.raises(HeatError, match="has the sheets Notes, Spring. Save .* give --sheet"):
        read_table(path)
    assert list(read_table(path, Layout(sheet="spring")).rows()) == [(2, [1, TEXTS[0]]), (3, [2, TEXTS[1]])]


def test_gzip(tmp_path):
    packed = gzip.compress(write_csv(tmp_path / "a.csv", GRID).read_bytes())
    (tmp_path / "a.csv.gz").write_bytes(packed)
    assert [cells for _, cells in read_table(tmp_path / "a.csv.gz").rows()] == ROWS
    (tmp_path / "cut.csv.gz").write_bytes(packed[:-12])
    with pytest.raises(HeatError, match="damaged gzip"):
        read_table(tmp_path / "cut.csv.gz")


@pytest.mark.parametrize("text", ["The food wasn’t good.", "naïve staff", "It cost £5", "“Great” – crème brûlée…"])
def test_short_windows_files_keep_their_text(tmp_path, text):
    assert texts(write_csv(tmp_path / "a.csv", [["review"], [text]], encoding="cp1252")) == [text]


def test_a_file_with_nothing_to_judge_is_refused(tmp_path):
    with pytest.raises(HeatError, match="No row of a.csv can be judged: in 'review', the text is empty"):
        opened(saved(tmp_path, "id,review,reply\n1,,Thank you for all your stars.\n"))


def test_cells_with_line_breaks_are_not_taken_for_rows(tmp_path):
    cells = ["Great food\nBut slow, sadly\n\nWe paid 1,000 kroner", "Fine.\nThanks, Jo"]
    for lead in ("7", "North"):
        assert texts(write_csv(tmp_path / "a.csv", [["key", "review"], *([lead, cell] for cell in cells)])) == cells


def test_nor_are_they_in_the_first_column(tmp_path):
    for cell in ("Hello,\nthe soup was cold", "Great food, but slow\nWould return"):
        assert texts(write_csv(tmp_path / "a.csv", [["review", "stars"], [cell, 4]])) == [cell]


def test_for_any_quoting_and_delimiter_each_row_is_kept_or_the_file_refused(tmp_path):
    pieces = st.sampled_from(["good", " soup", '"', '"', '12"', ", ", ",", ";", "\t", "|", "'", ' "'])
    text = st.lists(pieces, max_size=4).map("".join)
    quoting = st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, "bare", "bare", "undoubled"])
    order = st.permutations(["id", "review", "branch"]) | st.permutations(["id", "review"])

    @settings(max_examples=400)
    @given(st.lists(text, min_size=1, max_size=6), st.sampled_from(",;\t|"), quoting, order, st.sampled_from(["", "R"]))
    @example(['"good', "soup", '12"'], ",", "bare", ["review", "id"], "R")
    def check(cells, delimiter, quoting, columns, prefix):
        ids = [f"{prefix}{9000 + number}" for number in range(len(cells))]
        rows = [{"id": key, "review": cell, "branch": "North"} for key, cell in zip(ids, cells, strict=True)]
        grid, file = [columns, *([row[name] for name in columns] for row in rows)], io.StringIO()
        if isinstance(quoting, int):
            csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(grid)
        else:
            mark = '"' * (quoting == "undoubled")
            file.writelines(delimiter.join(mark + cell + mark for cell in row) + "\n" for row in grid)
        try:
            found = [cells for _, cells in read_table(saved(tmp_path, file.getvalue())).rows()]
        except HeatError:
            assert not isinstance(quoting, int)
            return
        assert len(found) == len(ids) and all(key in str(row) for key, row in zip(ids, found, strict=True))
        assert not isinstance(quoting, int) or found == grid[1:]

    check()
