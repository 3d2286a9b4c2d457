"""Teaching the opinion tagger and the statement tagger."""

import numpy as np
import pytest
import torch
from scipy.special import softmax
from scipy.stats import entropy
from torch.nn import functional as F

from modeling_heat import HeatError, Predictor, load, train
from modeling_heat.data.marked import MarkedText, Remark
from modeling_heat.inference.names import Aspect
from modeling_heat.model.losses.equations import UNKNOWN
from modeling_heat.model.losses.objective import Targets, _statement_loss, rival_losses
from modeling_heat.model.packing import packed_states
from modeling_heat.model.states import Stated
from modeling_heat.training.lessons import Lesson, LessonCollator, Question, Score

from ..support import EXAMPLE, OPINIONS, ROOT, read_csv, toy_rows, write_csv

PRAISE = Remark(("lid",), "positive", (0, 8), ((5, 8),), ((0, 4),), "praise", vector=np.ones(192))
PROBLEM = Remark(("price",), "negative", (10, 18), (), ((10, 18),), "problem")
TEXT = MarkedText("Neat lid. Too dear.", (PRAISE, PROBLEM), complete=True, has_statements=True)


def batch_of(starter, text, *questions):
    return LessonCollator(starter.tokenizer, starter.model.config)([[Lesson(text, list(questions))]])


def test_each_sentence_is_taught_its_own_verdict(starter):
    batch = batch_of(starter, TEXT, Question(Aspect("price"), [PROBLEM]))  # [CLS] neat lid . too dear . [SEP]
    assert batch["spans"].tolist() == [[0, 4], [4, 8]] and batch["mention_labels"].tolist() == [0, 1]
    assert batch["labels"].tolist() == [[0, 0, 0], [1, 0, 0]] and batch["link_labels"][0].nonzero().tolist() == [[1, 2]]
    assert batch["tag_labels"][0].nonzero().tolist() == [[1, 2], [1, 3], [2, 0], [2, 1], [4, 2], [4, 3], [5, 2]]
    assert batch["relevance_labels"][1].tolist() == [UNKNOWN, 0, 0, UNKNOWN, 1, 1, UNKNOWN, UNKNOWN]
    assert batch["statement_labels"][0, 1:7, :4].argmax(1).tolist() == [3, 3, 0, 1, 1, 0]
    assert batch["statement_labels"][0, 1:7, 4].tolist() == [1, 0, 0, 1, 0, 0]
    assert batch["statement_spans"].tolist() == [[0, 1, 3]]


def test_a_teachers_scores_are_taught_as_they_are_under_any_heading(starter):
    scored = Question(Aspect("cost"), scores=[Score((10, 19), 0.75, [0.5, 0.25, 0.25])])
    batch = batch_of(starter, MarkedText(TEXT.text, unmarked=((0, 19),), heading="Your view"), scored)
    assert starter.tokenizer.decode(batch["input_ids"][0, 1:5]) == "your view : neat"
    assert batch["mention_labels"].tolist() == [0, 0.75] and batch["labels"][1].tolist() == [0.5, 0.25, 0.25]
    assert (batch["statement_labels"] == UNKNOWN).all() and (batch["tag_labels"][0, 4:10] == UNKNOWN).all()


def test_the_statement_loss_is_its_formula():
    logits, vectors = torch.zeros(1, 3, 6), torch.tensor([[[1.0, 0], [0, 1], [5, 5]]])
    tags = torch.tensor([[[0, 1, 0, 0, 1, 0], [1, 0, 0, 0, 0, UNKNOWN], [UNKNOWN] * 6]], dtype=torch.float)
    targets = Targets(*[None] * 7, tags, torch.tensor([[0, 0, 2]]), torch.tensor([[2.0, 0]]), None)
    expected = 0.2 * 2 * np.log(4) + 0.8 * 2 * np.log(2) + 0.1 * np.log(2) + 12 * (1 - 0.5**0.5)
    assert _statement_loss(Stated(logits, vectors), targets, 12).item() == pytest.approx(expected)


