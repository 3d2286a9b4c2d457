"""What a run tells its user about their labels, and about whether adapting helped."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import mean
from typing import Any

from ..data.examples import Example, LabelledData

ONE_SIDED = 0.8  # labels are one-sided if the commonest has more than this share
FEW_OPINIONS = 100
FEW_EXAMPLES = 10  # of a label, or of an aspect
_LISTED = 50


def label_counts(examples: Iterable[Example]) -> Counter[str]:
    return Counter(opinion["label"] for example in examples for opinion in example["opinions"] if opinion["label"])


def _aspect_counts(examples: Iterable[Example]) -> Counter[str]:
    return Counter(opinion["aspect"] for example in examples for opinion in example["opinions"])


def is_one_sided(counts: Counter[str]) -> bool:
    return max(counts.values(), default=0) > ONE_SIDED * counts.total()


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in list(counts)[:_LISTED])


def inventory(data: LabelledData) -> Iterator[str]:
    """Lines that count the aspects and labels, so that the user sees at once if a column or a spelling was misread."""
    examples = data.train + data.validation
    for kind, counts in (("aspects", _aspect_counts(examples)), ("labels", label_counts(examples))):
        yield f"{len(counts)} {kind}: {_listed(counts.most_common())}"


def label_warnings(data: LabelledData) -> Iterator[str]:
    examples = data.train + data.validation
    labels, aspects = label_counts(examples), _aspect_counts(examples)
    if is_one_sided(labels):
        ((commonest, count),) = labels.most_common(1)
        yield (
            f"The labels are one-sided: {count} of {labels.total()} are {commonest}. Always saying {commonest} would "
            "score as well on them, so validation accuracy says little. Label texts with other opinions too."
        )
    if labels.total() < FEW_OPINIONS:
        yield f"There are only {labels.total()} labels: too few to learn much, or to measure it. Aim for 300 texts."
    for kind, counts, names in (("labels", labels, data.labels), ("aspects", aspects, data.aspects)):
        if few := [(name, counts[name]) for name in names if counts[name] < FEW_EXAMPLES]:
            yield f"Too few examples to learn these {kind} from: {_listed(few)}. Give each {FEW_EXAMPLES} or more."


def deciding_figures(scores: dict[str, Any], one_sided: bool) -> list[str]:
    """The metrics used to compare models. Accuracy is left out for one-sided labels, where it rewards a bias."""
    if "detection_f1" not in scores:
        return ["accuracy"]
    return ["detection_f1"] if one_sided else ["accuracy", "detection_f1"]


def overall(scores: dict[str, Any], one_sided: bool) -> float:
    return mean(scores[name] for name in deciding_figures(scores, one_sided))


def comparison_warnings(scores: dict[str, dict[str, Any]], one_sided: bool) -> Iterator[str]:
    """Warn if adapting did not help. The test split is preferred, as validation data chose the epoch."""
    split = "test" if "test" in scores else "validation"
    before, after = scores[f"{split}_before"], scores[split]
    if overall(after, one_sided) <= overall(before, one_sided):
        changes = " and ".join(
            f"{name.replace('_f1', ' F1')} went from {100 * before[name]:.1f} to {100 * after[name]:.1f}"
            for name in deciding_figures(after, one_sided)
        )
        yield (
            f"The adapted model is no better than the one that it started from: on the {split} texts, {changes}. "
            "Keep the earlier model, or label more texts."
        )
