"""Time commands from launch to exit: python -m scripts.benchmarks.startup. Needs Linux and an idle machine."""

import subprocess
import sys
from collections.abc import Sequence
from statistics import median

from .results import ROOT, WORK, record

ROUNDS = 9
_COMMAND = ["-m", "modeling_heat"]
_PROGRAMS: dict[str, list[object]] = {
    "imports": ["-c", "import numpy, onnxruntime, tokenizers"],
    "predict": [*_COMMAND, "predict", "The tastes are great, but the service is dreadful."],
    "help": [*_COMMAND, "--help"],
    "wrong_flag": [*_COMMAND, "analyze", "--wrong"],
    "wrong_column": [*_COMMAND, "analyze", "examples/reviews.csv", "--output", WORK / "no.csv", "--text_column", "no"],
}
# A child's peak memory starts at its parent's, so a small process stands between.
_WATCHER = (
    "import os, subprocess, sys, time; start = time.perf_counter();"
    "_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=-3, stderr=-3).pid, 0);"
    "print(time.perf_counter() - start, usage.ru_maxrss / 1000, status)"
)


def launched(arguments: Sequence[object], fails: bool = False) -> dict[str, float]:
    """The seconds and peak memory of a Python process."""
    command = [sys.executable, "-c", _WATCHER, sys.executable, *map(str, arguments)]
    seconds, peak, status = map(float, subprocess.check_output(command, cwd=ROOT).split())
    if bool(status) != fails:
        sys.exit(f"python {' '.join(map(str, arguments))} ended with the status {status:.0f}")
    return {"seconds": seconds, "peak_mb": peak}


def main() -> None:
    for name, arguments in _PROGRAMS.items():
        runs = [launched(arguments, fails=name.startswith("wrong")) for _ in range(ROUNDS)]
        record("startup", name, {figure: median(run[figure] for run in runs) for figure in runs[0]})


if __name__ == "__main__":
    main()
