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

import numpy as np

from modeling_heat import Predictor, train
from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import Example
from modeling_heat.evaluation.scoring import score

from .results import ROOT, read, record
from .transfer_suite import f1, load_domain, mention_scores, mentioned

ADAPTED_TO = ("apps", "shoes")
RUNS = [f"complaints/{name}/{seed}" for seed in range(3) for name in ("apps", "rest14")]
RUNS += [f"labels/{domain}/0" for domain in ADAPTED_TO]
RUNS += [f"corpus/{name}/0" for name in ("rest14", "rest15", "rest16", "lapt15")]
CORPUS_SETTINGS: dict[str, Any] = {"num_train_epochs": 3, "encoder_learning_rate": 1e-4, "learning_rate": 1e-3}
TEXTS, COMPLAINTS, COMPARED_REVIEWS = 300, 120, 100
OTHER_PRODUCT = "headsets"
_TUNING_TEXTS = 500


def draw(kind: str, examples: Sequence[Example], seed: int) -> list[Example]:
    shuffled = Random(seed).sample(examples, len(examples))
    if kind == "labels":
        return shuffled[:TEXTS]

    def all_labelled(label: str) -> list[Example]:
        return [example for example in shuffled if {opinion["label"] for opinion in example["opinions"]} == {label}]

    return all_labelled("negative")[:COMPLAINTS] + all_labelled("positive")[:1]


def write_labels(path: Path, examples: Sequence[Example], aspects: Sequence[str]) -> Path:
    """With a column for each aspect, as analysts keep them. A mention with mixed opinions is written as neutral."""
    labels = {
        example["text"]: {one["aspect"]: one["label"] or "neutral" for one in example["opinions"]}
        for example in examples
    }
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([text, *(own.get(aspect, "") for aspect in aspects)] for text, own in labels.items())
        csv.writer(file).writerows([["text", *aspects], *rows])
    return path


def figures(model: Any, examples: Sequence[Example], tune: bool) -> dict[str, float]:
    """On the domain's own texts, and on what its labels did not teach."""
    predictor, split = Predictor.load(model, backend="torch"), "validation" if tune else "test"
    scores, elsewhere = score(predictor, examples), load_domain(OTHER_PRODUCT)
    texts = getattr(elsewhere, split)
    found = mention_scores(predictor, texts, elsewhere.aspects) >= predictor.settings.mention_threshold
    return {
        "detection_f1": scores["detection_f1"],
        "accuracy": scores["accuracy"],
        "other_product_f1": f1(found, mentioned(texts, elsewhere.aspects)),
    }


def statements_kept(base: Any, adapted: Any) -> dict[str, float]:
    """How far the adapted model reads the example file's statements as its base does."""
    with (ROOT / "examples" / "reviews.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["review"] for row in csv.DictReader(file)][:COMPARED_REVIEWS]

    def vectors(model: Any) -> dict[tuple[Any, ...], np.ndarray]:
        return {
            (review, one["start"], one["end"], one["kind"]): vector
            for review, reading in enumerate(Predictor.load(model, backend="torch").read_fully(texts, []))
            for one, vector in zip(reading.statements, reading.vectors, strict=True)
        }

    before, after = vectors(base), vectors(adapted)
    same = before.keys() & after.keys()
    return {"statements": len(same) / len(before), "cosine": mean(float(before[key] @ after[key]) for key in same)}


def measure(key: str, model: str, tune: bool, settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    kind, name, seed = key.split("/")
    settings, started = {"model": model, "seed": int(seed), **settings}, time.perf_counter()
    if kind == "corpus":
        run = train(name, folder, skip_test=tune, **CORPUS_SETTINGS | settings)
        assert run is not None
        split, seconds = "validation" if tune else "test", time.perf_counter() - started
        before, after = ({"accuracy": run.scores[part]["accuracy"]} for part in (f"{split}_before", split))
        return {"before": before, "after": after, "seconds": seconds}

    data = load_domain(name) if name in ADAPTED_TO else load_corpus(name)
    pool = data.train + data.validation
    chosen = draw(kind, pool, int(seed))
    train(write_labels(folder / "labels.csv", chosen, data.aspects), folder, **settings)
    seconds, taught = time.perf_counter() - started, {example["text"] for example in chosen}
    held_out = [example for example in pool if example["text"] not in taught][:_TUNING_TEXTS] if tune else data.test
    before, after = (figures(each, held_out, tune) for each in (model, folder))
    return {"before": before, "after": after, "kept": statements_kept(model, folder), "seconds": seconds}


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
