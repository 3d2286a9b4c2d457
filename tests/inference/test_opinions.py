"""From a network's tags to opinions and each aspect's share of them. A scripted backend stands for the network."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import HeatError, Predictor
from modeling_heat.inference.backend import Outputs
from modeling_heat.inference.predictor import BasePredictor


class Scripted:
    """Tags the words of `triples`, each (term or None, phrase, label, aspect), wherever they stand."""

    name, on_cpu = "scripted", True

    def __init__(self, tokenizer, triples):
        self.triples, self.ids = triples, lambda words: tokenizer.encode(words, add_special_tokens=False).ids

    def embed_aspects(self, aspect_ids):
        return aspect_ids

    def answer(self, inputs, aspects):
        shape = inputs.input_ids.shape
        tags, polarities = np.zeros((*shape, 4), "f"), np.zeros((*shape, 3), "f")
        term_keys, opinion_keys = np.zeros((2, *shape, 32), "f")
        term_keys[..., -1], opinion_keys[..., -1] = 1, -5
        relevance = np.zeros((len(inputs.text_index), shape[1]), "f")
        for number, (term, phrase, label, aspect) in enumerate(self.triples):
            asked = aspects[inputs.aspect_index, 1] == self.ids(aspect)[0]
            for words, tag, keys in ((term, 0, term_keys), (phrase, 2, opinion_keys)):
                ids = self.ids(words or "")
                for row, start in np.ndindex(shape):
                    if ids and inputs.input_ids[row, start : start + len(ids)].tolist() == ids:
                        tokens = slice(start, start + len(ids))
                        tags[row, tokens, tag] = tags[row, start, tag + 1] = 1
                        keys[row, tokens, number] = 4
                        polarities[row, tokens] = np.eye(3)[["negative", "neutral", "positive"].index(label)]
                        relevance[asked & (inputs.text_index == row), tokens] = 1
        position = np.arange(shape[1])
        inside = (position >= inputs.spans[:, :1]) & (position < inputs.spans[:, 1:])
        logits = np.where((relevance * inside).any(1), 5, -5).astype("f")
        kept = np.flatnonzero(logits >= inputs.floor)
        even = np.full((len(kept), 3), 1 / 3, "f"), np.full((len(kept), shape[1]), 1 / shape[1], "f")
        terms = (relevance * tags[inputs.text_index, :, 0])[kept]
        return Outputs(
            logits, kept, even[0], terms, even[1], relevance[kept], tags, polarities, term_keys, opinion_keys
        )


@pytest.fixture(scope="module")
def scripted():
    starter = Predictor.load()
    return lambda *triples: BasePredictor(starter.settings, starter.names, Scripted(starter.tokenizer, triples))


def plain(opinions):
    return [(found["term"] and found["term"]["text"], found["opinion"]["text"], found["label"]) for found in opinions]


def test_each_opinion_keeps_its_term_and_its_aspect(scripted):
    triples = [
        ("soup", "piping hot", "positive", "food"),
        ("bread", "stale", "negative", "food"),
        (None, "far too dear", "negative", "price"),
    ]
    text = "Soup piping hot, bread stale. And far too dear!"
    (food, price, view), opinions = scripted(*triples).read(text, ["food", "price", "view"])
    assert plain(opinions) == [("Soup", "piping hot", "positive"), *(triple[:3] for triple in triples[1:])]
    assert [food["opinions"], price["opinions"], view["opinions"]] == [opinions[:2], opinions[2:], []]
    assert [span["text"] for span in food["evidence"]] == ["piping hot", "stale"]
    assert [text[mention["start"] : mention["end"]] for mention in price["mentions"]] == ["And far too dear!"]
    assert scripted(*triples).extract([text, "", "Nothing here"]) == [opinions, [], []]


def test_a_phrase_about_two_terms_gives_each_aspect_its_own(scripted):
    predictor = scripted(("soup", "lovely", "positive", "food"), ("garden", "lovely", "positive", "view"))
    text = "The soup and the garden were lovely."
    food, view, span = predictor(text, ["food", "view", {"start": 17, "end": 23}])
    assert plain(food["opinions"]) == [("soup", "lovely", "positive")]
    assert plain(view["opinions"]) == plain(span["opinions"]) == [("garden", "lovely", "positive")]


def test_an_opinion_reaches_a_term_in_the_sentence_before(scripted):
    (food,) = scripted(("soup", "stone cold", "negative", "food"))("We had soup. Stone cold.", ["food"])
    assert plain(food["opinions"]) == [("soup", "Stone cold", "negative")]


def test_neighbouring_phrases_stay_apart_and_lose_their_outer_punctuation(scripted):
    phrases = ["cheap", "flimsy,", "2/10", ":-("]
    predictor = scripted(*((None, phrase, "negative", "quality") for phrase in phrases))
    found = predictor.extract("cheap flimsy, so 2/10 sadly :-(")
    assert [opinion["opinion"]["text"] for opinion in found] == ["cheap", "flimsy", "2/10", ":-("]


def test_opinions_index_the_callers_string(scripted):
    predictor = scripted(("soup", "is great", "positive", "food"), (None, "👎", "negative", "food"))
    pieces = st.text(st.characters(), max_size=4) | st.sampled_from([" soup", " is great ", "İ", "👎🏽", ". ", "\n"])

    @given(st.lists(pieces, max_size=12).map("".join))
    def check(text):
        (result,), opinions = predictor.read(text, ["food"])
        for span in (span for opinion in opinions for span in (opinion["term"], opinion["opinion"]) if span):
            assert span["text"].strip() and text[span["start"] : span["end"]] == span["text"]
        assert all(opinion in opinions for opinion in result["opinions"])

    check()


def test_a_model_that_cannot_extract_says_so(toy, refusal, trained):
    assert toy("The soup is great.", ["food"])[0]["opinions"] == []
    with pytest.raises(HeatError, match="cannot extract"):
        toy.extract("The soup is great.")
    assert "cannot extract" in refusal("extract", "The soup is great.", "--model", trained("static"))


def test_a_weak_word_neither_breaks_a_phrase_nor_makes_one():
    starter, text = Predictor.load(), "broke in a week and that is that"

    class Doubtful(Scripted):
        def answer(self, inputs, aspects):
            outputs = super().answer(inputs, aspects)
            outputs.tags[0, 1:9, 2] = [0.9, 0.7, 0.5, 0.7, 0.1, 0.5, 0.55, 0.1]
            return outputs

    def phrases(settings):
        found = BasePredictor(settings, starter.names, Doubtful(starter.tokenizer, [])).extract(text)
        return [opinion["opinion"]["text"] for opinion in found]

    assert phrases(starter.settings) == ["broke in a week"]
    assert phrases(starter.settings._replace(statement_size=0)) == ["broke in", "week"]  # as in release 1.1
