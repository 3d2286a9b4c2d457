import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import HeatError
from modeling_heat.tables.columns import text_columns
from modeling_heat.tables.reading import read_table

from ..support import write_csv
from .forms import FORMS, GRID, HEADER, ROWS


def text_column(table):
    return text_columns(table).chosen[0]


def cells(table):
    return [[cell or "" for cell in row] for _, row in table.rows()]


@pytest.mark.parametrize("name", FORMS)
def test_each_form_reads_as_the_clean_file(name, tmp_path):
    FORMS[name](tmp_path / name, GRID)
    table = read_table(tmp_path / name)
    assert ([column.lower() for column in table.columns], cells(table), text_column(table)) == (HEADER, ROWS, 1)


def test_gbk(tmp_path):
    rows = [["1", "味道很好，但是服务太慢了。"], ["2", "价格不贵，下次还会再来。"]]
    table = read_table(write_csv(tmp_path / "a.csv", [["编号", "评论"], *rows], encoding="gbk"))
    assert (table.columns, cells(table), text_column(table)) == (["编号", "评论"], rows, 1)


def test_an_accent_far_down_the_file_decides_the_encoding(tmp_path):
    rows = [["id", "text"], *[["1", "plain words"]] * 30_000, ["2", "café’s"]]
    assert cells(read_table(write_csv(tmp_path / "a.csv", rows, encoding="cp1252")))[-1] == rows[-1]


def test_one_review_a_line(tmp_path):
    lines = ["Great soup, rude waiter", '"Fine", they said, twice', "Cold bread, warm beer"]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert cells(read_table(tmp_path / "a.txt")) == [[line] for line in lines]


@pytest.mark.parametrize("width", [1, 2])
def test_a_stray_nul_stays_in_its_cell(tmp_path, width):
    rows = [["Fine\0 soup.", "1"][:width], ["Cold bread.", "2"][:width]]
    assert cells(read_table(write_csv(tmp_path / "a.csv", [["text", "id"][:width], *rows]))) == rows


def test_any_cells_survive_a_round_trip(tmp_path):
    cell = st.text("ab ,;\t\"\n'é", max_size=12)

    @given(st.lists(st.tuples(cell, cell), min_size=1, max_size=6), st.sampled_from(",;\t"))
    def check(pairs, delimiter):
        rows = [[str(number), *pair] for number, pair in enumerate(pairs)]
        assert cells(read_table(write_csv(tmp_path / "a.csv", [HEADER, *rows], delimiter=delimiter))) == rows

    check()


def test_cells_beyond_the_header_are_kept(tmp_path):
    table = read_table(write_csv(tmp_path / "a.csv", [*GRID, ["1", "Fine soup.", "Ost", "extra"]]))
    assert (table.columns[-1], cells(table)[-1][-1]) == ("column 4", "extra")
    assert "Row 5 of a.csv has more cells" in table.warnings[0]


@pytest.mark.parametrize(
    "content",
    [
        "ID,Type,Message\n1,Praise,{}\n2,Feedback,{}\n",
        "ID,Type,Message\n1,Feedback,{}\n2,Comment,{}\n",
        "1,{}\n2,{}\n",
        ",,,,review\na,b,c,d,{}\na,b,c,d,{}\n",
        "id,Please tell us what you thought of your visit today\n1,{}\n2,{}\n",
        "Source,Survey\n\nid,review\n1,{}\n2,{}\n",
        "review,reply\n{},{reply}\n{},{reply}\n",
        "Experience,Our reply to the customer review\n{},{reply}\n{},{reply}\n",
        "Report,Reviews\nExported,2024-01-05\n\nGuest,Review,Stars\nAl,{},3\nBo,{},4\n",
        "Q1,Q2\nPlease rate your stay,Tell us about your stay\n3,{}\n4,{}\n",
    ],
)
def test_the_header_and_the_text_are_found(tmp_path, content):
    texts = ["Great pizza here", "Very cold soup"]
    (tmp_path / "a.csv").write_text(content.format(*texts, reply="Thank you so much for writing " * 4))
    table = read_table(tmp_path / "a.csv")
    assert [row[text_column(table)] for row in cells(table)] == texts


@pytest.mark.parametrize("mark", ",;")
def test_one_column_keeps_its_punctuation(tmp_path, mark):
    lines = [f"Great pizza{mark} rude waiter", f"Nice place{mark} awful soup", f"Good wine{mark} bad pasta"]
    (tmp_path / "a.csv").write_text("\n".join(["review", *lines]))
    assert cells(read_table(tmp_path / "a.csv")) == [[line] for line in lines]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b'id,text\n1,"never closed\n2,next\n', "line 2, opens a quotation mark"),
        ("a.csv", b"pros,cons\nvery good soup here,far too loud inside\n", "--text_column with one of: pros, cons"),
        ("a.csv", b"Liked,Did not like\nvery good soup,far too loud\n", "one of: Liked, Did not like"),
        ("a.csv", b"Said,Response Text\nfar too loud,we are sorry\n", "one of: Said, Response Text"),
        ("a.csv", b"Review Status,Details\nOn hold,far too loud\n", "one of: Review Status, Details"),
        ("a.json", b'[{"about": "A fine kettle.", "reviews": [{"text": "It leaks."}]}]', "records under 'reviews'"),
        ("a.csv", b'id,text\n1,"Nice, but the "fresh" fish was bad"\n', "line 2, has a quotation mark inside"),
        ("a.xls", b"<div><table><tr><td>Good soup</td></tr></table></div>", "is HTML"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "line 2, is not valid JSON"),
        ("a.xlsx", b"PK\x03\x04cut", "not a readable xlsx"),
        ("a.parquet", b"PAR1cut", "not a readable Parquet"),
        ("a.csv", b"ELF\x01\0\0\0\0\0\0\0\0\x02", "is not text"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as xlsx or CSV"),
    ],
)
def test_bad_files_name_cause_and_fix(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HeatError, match=message):
        text_column(read_table(tmp_path / name))
