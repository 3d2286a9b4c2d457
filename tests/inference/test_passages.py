import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import Predictor, load
from modeling_heat.inference.passages import encode_passages, split_passages
from modeling_heat.inference.spans import decode_spans, find_words


@pytest.mark.parametrize(
    "sentences",
    [
        ["Good soup.", " Slow waiter!", " Why?"],
        ["味道很好。", "服务太慢！"],
        ["No full stop", "\nbut a new line"],
        ["Dr. Lee paid 4.50, e.g. for tea... and left."],
        ["Mrs. Lee and Prof. Wu liked the food.", "Terrible parking, see maps.example.com"],
        ["We felt that the soup was\r\nfar too salty.", "\nNice garden though"],
        ["great food", "\nslow service", "\nnice view."],
        ["Love the food", "\nhate the service!"],
        ["Cons:", "\nthe noise", "\n- the lift", "\n2) the view."],
        ["The rooms were large and bright, with a fine view of the harbour", "\nBreakfast was poor."],
    ],
)
def test_sentence_ends(sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in split_passages(text, True, 500)] == [one.strip() for one in sentences]


@given(st.text("ab .,!\n。好", max_size=200), st.booleans(), st.integers(4, 40))
def test_nothing_but_blanks_is_lost(text, sentences, window):
    ranges = split_passages(text, sentences, window)
    assert "".join("".join(text[start:end] for start, end in ranges).split()) == "".join(text.split())
    assert all(0 < end - start <= window for start, end in ranges)


@pytest.mark.parametrize("width", [40, 60, 72, 80])
def test_wrapping_changes_no_sentence(width):
    sentences = [
        "We stayed for three nights in May with our friends from Leeds and Sarah said that the beds were awful.",
        "The lift was out of order for 2 of those days, which I found hard to forgive at that price!",
        "Still, Marco at the front desk did what he could and the breakfast was a delight.",
    ]
    text = textwrap.fill(" ".join(sentences), width)
    assert [text[start:end].replace("\n", " ") for start, end in split_passages(text, True, 500)] == sentences


def test_sentences_share_out_their_passages_tokens():
    predictor = Predictor.load()
    settings = predictor.settings._replace(max_passage_tokens=16)

    @given(st.lists(st.sampled_from(["Good soup", ". ", "\n", "Cons: ", "a b c d e f g", "👍", " "]), max_size=30))
    def check(pieces):
        text = "".join(pieces)
        passages = encode_passages([text], predictor.tokenizer, settings)
        assert "".join(text[start:end] for start, end in passages.offsets) == "".join(text.split())
        assert passages.length.max(initial=0) <= 16 and np.diff(passages.sentences.tokens).sum() == len(passages.ids)
        for passage, bounds, tokens in zip(*passages.sentences, strict=True):
            offsets = passages.offsets[passages.first[passage] :][slice(*tokens)]
            assert "".join(text[start:end] for start, end in offsets) == "".join(text[slice(*bounds)].split())

    check()


def test_a_heading_stays_with_what_follows_it():
    predictor, text = Predictor.load(), "We went in spring. " * 26 + "\nCons:\nthe very noisy old lift\nthe view"
    passages = encode_passages([text], predictor.tokenizer, predictor.settings)
    assert text[passages.sentences.bounds[passages.first_sentence[-1], 0] :].startswith("Cons:")


def test_text_without_any_break_fits_the_encoder(trained):
    absa, text = load(trained("contextual")), "😍" * 700 + "x" * 700
    passages = encode_passages([text], absa.predictor.tokenizer, absa.predictor.settings)
    assert passages.length.max() <= 64 and np.diff(passages.sentences.bounds).sum() == len(text)
    assert absa(text, ["food"], mention_threshold=0)[0]["label"]


def test_spans_work_without_spaces(trained):
    absa, text = load(trained("contextual")), "味道很好，但是服务太慢了。"
    passages = encode_passages([text], absa.predictor.tokenizer, absa.predictor.settings)
    scores = np.array([0.9 * (start < 9 and end > 7) for start, end in passages.offsets])
    tokens = np.arange(len(scores))
    spans = decode_spans(find_words([text], passages), tokens * 0, tokens, scores, 1, shares=False)
    assert spans == [[{"text": "服务", "start": 7, "end": 9, "score": 0.9}]]


def test_a_heading_is_read_again_before_each_later_passage_of_its_list():
    predictor = Predictor.load()
    text = "Pros:\nthe view\nCons:\n" + "- The way that it opens and closes when you have one hand free\n" * 20
    passages = encode_passages([text], predictor.tokenizer, predictor.settings)
    openings = [predictor.tokenizer.decode(passages.ids[first : first + 3].tolist())[:4] for first in passages.first]
    assert openings == ["pros", "cons", "cons", "cons"]
    assert "".join(text[start:end] for start, end in passages.offsets) == "".join(text.split())
