"""A program written against the docs of release 1.0 (commit 27922ac). Never change it to suit a later release.

Run it in an empty folder that holds a copy of `examples`.
"""

import csv
import io
import json
from contextlib import redirect_stdout
from importlib.metadata import entry_points
from pathlib import Path

from transformers import AutoModel, AutoTokenizer, pipeline

import modeling_heat
from modeling_heat import AspectSentimentPipeline, HeatConfig, HeatError, HeatModel, HeatTokenizer


def heat_absa(line, *more):
    with redirect_stdout(io.StringIO()) as printed:
        assert entry_points(group="console_scripts")["heat-absa"].load()([*line.split(), *more]) == 0, line
    return printed.getvalue()


text = "The tastes are great, but the service is dreadful."
modeling_heat.load(None, backend="torch", device="cpu", revision=None).save_pretrained("my-model")
absa = pipeline("aspect-sentiment", model="my-model")
assert isinstance(absa, AspectSentimentPipeline)

food, service, parking = absa(text, aspects=["food", "service", "parking"])
assert [result["label"] for result in (food, service, parking)] == ["positive", "negative", None]
assert {"aspect", "label", "score", "scores", "mention_score", "terms", "evidence", "mentions"} <= set(service)
assert service["evidence"] and all(text[span["start"] : span["end"]] == span["text"] for span in service["evidence"])
assert set(service["mentions"][0]) == {"start", "end", "label", "score"}
assert absa(text, aspects=[{"start": 4, "end": 10}])[0]["aspect"] == "tastes"
assert "service" in [result["aspect"] for result in absa(text)]
many = absa([text, {"text": "Slow delivery.", "aspects": ["delivery"]}], aspects=["food"], batch_size=1)
assert [results[0]["aspect"] for results in many] == ["food", "delivery"]
assert next(absa(iter([text]), aspects=["parking"], mention_threshold=0))[0]["label"]
try:
    absa("a" * 200_001)
except ValueError as error:
    assert isinstance(error, HeatError)
else:
    raise AssertionError("a text over the limit was accepted")

model, tokenizer = AutoModel.from_pretrained("my-model"), AutoTokenizer.from_pretrained("my-model")
assert (type(model), type(model.config), type(tokenizer)) == (HeatModel, HeatConfig, HeatTokenizer)
out = model(**tokenizer([text] * 2, ["food", "service"], padding=True, return_tensors="pt"))
assert [model.config.id2label[row] for row in out.logits.argmax(1).tolist()] == ["positive", "negative"]
assert out.aspect_attention.shape == out.location_mask.shape == out.sentiment_attention.shape
assert pipeline("text-classification", model="my-model")({"text": text, "text_pair": "service"})["label"] == "negative"

Path("reviews.csv").write_text(f'review,branch,date\n"{text}",York,03/04/2024\n,Hull,04/04/2024\n')
summary = modeling_heat.analyze(
    "reviews.csv",
    "results.csv",
    report="report.html",
    aspects=["food", "service"],
    model="my-model",
    text_column="review",
    group_by="branch",
    date_column="date",
    date_format="%d/%m/%Y",
    mention_threshold=0.5,
    encoding="utf-8",
    sheet=None,
    backend="torch",
    device="cpu",
    overwrite=False,
)
assert (summary.aspects, summary.text_column, summary.rows) == (["food", "service"], "review", 2)
assert (summary.title_rows, summary.blank_rows, summary.without_mention) == (0, 0, 0)
assert summary.counts["service"]["negative"] == sum(summary.not_judged.values()) == 1
assert "negative" in summary.labels and isinstance(summary.warnings, list)
heat_absa("analyze reviews.csv --aspects food,service --output results.csv --report report.html --overwrite")
with open("results.csv", encoding="utf-8-sig") as file:
    assert next(csv.reader(file)) == [
        "review",
        "branch",
        "date",
        "row",
        "aspect",
        "label",
        "score",
        "terms",
        "evidence",
        "note",
    ]

reviews = "".join(
    f'<Review rid="{n}"><sentences><sentence id="{n}:0"><text>Great soup {n}.</text><Opinions>'
    '<Opinion target="soup" category="FOOD#QUALITY" polarity="positive" from="6" to="10"/>'
    "</Opinions></sentence></sentences></Review>"
    for n in range(20)
)
Path("corpus.xml").write_text(f"<Reviews>{reviews}</Reviews>")
corpus = modeling_heat.load_absa_dataset("corpus.xml", data_dir=None, full_aspects=True, binary=True)
assert "food#quality" in str(corpus["train"][0]).lower()

assert json.loads(heat_absa("predict --aspects food --json", text))[0]["label"] == "positive"
heat_absa(
    "train --train_file examples/labelled.csv --output_dir clothes --recipe fast --static_vectors random "
    "--set hidden_size=8 --language en --max_steps 2 --seed 1"
)
assert 0 <= json.loads(heat_absa("evaluate --model clothes --test_file examples/labelled.csv --json"))["accuracy"] <= 1
heat_absa("export --model clothes --output_dir clothes-int8 --quantize")
assert modeling_heat.load("clothes-int8", backend="onnx")("Too tight.", aspects=["fit"], mention_threshold=0)[0][
    "label"
]
assert "model.safetensors" in heat_absa("push --model clothes --repo_id your-name/clothes --dry_run")
