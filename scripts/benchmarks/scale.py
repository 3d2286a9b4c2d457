"""Time `heat-absa analyze` on 50,000 and 500,000 rows: python -m scripts.benchmarks.scale

Needs an idle machine, and the model that `python -m scripts.benchmarks.accuracy fast/rest14/0` keeps.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from random import Random

from modeling_heat.data.corpora import load_corpus

from .results import WORK, record


def write_reviews(path: Path, rows: int) -> None:
    """Reviews of one to three rest14 training sentences, with a branch and a date."""
    random, sentences = Random(0), [example["text"] for example in load_corpus("rest14").train]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "branch", "date", "review"])
        for row in range(rows):
            text = " ".join(random.sample(sentences, random.randint(1, 3)))
            writer.writerow(
                [f"{row:07}", random.randrange(40), date(2024, 1, 1) + timedelta(random.randrange(730)), text]
            )


def main() -> None:
    for rows in (50_000, 500_000):
        with tempfile.TemporaryDirectory() as scratch:
            reviews, report = Path(scratch, "reviews.csv"), Path(scratch, "report.html")
            write_reviews(reviews, rows)
            command = [sys.executable, "-m", "modeling_heat", "analyze", reviews, "--model", WORK / "fast/rest14/0"]
            command += ["--output", Path(scratch, "results.csv"), "--report", report]
            start = time.perf_counter()
            process = subprocess.Popen([*map(str, command), "--group_by", "branch", "--date_column", "date"])
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("analyze failed")
            figures = {"seconds": time.perf_counter() - start, "peak_mb": usage.ru_maxrss / 1000}
            record("scale", str(rows), figures | {"report_mb": report.stat().st_size / 1e6})


if __name__ == "__main__":
    main()
