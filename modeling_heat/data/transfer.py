"""Readers of the transfer suite: six products on which a model is measured and never trained.

Each has a validation half, for choosing settings, and a test half. Aspects have names that a user might type.
"""

import ast
import csv
import re
from collections.abc import Iterable, Sequence

from .examples import POLARITIES, Example, opinion
from .open_corpora import Fetch, Splits, detokenize, example, numbered_lines

_APP_ASPECTS = {
    "account-access": "account access",
    "speed": "delivery speed",
    "discounts-promotions": "discounts",
    "ease-of-use": "ease of use",
    "attitude-of-staff": "staff attitude",
    "price-value-for-money": "value for money",
}
_APP_TEXTS = 1000  # of each half
_SHOE_ASPECTS = {
    "appearance#color": "colour",
    "performance#comfort": "comfort",
    "performance#durability": "durability",
    "performance#sizing/fit": "fit",
    "performance#support/stability": "support",
    "cost/value": "value",
}
_RENAMED = {"Size_Fit": "size", "Feel_Comfort": "feel"}


def labelled_example(
    name: str, text: str, verdicts: Iterable[tuple[str | None, str | None]], asked: Sequence[str]
) -> Example:
    """An aspect with conflicting labels counts as mentioned, with no label."""
    labels: dict[str | None, set[str | None]] = {}
    for aspect, label in verdicts:
        labels.setdefault(aspect, set()).add(label)
    opinions = [
        opinion(aspect, labels[aspect].pop() if len(labels[aspect]) == 1 else None)
        for aspect in asked
        if aspect in labels
    ]
    return example(name, text, opinions, [aspect for aspect in asked if aspect not in labels])


def read_apps(fetch: Fetch) -> Splits:
    with fetch("transfer/fabsa.csv").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["id"][::-1])
    splits: Splits = {"validation": [], "test": []}
    for row in rows:
        half = splits["test" if int(row["id"]) % 2 else "validation"]
        parts = [label.split(".") for label in ast.literal_eval(row["labels"])]
        verdicts = [(_APP_ASPECTS.get(category), POLARITIES[int(sign) + 1]) for _, category, sign in parts]
        if len(half) < _APP_TEXTS:
            half.append(labelled_example(row["id"], row["text"], verdicts, list(_APP_ASPECTS.values())))
    return splits


def read_shoes(fetch: Fetch) -> Splits:
    def read(file: str) -> list[Example]:
        examples = []
        for number, line in numbered_lines(fetch(f"transfer/shoes-{file}.txt")):
            tokenised, labels = line.rsplit("####", 1)
            verdicts = [(_SHOE_ASPECTS.get(category), label) for _, category, label, *_ in ast.literal_eval(labels)]
            text = detokenize(tokenised.split())[0]
            examples.append(labelled_example(f"{file}:{number}", text, verdicts, list(_SHOE_ASPECTS.values())))
        return examples

    return {"validation": read("train"), "test": read("dev") + read("test")}


def read_oposum(fetch: Fetch, product: str) -> Splits:
    """The files hold clauses, which are joined up to a sentence's end. They give no polarity."""

    def read(file: str) -> list[Example]:
        header, *reviews = fetch(f"transfer/{product}-{file}.asp").read_text(encoding="utf-8").strip().split("\n\n")
        names = [_RENAMED.get(name, name.replace("_", " ").lower()) for name in header.split("|")]
        asked, examples = [name for name in names if name != "none"], []
        for review in reviews:
            review_id, *lines = review.splitlines()
            clauses, verdicts = [], []
            for position, line in enumerate(lines, 1):
                clause, _, numbers = line.rpartition("\t")
                clauses.append(clause.strip())
                verdicts += [(names[int(number)], None) for number in numbers.split()]
                if re.search(r"[.!?]$", clauses[-1]) or position == len(lines):
                    examples.append(labelled_example(f"{review_id}:{position}", " ".join(clauses), verdicts, asked))
                    examples[-1]["group"] = review_id
                    clauses, verdicts = [], []
        return examples

    return {"validation": read("dev"), "test": read("test")}