def test_telling_a_vector_from_its_rivals_is_a_divergence_of_softmaxes():
    random = torch.Generator().manual_seed(0)
    vectors, wanted, rivals = (F.normalize(torch.randn(rows, 5, generator=random)) for rows in (3, 3, 7))
    found, expected = softmax(vectors @ rivals.T / 0.07, axis=1), softmax(wanted @ rivals.T / 0.05, axis=1)
    assert rival_losses(vectors, wanted, rivals).numpy() == pytest.approx(entropy(expected, found, axis=1), rel=1e-3)


@pytest.mark.parametrize("kind", ["matched", "contextual"])
def test_packing_gives_the_encoders_own_states(kind, trained):
    absa, texts = load(trained(kind), device="cpu"), ["great", EXAMPLE, "the soup", "awful", "the bill is poor"]
    ids, mask = absa.tokenizer(texts, padding=True, return_tensors="pt").values()
    with torch.no_grad():
        packed, padded = packed_states(absa.model.tokens.encoder, ids, mask), absa.model.tokens(ids, mask)
    torch.testing.assert_close(packed[mask > 0], padded[mask > 0], atol=1e-4, rtol=0)


def triples(count, seed):
    """Toy reviews as lines of ASTE triples, and what each holds."""
    said = {}
    for text, _, label, term in toy_rows(count, seed):
        words = text.lower().replace(",", " ,").replace(".", " .").split()
        said.setdefault(" ".join(words), []).append(([words.index(term)], [words.index(term) + 2], label[:3].upper()))
    return said


def test_train_teaches_a_new_model_terms_and_opinions(encoders, tmp_path):
    taught = triples(300, seed=0)
    (file := tmp_path / "triples.txt").write_text("".join(f"{text}####{own}\n" for text, own in taught.items()))
    config = {"aspect_attention": "matched", "aspect_encoding": "encoder", "extracts_opinions": True, "hidden_size": 12}
    settings = {"frozen_layers": 0, "encoder_learning_rate": 0.003, "learning_rate": 0.02, "bf16": False}
    settings |= {"num_train_epochs": 6, "eval_strategy": "no", "save_strategy": "no"}
    run = train(file, tmp_path / "m", recipe="accurate", encoder=str(encoders["bert"]), config=config, **settings)

    unseen = {text: own for text, own in triples(80, seed=5).items() if text not in taught}
    labels, right = {word: label for label, words in OPINIONS.items() for word in words}, 0
    for (text, own), found in zip(unseen.items(), load(run.folder).extract(list(unseen)), strict=True):
        words = text.split()
        wanted = [(words[term], words[phrase], labels[words[phrase]]) for (term,), (phrase,), _ in own]
        right += wanted == [
            (one["term"] and one["term"]["text"], one["opinion"]["text"], one["label"]) for one in found
        ]
    assert len(unseen) > 30 and right >= 0.8 * len(unseen)


def test_a_new_model_cannot_be_given_a_statement_head_that_nothing_teaches(toy_file, tmp_path):
    with pytest.raises(HeatError, match="cannot teach statements"):
        train(toy_file, tmp_path / "m", recipe="fast", config={"statement_size": 8})


@pytest.mark.slow
def test_an_adapted_starter_keeps_its_statements_and_their_vectors(tmp_path):
    complaints = [(text, aspect, label) for text, aspect, label, _ in toy_rows(400) if label == "negative"][:40]
    run = train(write_csv(tmp_path / "own.csv", [("text", "aspect", "label"), *complaints]), tmp_path / "m")
    texts = [row["review"] for row in read_csv(ROOT / "examples/reviews.csv")][:60]
    before, after = (Predictor.load(model, backend="torch").read_fully(texts, []) for model in (None, run.folder))

    def spans(reading):
        return [(one["start"], one["end"], one["kind"]) for one in reading.statements]

    same = [(old, new) for old, new in zip(before, after, strict=True) if spans(old) == spans(new)]
    assert len(same) >= 0.8 * len(texts)
    assert np.concatenate([(old.vectors * new.vectors).sum(1) for old, new in same]).mean() > 0.95
