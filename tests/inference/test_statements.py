"""From the tokens' tags to statements, and the calls that give them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import HeatError, Predictor
from modeling_heat.inference.backend import IS_GENERAL, KINDS, STARTS_STATEMENT, STATEMENT_TAGS
from modeling_heat.inference.passages import encode_passages
from modeling_heat.inference.remembering import remembering
from modeling_heat.inference.spans import find_words
from modeling_heat.inference.statements import decode_statements

from ..support import EXAMPLE, approximately

TEXTS = [EXAMPLE, "", "Nice lamp. Please make the cord longer.", "We came on a Tuesday. " * 40 + "The lift was broken."]


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def decoded(predictor, text, *marked):
    """`marked` holds (words, kind, whether they start a statement, whether it is general)."""
    passages = encode_passages([text], predictor.tokenizer, predictor.settings)
    tags = np.tile(np.eye(STATEMENT_TAGS, dtype=np.float32)[0], (len(passages.ids), 1))
    for words, kind, starts, general in marked:
        tokens = slice(*passages.token_range(0, text.index(words), text.index(words) + len(words)))
        tags[tokens] = np.eye(STATEMENT_TAGS)[1 + KINDS.index(kind)]
        tags[tokens, IS_GENERAL], tags[tokens.start, STARTS_STATEMENT] = general, starts
    vectors = np.stack([np.ones(len(tags)), np.arange(len(tags))], 1).astype(np.float32)
    return decode_statements(find_words([text], passages), passages, tags, vectors)


def test_tags_become_statements_with_their_closing_marks_and_summed_vectors(predictor):
    found = decoded(
        predictor,
        "Super! But the lid leaks, and add a strap.",  # [CLS] super ! but the lid leaks , and add a strap . [SEP]
        ("Super", "praise", True, True),
        ("the lid leaks,", "problem", True, False),
        ("add a strap", "request", True, False),
    )
    assert [list(statement.values()) for statement in found.statements] == [
        ["Super!", 0, 6, "praise", True, 1],
        ["the lid leaks", 11, 24, "problem", False, 1],
        ["add a strap.", 30, 42, "request", False, 1],
    ]
    assert found.vectors[1] == pytest.approx(np.array([3, 4 + 5 + 6]) / np.hypot(3, 15))


def test_a_doubtful_word_in_the_middle_leaves_no_fragments(predictor):
    parts = ("the lid", "problem", True, False), ("leaks on the floor", "problem", False, False)
    (statement,) = decoded(predictor, "the lid really leaks on the floor", *parts).statements
    assert statement["text"] == "the lid really leaks on the floor" and statement["score"] == pytest.approx(6 / 7)


@pytest.mark.parametrize(("first", "joint"), [("it is slow", "and"), ("es lenta", "PERO"), ("дорого,", "но")])
def test_a_statement_does_not_end_in_the_word_that_joins_it_to_the_next(predictor, first, joint):
    parts = (f"{first} {joint}", "problem", True, False), ("the lid leaks", "problem", True, False)
    found = decoded(predictor, f"{first} {joint} the lid leaks", *parts).statements
    assert [statement["text"] for statement in found] == [first.rstrip(","), "the lid leaks"]


def test_words_that_could_be_a_problem_or_a_request_are_a_sure_complaint(predictor):
    passages = encode_passages(["Longer cord"], predictor.tokenizer, predictor.settings)
    tags = np.tile(np.array([0.05, 0.27, 0.33, 0.35, 0, 0], np.float32), (len(passages.ids), 1))
    (statement,) = decode_statements(find_words(["Longer cord"], passages), passages, tags, tags).statements
    assert (statement["kind"], statement["score"]) == ("request", pytest.approx(0.6))


def test_a_text_with_no_tagged_word_has_no_statement(predictor):
    found = decoded(predictor, "We came on a Tuesday.")
    assert found.statements == [] and found.vectors.shape == (0, 2)


@given(
    st.lists(st.sampled_from(["awful", "The zip", "broke", "😍", "日本", "!", ".", "\n", "soooo", "okGreat", "\ud800"]))
)
def test_statements_are_the_callers_own_characters_in_order(predictor, words):
    text, end = " ".join(words), 0
    for statement in predictor.statements(text):
        assert end <= statement["start"] < statement["end"] and statement["kind"] in KINDS
        assert statement["text"] == text[statement["start"] : statement["end"]] == statement["text"].strip()
        end = statement["end"]


def test_one_pass_gives_what_the_separate_calls_give(predictor):
    readings = predictor.read_fully(TEXTS, ["food", "lift"])
    assert [reading[:2] for reading in readings] == predictor.read(TEXTS, ["food", "lift"])
    assert [reading.statements for reading in readings] == predictor.statements(TEXTS)
    assert [reading.statements for reading in readings] == list(predictor.statements(iter(TEXTS)))
    for reading in readings:
        assert np.linalg.norm(reading.vectors, axis=1) == pytest.approx([1] * len(reading.statements), abs=1e-5)


def test_the_pipeline_and_int8_agree(starter, predictor):
    assert starter.statements(TEXTS) == approximately(predictor.statements(TEXTS), 0.05)


def test_a_heading_is_read_and_never_quoted(predictor):
    asked = [{"text": "The car park", "heading": heading} for heading in ("What did you dislike?", "Best part")]
    assert [[(one["text"], one["kind"]) for one in own] for own in predictor.statements(asked)] == [
        [("The car park", "problem")],
        [("The car park", "praise")],
    ]
    with pytest.raises(HeatError, match="heading of input 0"):
        predictor.statements({"text": "The car park", "heading": "Why? " * 50})
    with pytest.warns(UserWarning, match="is not read"):
        assert predictor.statements({"text": EXAMPLE, "heading": "?" * 150}) == predictor.statements(EXAMPLE)


def test_a_model_that_cannot_read_statements_says_so(toy, predictor):
    with pytest.raises(HeatError, match="cannot read statements"):
        toy.statements(EXAMPLE)
    with pytest.raises(HeatError, match="takes no aspects"):
        predictor.statements(EXAMPLE, aspects=["food"])


@pytest.mark.parametrize("backend", ["int8", "torch"])
def test_a_remembered_text_is_not_encoded_again_and_gives_the_same(backend, monkeypatch):
    plain = Predictor.load(backend=backend, device="cpu")
    expected, reader, kept = plain(TEXTS, ["food", "cord"]), remembering(plain), []
    reader.statements(TEXTS)
    answer = plain.backend.answer
    monkeypatch.setattr(
        plain.backend, "answer", lambda inputs, aspects: kept.append(inputs.kept_states) or answer(inputs, aspects)
    )
    assert reader(TEXTS, ["food", "cord"]) == approximately(expected, 1e-5)
    assert kept and all(states is not None for states in kept)
