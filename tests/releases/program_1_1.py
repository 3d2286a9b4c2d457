"""A program that uses what the docs of release 1.1 (commit ad5ca81) added. Never change it to suit a later release.

Run it in an empty folder that holds a copy of `examples`.
"""

import csv
import io
import json
import pickle
from contextlib import redirect_stdout
from importlib.metadata import entry_points
from pathlib import Path
from runpy import run_path

import datasets
import pandas

import modeling_heat


def heat_absa(line, *more):
    with redirect_stdout(io.StringIO()) as printed:
        assert entry_points(group="console_scripts")["heat-absa"].load()([*line.split(), *more]) == 0, line
    return printed.getvalue()


def header(name):
    with open(name, encoding="utf-8-sig") as file:
        return " ".join(next(csv.reader(file)))


text = "The tastes are great, but the service is dreadful."
predictor = pickle.loads(pickle.dumps(modeling_heat.Predictor.load(None, backend="int8", device="cpu", revision=None)))
(service,) = predictor(text, aspects=[{"name": "service", "hints": ["waiter"]}], num_workers=0)
assert service["label"] == "negative" and set(service["opinions"][0]) == {"term", "opinion", "label", "score"}
results, opinions = predictor.read(text, aspects=["food"])
assert results[0]["label"] == "positive" and [opinions] == predictor.extract([text])
assert modeling_heat.load().extract(text)[-1]["label"] == json.loads(heat_absa("extract --json", text))[-1]["label"]

reviews = pandas.read_csv("examples/reviews.csv").head(150)
reviews.to_csv("reviews.csv", index=False)
found = modeling_heat.discover(reviews["review"], count=3, model=predictor)
assert 1 <= len(found) <= 3 and set(found[0]) == {"name", "hints", "share", "examples"}
assert len(predictor(text, aspects=found)) == len(found)
heat_absa("discover reviews.csv --count 3 --output aspects.txt --text_column review")
heat_absa("analyze reviews.csv --discover --output found.jsonl")
assert Path("found.aspects.txt").read_text(encoding="utf-8")

summary = modeling_heat.analyze(
    "reviews.csv",
    "results.csv",
    opinions="opinions.csv",
    report="report.html",
    aspects_file="aspects.txt",
    discover=False,
    text_column=["review"],
    id_column="id",
    rating_column="rating",
    date_column="date",
    group_by="platform",
    delimiter=",",
    header_row=1,
    first_row=2,
)
assert summary.rows == 150 and all(summary.mentions[aspect] for aspect in summary.aspects)
assert summary.findings and all(isinstance(finding, str) for finding in summary.findings)
assert header("results.csv") == "id date platform rating review row aspect label score terms evidence note"
assert header("opinions.csv").endswith(
    "row aspect term opinion label score term_start term_end opinion_start opinion_end"
)

frame = pandas.DataFrame({"review": [text, None]}, index=["a", "b"])
rows = modeling_heat.analyze_frame(frame, "review", ["food", "service"], predictor, mention_threshold=0)
assert list(rows.index) == ["a", "a", "b"] and list(rows["label"][:2]) == ["positive", "negative"]
dataset = datasets.Dataset.from_dict({"review": ["", text]})
features = datasets.Features({**dataset.features, "results": modeling_heat.result_features(predictor)})
judged = dataset.map(lambda batch: {"results": predictor(batch["review"], ["food"])}, features=features, batched=True)
assert judged[1]["results"][0]["label"] == "positive"

run = modeling_heat.train("examples/labelled.csv", "my-model", model="starter", language="en", max_steps=1)
assert {"validation", "validation_before"} <= set(run.scores) and isinstance(run.warnings, list)
assert 0 <= modeling_heat.evaluate("examples/labelled.csv", run.folder, device="cpu")["detection_f1"] <= 1
modeling_heat.export(run.folder, "my-export", quantize=False, overwrite=False)
handler = run_path("my-export/handler.py")["EndpointHandler"]()
assert handler({"inputs": text, "parameters": {"aspects": ["service"]}})[0]["label"] == "negative"
assert handler.predictor([text], ["food"])[0][0]["label"] == "positive"
