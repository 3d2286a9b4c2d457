"""Measure both bundled models in other languages: python -m scripts.benchmarks.languages [PART ...] [--tune]"""

import argparse
import json
import time
from collections.abc import Sequence
from typing import Any

from modeling_heat import Predictor
from modeling_heat.data.examples import Example

from .language_sets import SETS, aspects_of, load_set
from .results import record
from .themes import themes
from .transfer_suite import DOMAINS, f1, load_domain, mention_scores, mentioned, polarity

_ROUNDS = 5


def _figures(predictor: Predictor, examples: Sequence[Example], aspects: Sequence[str]) -> dict[str, float | None]:
    found = mention_scores(predictor, examples, aspects) >= predictor.settings.mention_threshold
    return {"f1": f1(found, mentioned(examples, aspects)), "polarity": polarity(predictor, examples)}


def sets(predictor: Predictor, halves: Sequence[str]) -> dict[str, Any]:
    return {name: _figures(predictor, load_set(name, halves[-1]), [*aspects_of(name)]) for name in SETS}


def english(predictor: Predictor, halves: Sequence[str]) -> dict[str, Any]:
    """On the transfer suite, which shows what an English review loses in a mixed file."""
    scores = {}
    for name in DOMAINS:
        domain = load_domain(name)
        scores[name] = _figures(predictor, domain.test if "test" in halves else domain.validation, domain.aspects)
    return scores


def pairs(predictor: Predictor, halves: Sequence[str]) -> dict[str, Any]:
    """Pair F1 of themes on the English rows alone, and on those together with the French ones."""
    return {"English": themes(predictor, halves), "both": themes(predictor, halves, ("en", "fr"))}


def speed(predictor: Predictor, _: Sequence[str]) -> list[float]:
    """Its speed as a share of the starter's in each round, on one thread and the same English sentences."""
    texts, aspects = [example["text"] for example in load_set("laptops-en", "dev")], [*aspects_of("laptops-en")]
    both = [Predictor.load(folder, threads=1) for folder in (None, predictor.folder)]

    def seconds(one: Predictor) -> float:
        start = time.perf_counter()
        one(texts, aspects)
        return time.perf_counter() - start

    return [seconds(both[0]) / seconds(both[1]) for _ in range(_ROUNDS + 1)][1:]  # the first round warms up


def main() -> None:
    parts = {part.__name__: part for part in (sets, english, pairs, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--tune", action="store_true", help="score the dev halves alone, and record nothing")
    parser.add_argument("--model", default="multilingual", help="run it with starter too, for the part sets")
    args = parser.parse_args()
    for name in args.parts or parts:
        scores = parts[name](Predictor.load(args.model), ["dev"] if args.tune else ["dev", "test"])
        print(name, json.dumps(scores))
        if not args.tune:
            record("languages", f"{args.model}/{name}", scores)


if __name__ == "__main__":
    main()
