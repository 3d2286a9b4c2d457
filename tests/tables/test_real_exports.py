"""The files of `tests/real_exports/` that are about reading, and other files of each kind. All are model-written."""

from datetime import date

import pytest

from modeling_heat import HeatError
from modeling_heat.jobs.inputs import Input
from modeling_heat.jobs.scales import favour
from modeling_heat.jobs.source import Source
from modeling_heat.tables.dates import DateReader
from modeling_heat.tables.ratings import RatingReader
from modeling_heat.tables.repair import Repaired

from ..support import ROOT, read_csv, write_csv

FILES = ROOT / "tests" / "real_exports"


def opened(path, **options):
    return Source(Input(input_file=path, **options), favour)


def detail(source, name):
    return [source.details(cells).get(name) for _, cells in source.table.rows()]


def with_column(tmp_path, name, cells, **others):
    rows = [[f"The soup was cold on day {n}.", cell, *others.values()] for n, cell in enumerate(cells)]
    return write_csv(tmp_path / "a.csv", [["review", name, *others], *rows])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "column", "aspects", "first"),
    [
        ("likert_words.csv", "satisfaction", "staff,waiting room", "staff"),
        ("thumbs.csv", "verdict", "controls,story", "controls"),
        ("thumbs_zero_one.csv", "liked", "service,food", "service"),
        ("ratings_in_tens.csv", "rating", "room,breakfast", "room"),
    ],
)
def test_ratings_show_what_to_fix_first(command, tmp_path, name, column, aspects, first):
    flags = ["--output", tmp_path / "out.csv", "--rating_column", column, "--aspects", aspects]
    out = command("analyze", FILES / name, *flags).out
    assert f"Costs the rating most: {first} " in out
    assert ("stars" in out) == (column == "rating")


@pytest.mark.parametrize(
    "scale",
    [
        "Very dissatisfied,Dissatisfied,Neither satisfied nor dissatisfied,Satisfied,Very satisfied",
        "VERY UNHAPPY,UNHAPPY,NEUTRAL,HAPPY,VERY HAPPY",
        "Strongly disagree,Disagree,Neither agree nor disagree,Agree,Strongly agree",
        "Very dissatisfied,Somewhat dissatisfied,Somewhat satisfied,Very satisfied",
        "Very poor,Poor,OK,Good,Very good",
        "Bad,Average,Excellent",
        "Not Recommended,Recommended",
        "thumbs_down,thumbs_up",
        "👎,👍",
    ],
)
def test_the_model_orders_a_scale_in_words(scale):
    answers = scale.split(",")
    reader = RatingReader([*sorted(answers * 2), "N/A"], "", favour=favour)
    assert [reader(answer.title()) for answer in answers] == (
        [0, 1] if len(answers) == 2 else [1, 2, 3, 4, 5][: len(answers)]
    )
    assert reader("N/A") is None and reader.unit == "points"
    assert reader.described.index(repr(answers[0])) < reader.described.index(repr(answers[-1]))


@pytest.mark.parametrize(
    "cells", [["North", "South", "East"], ["Tyytymätön", "Tyytyväinen"], ["满意", "不满意", "一般"]]
)
def test_an_order_that_the_model_cannot_tell_is_asked_for(cells):
    with pytest.raises(HeatError, match="order is not clear.*--rating_order"):
        RatingReader(cells, "", favour=favour)


def test_the_user_gives_the_order_in_any_language(tmp_path):
    path = with_column(tmp_path, "Urteil", ["gut", "Sehr  gut", "schlecht", "weiß nicht", "Na ja, geht so"])
    source = opened(path, rating_column="Urteil", rating_order=["Schlecht", "na ja geht so", "gut", "sehr gut"])
    assert detail(source, "rating") == [3, 4, 1, None, 2] and "'weiß nicht'" in source.warnings[0]
    with pytest.raises(HeatError, match="'gut', which is not on the scale"):
        opened(path, rating_column="Urteil", rating_order=["bad", "good"])


