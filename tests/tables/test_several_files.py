"""Several files as one table, and the first look at a file."""

import pytest

from modeling_heat import HeatError
from modeling_heat.jobs.inputs import Input
from modeling_heat.jobs.preview import preview_file
from modeling_heat.jobs.source import Source

from ..support import write_csv
from .forms import EXPORTS, write_xlsx

A, B, C, D = "The soup was cold.", "Great app.", "The waiter was rude.", "Lovely bread here."


@pytest.fixture
def opened(tmp_path):
    def source(*grids, **options):
        paths = [write_csv(tmp_path / f"{name}.csv", grid) for name, grid in zip("abc", grids, strict=False)]
        return Source(Input(input_file=paths, **options))

    return source


def rows(source):
    return [cells for _, cells in source.table.rows()]


def test_columns_are_matched_by_name(tmp_path):
    first = write_csv(tmp_path / "a.csv", [["id", "Review", "file"], ["1", A, "x.png"]], delimiter=";")
    write_xlsx(tmp_path / "b.xlsx", [["branch", "REVIEW", "ID"], ["North", C, 2]])
    source = Source(Input(input_file=[first, tmp_path / "b.xlsx"]))
    assert source.table.columns == ["id", "Review", "file", "branch", "file_2"]
    assert rows(source) == [["1", A, "x.png", None, "a.csv"], [2, C, None, "North", "b.xlsx"]]
    assert source.warnings[0].startswith("a.csv lacks 'branch'")
    assert source.details(rows(source)[1])["other_cells"] == {"branch": "North", "file_2": "b.xlsx"}


def test_one_file_gets_no_column_for_its_name(opened):
    assert opened([["review"], [A]]).table.columns == ["review"]


def test_files_of_one_name_are_told_apart(tmp_path):
    for month, text in (("may", A), ("june", C)):
        (tmp_path / month).mkdir()
        write_csv(tmp_path / month / "a.csv", [["review"], [text]])
    paths = [tmp_path / month / "a.csv" for month in ("may", "june", "may")]
    source = Source(Input(input_file=paths))
    assert rows(source) == [[A, "a.csv"], [C, "june/a.csv"]] and "may/a.csv is a copy of a.csv" in source.warnings[0]


def test_a_review_with_an_earlier_id_counts_once(opened):
    source = opened([["id", "review"], [1, A], [2, B], [3, C]], [["id", "review"], [2, B], [3, C + " Edit."], [4, B]])
    assert [cells[0] for cells in rows(source)] == ["1", "2", "3", "4"]
    assert ([file.rows for file in source.files], source.rows, source.repeats) == ([3, 1], 4, 2)
    assert "b.csv repeats 2 reviews" in source.warnings[0] and "changed in 1" in source.warnings[0]


@pytest.mark.parametrize("date_column", ["date", None])
def test_without_ids_the_text_and_the_date_decide(opened, date_column):
    first = [["date", "review"], ["2026-01-30", B], ["2026-01-31", B], ["2026-01-31", B], ["", C]]
    second = [["date", "review"], *[["31/01/2026", B]] * 3, ["01/02/2026", B], ["", C]]
    assert [file.rows for file in opened(first, second, date_column=date_column).files] == [4, 3]


def test_different_ids_keep_like_reviews_apart_and_a_missing_id_does_not(opened):
    header, day = ["id", "date", "review"], "2026-01-31"
    source = opened([header, ["r1", day, B]], [header, ["r2", day, B]], [header[1:], [day, B], [day, C]])
    assert [file.rows for file in source.files] == [1, 1, 1]


def test_files_that_each_number_their_own_rows_lose_none(opened):
    source = opened([["id", "review"], [1, A], [2, B]], [["id", "review"], [1, C], [2, D]])
    assert list(source.texts()) == [A, B, C, D] and "ids were not compared" in source.warnings[0]


def test_a_file_without_the_text_column_is_refused(opened):
    with pytest.raises(HeatError, match="No row of b.csv can be judged: in 'review'"):
        opened([["review"], [A]], [["notes"], [C]])
    assert list(opened([["review"], [A]], [["notes"], [C]], text_column=["review", "notes"]).texts()) == [A, C]


def test_the_preview_guesses_the_columns_and_does_not_stop(tmp_path):
    header = ["scraped_at", "reviewId", "pros", "cons", "Star rating", "when"]
    row = ["2026-02-01", "r1", A, C, "4", "8 janvier 2024"]
    found = preview_file(write_csv(tmp_path / "a.csv", [header, row, row, row]), rows=2)
    assert found == ("a.csv", header, [row, row], 3, [], ["pros", "cons"], "reviewId", "when", "Star rating")
    assert preview_file(EXPORTS / "title_and_body.csv").text_columns == ["body"]


def test_ids_and_groups_match_however_a_spreadsheet_spells_them(opened):
    header = ["id", "review", "branch"]
    second = [header, ["7.0", A, "Café"], [8, B, "CAFE\u0301"], [9, C, "Ｃａｆé."]]
    source = opened([header, ["007", A, "Café"]], second, group_by="branch")
    assert [source.details(cells)["group"] for cells in rows(source)] == ["Café"] * 3


@pytest.mark.parametrize("products", [1, 5])
def test_a_products_id_makes_no_two_rows_one_review(opened, products):
    def month(name):
        reviews = [[7 + n % products, f"{A} Visit {n} in {name}."] for n in range(40)]
        return [["id", "review"], *reviews, [7, ""], [7, ""]]

    assert opened(month("May"), month("June")).rows == 84
    assert opened(month("May"), [["id", "review"], [7, C]]).rows == 43
    assert opened([["id", "review"], [7, C]], month("May")).rows == 43


def test_overlapping_files_with_a_products_id_are_compared_by_text_and_date(opened):
    header, day = ["id", "date", "review"], "2026-01-31"
    grids = [[header, [product, day, B], [product, day, text]] for product, text in [(7, A), (7, C), (8, D)]]
    assert list(opened(*grids).texts()) == [B, A, C, B, D]


@pytest.mark.parametrize("usual", ["", "No"])
@pytest.mark.parametrize("comments", [1, 10])
def test_survey_waves_with_few_comments_lose_no_row(opened, usual, comments):
    def wave(text):
        return [["id", "review"], *([n, usual if n < 40 - comments else f"{text} {n}"] for n in range(40))]

    assert opened(wave(A), wave(C)).rows == 80


def test_blank_reviews_count_once_only_if_texts_show_that_the_ids_are_the_same(opened):
    first = [["id", "review"], [5, ""], [6, ""], [7, A]]
    assert opened(first, [*first, [8, C]]).rows == 4
    assert opened(first, [*first[:-1], [8, C]]).rows == 6


def test_ratings_without_a_text_are_not_repeats(opened):
    header, day = ["date", "stars", "review"], "2026-01-31"
    assert opened([header, [day, 5, ""], [day, 2, A]], [header, [day, 1, ""], [day, 2, C]]).rows == 4


@pytest.mark.parametrize(
    ("first", "second", "warned"),
    [([1, 5], [2, 10], True), ([1, 5] * 30, [4, 9], True), ([1, 5], [2, 4], False), (["1/5", "5/5"], ["8/10"], False)],
)
def test_files_with_different_rating_scales_get_a_warning(opened, first, second, warned):
    grids = [[["stars", "review"], *([stars, B] for stars in own)] for own in (first, second)]
    assert ("seem to go up to" in str(opened(*grids, rating_column="stars").warnings)) == warned
