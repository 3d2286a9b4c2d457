"""Time whole runs of `heat-absa analyze`, from launch to exit: python -m scripts.benchmarks.job reviews.csv

It compares two cores with one, and discovery and a report with plain judging, on the file's first 600 reviews. Then it
measures peak memory with themes on `--memory_rows` reviews. It needs Linux and two idle cores.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

from modeling_heat.jobs.inputs import Input
from modeling_heat.jobs.source import Source
from modeling_heat.language.sentences import sentence_ends
from modeling_heat.tables.readable import text_of

from .results import processor, record

ASPECTS = ["--aspects", "food,drinks,staff,seating,cleanliness,wifi,showers,crowding"]
_UNSET = ("OMP_NUM_THREADS", "PYTHONDONTWRITEBYTECODE")  # an installed package has its bytecode


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    tables: list[bytes]


def write_reviews(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "review"), *enumerate(texts)])
    return path


def recombined(texts: Sequence[str], rows: int) -> Iterator[str]:
    """Reviews of two to four of the file's sentences. Plain repeats would be read only once."""
    sentences, random = list[str](), Random(0)
    for text in texts:
        ends = [*sentence_ends(text), len(text)]
        sentences += filter(None, (text[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)))
    return (" ".join(random.sample(sentences, random.randint(2, 4))) for _ in range(rows))


def run(reviews: Path, cores: Sequence[int], *flags: str) -> Run:
    environment = {name: value for name, value in os.environ.items() if name not in _UNSET}
    command = ["taskset", "-c", ",".join(map(str, cores)), sys.executable, "-m", "modeling_heat", "analyze"]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        arguments = [*command, str(reviews), "--output", "results.csv", *flags]
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("analyze failed")
        seconds = time.perf_counter() - start
        return Run(seconds, usage.ru_maxrss / 1000, [path.read_bytes() for path in sorted(Path(folder).glob("*.csv"))])


def speed(reviews: Path, cores: Sequence[int], repeats: int) -> dict[str, Any]:
    """The median of some runs of each kind, taken in turn so that a slow spell falls on all alike."""
    kinds = {
        "one_core": (cores[:1], ASPECTS),
        "two_cores": (cores, ASPECTS),
        "discover_one_core": (cores[:1], ["--discover", "--report", "report.html"]),
        "discover_two_cores": (cores, ["--discover", "--report", "report.html"]),
    }
    turns = [{kind: run(reviews, own, *flags) for kind, (own, flags) in kinds.items()} for _ in range(repeats)]
    for prefix in ("", "discover_"):
        if any(turn[f"{prefix}one_core"].tables != turn[f"{prefix}two_cores"].tables for turn in turns):
            sys.exit("One core and two gave different results.")
    seconds = {kind: median(turn[kind].seconds for turn in turns) for kind in kinds}
    return seconds | {
        "two_cores_against_one": seconds["one_core"] / seconds["two_cores"],
        "discover_against_plain": seconds["discover_two_cores"] / seconds["two_cores"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", help="a file of long reviews, such as those of airport lounges")
    parser.add_argument("--speed_rows", type=int, default=600, help="0 leaves out the timings")
    parser.add_argument("--memory_rows", type=int, nargs="*", default=[50_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--dry_run", action="store_true", help="print the figures, and do not record them")
    args = parser.parse_args()
    source, cores = Source(Input(input_file=args.reviews)), sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2 and not args.dry_run:
        sys.exit("This benchmark needs two cores.")
    texts = [text for cell in source.table.cells(source.text_columns[0]) if (text := text_of(cell).text)]

    def keep(key: str, figures: dict[str, Any]) -> None:
        print(key, figures)
        if not args.dry_run:
            record("job", key, figures | {"processor": processor()})

    with tempfile.TemporaryDirectory() as scratch:
        reviews = Path(scratch, "reviews.csv")
        if timed := texts[: args.speed_rows]:
            keep("speed", {"rows": len(timed), **speed(write_reviews(reviews, timed), cores, args.repeats)})
        for rows in args.memory_rows:
            write_reviews(reviews, recombined(texts, rows))
            seconds, peak_mb, _ = run(reviews, cores, *ASPECTS, "--themes", "themes.csv", "--report", "report.html")
            keep(f"memory/{rows}", {"seconds": seconds, "peak_mb": peak_mb})


if __name__ == "__main__":
    main()
