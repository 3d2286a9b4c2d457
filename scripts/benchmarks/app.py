"""Run a file in the app to its end, and time the page's answers meanwhile: python -m scripts.benchmarks.app [ROWS]

Each row is one to three of rest14's training sentences. Needs an idle machine and Chromium.
A run of fewer than 50,000 rows is only printed.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Locator, Page, expect

from modeling_heat.data.corpora import load_corpus

from .browser import chromium
from .job import write_reviews
from .results import processor, record

RECORDED_ROWS = 50_000
_PATIENCE = 120_000  # milliseconds
# A button that changes nothing, as no file is chosen. Its answer is a new message.
_PRESS_AGAIN = """async () => {
  const start = performance.now();
  const message = () => document.querySelector("#notice").innerHTML;
  const old = message();
  document.querySelector("#remove").click();
  while (message() === old) await new Promise((resolve) => setTimeout(resolve, 5));
  return performance.now() - start;
}"""


@contextmanager
def running_app(folder: Path, port: int = 0) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """`heat-absa app` and its address. It is killed afterwards."""
    command = [sys.executable, "-m", "modeling_heat", "app", "--folder", str(folder), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            line = process.stderr.readline()
            if not (address := re.search(r"http://\S+", line)):
                raise RuntimeError(f"The app did not start: {line}{process.stderr.read()}")
            yield process, address[0]
        finally:
            process.kill()


def seconds_until(start: float, locator: Locator, text: str | re.Pattern[str]) -> float:
    locator.filter(has_text=text).wait_for()
    return time.perf_counter() - start


def answers_during_the_run(page: Page, app: psutil.Process) -> tuple[list[float], float]:
    """The seconds from a click until the page shows the server's answer, about once a second, and the peak memory."""
    seconds, peak = [], 0
    while "come back" in page.inner_text("#status"):
        seconds.append(page.evaluate(_PRESS_AGAIN) / 1000)
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(process.memory_info().rss for process in [app, *app.children()]))
        time.sleep(1)
    return seconds, peak / 1e6


def main(rows: int) -> dict[str, Any]:
    expect.set_options(timeout=_PATIENCE)
    with tempfile.TemporaryDirectory() as scratch, running_app(Path(scratch, "work")) as (app, address):
        random, sentences = Random(0), [example["text"] for example in load_corpus("rest14").train]
        texts = (" ".join(random.sample(sentences, random.randint(1, 3))) for _ in range(rows))
        reviews = write_reviews(Path(scratch, "reviews.csv"), texts)
        with chromium() as browser:
            page = browser.new_page()
            page.set_default_timeout(_PATIENCE)
            page.goto(address)
            page.locator("#drop").wait_for()
            start = time.perf_counter()
            page.set_input_files("#drop input", reviews)
            adding = seconds_until(start, page.locator("#added"), "Added")
            start = time.perf_counter()
            page.click("#analyse")
            expect(page.locator("#status")).to_contain_text("come back")
            answers, peak_mb = answers_during_the_run(page, psutil.Process(app.pid))
            seconds = time.perf_counter() - start
            expect(page.locator("#status")).to_contain_text("up to date")
            page.frame_locator("#report").locator("body[data-ready]").wait_for(state="attached")
    figures = {"adding_seconds": adding, "run_seconds": seconds, "peak_mb": peak_mb, "answers": len(answers)}
    times = {"median_answer_seconds": float(np.median(answers)), "slowest_answer_seconds": max(answers)}
    return figures | times | {"processor": processor()}


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else RECORDED_ROWS
    print(result := main(count))
    if count >= RECORDED_ROWS:
        record("app", str(count), result)
