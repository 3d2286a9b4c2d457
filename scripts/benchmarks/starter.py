"""Measure the starter: python -m scripts.benchmarks.starter [PART ...]"""

import argparse
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import numpy as np

from modeling_heat import Predictor
from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import Example
from modeling_heat.evaluation.scoring import ask, score

from .results import WORK, record
from .transfer_suite import DOMAINS, best_threshold, f1, load_domain, mention_scores, mentioned, polarity, triple_f1

ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
SAMPLE = 50  # test texts of each domain, for the entailment model
CORPORA = ("rest14", "rest15", "rest16", "lapt15", "hotel15", "mams", "rest14-terms", "lapt14-terms")
# Model-written from each name alone, as a user might add them, and never tuned.
HINTS = {
    "account access": "login, password, locked out",
    "delivery speed": "arrived quickly, late delivery, dispatch",
    "discounts": "offers, voucher, sale",
    "ease of use": "easy to use, simple, confusing",
    "staff attitude": "helpful, rude, customer service",
    "value for money": "price, cheap, expensive",
    "colour": "shade, black, faded",
    "comfort": "comfortable, hurts, soft",
    "durability": "broke, wore out, lasts",
    "fit": "size, too small, too big",
    "support": "arch support, stability, ankle",
    "value": "price, cheap, expensive",
    "compartments": "pockets, storage, room",
    "customer service": "returns, warranty, seller",
    "handles": "straps, shoulder strap, grip",
    "looks": "style, colour, design",
    "price": "cost, cheap, expensive",
    "protection": "padding, safe, scratches",
    "quality": "well made, flimsy, broke",
    "size": "fit, too small, too big",
    "color": "shade, black, faded",
    "look": "style, attractive, design",
    "materials": "leather, rubber, fabric",
    "weather resistance": "waterproof, warm, snow",
    "battery": "charge, battery life, talk time",
    "connectivity": "connection, pairing, range",
    "sound": "audio, volume, static",
    "build quality": "sturdy, flimsy, broke",
    "extra functionality": "features, backlight, media keys",
    "feel": "comfort, typing, key travel",
    "layout": "key placement, spacing, size",
    "noise": "loud, quiet, clicky",
}


def keyword_matches(examples: Sequence[Example], aspects: Sequence[str]) -> np.ndarray:
    """Whether some word of the name, without its plural, starts a word of the text."""
    words = ([word.removesuffix("s") for word in aspect.split() if word not in ("of", "for")] for aspect in aspects)
    patterns = [re.compile(rf"\b({'|'.join(own)})", re.IGNORECASE) for own in words]
    return np.array([[bool(pattern.search(example["text"])) for pattern in patterns] for example in examples])


def transfer(predictor: Predictor) -> dict[str, Any]:
    results, threshold = {}, predictor.settings.mention_threshold
    for domain in DOMAINS:
        examples, aspects = load_domain(domain).test, load_domain(domain).aspects
        gold, hinted = (
            mentioned(examples, aspects),
            [{"name": name, "hints": HINTS[name].split(", ")} for name in aspects],
        )
        results[domain] = {
            "keywords": f1(keyword_matches(examples, aspects), gold),
            "names": f1(mention_scores(predictor, examples, aspects) >= threshold, gold),
            "hints": f1(mention_scores(predictor, examples, hinted) >= threshold, gold),
            "polarity": polarity(predictor, examples),
        }
    return results


def on_the_sample(
    scores_of: Callable[[list[Example], list[str]], np.ndarray], threshold: float | None
) -> dict[str, float]:
    """Without a threshold, a system gets the one that is best for it on this very sample."""
    samples = {domain: Random(0).sample(load_domain(domain).test, SAMPLE) for domain in DOMAINS}
    golds = {domain: mentioned(examples, load_domain(domain).aspects) for domain, examples in samples.items()}
    scores = {domain: scores_of(examples, load_domain(domain).aspects) for domain, examples in samples.items()}
    threshold = threshold or best_threshold(scores, golds)
    return {"detection_f1": mean(f1(scores[name] >= threshold, golds[name]) for name in DOMAINS)}


