import json
from itertools import count, islice

import datasets
import pandas
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

from modeling_heat import HeatError, load

from ..support import EXAMPLE, approximately

TEXTS = [EXAMPLE, "", "The bill is poor.", EXAMPLE, "The soup is awful. The staff is lovely.", " \n"]
ASPECTS = ["food", "service", "price"]


def labels(results):
    return [result["label"] for result in results]


def test_a_result_names_its_words(trained):
    food, service, price = pipeline("aspect-sentiment", model=str(trained("static")))(EXAMPLE, aspects=ASPECTS)
    assert labels([food, service]) == ["positive", "negative"]
    assert [(span["text"], span["start"], span["end"]) for span in food["terms"]] == [("tastes", 4, 10)]
    assert food["mentions"] == [{"start": 0, "end": 50, "label": "positive", "score": pytest.approx(food["score"])}]
    assert sum(food["scores"].values()) == pytest.approx(1) and food["evidence"]
    nothing = {"label": None, "score": None, "scores": None, "terms": [], "evidence": [], "mentions": []}
    assert price == {"aspect": "price", "mention_score": pytest.approx(0, abs=0.4), "opinions": [], **nothing}
    assert json.loads(json.dumps(food)) == food and list(food) == list(price)


@pytest.mark.parametrize("kind", ["static", "paper", "contextual"])
def test_the_model_and_both_pipelines_agree(kind, trained):
    folder = str(trained(kind))
    encoding = AutoTokenizer.from_pretrained(folder)([EXAMPLE] * 3, ASPECTS, padding=True, return_tensors="pt")
    ours = [list(result["scores"].values()) for result in load(folder)(EXAMPLE, ASPECTS, mention_threshold=0)]
    for auto in (AutoModel, AutoModelForSequenceClassification):
        with torch.no_grad():
            assert auto.from_pretrained(folder)(**encoding).logits.softmax(-1).tolist() == approximately(ours)
    pairs = [{"text": EXAMPLE, "text_pair": aspect} for aspect in ASPECTS]
    stock = pipeline("text-classification", model=folder)(pairs, batch_size=2)
    assert [result["score"] for result in stock] == approximately([max(scores) for scores in ours])


@pytest.mark.parametrize(
    "container", [list, tuple, iter, pandas.Series, lambda texts: datasets.Dataset.from_dict({"t": texts})["t"]]
)
def test_many_texts_keep_their_order(toy, container):
    assert list(toy(container(TEXTS), ASPECTS)) == approximately([toy(text, ASPECTS) for text in TEXTS])
    assert list(toy(container([]), ASPECTS)) == []


def test_an_endless_iterator_streams(toy):
    assert len(list(islice(toy((f"The soup is great {number}" for number in count()), ["food"]), 40))) == 40


def test_each_text_may_have_its_own_aspects(toy):
    items = [{"text": EXAMPLE, "aspects": ["Service"]}, EXAMPLE, {"text": EXAMPLE, "aspects": []}]
    assert [[result["aspect"] for result in row] for row in toy(items)] == [["Service"], ["food", "service"], []]


def test_threshold_zero_labels_all_but_blank_text(toy):
    assert all(labels(toy(EXAMPLE, ASPECTS, mention_threshold=0)))
    assert labels(toy("  ", ["food"], mention_threshold=0)) == [None]


def test_a_model_without_detection_labels_every_aspect(trained):
    results = load(trained("paper"))(EXAMPLE)
    assert [result["mention_score"] for result in results] == [None] * 3 and all(labels(results))


def test_mixed_opinions_stay_visible(toy):
    text = "The soup is great. The bill is average.\nThe bread is awful."
    (food,) = toy(text, ["food"])
    passages = [(text[mention["start"] : mention["end"]], mention["label"]) for mention in food["mentions"]]
    assert passages == [("The soup is great.", "positive"), ("The bread is awful.", "negative")]
    assert [span["text"] for span in food["terms"]] == ["soup", "bread"]


def test_a_text_is_encoded_once_and_aspects_once_a_call(trained):
    absa, rows, embedded = load(trained("contextual")), [], []
    absa.model.tokens.register_forward_hook(lambda _, arguments, output: rows.append(len(output)))
    absa.model.aspects.layers.register_forward_hook(lambda _, arguments, output: embedded.append(len(output)))
    assert len(list(absa(iter([EXAMPLE] * 60), [f"aspect {number}" for number in range(30)]))) == 60
    assert (sum(rows), embedded) == (60, [30])


@pytest.mark.parametrize("kind", ["static", "contextual", "multilingual"])
def test_spans_index_the_callers_string(kind, trained):
    absa = load(trained(kind))
    pieces = st.text(st.characters(), max_size=6) | st.sampled_from(["soup", " is great", "İ", "é", "👩‍👧", "。", "\n"])

    @given(st.lists(pieces, max_size=14).map("".join))
    def check(text):
        for result in absa(text, ["food", "service"], mention_threshold=0):
            for span in result["terms"] + result["evidence"]:
                assert span["text"] and text[span["start"] : span["end"]] == span["text"]
                for edge in (span["start"], span["end"]):
                    around = text[max(0, edge - 1) : edge + 1]
                    assert not (len(around) == 2 and around.isascii() and around.isalnum())
            assert all(0 <= mention["start"] < mention["end"] <= len(text) for mention in result["mentions"])

    check()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (5, {}, "Input 0 is a int.*Pass strings"),
        (["fine", None], {}, "Input 1 is a NoneType"),
        (b"bytes", {}, "is a bytes"),
        (pandas.DataFrame({"text": ["a"]}), {}, "text column"),
        ({"review": "a"}, {}, "expected 'text'"),
        ("a", {"aspects": ["parking"]}, "'parking'.*food, price, service"),
        ("a", {"aspects": [{"start": 0, "end": 9}]}, "span 0:9"),
        ("a", {"aspects": [1]}, "neither a name nor a span"),
        ("a", {"aspects": ["food"] * 257}, "More than 256"),
        pytest.param("a" * 200_001, {}, "limit is 200,000", id="too long"),
        ("a", {"truncation": True}, "Unknown option 'truncation'"),
        ("a", {"mention_threshold": 2}, "from 0 to 1"),
    ],
)
def test_mistakes_are_named(toy, text, options, message):
    with pytest.raises(HeatError, match=message):
        toy(text, **options)