@pytest.mark.parametrize("pair", [(0, 1), ("0.0", "1.0"), (False, True), ("FALSE", "TRUE"), ("No", "yes"), ("N", "Y")])
def test_no_and_yes_are_not_stars(pair):
    reader = RatingReader(pair * 3, "")
    assert list(map(reader, pair)) == [0, 1] and reader.unit == "points" and "of 5" not in reader.described


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ([10, 50, 30], [1, 5, 3], "stars"),
        (range(10, 51, 5), [1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5], "stars"),
        (["bubble_40", "bubble_10"], [4, 1], "stars"),
        ([20, 60, 100], [20, 60, 100], "points"),
        ([10, 10, 8], [10, 10, 8], "points"),
        ([1, 1, 1], [1, 1, 1], "stars"),
        ([-1, 1], [-1, 1], "points"),
        (["No", "Maybe", "Yes"], [1, 2, 3], "points"),
    ],
)
def test_the_scale_is_found(cells, values, unit):
    reader = RatingReader(cells, "")
    assert (list(map(reader, cells)), reader.unit) == (values, unit)


def test_an_unknown_scale_is_named_as_the_trouble():
    with pytest.raises(HeatError, match="from 200 to 500, and their scale is not clear"):
        RatingReader([200, 500, 400], "")


def test_months_in_french():
    days = detail(opened(FILES / "foreign_months.csv", date_column="date"), "day")
    assert [(day.day, day.month) for day in days] == [(8, 1), (3, 2), (11, 3), (2, 4), (5, 6), (9, 7)]


@pytest.mark.parametrize(
    "cell",
    [
        *("8. März 2024", "8 MARS 2024", "8 de marzo de 2024", "8 марта 2024 г.", "8 mrt. 2024", "2024년 3월 8일"),
        *("Commenté en France le 8 mars 2024", "Rezension aus Deutschland vom 8. März 2024", "8 marzo 2024, 10:15"),
        *("Fri Mar 08 10:00:00 +0000 2024", "March 8th, 2024 at 3:05 PM EST", "8-Mar-24", "Fri, 08 Mar 2024 23:00 GMT"),
    ],
)
def test_a_date_in_words(cell):
    assert DateReader([cell], "", None)(cell) == date(2024, 3, 8)


@pytest.mark.parametrize("cell", ["8 blorf 2024", "Blorf 8, 2024", "1 blorf 2024", "8 mars"])
def test_a_date_without_a_known_month_and_year_is_not_guessed(cell):
    with pytest.raises(HeatError, match="no date that can be read"):
        DateReader([cell], "", None)


def test_the_column_shows_the_language_of_a_month():
    assert DateReader(["5 listopada 2024", "3 stycznia 2024"], "", None)("5 listopada 2024").month == 11  # Polish
    assert DateReader(["5 listopada 2024", "3 siječnja 2024"], "", None)("5 listopada 2024").month == 10  # Croatian


def test_relative_dates_count_back_from_the_retrieval_date():
    source = opened(FILES / "relative_dates.csv", date_column="date")
    expected = ["2022-05-25", "2022-05-15", "2022-06-13", "2022-01-15", "2021-06-15", "2020-06-15"]
    assert list(map(str, detail(source, "day"))) == expected and "'retrieval_date'" in source.warnings[0]


@pytest.mark.parametrize(
    ("others", "relative_to"),
    [({"scrapedAt": "2024-03-20T08:00Z"}, None), ({"Stand": "20.3.2024"}, "stand"), ({}, "2024-03-20")],
)
def test_relative_dates_in_other_words(tmp_path, others, relative_to):
    cells = ["il y a 2 semaines", "vor 10 Tagen", "ayer", "Edited 12 days ago", "3d", "2024-03-01", "n/a"]
    source = opened(with_column(tmp_path, "date", cells, **others), date_column="date", relative_to=relative_to)
    assert detail(source, "day") == [*(date(2024, 3, day) for day in (6, 10, 19, 8, 17, 1)), None]


def test_relative_dates_need_a_day_to_count_from(tmp_path):
    path = with_column(tmp_path, "date", ["hace un mes", "hace 2 días"], visited="2020-01-01")
    with pytest.raises(HeatError, match="relative dates such as 'hace un mes'.*--relative_to"):
        opened(path, date_column="date")


def test_repeated_rows_count_once():
    source = opened(FILES / "repeated_rows.csv")
    assert detail(source, "id") == ["a01", "a02", "a03", "a04", "a05"] and "9 repeated rows" in source.warnings[0]
    assert opened(FILES / "repeated_rows.csv", id_column="none").rows == 14


LONG = "We waited for an hour at the desk and then nobody could find our booking."


