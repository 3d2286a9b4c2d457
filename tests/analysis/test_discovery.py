"""Discovery with the starter, on model-written reviews that it was not trained on."""

import itertools

import pandas
import pytest

from modeling_heat import HeatError, Predictor, discover
from modeling_heat.analysis import discovery
from modeling_heat.analysis.candidates import candidate_names
from modeling_heat.inference.results import FullReading
from modeling_heat.tables.aspects_file import read_aspects_file

from ..support import ROOT, read_csv, write_csv

REVIEWS = [row["review"] for row in read_csv(ROOT / "examples/reviews.csv")]


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


@pytest.fixture(scope="module")
def found(predictor):
    return discover(REVIEWS, model=predictor)


def test_it_finds_a_music_apps_subjects_and_no_other_trades(found):
    names = [aspect["name"] for aspect in found]
    assert 8 <= len(names) == len(set(names)) <= 15 and {"ads", "price"} <= set(names)
    assert not {"app", "food", "ambience", "delivery", "staff", "overall"} & set(names)
    everything = " ".join(" ".join(REVIEWS).casefold().split())
    assert all(hint in everything for aspect in found for hint in aspect["hints"])


def test_shares_and_examples_are_what_asking_gives(found, predictor):
    rows = predictor(REVIEWS, found)
    for index, aspect in enumerate(found):
        mentioning = [text for text, row in zip(REVIEWS, rows, strict=True) if row[index]["label"]]
        assert aspect["share"] == pytest.approx(len(mentioning) / len(REVIEWS), abs=1e-4)
        assert aspect["examples"] and all(any(example in text for text in mentioning) for example in aspect["examples"])
    assert all("ad" in example.lower() for aspect in found if aspect["name"] == "ads" for example in aspect["examples"])
    assert [aspect["share"] for aspect in found] == sorted((aspect["share"] for aspect in found), reverse=True)


def test_the_command_writes_what_the_function_finds(command, predictor, tmp_path):
    file = write_csv(tmp_path / "few.csv", [["review"], *([text] for text in REVIEWS[:80])])
    command("discover", file, "--count", 3, "--output", tmp_path / "aspects.txt")
    expected = discover(pandas.Series([None, *REVIEWS[:80], " "]), 3, predictor)
    assert len(expected) == 3
    assert read_aspects_file(tmp_path / "aspects.txt") == [
        {key: own[key] for key in ("name", "hints")} for own in expected
    ]


def test_little_to_find_gives_a_short_list(predictor):
    assert discover([], model=predictor) == discover(["Love it", "Great!", "Best ever"], model=predictor) == []
    verdicts = ["dies in an hour", "drains overnight", "lasts all week", "is hopeless", "is superb", "runs out fast"]
    one_topic = [f"{start} battery {verdict}." for start in ("The", "My", "Its") for verdict in verdicts]
    (battery,) = discover(one_topic, model=predictor)
    assert "battery" in battery["name"] and battery["share"] == 1


def test_the_product_and_its_brand_are_told_from_its_parts():
    def reading(text, term, general=False):
        statement = {"text": text, "start": 0, "end": len(text), "general": general}
        return FullReading([], [{"term": {"text": term, "start": text.index(term)}}], [statement], None)

    said = [("Love the tent", "tent", True), ("the tent leaks", "tent"), ("Well done, the Nordkap", "Nordkap", True)]
    said += [("the guy lines fray", "guy lines"), ("Guy line snapped", "Guy line"), ("It pitches well", "pitches")]
    names = set(
        candidate_names([reading(*one) for one in [*said, *said, ("the peg bent", "peg")]], least=2, in_english=True)
    )
    assert {"guy lines", "durability"} <= names and not {"tent", "nordkap", "guy line", "pitches", "peg"} & names


def test_another_trades_aspect_is_a_candidate_only_where_its_words_are_used(predictor):
    texts = ["The soles wore through in a month.", "They cost far too much for what they are."]
    shoes, shows = (
        candidate_names(predictor.read_fully(own, []), 2, in_english=True)
        for own in (texts, [*texts, "Tickets are overpriced.", "The ticket prices doubled.", "Prices keep rising."])
    )
    assert {"price", "durability"} <= set(shoes) and "ticket price" in set(shows) - set(shoes)


def test_of_a_large_input_a_bounded_sample_is_read(predictor, monkeypatch):
    read = []
    monkeypatch.setattr(type(predictor), "read_fully", lambda self, reviews, aspects: read.append(reviews) or [])
    discover((str(number) for number in range(100_000)), model=predictor)
    discover(itertools.repeat("a" * 9000, 500), model=predictor)
    assert len(read[0]) == discovery.SAMPLE_REVIEWS
    assert sum(int(review["text"]) < 50_000 for review in read[0]) == pytest.approx(1250, abs=90)
    assert 0 < sum(len(review["text"]) for review in read[1]) <= discovery.SAMPLE_CHARACTERS


@pytest.mark.parametrize(
    ("texts", "count", "message"),
    [("one review", 15, "list of reviews"), (["a", 3], 15, "Text 1 is a int"), (["a"], 0, "count is 0")],
)
def test_mistakes_are_named(predictor, texts, count, message):
    with pytest.raises(HeatError, match=message):
        discover(texts, count, predictor)


def test_the_starter_reads_for_a_model_that_cannot(toy, predictor):
    assert discover(REVIEWS[:60], model=toy) == discover(REVIEWS[:60], model=predictor) != []
