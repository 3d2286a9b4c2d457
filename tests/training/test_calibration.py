import numpy as np
import pytest

from modeling_heat import evaluate, load, train
from modeling_heat.training.calibration import best_scale, best_threshold

from ..support import toy_rows, write_csv


def test_the_temperature_that_made_the_labels_is_recovered():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, (5000, 3))
    gold = (0.5 * logits + random.gumbel(size=logits.shape)).argmax(1)
    assert best_scale(logits, gold) == pytest.approx(0.5, abs=0.03)


def test_the_threshold_separates_the_classes():
    assert best_threshold(np.array([0.1, 0.27, 0.32, 0.9]), np.array([False, False, True, True])) == 0.3


def test_an_adapted_threshold_stays_unless_the_gain_is_clear():
    scores, gold = np.array([0.42, *[0.1] * 30, *[0.9] * 30]), np.array([True, *[False] * 30, *[True] * 30])
    assert best_threshold(scores, gold) == 0.4 and best_threshold(scores, gold, usual=0.5, caution=0.3) == 0.5


def test_training_leaves_scores_as_sure_as_the_model_is_right(trained, toy_file, tmp_path):
    """A third of the validation labels are wrong, and the weights are given no time to move."""
    wrong = {"positive": "negative", "negative": "neutral", "neutral": "positive"}
    rows = [row[:3] for row in toy_rows(90, seed=5)]
    rows = [(text, aspect, label if index % 3 else wrong[label]) for index, (text, aspect, label) in enumerate(rows)]
    noisy = write_csv(tmp_path / "noisy.csv", [("text", "aspect", "label"), *rows])
    train(toy_file, tmp_path / "m", model=trained("static"), validation_file=noisy, max_steps=1, learning_rate=1e-9)

    before, after = evaluate(noisy, trained("static")), evaluate(noisy, tmp_path / "m")
    assert after["accuracy"] == before["accuracy"] and after["loss"] < before["loss"] / 2
    items = [{"text": text, "aspects": [aspect]} for text, aspect, _ in rows]
    sure = [np.mean([row[0]["score"] for row in load(name)(items)]) for name in (trained("static"), tmp_path / "m")]
    assert abs(sure[1] - after["accuracy"]) < abs(sure[0] - before["accuracy"]) - 0.05
