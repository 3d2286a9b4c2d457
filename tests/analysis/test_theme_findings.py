"""Themes in the summary, the findings and the table of themes, and what changed since a date."""

from datetime import date, timedelta
from random import Random

import pytest

from modeling_heat.analysis.review import Review
from modeling_heat.analysis.summary import Columns
from modeling_heat.report.theme_table import theme_table

from .reviews import (
    DELIVERY,
    MANUAL,
    POLES,
    PORCH,
    PRICE,
    THEMES,
    ZIPS,
    judged,
    rows_in,
    stating,
    tallied,
    tent_reviews,
    theme_index,
)

FEBRUARY = date(2026, 2, 1)
FAULTS = {number: ("problem", f"Fault {number}.") for number in range(1, 31)}


@pytest.fixture(scope="module")
def tents():
    reviews = tent_reviews(600)
    return reviews, tallied(reviews, themes=theme_index())


def test_findings_open_on_the_top_problems_with_trend_cost_and_groups(tents):
    reviews, tally = tents
    problems = sorted(range(ZIPS, MANUAL + 1), key=lambda theme: -len(rows_in(reviews, theme)))[:5]
    lines = dict(zip([*problems, PORCH], tally.summary.findings, strict=False))
    for theme, line in lines.items():
        count = len(rows_in(reviews, theme))
        assert f"“{THEMES[theme][1]}”: {count} reviews ({count / 600:.0%})" in line
    assert lines[PRICE].startswith("Problem 1") and lines[PORCH].startswith("Request 1")
    for words, theme in [("rising since Sep 2025", ZIPS), ("costs", POLES), ("more common in Quay", DELIVERY)]:
        assert [one for one, line in lines.items() if words in line] == [theme]
    (change,) = [line for line in tally.summary.findings if line.startswith("Rising")]
    assert THEMES[ZIPS][1] in change and "zips" in tally.findings.tests.changes  # one change is said once


def test_summary_themes_index_the_rows_and_leave_out_hidden_and_small_ones():
    reviews, index = [*tent_reviews(90), Review(91, [], "the text is empty")], theme_index()
    index.themes[PRICE].hidden = True
    themes = tallied(reviews, themes=index, min_reviews=11).summary.themes
    large = {theme for theme in THEMES if len(rows_in(reviews, theme)) >= 11}
    assert PRICE in large and PORCH not in large and {theme["id"] for theme in themes} == large - {PRICE}
    assert [len(theme["reviews"]) for theme in themes] == sorted((len(one["reviews"]) for one in themes), reverse=True)
    for theme in themes:
        assert theme["reviews"] == sorted(row - 1 for row in rows_in(reviews, theme["id"]))
        assert theme["share"] == len(theme["reviews"]) / 90
        for one in theme["statements"]:
            assert list(one) == ["review", "text", "start", "end"]
            assert reviews[one["review"]].texts[0].text[one["start"] : one["end"]] == one["text"]


def test_a_theme_stated_in_two_columns_counts_once_and_says_which():
    texts = [stating(judged("It leaks.", column=column), ("It leaks.", ZIPS)) for column in ("title", "body")]
    (theme,) = tallied([Review(1, texts), Review(2, texts[1:])], themes=theme_index()).summary.themes
    assert theme["reviews"] == [0, 1] and [one["text_column"] for one in theme["statements"]] == [
        "title",
        "body",
        "body",
    ]


def test_quotes_are_typical_and_repeat_neither_the_title_nor_each_other():
    typical = ["the zip on the door sticks all the time", "my zip sticks and then it splits open"]
    said = ["The door is awful!", "we went to Wales in the summer of last year", *typical, typical[0].upper()]
    reviews = [Review(n, [stating(judged(text), (text, ZIPS))]) for n, text in enumerate(said, 1)]
    quotes = tallied(reviews, themes=theme_index()).findings.themes[ZIPS].quotes
    assert set(quotes[:2]) == set(typical) and quotes[2:] == [said[1]]


def test_a_theme_falls_under_the_aspect_that_its_own_words_are_about(tents):
    themes = tents[1].findings.themes
    assert {theme: list(themes[theme].aspects) for theme in (ZIPS, PRICE, MANUAL, PORCH)} == {
        ZIPS: ["zips"],
        PRICE: ["price"],
        MANUAL: [],
        PORCH: [],
    }


