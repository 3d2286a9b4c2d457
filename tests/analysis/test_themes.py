"""Grouping, on made-up vectors whose groups are known, and `find_themes` with the starter."""

import json
from collections import Counter

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import HeatError, Predictor, find_themes
from modeling_heat.analysis import grouping
from modeling_heat.analysis.grouping import Grouping, default_min_reviews
from modeling_heat.analysis.sampling import Reservoir
from modeling_heat.analysis.theme_index import ThemeIndex, unit
from modeling_heat.analysis.themes import group_statements

WIDTH = 64
REVIEWS = [
    "Great kettle. The lid will not stay shut.",
    "lid keeps popping open by itself",
    None,
    "The lid does not close properly, and the handle gets too hot to hold.",
    "I burnt my fingers on the hot handle.",
    "Bought it for my aunt in May.",
    "It boils really fast.",
    "Water boils in no time!",
    "Worst kettle ever.",
    "Terrible, do not buy.",
    "I wish the cord were longer.",
    "Please make the power cord longer.",
]


def planted(topics, kind="problem", general=False, seed=0):
    """A review for each topic, with one statement whose vector lies near that topic's axis."""
    vectors = unit(np.eye(WIDTH)[topics] + 0.04 * np.random.default_rng(seed).normal(size=(len(topics), WIDTH)))
    texts = [f"topic {topic}, in the words of review {number}" for number, topic in enumerate(topics)]
    fields = {"start": 0, "kind": kind, "general": general, "score": 0.9}
    return [([{"text": text, "end": len(text), **fields}], row[None]) for text, row in zip(texts, vectors, strict=True)]


def index_of(read, known=None):
    grouped = Grouping()
    for review, (statements, vectors) in enumerate(read):
        grouped.add(review, statements, vectors)
    return grouped.index(WIDTH, known)


@given(st.lists(st.integers(0, 7), min_size=1, max_size=40))
def test_planted_groups_come_back_whole_with_a_title_of_their_own(topics):
    themes = group_statements(planted(topics), 2, len(topics))
    wanted = [[row for row, own in enumerate(topics) if own == topic] for topic in set(topics)]
    assert sorted(theme["reviews"] for theme in themes) == sorted(rows for rows in wanted if len(rows) > 1)
    assert [len(theme["reviews"]) for theme in themes] == sorted((len(one["reviews"]) for one in themes), reverse=True)
    for theme in themes:
        assert theme["title"] in [statement["text"] for statement in theme["statements"]]
        assert theme["share"] == len(theme["reviews"]) / len(topics)


@pytest.mark.parametrize(("each", "themes"), [(20, 1), (300, 2)])
def test_two_neighbouring_complaints_are_told_apart_once_there_are_many(each, themes):
    read = planted([1, 2] * each) + planted(list(range(4, 40)) * 2, "praise")
    read = [(own, unit(rows + 1.1 * np.eye(WIDTH)[3] * (own[0]["kind"] == "problem"))) for own, rows in read]
    index = index_of(read, ThemeIndex(np.zeros(WIDTH, np.float32)))  # the two have a cosine of about 0.52
    assert [theme.kind for theme in index.themes.values()].count("problem") == themes


@pytest.mark.parametrize(("reader", "theme"), [("en", None), ("multilingual", 1)])
def test_another_models_statements_join_a_saved_theme_from_further_away(reader, theme):
    index = ThemeIndex(np.zeros(WIDTH, np.float32), reader="en")
    index.add("problem", "topic 1", np.eye(WIDTH)[1], joins=0.76)
    saved, ((statements, _),) = ThemeIndex.from_json(index.to_json()), planted([1])
    saved.loosen_unless_read_by(reader)
    assert saved.place(statements, unit(np.eye(WIDTH)[1:2] + np.eye(WIDTH)[2])) == [theme]


def test_themes_saved_in_format_1_place_statements_as_they_did():
    read = planted([1, 1, 2, 2])
    saved = index_of(read).to_json() | {"format_version": 1}
    for theme in saved["themes"]:
        del theme["joins"]
    statements, vectors = zip(*read, strict=True)
    assert ThemeIndex.from_json(saved).place(sum(statements, []), np.concatenate(vectors)) == [1, 1, 2, 2]


