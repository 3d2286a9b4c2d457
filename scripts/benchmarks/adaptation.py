"""What adapting the starter gains and keeps: python -m scripts.benchmarks.adaptation [PATTERN ...] [--tune]

A run is `labels/DOMAIN/SEED`, `complaints/DOMAIN/SEED` or `corpus/NAME/SEED`. Those in `adaptation.json` are skipped.
"""

import argparse
import csv
import json
import tempfile
import time
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from modeling_heat import Predictor, train
from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import Example
from modeling_heat.evaluation.scoring import ask, score

from .results import read, record
from .transfer_suite import DOMAINS, f1, load_domain, mention_scores, mentioned, triple_f1

ADAPTED_TO = ("apps", "shoes")
RUNS = [f"{kind}/{domain}/{seed}" for seed in range(3) for kind in ("labels", "complaints") for domain in ADAPTED_TO]
RUNS += [f"corpus/{name}/{seed}" for seed in range(3) for name in ("rest14", "mams")]
CORPUS_SETTINGS: dict[str, dict[str, Any]] = {  # these have ten times the texts that the recipe suits
    "rest14": {"num_train_epochs": 3, "encoder_learning_rate": 1e-4, "learning_rate": 1e-3},
    "mams": {"num_train_epochs": 3, "encoder_learning_rate": 3e-4, "learning_rate": 3e-3},
}
TEXTS, COMPLAINTS, EXTRACTED_REVIEWS = 300, 120, 150


def draw(kind: str, examples: Sequence[Example], seed: int) -> list[Example]:
    shuffled = Random(seed).sample(examples, len(examples))
    if kind == "labels":
        return shuffled[:TEXTS]

    def all_labelled(label: str) -> list[Example]:
        return [example for example in shuffled if {opinion["label"] for opinion in example["opinions"]} == {label}]

    return all_labelled("negative")[:COMPLAINTS] + all_labelled("positive")[:1]


def write_labels(path: Path, examples: Sequence[Example]) -> Path:
    """As a long table. A mention with mixed opinions has no label, and is written as neutral."""
    rows = {(example["text"], aspect): "none" for example in examples for aspect in example["absent"]}
    for example in examples:
        rows |= {(example["text"], said["aspect"]): said["label"] or "neutral" for said in example["opinions"]}
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "aspect", "label"), *((*key, label) for key, label in rows.items())])
    return path


def figures(model: Any, examples: Sequence[Example], tune: bool) -> dict[str, float]:
    """On the domain's own texts, and on what its labels did not teach."""
    predictor, split = Predictor.load(model, backend="torch"), "validation" if tune else "test"
    scores, elsewhere = score(predictor, examples), []
    for domain in (load_domain(name) for name in DOMAINS if name not in ADAPTED_TO):
        texts = getattr(domain, split)
        found = mention_scores(predictor, texts, domain.aspects) >= predictor.settings.mention_threshold
        elsewhere.append(f1(found, mentioned(texts, domain.aspects)))
    outcomes = ask(predictor, [{**example, "absent": []} for example in examples])
    reviews = Random(0).sample(getattr(load_corpus("dmaste"), split), EXTRACTED_REVIEWS)
    return {
        "detection_f1": scores["detection_f1"],
        "accuracy": scores["accuracy"],
        "other_products_f1": mean(elsewhere),
        "own_opinion": mean(
            any(opinion["label"] == gold["label"] for opinion in result["opinions"])
            for result, gold in outcomes
            if gold and gold["label"]
        ),
        "triple_f1": triple_f1(predictor, reviews)["overlap"],
    }


def measure(key: str, model: str, tune: bool, settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    kind, name, seed = key.split("/")
    settings, started = {"model": model, "seed": int(seed), **settings}, time.perf_counter()
    if kind == "corpus":
        run = train(name, folder, skip_test=tune, **CORPUS_SETTINGS[name] | settings)
        assert run is not None
        split, seconds = "validation" if tune else "test", time.perf_counter() - started
        before, after = ({"accuracy": run.scores[part]["accuracy"]} for part in (f"{split}_before", split))
        return {"before": before, "after": after, "seconds": seconds}

    domain = load_domain(name)
    chosen = draw(kind, domain.validation, int(seed))
    train(write_labels(folder / "labels.csv", chosen), folder, **settings)
    seconds, taught = time.perf_counter() - started, {example["text"] for example in chosen}
    held_out = [example for example in domain.validation if example["text"] not in taught] if tune else domain.test
    return {"before": figures(model, held_out, tune), "after": figures(folder, held_out, tune), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--tune", action="store_true", help="score what is left of the dev halves, and record nothing")
    parser.add_argument("--model", default="starter")
    parser.add_argument("--settings", type=json.loads, default={}, help="for `train`, as JSON")
    args = parser.parse_args()
    for key in RUNS:
        if any(fnmatch(key, pattern) for pattern in args.patterns) and (args.tune or key not in read("adaptation")):
            with tempfile.TemporaryDirectory() as scratch:
                result = measure(key, args.model, args.tune, args.settings, Path(scratch))
            print(key, json.dumps(result), flush=True)
            if not args.tune:
                record("adaptation", key, result)


if __name__ == "__main__":
    main()
