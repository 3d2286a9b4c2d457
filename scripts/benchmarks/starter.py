"""Measure the starter: python -m scripts.benchmarks.starter [corpora|hotels|adaptation|evidence ...]"""

import argparse
import csv
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from transformers import pipeline

from modeling_heat import load
from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import Example, without_texts
from modeling_heat.data.labelled import TableOptions
from modeling_heat.data.sources import load_training_data
from modeling_heat.evaluation.scoring import Outcome, ask, score, summarise
from modeling_heat.loading import STARTER
from modeling_heat.training.recipe import load_recipe
from modeling_heat.training.run import train
from modeling_heat.training.union import TRAINED_ON, load_union

from .accuracy import FIGURES, REVIEWS
from .results import WORK, record

SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LABELLED_ROWS = 300


def figures(scores: dict[str, Any]) -> dict[str, float]:
    recalls = [scores["per_class"][label]["recall"] for label in ("positive", "negative")]
    return {name: scores[name] for name in ("opinions", *FIGURES) if name in scores} | {"mean_recall": mean(recalls)}


def baseline(examples: Sequence[Example], label: Any, mentioned: Any) -> dict[str, float]:
    """Score two functions of (text, aspect) by the code that scores our models."""
    outcomes = []
    for example in examples:
        golds = [(one["aspect"], one) for one in example["opinions"]]
        for aspect, gold in (*golds, *((name, None) for name in example["absent"])):
            verdict = label(example["text"], aspect) if gold else None
            result: dict[str, Any] = {"label": verdict, "scores": {verdict: 1.0}, "terms": []}
            outcomes.append(Outcome({**result, "mention_score": float(mentioned(example["text"], aspect))}, gold))
    return {name: value for name, value in figures(summarise(outcomes, 0.5)).items() if name != "term_f1"}


def corpora(model: str) -> dict[str, Any]:
    absa = load(model)
    return {name: figures(score(absa, load_corpus(name).test)) for name in (*TRAINED_ON, *REVIEWS)}


def tfidf() -> Any:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    return make_union(words, TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True))


def hotels(model: str) -> dict[str, Any]:
    """Against a keyword match at detection, and two aspect-blind sentiment models at polarity."""
    examples = load_corpus("hotel15").test
    texts = [example["text"] for example in examples]

    def keyword(text: str, aspect: str) -> bool:
        return any(re.search(rf"\b{word.removesuffix('s')}", text.lower()) for word in aspect.split("_"))

    verdicts = pipeline("text-classification", model=SENTIMENT_MODEL)(texts, batch_size=8)
    general = {text: verdict["label"].lower() for text, verdict in zip(texts, verdicts, strict=True)}
    polar = ("positive", "negative")
    rows = [(e["text"], one["label"]) for e in load_union().train for one in e["opinions"] if one["label"] in polar]
    linear = make_pipeline(tfidf(), LogisticRegression(C=3, class_weight="balanced", max_iter=500))
    same_data = dict(zip(texts, linear.fit(*zip(*rows, strict=True)).predict(texts).tolist(), strict=True))

    absa = load(model)
    outcomes = ask(absa, examples)
    # The aspect-blind models cannot answer "neutral", so the starter is also scored on the same choice.
    two_way = [Outcome({**result, "label": max(polar, key=result["scores"].get)}, gold) for result, gold in outcomes]
    threshold = absa.model.config.mention_threshold
    return {
        "starter": figures(summarise(outcomes, threshold)),
        "starter-two-way": figures(summarise(two_way, threshold)),
        "sst2-and-keywords": baseline(examples, lambda text, _: general[text], keyword),
        "tfidf-and-keywords": baseline(examples, lambda text, _: same_data[text], keyword),
    }


def oats() -> tuple[list[Example], list[Example]]:
    """The half to label or tune on, and the half to test on, without the few categories that are typing errors."""
    data = load_corpus("oats")
    stray = {name for name in data.aspects if name.startswith("polarity") or name.endswith("misc")}
    for example in data.train + data.validation + data.test:
        example["opinions"] = [one for one in example["opinions"] if one["aspect"] not in stray]
        example["absent"] = [name for name in example["absent"] if name not in stray]
    return data.train + data.validation, data.test


