"""Time every contender from strings to finished results: python -m scripts.benchmarks.speed

Each runs in a process of its own, on one core and then on all. Needs Linux, an idle machine, and the models
that `python -m scripts.benchmarks.accuracy '*/rest14/0'` keeps.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from modeling_heat import load
from modeling_heat.data.corpora import load_corpus
from modeling_heat.loading import STARTER

from . import cross_encoder
from .results import ROOT, WORK, processor, record

MODELS = {"fast": WORK / "fast/rest14/0", "starter": STARTER, "accurate": WORK / "accurate/rest14/0"}
FIVE = ["food", "service", "price", "ambience", "anecdotes/miscellaneous"]
MORE = (
    "drinks location wine dessert pizza sushi seafood portions menu music view parking cleanliness reservation "
    "delivery coffee bread breakfast seating noise bar salad steak pasta restroom"
)
ROUND_SECONDS = 1.5
ROUNDS = 3


def contenders() -> dict[str, Path]:
    """Each contender's folder, exported if it has not been."""
    from modeling_heat.exporting.export import export

    if not (WORK / "cross-encoder/int8/model.onnx").is_file():
        cross_encoder.prepare(WORK / "cross-encoder")
    folders = {f"cross-encoder/{backend}": WORK / "cross-encoder" / backend for backend in ("torch", "int8")}
    for name, source in MODELS.items():
        folders[f"{name}/torch"] = source
        for backend in ("onnx", "int8"):
            folder = folders[f"{name}/{backend}"] = WORK / "exports" / name / backend
            weights = source / "model.safetensors"
            if (
                not (folder / "model.onnx").is_file()
                or (folder / "model.onnx").stat().st_mtime < weights.stat().st_mtime
            ):
                export(source, folder, quantize=backend == "int8", overwrite=True)
    return folders


def measure(name: str, folder: Path, launched: float) -> dict[str, Any]:
    """Runs in the contender's own process."""
    run: Any
    if name.startswith("cross-encoder"):
        run = cross_encoder.stock(folder) if name.endswith("torch") else cross_encoder.tuned(folder)
    else:
        run = load(folder, device="cpu")
    run(["The tastes are great, but the service is dreadful."], FIVE)
    figures: dict[str, Any] = {"cold_start_seconds": time.time() - launched}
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

    latency = median(seconds([text], FIVE) for text in sample(9 if "cross" in name else 25))
    figures["latency_ms"] = 1000 * latency
    for aspects in (FIVE[:1], FIVE, thirty):
        rate = 3 / seconds(sample(3), aspects)
        batch = sample(max(3, int(rate * ROUND_SECONDS * (1 if "cross" in name else 2))))
        rounds = ROUNDS * 3 if rate > 1000 else ROUNDS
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
        [sys.executable, "-m", __spec__.name, "--one", name, str(folder), str(time.time())],
        env={**os.environ, **threads, "TOKENIZERS_PARALLELISM": str(len(cores) > 1).lower()},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        cwd=ROOT,
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(output.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        print(json.dumps(measure(args.one[0], Path(args.one[1]), float(args.one[2]))))
        return
    from modeling_heat.evaluation.scoring import score

    cores, test = sorted(os.sched_getaffinity(0)), load_corpus("rest14").test
    folders = contenders()
    results: dict[str, dict[str, Any]] = {name: {} for name in folders}
    for setting, allowed in (("one_core", cores[:1]), ("all_cores", cores)):
        for name, folder in folders.items():
            results[name][setting] = launch(name, folder, allowed)
            print(setting, name, results[name][setting], file=sys.stderr)
    for name, folder in folders.items():
        results[name]["size_mb"] = sum(file.stat().st_size for file in folder.glob("model.*")) / 1e6
        if not name.startswith("cross-encoder"):
            results[name]["accuracy"] = score(load(folder, device="cpu"), test)["accuracy"]
        record("speed", name, results[name])
    record("speed", "machine", {"processor": processor(), "cores": len(cores)})


if __name__ == "__main__":
    main()