@pytest.mark.parametrize(
    ("rows", "warned"),
    [
        ([["review"], [LONG], ["Fine."], [LONG]], True),
        ([["id", "review", "likes"], [7, "It crashes.", 1], [7, "It crashes.", 2]], True),
        ([["review", "stars"], ["Great app.", 5], ["Great app.", 5]], False),
        ([["respondent id", "review"], [7, "It crashes."], [7, "It is slow."]], False),
    ],
)
def test_rows_that_only_look_repeated_are_kept(tmp_path, rows, warned):
    source = opened(write_csv(tmp_path / "a.csv", rows))
    assert source.rows == len(rows) - 1 and ("text repeats" in str(source.warnings)) == warned


def test_only_googles_translation_is_judged(command, tmp_path):
    files = ["--output", tmp_path / "out.csv", "--opinions", tmp_path / "opinions.csv"]
    finished = command("analyze", FILES / "google_translated.csv", *files, "--aspects", "room,staff,breakfast")
    assert "in one language only: 5 reviews" in finished.err and "do not look like" not in finished.err
    assert (opinions := read_csv(tmp_path / "opinions.csv"))
    for row in opinions:
        start, end = int(row["opinion_start"]), int(row["opinion_end"])
        assert row["review"][start:end] == row["opinion"] and end < row["review"].index("(Original)")


@pytest.mark.parametrize(
    "cell",
    [
        "(Translated by Google) {}\r\n\r\n(Original)\r\nスープが冷たかった。",
        "(translated by google) {} (original) La sopa estaba fría.",
        "Die Suppe war kalt.\n\n(Translated by Google)\n{}",
        "(Translated by Google) {}",
        "(Traduit par Google) La soupe était froide.\n\n(Avis d'origine)\n{}",
    ],
)
def test_each_layout_of_a_translation_keeps_its_offsets(cell):
    repaired = Repaired(cell.format("It wasn&#39;t hot soup."))
    assert repaired.text == "It wasn't hot soup."
    spans = repaired.restored([{"text": "It", "start": 0, "end": 2}, {"text": "hot", "start": 10, "end": 13}])
    assert [repaired.cell[span["start"] : span["end"]] for span in spans] == ["It", "hot"]


@pytest.mark.parametrize("text", ["(Found on Google) Nice soup (original recipe).", "Google sent us here. (Original)"])
def test_other_mentions_of_google_are_left_alone(text):
    assert Repaired(text).text == text


def test_ticked_boxes_are_not_the_reviews():
    assert opened(FILES / "ticked_boxes.csv").text_names == ["Anything else?"]


@pytest.mark.parametrize("separator", [", ", ";", "; ", "|", "\n"])
@pytest.mark.parametrize("header", [("Which improvements matter?", "Tell us more"), ("Was zählt", "Sonstiges")])
def test_other_ticked_boxes(tmp_path, separator, header):
    options = ["Kurze Wege", "Freundliches Personal", "Gute Preise", "My own answer"]
    ticks = [separator.join(options[n] for n in ticked) for ticked in ((0, 1), (1, 2), (0, 1, 2), (2, 3), (0, 2), (1,))]
    answers = ["Slow tills", "", "Too loud", "Lovely bread", "Kind people", "No trolleys"]
    path = write_csv(tmp_path / "a.csv", [header, *zip(ticks, answers, strict=True)])
    assert opened(path).text_names == [header[1]]


def test_a_header_with_commas_above_rows_with_semicolons():
    source = opened(FILES / "header_other_delimiter.csv")
    lines = (FILES / "header_other_delimiter.csv").read_text().splitlines()[1:]
    assert list(source.texts()) == [line.split(";")[2] for line in lines]
    assert "semicolon in the rows, and comma in the header" in str(source.understood())


@pytest.mark.parametrize(("above", "below"), [(a, b) for a in ",;\t|" for b in ",;\t|" if a != b])
@pytest.mark.parametrize("columns", [["Nr", "Kommentar"], ["id", "review", "stars"]])
@pytest.mark.parametrize("title", ["", "Spring export\n\n"])
def test_any_two_delimiters(tmp_path, above, below, columns, title):
    columns = ["id", *columns[1:]] if title else columns
    rows = [[str(n), text, "4"][: len(columns)] for n, text in enumerate(["Big room, rude staff.", "Cold, thin soup."])]
    path = write_csv(tmp_path / "a.csv", rows, delimiter=below)
    path.write_text(f"{title}{above.join(columns)}\n{path.read_text()}")
    table = opened(path).table
    assert (table.columns, [cells for _, cells in table.rows()]) == (columns, rows)
