"""Train the grid behind the accuracy tables: python -m scripts.benchmarks.accuracy [PATTERN ...]

Finished runs are skipped and an interrupted one goes on. Start it once for each core to share the work.
"""

import argparse
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from typing import Any, NamedTuple

import torch
from filelock import FileLock, Timeout

from modeling_heat import load
from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import Example
from modeling_heat.evaluation.scoring import ask
from modeling_heat.training.recipe import load_recipe
from modeling_heat.training.run import train

from .results import WORK, read, record

SEMEVAL = ("rest14", "rest15", "rest16", "lapt15")
REVIEWS = ("rest15-reviews", "rest16-reviews", "lapt15-reviews")
LANGUAGES = ("phone16-zh", "rest16-es")
PAPER_MODELS: dict[str, dict[str, Any]] = {
    "AT-BiGRU": {"aspect_attention": "none"},
    "HEAT-BiGRU": {"aspect_attention": "softmax", "aspect_loss_weight": 0.3},  # equation 18 is larger than 23
    "HEATB-BiGRU": {},
}
WHOLE_REVIEWS = {"per_device_train_batch_size": 8, "num_train_epochs": 12}  # there are few, and too long to join
EXAMPLE = "The tastes are great, but the service is dreadful"
DEFAULT_SEED = 42
# The ablations vary the head alone, so they train on the corpus as it is, without `fast`'s supervision.
PLAIN_TRAINING = {"metric_for_best_model": "overall"}
ABLATIONS: dict[str, dict[str, Any]] = {
    "no-aspect-attention": {"aspect_attention": "none", "location_mask": "none"},
    "unguided-paper-mask": {"aspect_attention": "softmax", "location_mask": "paper"},
    "guided-no-mask": {"aspect_attention": "guided", "location_mask": "none"},
    "guided-paper-mask": {"aspect_attention": "guided", "location_mask": "paper"},
    "no-lexical-loss": {"lexical_loss_weight": 0.0},
    "whole-head": {},
}
MULTILINGUAL = {
    "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "encoder_learning_rate": 8e-5,
    "frozen_layers": 4,
}
KEPT = ("fast/rest14/0", "accurate/rest14/0")  # the speed benchmark times these models
FIGURES = ("accuracy", "macro_f1", "detection_f1", "term_f1")


class Run(NamedTuple):
    system: str
    dataset: str
    seed: int
    recipe: str
    changes: dict[str, Any] = {}
    binary: bool = False

    @property
    def key(self) -> str:
        return f"{self.system}/{self.dataset}{'-binary' * self.binary}/{self.seed}"


def grid() -> Iterator[Run]:
    for seed in range(3):
        for dataset in (*SEMEVAL, "mams"):
            yield Run("fast", dataset, seed, "fast")
            if seed == 0 or dataset == "rest14":
                yield Run("accurate", dataset, seed, "accurate")
        for system, settings in PAPER_MODELS.items():
            for dataset in (*SEMEVAL, "mams"):
                yield Run(system, dataset, seed, "paper", {"model": settings})
        for dataset in SEMEVAL:
            yield Run("HEATB-BiGRU", dataset, seed, "paper", binary=True)
        for dataset in REVIEWS:
            yield Run("HEATB-BiGRU", dataset, seed, "paper", {"training": WHOLE_REVIEWS})
        for system, settings in ABLATIONS.items():
            changes = {"model": {**settings, "word_dropout": 0.0}, "training": PLAIN_TRAINING, "supervision": {}}
            yield Run(system, "mams", seed, "fast", changes)
    yield Run("no-flags", "rest14", DEFAULT_SEED, "fast")
    for dataset in LANGUAGES:
        yield Run("multilingual", dataset, 0, "accurate", MULTILINGUAL)


def on_disagreeing(absa: Any, examples: Sequence[Example]) -> dict[str, int]:
    """How many opinions are judged right, in the texts that hold different labels."""
    mixed = [example for example in examples if len({known["label"] for known in example["opinions"]} - {None}) > 1]
    hits = [result["label"] == gold["label"] for result, gold in ask(absa, mixed) if gold and gold["label"]]
    return {"right": sum(hits), "opinions": len(hits)}


@torch.no_grad()
def on_example(absa: Any) -> dict[str, Any]:
    """For each aspect of the paper's example: the result, and both attentions over the tokens."""
    aspects = ["food", "service"]
    encoding = absa.tokenizer([EXAMPLE] * len(aspects), aspects, return_tensors="pt")
    output = absa.model(**encoding)
    return {
        result["aspect"]: {
            "label": result["label"],
            "terms": [span["text"] for span in result["terms"]],
            "evidence": [span["text"] for span in result["evidence"]],
            "tokens": encoding.tokens(row),
            "aspect_attention": output.aspect_attention[row].tolist(),
            "sentiment_attention": output.sentiment_attention[row].tolist(),
        }
        for row, result in enumerate(absa(EXAMPLE, aspects))
    }


def measure(run: Run) -> None:
    data = load_corpus(run.dataset, binary=run.binary)
    recipe = load_recipe(run.recipe).updated(**run.changes).updated(training={"seed": run.seed})
    outcome = train(data, recipe, WORK / run.key, overwrite=True)
    assert outcome is not None
    seen, asked = (
        [o["label"] for e in split for o in e["opinions"] if o["label"]] for split in (data.train, data.test)
    )
    figures = {
        split: {name: scores[name] for name in FIGURES if name in scores} for split, scores in outcome["scores"].items()
    }
    majority = asked.count(Counter(seen).most_common(1)[0][0]) / len(asked)
    costs = {"seconds": outcome["seconds"], "threads": torch.get_num_threads()}
    if run.recipe == "paper":
        absa = load(WORK / run.key, backend="torch", device="cpu")
        figures["disagreeing"] = on_disagreeing(absa, data.test)
        if run.key.startswith(("HEAT-BiGRU/rest14/", "HEATB-BiGRU/rest14/")):
            figures["example"] = on_example(absa)
    record("accuracy", run.key, {**figures, "majority": majority, **costs})
    if run.key not in KEPT:
        shutil.rmtree(WORK / run.key)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of system/dataset/seed, such as 'fast/rest14/*'")
    for pattern in parser.parse_args().patterns:
        for run in grid():
            if fnmatch(run.key, pattern):
                try:
                    with FileLock(WORK / f"{run.key}.lock", blocking=False):
                        if run.key not in read("accuracy"):
                            measure(run)
                except Timeout:
                    continue  # another process has this run


if __name__ == "__main__":
    main()
