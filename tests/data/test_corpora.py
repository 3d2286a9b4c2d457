"""The readers against the corpora's published counts."""

import os
from pathlib import Path

import pytest

from modeling_heat import HeatError, load_absa_dataset
from modeling_heat.data.corpora import CORPORA, load_corpus
from modeling_heat.data.semeval import read_xml

from ..support import needs_corpora


def tuples(examples):
    return [one for example in examples for one in example["opinions"] if one["label"]]


@needs_corpora
@pytest.mark.parametrize(
    ("name", "sentences", "categories", "terms"),
    [
        ("rest14", (3041, 800), (3713, 1025), (3693, 1134)),
        ("lapt14-terms", (3045, 800), (0, 0), (2358, 654)),
        ("rest15", (1315, 685), (1654, 845), (1279, 597)),
        ("rest16", (2000, 676), (2507, 859), (1880, 650)),
        ("lapt15", (1739, 761), (1974, 949), (0, 0)),
        ("lapt16", (2500, 808), (2909, 801), (0, 0)),
        ("mams", (3149, 400), (7090, 901), (0, 0)),
        ("mams-terms", (4297, 500), (0, 0), (11186, 1336)),
    ],
)
def test_files_are_read_whole(name, sentences, categories, terms):
    corpus = CORPORA[name]
    for index, file in enumerate((corpus.train, corpus.test)):
        reviews = read_xml(Path(os.environ["HEAT_DATA_DIR"], corpus.folder, file))
        found = [sentence for review in reviews for sentence in review.sentences]
        linked = sum(bool(opinion["terms"]) for one in found if not one.pooled for opinion in one.categories)
        counts = len(found), sum(len(one.categories) for one in found), linked + sum(len(one.terms) for one in found)
        assert counts == (sentences[index], categories[index], terms[index])


@needs_corpora
@pytest.mark.parametrize(
    ("name", "train", "test", "positive"),
    [
        ("rest14", 3518, 973, 67.5),
        ("rest15", 1376, 730, 51.9),
        ("rest16", 2107, 703, 69.0),
        ("lapt15", 1901, 921, 57.8),
        ("lapt16", 2813, 778, 60.7),
        ("rest15-reviews", 872, 315, None),
        ("rest16-reviews", 1183, 329, None),
        ("lapt15-reviews", 1277, 680, None),
    ],
)
def test_tuples_and_splits(name, train, test, positive):
    data = load_corpus(name)
    assert (len(tuples(data.train + data.validation)), len(tuples(data.test))) == (train, test)
    assert not {example["group"] for example in data.train} & {example["group"] for example in data.validation}
    if positive:
        assert round(100 * sum(one["label"] == "positive" for one in tuples(data.test)) / test, 1) == positive


@needs_corpora
@pytest.mark.parametrize("name", CORPORA)
def test_every_corpus_loads_as_a_dataset(name):
    splits = load_absa_dataset(name)
    assert list(splits) == ["train", "validation", "test"] and len(splits["test"]) > 0
    for row in splits["test"].select(range(30)):
        for one in row["opinions"]:
            assert all(row["text"][span["start"] : span["end"]].strip() for span in one["terms"] or [])


@needs_corpora
def test_binary_and_full_aspects():
    opinions = tuples(load_absa_dataset("rest16", binary=True, full_aspects=True)["test"])
    assert {one["label"] for one in opinions} == {"positive", "negative"}
    assert "food#quality" in {one["aspect"] for one in opinions}


def test_an_unknown_dataset_lists_the_known():
    with pytest.raises(HeatError, match="Unknown dataset 'rest99'. Choose one of rest14"):
        load_absa_dataset("rest99")
