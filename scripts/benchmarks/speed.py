"""Time every contender from strings to finished results: python -m scripts.benchmarks.speed

Each runs in a process of its own, on one core and then on all. Needs Linux, an idle machine, and the model that
`python -m scripts.benchmarks.accuracy fast/rest14/0` keeps.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

import modeling_heat
from modeling_heat.data.corpora import load_corpus
from modeling_heat.storage.folders import STARTER

from .results import ROOT, WORK, processor, record

FAST = WORK / "fast/rest14/0"
FIVE = ["food", "service", "price", "ambience", "anecdotes/miscellaneous"]
MORE = (
    "drinks location wine dessert pizza sushi seafood portions menu music view parking cleanliness reservation "
    "delivery coffee bread breakfast seating noise bar salad steak pasta restroom"
)
ROUND_SECONDS = 1.5
ROUNDS = 3
CONTENDERS = (
    "cross-encoder/torch",
    "cross-encoder/int8",
    "starter/int8",
    "fast/onnx",
    "starter/torch",
    "fast/torch",
    "accurate/torch",
)


def folder_of(name: str) -> Path:
    """A contender's folder, made if it is missing. Weights do not change the speed of the two large ones."""
    from modeling_heat.training.building import build_model
    from modeling_heat.training.recipe import load_recipe

    from . import cross_encoder

    if name.startswith("cross-encoder"):
        if not (WORK / "cross-encoder/int8/model.onnx").is_file():
            cross_encoder.prepare(WORK / "cross-encoder")
        return WORK / name
    if name == "accurate/torch":
        if not (untrained := WORK / "accurate-untrained").is_dir():
            model, tokenizer = build_model(load_recipe("accurate"), load_corpus("rest14"))
            modeling_heat.AspectSentimentPipeline(model, tokenizer, device="cpu").save_pretrained(untrained)
        return untrained
    if name == "fast/onnx":
        modeling_heat.export(FAST, WORK / "fast-onnx", overwrite=True)
        return WORK / "fast-onnx"
    return FAST if name == "fast/torch" else STARTER


def open_contender(name: str, folder: Path) -> Any:
    model, _, backend = name.partition("/")
    if model != "cross-encoder":
        return modeling_heat.Predictor.load(folder, backend=backend, device="cpu")
    from . import cross_encoder

    return cross_encoder.stock(folder) if backend == "torch" else cross_encoder.tuned(folder)


def measure(name: str, folder: Path) -> dict[str, Any]:
    """Runs in the contender's own process."""
    run = open_contender(name, folder)
    run(["The tastes are great, but the service is dreadful."], FIVE)
    figures: dict[str, Any] = {}
    texts = [example["text"] for example in load_corpus("rest14").test]

    def seconds(batch: list[str], aspects: list[str]) -> float:
        start = time.perf_counter()
        run(batch, aspects)
        return time.perf_counter() - start

    # A model with a table knows five aspects, so it is asked those six times over.
    thirty = FIVE * 6 if name.startswith("fast") else FIVE + MORE.split()
    by_length = sorted(texts, key=len)

    def sample(count: int) -> list[str]:
        """Slow contenders read a part of the sentences, with the whole set's spread of lengths."""
        return (
            texts if count >= len(texts) else [by_length[(2 * i + 1) * len(texts) // (2 * count)] for i in range(count)]
        )

    latency = median(seconds([text], FIVE) for text in sample(5 if "cross" in name else 25))
    figures["latency_ms"] = 1000 * latency
    for aspects in (FIVE[:1], FIVE, thirty):
        rate = 2 / seconds(sample(2), aspects)
        batch = sample(max(2, int(rate * ROUND_SECONDS * (1 if "cross" in name else 2))))
        rounds = ROUNDS * 3 if name.startswith("fast") else ROUNDS
        rates = sorted(len(batch) / seconds(batch, aspects) for _ in range(rounds))
        figures[f"aspects_{len(aspects)}"] = {
            "rate": median(rates),
            "low": rates[0],
            "high": rates[-1],
            "texts": len(batch),
        }
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return figures | {"peak_mb": int(peak[1]) / 1000 if peak else None}


def launch(name: str, folder: Path, cores: list[int]) -> dict[str, Any]:
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), str(len(cores)))
    output = subprocess.run(
        [sys.executable, "-m", __spec__.name, "--one", name, str(folder)],
        env={**os.environ, **threads, "TOKENIZERS_PARALLELISM": str(len(cores) > 1).lower()},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        cwd=ROOT,
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(output.stdout.splitlines()[-1])


def agreement(test: list[Any]) -> dict[str, float]:
    """The shares of labels on which the starter's int8 and PyTorch agree, and int8 alone and in a batch."""
    texts = [example["text"] for example in test]
    default, exact = (modeling_heat.Predictor.load(backend=backend, device="cpu") for backend in ("int8", "torch"))

    def same(first: list[Any], second: list[Any]) -> float:
        rows = zip(first, second, strict=True)
        return mean(ours["label"] == theirs["label"] for row in rows for ours, theirs in zip(*row, strict=True))

    batched = default(texts, FIVE)
    return {"torch": same(batched, exact(texts, FIVE)), "alone": same(batched, [default(text, FIVE) for text in texts])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="such as starter/int8 (default: all)")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        print(json.dumps(measure(args.one[0], Path(args.one[1]))))
        return
    from modeling_heat.evaluation.scoring import score

    cores, test = sorted(os.sched_getaffinity(0)), load_corpus("rest14").test
    for name in CONTENDERS:
        if name in args.only or not args.only:
            folder = folder_of(name)
            figures: dict[str, Any] = {
                "one_core": launch(name, folder, cores[:1]),
                "all_cores": launch(name, folder, cores),
            }
            figures["size_mb"] = sum(file.stat().st_size for file in folder.glob("model.*")) / 1e6
            if name.startswith(("starter", "fast")):
                figures["accuracy"] = score(open_contender(name, folder), test)["accuracy"]
            print(name, figures, file=sys.stderr)
            record("speed", name, figures)
    record("speed", "agreement", agreement(test))
    record("speed", "machine", {"processor": processor(), "cores": len(cores)})


if __name__ == "__main__":
    main()