def test_kinds_stay_apart_and_general_statements_make_no_theme():
    read = planted([1] * 4) + planted([1] * 3, "request") + planted([1] * 2, "praise") + planted([1] * 5, general=True)
    themes = group_statements(read, None, len(read))
    assert [(theme["kind"], theme["reviews"]) for theme in themes] == [
        ("problem", [0, 1, 2, 3]),
        ("request", [4, 5, 6]),
        ("praise", [7, 8]),
    ]


def test_a_review_that_repeats_itself_is_no_theme():
    statements, vectors = zip(*planted([1, 1, 1]), strict=True)
    assert group_statements([(sum(statements, []), np.concatenate(vectors))], 2, 1) == []


def test_past_the_sample_every_review_is_still_counted(monkeypatch):
    monkeypatch.setattr(grouping, "SAMPLED_STATEMENTS", 100)
    topics = np.random.default_rng(0).integers(0, 5, 3000).tolist()
    themes = group_statements(planted(topics), None, len(topics))
    assert [len(theme["reviews"]) for theme in themes] == [count for _, count in Counter(topics).most_common()]


def test_saved_themes_keep_their_identity_and_edits_and_take_in_new_ones():
    index = index_of(planted([1] * 5 + [2] * 4 + [3] * 3))
    index.themes[1].title = "My own name"
    index.merge(2, 3)
    later = planted([4] * 9 + [3, 3, 2, 1], seed=1)
    grown = index_of(later, ThemeIndex.from_json(json.loads(json.dumps(index.to_json()))))
    assert [grown.place(*review)[0] for review in later] == [4] * 9 + [2, 2, 2, 1]
    assert list(grown.themes) == [1, 2, 4] and grown.themes[1].title == "My own name" and len(index.themes) == 2


def test_saved_themes_that_cannot_be_used_say_why():
    saved = index_of(planted([1, 1])).to_json()
    with pytest.raises(HeatError, match="newer release"):
        ThemeIndex.from_json(saved | {"format_version": 3})
    with pytest.raises(HeatError, match="damaged"):
        ThemeIndex.from_json(saved | {"origin": "x"})
    with pytest.raises(HeatError, match="another kind of model"):
        ThemeIndex.from_json(saved).place([], np.zeros((0, 3)))


def test_the_least_size_grows_with_the_file():
    assert [default_min_reviews(reviews) for reviews in (1, 300, 1000, 50_000)] == [2, 2, 4, 28]


def test_the_sample_is_even_bounded_and_the_same_each_time():
    def sample(**limits):
        reservoir = Reservoir(**limits)
        for number in range(50_000):
            reservoir.add(number, 7)
        return reservoir.items()

    items = sample(count=2000)
    assert items == sorted(items) == sample(count=2000) and len(items) == 2000
    assert sum(number < 25_000 for number in items) == pytest.approx(1000, abs=80)
    assert len(sample(count=2000, size=700)) == 100


def test_the_starter_groups_different_wordings():
    themes = find_themes(pandas.Series(REVIEWS))
    assert sorted((theme["kind"], theme["reviews"]) for theme in themes) == [
        ("praise", [6, 7]),
        ("problem", [0, 1, 3]),
        ("problem", [3, 4]),
        ("request", [10, 11]),
    ]
    assert themes[0]["share"] == 3 / 11 and json.loads(json.dumps(themes)) == themes
    for statement in (statement for theme in themes for statement in theme["statements"]):
        assert REVIEWS[statement["review"]][statement["start"] : statement["end"]] == statement["text"]


def test_the_starter_reads_for_a_model_that_cannot(toy):
    assert find_themes(REVIEWS, toy, 3) == find_themes(REVIEWS, Predictor.load())[:1]


def test_nothing_to_group_and_mistakes():
    assert find_themes([]) == find_themes(["", None]) == find_themes(["The lid leaks."]) == []
    for texts, least, message in (("a review", 2, "list of reviews"), ([3], 2, "Text 0 is a int"), ([], 0, "is 0")):
        with pytest.raises(HeatError, match=message):
            find_themes(texts, min_reviews=least)
