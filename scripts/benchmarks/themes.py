"""Measure statements and themes against Mini-BAR's labels: python -m scripts.benchmarks.themes [PART ...] [--tune]"""

import argparse
import csv
import json
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from modeling_heat import Predictor, find_themes
from modeling_heat.data.corpora import fetcher

from .results import record
from .transfer_suite import f1

_VECTOR_CUT = 0.8


def rows_of(name: str, languages: Sequence[str] = ("en",)) -> list[dict[str, str]]:
    with fetcher("mini-bar", None)(f"themes/{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["ori_lang"] in languages]


def grouped_files(halves: Sequence[str], languages: Sequence[str] = ("en",)) -> dict[str, tuple[list[str], list[str]]]:
    """Each file's reviews, and the group that people put each in."""
    names = (f"{kind}-{half}" for half in halves for kind in ("problems", "requests"))
    files = {name: rows_of(name, languages) for name in names}
    return {
        name: ([row["data"] for row in rows], [row["ground_truth"] for row in rows]) for name, rows in files.items()
    }


def members(labels: Sequence[object]) -> list[list[int]]:
    return [[row for row, own in enumerate(labels) if own == label] for label in set(labels)]


def pair_f1(groups: Iterable[Sequence[int]], gold: Sequence[str]) -> float:
    """The F1 of "these two reviews state the same thing"."""
    found, wanted = ({pair for group in own for pair in combinations(group, 2)} for own in (groups, members(gold)))
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def kinds(predictor: Predictor, halves: Sequence[str]) -> dict[str, float]:
    """The F1 of "this review has a statement of that kind that is not general", on the last of the halves."""
    rows = rows_of(f"kinds-en-{halves[-1]}")
    statements = predictor.statements([row["data"] for row in rows])
    specific = [{one["kind"] for one in own if not one["general"]} for own in statements]
    return {
        kind: f1(np.array([kind in own for own in specific]), np.array([row[column] == "1" for row in rows]))
        for kind, column in (("problem", "problem_report"), ("request", "feature_request"))
    }


def themes(predictor: Predictor, halves: Sequence[str], languages: Sequence[str] = ("en",)) -> dict[str, float]:
    return {
        name: pair_f1((one["reviews"] for one in find_themes(texts, predictor, 2) if one["kind"] != "praise"), gold)
        for name, (texts, gold) in grouped_files(halves, languages).items()
    }


def vectors(predictor: Predictor, halves: Sequence[str]) -> dict[str, float]:
    """Plain average linkage on one vector a review: the mean of its specific problems and requests, or else of all."""
    scores = {}
    for name, (texts, gold) in grouped_files(halves).items():
        rows = {}
        for row, reading in enumerate(predictor.read_fully(texts, [])):
            wanted = [not one["general"] and one["kind"] != "praise" for one in reading.statements]
            if wanted:  # a review with no statement is in no group
                rows[row] = (reading.vectors[wanted] if any(wanted) else reading.vectors).mean(0)
        points, numbers = np.array(list(rows.values())), list(rows)
        labels = fcluster(linkage(points - points.mean(0), "average", "cosine"), _VECTOR_CUT, "distance")
        scores[name] = pair_f1(([numbers[row] for row in group] for group in members(labels)), gold)
    return scores


def main() -> None:
    parts = {part.__name__: part for part in (kinds, themes, vectors)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--tune", action="store_true", help="score the dev files alone, and record nothing")
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    predictor = Predictor.load(args.model)
    for name in args.parts or parts:
        scores = parts[name](predictor, ["dev"] if args.tune else ["dev", "test"])
        print(name, json.dumps(scores), f"mean {mean(scores.values()):.3f}")
        if not args.tune:
            record("themes", name, scores)


if __name__ == "__main__":
    main()