def test_default_aspects_stay_out_of_the_findings_unless_there_are_no_themes(tents):
    with_themes = " ".join(tallied(tents[0], themes=theme_index(), chosen_aspects=False).summary.findings)
    assert "The door is awful" in with_themes and not any(word in with_themes for word in ("zips", "price", "aspect"))
    assert "Most complained of: price" in " ".join(tallied(tents[0], chosen_aspects=False).summary.findings)


def test_the_table_has_a_row_for_each_theme(tents):
    reviews = tents[0]
    tally = tallied(reviews, themes=theme_index(), since=date(2025, 9, 1))
    kinds, rows = theme_table(tally)
    table = {row[0]: dict(zip(kinds, row, strict=True)) for row in rows}
    zips, late = rows_in(reviews, ZIPS), {review.number for review in reviews if review.day.month >= 9}
    expected = {
        "reviews": len(zips),
        "trend": "rising since 1 Sep 2025",
        "before": len(zips - late),
        "share_after": round(len(zips & late) / len(late), 4),
        "average_rating": round(sum(reviews[row - 1].rating for row in zips) / len(zips), 4),
        "aspects": "zips",
        "rows": ", ".join(map(str, sorted(zips))),
    }
    assert set(table) == set(THEMES) and expected.items() <= table[ZIPS].items()
    assert 1 < table[POLES]["cost"] < 2.5 and table[DELIVERY]["more_common_in"] == "Quay"
    assert all(len(row[-1]) <= 40 and row[-1].endswith("…") for row in theme_table(tally, 40)[1])


def two_months(seed, january=(), february=()):
    """500 reviews and then 300, with 30 themes of falling size. The arguments set a theme's share in that month."""
    random, reviews = Random(seed), []
    usual = {theme: 0.15 / theme**0.7 for theme in FAULTS}
    for number in range(1, 801):
        day = FEBRUARY + timedelta(random.randrange(28) if number > 500 else -random.randint(1, 31))
        shares = usual | dict(february if number > 500 else january)
        stated = [(FAULTS[theme][1], theme) for theme, share in shares.items() if random.random() < share]
        said = [("zips", None, "Fault 1.", "negative")] * (("Fault 1.", 1) in stated)
        text = judged(" ".join(words for words, _ in stated), *said)
        reviews.append(Review(number, [stating(text, *stated, themes=FAULTS)], day=day))
    return reviews


def since_february(reviews, since=FEBRUARY):
    return tallied(reviews, columns=Columns(date="day"), themes=theme_index(FAULTS), since=since).summary


@pytest.mark.parametrize("seed", range(5))
def test_since_finds_what_is_new_rising_and_falling(seed):
    reviews = two_months(seed, january={20: 0, 2: 0.2}, february={1: 0.35, 20: 0.06, 2: 0.04})
    summary = since_february(reviews)
    changes = {change["name"]: change for change in summary.changes}
    expected = {"Fault 1.": "rising", "zips": "rising", "Fault 20.": "new", "Fault 2.": "falling"}
    assert {name: change["change"] for name, change in changes.items()} == expected
    rows = rows_in(reviews, 1)
    counts = [changes["Fault 1."][key] for key in ("before", "reviews_before", "after", "reviews_after")]
    assert counts == [sum(row <= 500 for row in rows), 500, sum(row > 500 for row in rows), 300]
    assert any(line.startswith("New since 1 Feb 2026: “Fault 20.”") for line in summary.findings)
    assert summary.rows == 800


@pytest.mark.parametrize("runs", [20, pytest.param(400, marks=pytest.mark.slow)])
def test_with_no_change_since_reports_one_in_at_most_one_run_in_twenty(runs):
    assert sum(bool(since_february(two_months(seed)).changes) for seed in range(runs)) <= runs / 20


@pytest.mark.parametrize(("since", "sides"), [(date(2020, 1, 1), (0, 800)), (date(2030, 1, 1), (800, 0))])
def test_since_with_an_empty_side_says_that_it_cannot_tell(since, sides):
    said = " ".join(since_february(two_months(0), since).findings)
    assert "too few reviews to tell" in said and "{} before that day, and {} from it on".format(*sides) in said
