"""Measure discovery on the transfer suite: python -m scripts.benchmarks.discovery"""

from collections import Counter
from typing import Any

import numpy as np

from modeling_heat import Predictor, discover

from .results import record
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


def main() -> None:
    predictor = Predictor.load()
    record("discovery", "names", {domain: recovery(predictor, domain, "test") for domain in DOMAINS})


if __name__ == "__main__":
    main()
