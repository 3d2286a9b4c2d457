"""Measure discovery on the transfer suite, and its cost: python -m scripts.benchmarks.discovery [names|cost ...]"""

import argparse
import csv
from collections import Counter
from random import Random
from typing import Any

import numpy as np

from modeling_heat import Predictor, discover
from modeling_heat.data.corpora import load_corpus

from .results import WORK, record
from .startup import launched
from .transfer_suite import DOMAINS, f1, load_domain, mention_scores, mentioned

COMMON, RECOVERED, COUNT = 0.04, 0.4, 15


def commonest_terms(predictor: Predictor, texts: list[str]) -> list[str]:
    """The nouns that opinions are most often about, as the model's tagger finds them."""
    terms = (opinion["term"] for opinions in predictor.extract(texts) for opinion in opinions)
    return [noun for noun, _ in Counter(term["text"].lower().split()[-1] for term in terms if term).most_common(COUNT)]


def recovery(predictor: Predictor, domain: str, half: str) -> dict[str, Any]:
    """The people's common aspects that some proposed aspect's detections match."""
    data = load_domain(domain)
    examples = getattr(data, half)
    texts, gold = [example["text"] for example in examples], mentioned(examples, data.aspects)
    common = {name: labels for name, labels in zip(data.aspects, gold.T, strict=True) if labels.mean() >= COMMON}

    def missed(aspects: list[Any]) -> list[str]:
        found = mention_scores(predictor, examples, aspects) >= predictor.settings.mention_threshold
        return [name for name, labels in common.items() if np.max([f1(own, labels) for own in found.T]) < RECOVERED]

    found, nouns = discover(texts, COUNT, predictor), commonest_terms(predictor, texts)
    return {
        "common": len(common),
        "discover": {"names": [aspect["name"] for aspect in found], "missed": missed(found)},
        "nouns": {"names": nouns, "missed": missed(nouns)},
    }


def names() -> dict[str, Any]:
    predictor = Predictor.load()
    return {domain: recovery(predictor, domain, "test") for domain in DOMAINS}


def cost() -> dict[str, Any]:
    """The command, from launch to exit, on files of real reviews. Needs Linux and an idle machine."""
    reviews, results = [example["text"] for example in load_corpus("dmaste-unlabelled").train], {}
    for rows in (50_000, 500_000):
        with (file := WORK / "discover.csv").open("w", encoding="utf-8", newline="") as output:
            csv.writer(output).writerows([["review"], *([text] for text in Random(0).choices(reviews, k=rows))])
        results[str(rows)] = launched(["-m", "modeling_heat", "discover", file]) | {
            "file_mb": file.stat().st_size / 1e6
        }
    return results


def main() -> None:
    parts = {"names": names, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in parser.parse_args().parts or parts:
        record("discovery", name, parts[name]())


if __name__ == "__main__":
    main()
