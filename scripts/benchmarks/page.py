"""The report's size and speed at 20,000 and 500,000 reviews: python -m scripts.benchmarks.page

Needs Chromium and an idle machine, but no model: reviews are rest14 sentences with random verdicts and themes.
Other sizes may be given as arguments; they are printed, not recorded.
"""

import multiprocessing
import re
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import numpy as np

from modeling_heat.analysis.review import JudgedText, Review
from modeling_heat.analysis.summary import Columns, Tally
from modeling_heat.analysis.theme_index import ThemeIndex
from modeling_heat.report.page import render_report

from .browser import chromium
from .results import processor, record

SIZES = (20_000, 500_000)
ASPECTS = [f"aspect {number}" for number in range(15)]
LABELS = ["negative", "neutral", "positive"]
THEMES = 300
OPENINGS = 3
# Each gives the milliseconds from the reader's act until the frame after it is drawn.
_DRAWN = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); return performance.now() - start;"
_CLICK = f"async (link) => {{ const start = performance.now(); link.click(); {_DRAWN} }}"
_TYPE = f"""async (box, words) => {{ const start = performance.now();
    box.value = words; box.dispatchEvent(new Event("input", {{bubbles: true}})); {_DRAWN} }}"""


def judged(sentences: list[str], random: Random) -> JudgedText:
    """An opinion in each sentence, of one random word about the word before it. Every other sentence is in a theme."""
    text, start = " ".join(sentences), 0
    results: dict[str, Any] = {}
    opinions: list[Any] = []
    statements: list[Any] = []
    for sentence in sentences:
        words = [
            {"text": word[0], "start": start + word.start(), "end": start + word.end(), "score": 0.9}
            for word in re.finditer(r"\S+", sentence)
        ]
        position = random.randrange(len(words))
        verdict = {"label": random.choices(LABELS, [4, 1, 5])[0], "score": random.uniform(0.4, 1)}
        opinions.append({"term": words[position - 1], "opinion": words[position], **verdict})
        aspect = random.choice(ASPECTS)
        lists: dict[str, list[Any]] = {"terms": [], "evidence": [], "mentions": [], "opinions": []}
        result = results.setdefault(aspect, {"aspect": aspect, "mention_score": 0.9, **verdict, **lists})
        result["terms"].append(words[position - 1])
        result["evidence"].append(words[position])
        result["mentions"].append({"start": start, "end": start + len(sentence), **verdict})
        result["opinions"].append(opinions[-1])
        statements.append({"text": sentence, "start": start, "end": start + len(sentence), "kind": "problem"})
        start += len(sentence) + 1
    themes = [random.choice([None, int(THEMES ** random.random())]) for _ in statements]
    return JudgedText("review", text, list(results.values()), opinions, statements, themes)


def reviews(sentences: list[str], count: int) -> Iterator[Review]:
    """Reviews of one to nine sentences, in 40 branches over two years."""
    random = Random(0)
    for number in range(1, count + 1):
        text = judged(random.sample(sentences, random.randint(1, 9)), random)
        day = date(2024, 1, 1) + timedelta(random.randrange(730))
        yield Review(number, [text], None, f"{number:07}", f"branch {random.randrange(40)}", day, random.randint(1, 5))


def write_page(sentences: list[str], count: int, path: Path) -> dict[str, float]:
    index = ThemeIndex(np.zeros(1))
    for title in sentences[:THEMES]:
        index.add("problem", title, np.ones(1))
    tally = Tally(ASPECTS, LABELS, Columns("id", "branch", "date", "stars"), themes=index)
    seconds, characters = 0.0, 0
    for review in reviews(sentences, count):
        start = time.perf_counter()
        tally.add(review)
        seconds += time.perf_counter() - start
        characters += len(review.texts[0].text)
    start = time.perf_counter()
    tally.conclude()
    path.write_text(render_report(tally, "reviews.csv", None), encoding="utf-8")
    return {
        "characters": characters / count,
        "build_seconds": seconds + time.perf_counter() - start,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
        "page_mb": path.stat().st_size / 1e6,
    }


def time_page(path: Path) -> dict[str, float]:
    openings = []
    with chromium() as browser:
        for _ in range(OPENINGS):
            page, start = browser.new_page(), time.perf_counter()
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-ready]")
            openings.append(time.perf_counter() - start)
        links = Random(0).sample(page.query_selector_all("a[data-count]"), 30)
        filterings = [link.evaluate(_CLICK) for link in links]
        filterings.append(page.get_by_text("Reviews worth checking").evaluate(_CLICK))
        page.click("#clear")
        filterings += [page.locator("input[type=search]").evaluate(_TYPE, "the staff"[:end]) for end in range(1, 10)]
    return {"open_seconds": median(openings), "filter_ms": median(filterings), "slowest_filter_ms": max(filterings)}


def corpus_sentences() -> list[str]:
    from modeling_heat.data.corpora import load_corpus

    return [example["text"] for example in load_corpus("rest14").train]


def main() -> None:
    # A process for each step, so that the peak is that step's alone.
    with (
        tempfile.TemporaryDirectory() as scratch,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        sentences, path = pool.apply(corpus_sentences), Path(scratch, "report.html")
        for count in [int(size) for size in sys.argv[1:]] or SIZES:
            figures = pool.apply(write_page, (sentences, count, path)) | time_page(path)
            print(count, {name: round(value, 2) for name, value in figures.items()})
            if not sys.argv[1:]:
                record("page", str(count), figures | {"processor": processor()})


if __name__ == "__main__":
    main()
