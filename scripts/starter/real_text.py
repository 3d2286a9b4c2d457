"""The real reviews that are model-labelled, or scored by the teacher. Labels and scores name a text by its hash."""

import csv
import hashlib
import os
import re
from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

from modeling_heat.data.corpora import DataDir, fetcher, load_corpus
from modeling_heat.errors import HeatError

_APPS_URL = "https://github.com/tafseer-nayeem/AppReview-dataset/tree/dd7bf6f0e0f274d5f31dfe3dcb183c6715c64504"
_TAXI_APPS = {39, 253, 256, 570, 1735, 1740, 1745, 1757}  # set aside for measuring


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _reviews_by_app(data_dir: DataDir) -> dict[int, list[str]]:
    path = Path(data_dir or os.environ.get("HEAT_DATA_DIR") or ".", "unlabelled", "apps.zip")
    if not path.is_file():
        raise HeatError(f"{path} is missing. Zip the folders pos and neg of {_APPS_URL} to that name.")
    reviews: dict[int, list[str]] = defaultdict(list)
    with ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            if match := re.search(r"(?:pos|neg)(\d+)\.txt$", name):
                lines = re.split(r"[\r\n]", archive.read(name).decode(errors="replace"))
                reviews[int(match[1])] += filter(None, map(str.strip, lines))
    return reviews


def csv_column(source: str, file: str, column: str, data_dir: DataDir = None) -> list[str]:
    with fetcher(source, data_dir)(file).open(encoding="utf-8", newline="") as lines:
        return [row[column].strip() for row in csv.DictReader(lines)]


def set_aside(data_dir: DataDir = None) -> dict[str, list[str]]:
    """Three products' reviews that no label, teacher or student sees. The starter is judged by reading its output."""
    apps = _reviews_by_app(data_dir)
    return {
        "seats": csv_column("skytrax", "unlabelled/seats.csv", "content", data_dir),
        "taxis": [text for app in sorted(_TAXI_APPS) for text in apps[app]],
        "tracker": csv_column("mini-bar", "themes/kinds-en-test.csv", "data", data_dir),
    }


def pools(data_dir: DataDir = None) -> dict[str, list[str]]:
    """The reviews that may be learned from, by kind of product."""

    def texts_of(*corpora: str) -> list[str]:
        return [example["text"] for corpus in corpora for example in load_corpus(corpus, data_dir).train]

    return {
        "apps": [text for app, texts in _reviews_by_app(data_dir).items() if app not in _TAXI_APPS for text in texts],
        "banking": csv_column("banking", "unlabelled/banking.csv", "text", data_dir),
        "courses": texts_of("roast-courses"),
        "goods": texts_of("dmaste-unlabelled"),
        "hotels": texts_of("roast-hotels"),
        "lounges": csv_column("skytrax", "unlabelled/lounges.csv", "content", data_dir),
        "restaurants": texts_of("cebab", "mams"),
    }
