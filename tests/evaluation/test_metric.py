import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from modeling_heat.evaluation.metric import AspectSentimentMetric

label = st.sampled_from(["negative", "neutral", "positive"])


def rows(*columns):
    return [dict(zip(("label", "mentioned", "terms"), row, strict=True)) for row in zip(*columns, strict=True)]


@given(st.lists(st.tuples(label, label, st.booleans(), st.booleans()), max_size=20))
def test_figures_match_scikit_learn(drawn):
    ours, gold, found, mentioned = zip(*drawn, ("neutral", "positive", True, False), strict=True)
    unknown = [None] * len(gold)
    result = AspectSentimentMetric().compute(
        predictions=rows(ours, found, unknown), references=rows(gold, mentioned, unknown)
    )
    report = metrics.classification_report(gold, ours, output_dict=True, zero_division=0)
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(gold, ours))
    assert result["macro_f1"] == pytest.approx(report["macro avg"]["f1-score"])
    assert result["detection_f1"] == pytest.approx(metrics.f1_score(mentioned, found, zero_division=0))
    for name, figures in result["per_class"].items():
        assert list(figures.values()) == pytest.approx(list(report[name].values()))


def test_term_f1_is_exact_match_and_skips_unknown_terms():
    same = ["positive"] * 3, [True] * 3
    predictions = rows(*same, [[[0, 4], [6, 9]], [[0, 2]], [[1, 2]]])
    references = rows(*same, [[[0, 4], [6, 10]], [], None])
    result = AspectSentimentMetric().compute(predictions=predictions, references=references)
    assert (result["term_precision"], result["term_recall"], result["term_f1"]) == pytest.approx((1 / 3, 1 / 2, 0.4))