def sample(predictor: Predictor) -> dict[str, Any]:
    starter = on_the_sample(partial(mention_scores, predictor), predictor.settings.mention_threshold)
    return {"keywords": on_the_sample(keyword_matches, 0.5), "starter": starter}


def entailment(_: Predictor) -> dict[str, float]:
    from transformers import pipeline

    from modeling_heat.training.run import has_fast_bf16

    dtype = "bfloat16" if has_fast_bf16() else "float32"
    classify = pipeline("text-classification", model=ENTAILMENT_MODEL, device="cpu", dtype=dtype, top_k=None)

    def entailed(examples: list[Example], aspects: list[str]) -> np.ndarray:
        claims = [f"This review is about {aspect}." for aspect in aspects]
        pairs = [{"text": example["text"], "text_pair": claim} for example in examples for claim in claims]
        rows: Any = classify(pairs, batch_size=len(aspects))
        scores = [label["score"] for row in rows for label in row if label["label"] == "entailment"]
        return np.reshape(scores, (len(examples), len(aspects)))

    return on_the_sample(entailed, None)


def extraction(predictor: Predictor) -> dict[str, float]:
    return triple_f1(predictor, load_corpus("dmaste").test)


def corpora(predictor: Predictor) -> dict[str, Any]:
    scores = {name: score(predictor, load_corpus(name).test) for name in CORPORA}
    figures = ("opinions", "accuracy", "macro_f1", "detection_f1", "term_f1")
    return {name: {figure: own[figure] for figure in figures if figure in own} for name, own in scores.items()}


def evidence(predictor: Predictor) -> dict[str, Any]:
    """Against OATS' opinion phrases, and by deletion, each beside as many words drawn at random."""
    random, examples = Random(0), load_corpus("oats").test
    examples = [example for example in examples if any(opinion["evidence"] for opinion in example["opinions"])][:1500]
    rows: dict[str, list[dict[str, float]]] = {"evidence": [], "random": []}
    for example in examples:
        text = example["text"]
        words = [match.span() for match in re.finditer(r"\w+", text)]
        for result, gold in ask(predictor, [{**example, "absent": []}]):
            if not (gold and gold["evidence"] and result["evidence"]):
                continue
            phrase, chosen = (
                {word for word in words if any(word[0] < span["end"] and word[1] > span["start"] for span in spans)}
                for spans in (gold["evidence"], result["evidence"])
            )
            if not (phrase and 0 < len(chosen) < len(words)):
                continue
            picks = {"evidence": chosen, "random": set(random.sample(words, len(chosen)))}
            shortened = [_without(text, picked) for picked in picks.values()]
            for (name, picked), (after,) in zip(
                picks.items(), predictor(shortened, [gold["aspect"]], mention_threshold=0), strict=True
            ):
                rows[name].append(
                    {
                        "precision": len(picked & phrase) / len(picked),
                        "recall": len(picked & phrase) / len(phrase),
                        "hit": bool(picked & phrase),
                        "score_drop": result["score"] - after["scores"][result["label"]],
                        "flipped": after["label"] != result["label"],
                    }
                )
    return {
        name: {"opinions": len(own)} | {key: mean(row[key] for row in own) for key in own[0]}
        for name, own in rows.items()
    }


def _without(text: str, words: set[tuple[int, int]]) -> str:
    for start, end in sorted(words, reverse=True):
        text = text[:start] + text[end:]
    return text


def main() -> None:
    parts = {part.__name__: part for part in (transfer, sample, entailment, extraction, corpora, evidence)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in args.parts or parts:
        record("starter", name, parts[name](Predictor.load(args.model)))


if __name__ == "__main__":
    main()