def linear_baseline(labelled: Sequence[Example], others: Sequence[Example]) -> dict[str, float]:
    """TF-IDF and logistic regression: a detector for each aspect, and polarity from the text and the aspect."""

    def fit(inputs: Any, targets: Sequence[Any], weights: str | None) -> Any:
        return make_pipeline(tfidf(), LogisticRegression(C=10, class_weight=weights, max_iter=500)).fit(inputs, targets)

    def opinions(examples: Sequence[Example]) -> list[tuple[str, str | None]]:
        return [(f"{one['aspect']} {e['text']}", one["label"]) for e in examples for one in e["opinions"]]

    texts, asked = [example["text"] for example in others], [text for text, _ in opinions(others)]
    found = set()
    for aspect in {one["aspect"] for example in labelled for one in example["opinions"]}:
        targets = [aspect not in example["absent"] for example in labelled]
        hits = fit([example["text"] for example in labelled], targets, "balanced").predict(texts)
        found |= {(text, aspect) for text, hit in zip(texts, hits, strict=True) if hit}
    questions, answers = zip(*(row for row in opinions(labelled) if row[1]), strict=True)
    polarity = fit(questions, answers, "balanced")
    labels = dict(zip(asked, polarity.predict(asked).tolist(), strict=True))
    return baseline(others, lambda text, aspect: labels[f"{aspect} {text}"], lambda *pair: pair in found)


def adaptation(model: str) -> dict[str, Any]:
    """For three draws of 300 rows: the starter as it is, adapted through a CSV file, and a linear model."""
    pool, test = oats()
    test = [example for example in test if example["opinions"]]  # as a file of labelled rows would be
    results: dict[str, Any] = {"starter": [figures(score(load(model), test))], "adapted": [], "tfidf": []}
    for seed in range(3):
        labelled, rows = [], [("text", "aspect", "label")]
        for example in Random(seed).sample(without_texts(pool, test), 2000):
            new = [(example["text"], one["aspect"], one["label"] or "") for one in example["opinions"]]
            repeated = any(example["text"] == text for text, _, _ in rows)
            if new and all(row[2] for row in new) and not repeated and len(rows) + len(new) <= LABELLED_ROWS + 1:
                labelled.append(example)
                rows += new
        file, folder = WORK / "oats.csv", WORK / "adapted"
        with file.open("w", encoding="utf-8", newline="") as output:
            csv.writer(output).writerows(rows)
        data = load_training_data(str(file), None, None, TableOptions())
        run = train(
            data, load_recipe("adapt").updated(training={"seed": seed}), folder, base_model=model, overwrite=True
        )
        results["adapted"].append(figures(score(load(folder), test)) | {"seconds": run and run["seconds"]})
        results["tfidf"].append(linear_baseline(labelled, test))
    return results


def evidence(model: str, examples: Sequence[Example] | None = None) -> dict[str, Any]:
    """Against OATS' opinion phrases, and by deletion, each beside as many words drawn at random."""
    absa, random = load(model), Random(0)
    if examples is None:
        examples = [example for example in oats()[1] if any(one["evidence"] for one in example["opinions"])][:1500]
    rows: dict[str, list[dict[str, float]]] = {"evidence": [], "random": []}
    for example in examples:
        text = example["text"]
        words = [match.span() for match in re.finditer(r"\w+", text)]
        for result, gold in ask(absa, [{**example, "absent": []}]):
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
                picks.items(), absa(shortened, [gold["aspect"]], mention_threshold=0), strict=True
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


def lexical_ablation(_: str) -> dict[str, Any]:
    """Evidence with each of its two losses, and with neither: the student trained on rest16, on OATS' other half."""
    examples = [example for example in oats()[0] if any(one["evidence"] for one in example["opinions"])][:500]
    results = {}
    for name, weights in (("neither", (0.0, 0.0)), ("lexical loss", (0.3, 0.0)), ("evidence loss", (0.0, 0.2))):
        losses = dict(zip(("lexical_loss_weight", "evidence_loss_weight"), weights, strict=True))
        steps = {"num_train_epochs": 3, "per_device_train_batch_size": 16, "eval_steps": 0.5}
        recipe = load_recipe("starter-student").updated(model=losses, training=steps)
        run = train(load_corpus("rest16"), recipe, WORK / "lexical", overwrite=True, test=False)
        accuracy = run and run["scores"]["validation"]["accuracy"]
        results[name] = evidence(str(WORK / "lexical"), examples)["evidence"] | {"accuracy": accuracy}
    return results


def main() -> None:
    parts = {part.__name__: part for part in (corpora, hotels, adaptation, evidence, lexical_ablation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--model", type=Path, default=STARTER)
    args = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in args.parts or parts:
        record("starter", name, parts[name](str(args.model)))  # type: ignore[operator]


if __name__ == "__main__":
    main()
