import numpy as np
import pytest

from modeling_heat.training.calibration import best_scale, best_threshold


def test_the_temperature_that_made_the_labels_is_recovered():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, (5000, 3))
    gold = (0.5 * logits + random.gumbel(size=logits.shape)).argmax(1)
    assert best_scale(logits, gold) == pytest.approx(0.5, abs=0.03)


def test_the_threshold_separates_the_classes():
    assert best_threshold(np.array([0.1, 0.27, 0.32, 0.9]), np.array([False, False, True, True])) == 0.3
