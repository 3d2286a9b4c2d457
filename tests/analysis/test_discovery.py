"""Discovery with the starter, on model-written reviews that it was not trained on."""

import itertools

import pandas
import pytest

from modeling_heat import HeatError, Predictor, discover
from modeling_heat.analysis import discovery
from modeling_heat.analysis.candidates import list_candidates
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
    texts = ["I love this tent from Nordkap, but the zip sticks.", "This tent by Nordkap has a poor zip."]
    opinions = [[{"term": {"text": term}} for term in ("tent", "Nordkap", "zip")]] * 2
    candidates = {candidate.name: candidate.is_product for candidate in list_candidates(texts, opinions, least=2)}
    assert [candidates[name] for name in ("tent", "nordkap", "zip", "durability")] == [True, True, False, False]
    assert "legroom" not in candidates


def test_a_large_input_is_sampled_evenly_and_within_bounds():
    sample = discovery._sample(str(number) for number in range(100_000))
    assert len(sample) == discovery.SAMPLE_REVIEWS and sum(int(text) < 50_000 for text in sample) == pytest.approx(
        1250, abs=90
    )
    assert sum(map(len, discovery._sample(itertools.repeat("a" * 9000, 500)))) <= discovery.SAMPLE_CHARACTERS


@pytest.mark.parametrize(
    ("texts", "count", "message"),
    [("one review", 15, "list of reviews"), (["a", 3], 15, "Text 1 is a int"), (["a"], 0, "count is 0")],
)
def test_mistakes_are_named(predictor, texts, count, message):
    with pytest.raises(HeatError, match=message):
        discover(texts, count, predictor)


def test_a_model_that_cannot_extract_is_refused(toy):
    with pytest.raises(HeatError, match="discovery needs"):
        discover(["The soup is great."], model=toy)
