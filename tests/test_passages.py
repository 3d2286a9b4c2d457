import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import load
from modeling_heat.passages import encode_passages, split_passages
from modeling_heat.spans import decode_spans, find_words


@pytest.mark.parametrize(
    "sentences",
    [
        ["Good soup.", " Slow waiter!", " Why?"],
        ["味道很好。", "服务太慢！"],
        ["No full stop", "\nbut a new line"],
        ["Dr. Lee paid 4.50, e.g. for tea... and left."],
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
