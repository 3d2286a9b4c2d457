"""The network against the paper's equations, worked out again one text at a time with plain loops."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat import HeatConfig, HeatError
from modeling_heat.model.losses.equations import evidence_loss

from ..support import random_model, tiny_encoder_config

TEXTS = [[5, 9, 2, 7, 7, 3], [4, 8], [6, 1, 12, 30]]
ASPECTS, LABELS = [0, 3, 1], [2, 0, 1]
TERMS = [[0, 1, 1, 0, 0, 0], [0, 0], None]  # two words, no term, and unknown
GUIDED = {"aspect_attention": "guided", "location_mask": "sharp", "detects_mentions": True, "tags_terms": True}
MATCHED = GUIDED | {"aspect_attention": "matched", "aspect_encoding": "encoder"}
MATCHED |= {"static_size": 0, "encoder_config": tiny_encoder_config()}
PAPER = {
    "HEAT-BiGRU": {},
    "HEATB-BiGRU": {"aspect_attention": "bernoulli"},
    "HEAT-GRU": {"bidirectional": False},
    "HEATB-GRU": {"aspect_attention": "bernoulli", "bidirectional": False},
    "AT-BiGRU": {"aspect_attention": "none"},
}
VARIANTS = PAPER | {
    "guided": GUIDED,
    "words": GUIDED | {"aspect_encoding": "words", "projection_size": 5},
    "lexical": GUIDED | {"lexical_loss_weight": 0.3},
    "evidence": GUIDED | {"evidence_loss_weight": 0.3},
    "contextual": GUIDED | {"static_size": 0, "encoder_config": tiny_encoder_config()},
    "matched": MATCHED,
    "joined": {"encoder_config": tiny_encoder_config("roberta")},
}


def padded(rows, filler=0, width=None):
    width = width or max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows])


def inputs(model, texts=TEXTS, aspects=ASPECTS, width=None):
    ids = torch.tensor(aspects)
    return {
        "input_ids": padded(texts, width=width),
        "attention_mask": padded([[1] * len(text) for text in texts], width=width),
        "aspect_ids": ids[:, None] + 5 if model.config.aspect_encoding != "table" else ids,
    }


def targets():
    terms = [marks or [-100] * len(text) for marks, text in zip(TERMS, TEXTS, strict=True)]
    return {"labels": torch.tensor(LABELS), "term_labels": padded(terms), "mention_labels": torch.tensor([1, 0, 1])}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def by_hand(model, text, aspect):
    config, w = model.config, {name: value.double().numpy() for name, value in model.state_dict().items()}
    x, T, d = w["tokens.static.weight"][text], len(text), config.hidden_size

    def one_way(prefix, suffix, steps):
        h, states = np.zeros(d), []
        for step in steps:
            i = np.split(w[f"{prefix}.weight_ih_l0{suffix}"] @ step + w[f"{prefix}.bias_ih_l0{suffix}"], 3)
            s = np.split(w[f"{prefix}.weight_hh_l0{suffix}"] @ h + w[f"{prefix}.bias_hh_l0{suffix}"], 3)
            reset, update = sigmoid(i[0] + s[0]), sigmoid(i[1] + s[1])
            h = (1 - update) * np.tanh(i[2] + reset * s[2]) + update * h
            states.append(h)
        return np.array(states)

    def gru(prefix):  # 6, 10
        backward = [one_way(prefix, "_reverse", x[::-1])[::-1]] if config.bidirectional else []
        return np.hstack([one_way(prefix, "", x), *backward])

    def scores(prefix, query, states):  # 7, 11
        W = np.hstack([w[f"{prefix}.query.weight"], w[f"{prefix}.state.weight"]])
        u, b = w[f"{prefix}.score.weight"][0], w[f"{prefix}.query.bias"]
        return np.array([u @ np.tanh(W @ np.concatenate([query, state]) + b) for state in states])

    row = w["aspects.weight"][aspect]
    phi, found = row[:d], {}
    if config.aspect_attention == "none":
        Hs, alpha_a, m = gru("grus.0"), np.zeros(T), np.ones(T)
        alpha_s = softmax(scores("sentiment_scores", phi, Hs))
    else:
        Ha, Hs = gru("grus.0"), gru("grus.1")
        if config.aspect_attention == "guided":
            keys = np.hstack([(x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5), Ha])
            readers = (8 * row[d:-1]).reshape(3, -1)
            where, whether, _ = (keys @ one[:-2] / np.sqrt(keys.shape[1]) + one[-2] for one in readers)
            alpha_a = softmax(where)
            found["mention_logits"] = alpha_a @ whether
        else:
            ga = scores("aspect_scores", phi, Ha)
            alpha_a = sigmoid(ga) if config.aspect_attention == "bernoulli" else softmax(ga)  # 21, 8
        gs = scores("sentiment_scores", np.concatenate([phi, alpha_a @ Ha]), Hs)  # 9
        if config.location_mask == "sharp":
            m = np.array([sum(alpha_a[j] * np.exp(-0.5 * abs(i - j)) for j in range(T)) for i in range(T)])
            alpha_s = softmax(gs + np.log(m))
        else:
            m = np.array([[1 - abs(i - j) / T for j in range(T)] for i in range(T)]) @ alpha_a  # 12, 13
            alpha_s = softmax((m + 0.01 * (config.aspect_attention == "bernoulli")) * gs)  # 14, 22
    logits = w["classifier.weight"] @ np.concatenate([phi, alpha_s @ Hs]) + w["classifier.bias"]  # 15, 16
    return found | {"logits": logits, "aspect_attention": alpha_a, "location_mask": m, "sentiment_attention": alpha_s}


@pytest.mark.parametrize("variant", [*PAPER, "guided"])
def test_outputs_follow_the_equations(variant):
    model = random_model(**VARIANTS[variant])
    with torch.no_grad():
        output = model(**inputs(model))
    for row, (text, aspect) in enumerate(zip(TEXTS, ASPECTS, strict=True)):
        for name, expected in by_hand(model, text, aspect).items():
            if name.endswith(("attention", "mask")):
                expected = np.pad(expected, (0, 6 - len(text)))
            np.testing.assert_allclose(output[name][row], expected, atol=2e-5, err_msg=name)


@pytest.mark.parametrize("variant", ["HEAT-BiGRU", "HEATB-BiGRU"])
@pytest.mark.parametrize("kind", ["paper", "cross_entropy"])
def test_loss_follows_the_equations(variant, kind):
    model = random_model(**VARIANTS[variant], aspect_loss_weight=0.3, sentiment_loss=kind)
    aspect_losses, sentiment_losses = [], []
    for text, aspect, label, marks in zip(TEXTS, ASPECTS, LABELS, TERMS, strict=True):
        own = by_hand(model, text, aspect)
        y, gold, alpha = softmax(own["logits"]), np.eye(3)[label], own["aspect_attention"]
        sentiment_losses.append(-(gold * np.log(y) + (kind == "paper") * (1 - gold) * np.log(1 - y)).sum())  # 19
        if marks and variant == "HEATB-BiGRU":
            aspect_losses.append(-np.log(np.where(marks, alpha, 1 - alpha)).mean())  # 23
        else:
            aspect_losses.append(-np.log(alpha[np.flatnonzero(marks)]).mean() if any(marks or []) else 0)  # 18
    theta = sum(value.square().sum().item() for name, value in model.named_parameters() if "static" not in name)
    expected = 0.3 * np.mean(aspect_losses) + 0.7 * np.mean(sentiment_losses) + 0.001 * theta  # 20
    assert model(**inputs(model), **targets()).loss.item() == pytest.approx(expected, rel=1e-5)


def test_the_lexical_loss_judges_the_attended_words_without_context():
    model = random_model(**VARIANTS["lexical"])
    w, losses = {name: value.numpy() for name, value in model.state_dict().items()}, []
    for text, aspect, label in zip(TEXTS, ASPECTS, LABELS, strict=True):
        x = w["tokens.static.weight"][text]
        pooled = by_hand(model, text, aspect)["sentiment_attention"] @ (x / np.sqrt((x**2).mean(1, keepdims=True)))
        y, gold = softmax(w["lexical_classifier.weight"] @ pooled + w["lexical_classifier.bias"]), np.eye(3)[label]
        losses.append(-np.log(np.where(gold, y, 1 - y)).sum())
    with_it = model(**inputs(model), **targets()).loss.item()
    model.config.lexical_loss_weight = 0.0
    assert with_it - model(**inputs(model), **targets()).loss.item() == pytest.approx(0.15 * np.mean(losses), rel=1e-4)


def test_the_matched_head_and_the_tagger_follow_their_formulas():
    model, text, name = random_model(**MATCHED, extracts_opinions=True), TEXTS[0], [7, 8]
    for parameter in model.guide.parameters(recurse=False):
        torch.nn.init.normal_(parameter, std=0.2)
    w = {key: value.double().numpy() for key, value in model.state_dict().items()}
    with torch.no_grad():
        texts, names = (model.encode(padded([ids]), padded([[1] * len(ids)])) for ids in (text, name))
        output = model(padded([text]), aspect_ids=padded([name], width=5))
    x, Ha, Hs = (states[0].double().numpy() for states in (texts.tokens, texts.aspect_states, texts.sentiment_states))
    q, keys = names.tokens[0].mean(0).numpy() - w["guide.centre"], x + 0.1 * Ha @ w["guide.context.weight"].T
    c = np.array([key @ q / np.linalg.norm(key) / np.linalg.norm(q) for key in keys - w["guide.centre"]])
    log_slope, shift = w["guide.mention_line"]
    np.testing.assert_allclose(output.aspect_attention[0], softmax(10 * c), atol=1e-5)
    np.testing.assert_allclose(
        output.mention_logits, 16 * np.exp(log_slope) * (softmax(10 * c) @ c - 0.4 - shift), 1e-4
    )

    x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    terms, opinions = (
        np.hstack([x, states]) @ w[f"tagger.{layer}.weight"].T + w[f"tagger.{layer}.bias"]
        for layer, states in (("terms", Ha), ("opinions", Hs))
    )
    np.testing.assert_allclose(output.tag_logits[0], np.hstack([terms[:, :2], opinions[:, :2]]), atol=1e-4)
    term_keys, opinion_keys = (part[:, 2:18] + 1j * part[:, 18:] for part in (terms, opinions))
    turns, T = (1 / 300) ** np.linspace(0, 1, 16), len(text)
    links = [
        [(opinion_keys[i] * term_keys[j].conj()) @ np.exp(1j * turns * (i - j)) for j in range(T)] for i in range(T)
    ]
    np.testing.assert_allclose(texts.tagged.link_logits()[0], np.real(links) / 32**0.5, atol=1e-3)


def test_the_evidence_loss_wants_near_words_that_suggest_the_label():
    location, attention = np.array([1.0, 0.6, 0.36]), np.array([0.5, 0.2, 0.3])
    votes = np.array([[0.1, 0.0], [-1.0, 2.0], [0.5, -0.5]])
    near = np.sqrt(location) / np.sqrt(location).sum()
    wanted = location * np.array([softmax(vote)[1] for vote in votes]) ** 6
    expected = -np.log(softmax(4 * near @ votes)[1]) - wanted @ np.log(attention) / wanted.sum()
    arguments = (torch.tensor(one)[None] for one in (attention, location, votes, np.array([0.0, 1.0])))
    assert evidence_loss(*arguments).item() == pytest.approx(expected)


@pytest.mark.parametrize("variant", sorted(VARIANTS.keys() - {"AT-BiGRU"}))
def test_both_attentions_change_with_the_aspect(variant):
    model = random_model(**VARIANTS[variant])
    output = model(**inputs(model, [TEXTS[0]] * 2, [0, 1]))
    for attention in (output.aspect_attention, output.sentiment_attention):
        assert (attention[0] - attention[1]).abs().max() > 1e-3


@pytest.mark.parametrize("variant", VARIANTS)
def test_padding_and_batch_mates_change_nothing(variant):
    model = random_model(**VARIANTS[variant])

    @given(st.lists(st.lists(st.integers(1, 39), min_size=1, max_size=9), min_size=1, max_size=3), st.integers(9, 12))
    @torch.no_grad()
    def check(texts, width):
        together = model(**inputs(model, texts, ASPECTS[: len(texts)], width))
        for name, alone in model(**inputs(model, texts[:1], ASPECTS[:1])).items():
            if name.endswith(("attention", "mask")):
                alone = torch.nn.functional.pad(alone, (0, width - len(texts[0])))
            torch.testing.assert_close(together[name][:1], alone, atol=2e-4, rtol=1e-4)

    check()


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_parameter_gets_a_gradient(variant):
    model = random_model(**VARIANTS[variant], l2_weight=0)
    model(**inputs(model), **targets()).loss.backward()
    assert [name for name, value in model.named_parameters() if value.grad is None or not value.grad.any()] == []


def test_pairs_read_a_text_once_and_equal_separate_calls():
    model, read = random_model(**GUIDED), []
    separate = model(**inputs(model, [TEXTS[0]] * 3)).logits
    model.tokens.register_forward_hook(lambda _, arguments, output: read.append(len(output)))
    pairs = torch.tensor([[0, aspect, aspect] for aspect in range(3)])
    torch.testing.assert_close(model(**inputs(model, TEXTS[:1]), pairs=pairs).logits, separate)
    assert read == [1]


def test_the_label_set_is_a_setting():
    model = random_model(id2label={0: "bad", 1: "good"})
    assert model(**inputs(model)).logits.shape == (3, 2)
    assert HeatConfig().labels == ["negative", "neutral", "positive"]


def test_a_missing_aspect_is_explained():
    with pytest.raises(HeatError, match=r"tokenizer\(texts, aspects\)"):
        random_model()(padded(TEXTS))


@pytest.mark.parametrize(
    "setting", [{"aspect_attention": "hard"}, {"hidden_size": 0}, {"dropout": 2}, {"detects_mentions": True}]
)
def test_settings_that_cannot_work_are_refused(setting):
    with pytest.raises(HeatError, match=f"{next(iter(setting))} is .*; expected"):
        HeatConfig(**setting)
