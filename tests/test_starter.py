"""The bundled model, on the kinds of input that trip aspect-sentiment tools."""

import json

import pytest
import torch
from transformers import pipeline

from modeling_heat import Predictor
from modeling_heat.data.corpora import load_corpus
from modeling_heat.evaluation.scoring import score
from modeling_heat.hub.record import licence_notice, read_record
from modeling_heat.storage.folders import STARTER

from .support import EXAMPLE, ROOT, needs_corpora

REPEATED = "The first burger was delicious, but the second burger was awful."
CASES = {
    "implicit aspect": (EXAMPLE, {"food": "positive", "service": "negative"}),
    "two terms": ("Lovely garden, terrible wine.", {"garden": "positive", "wine": "negative"}),
    "not mentioned": ("The steak was tough.", {"food": "negative", "wifi": None, "service": None}),
    "never trained on": ("The bed was very comfortable.", {"bed": "positive", "elevator": None}),
    "inside another word": ("The steak is dry but the tea is wonderful.", {"tea": "positive", "steak": "negative"}),
    "symbols and blanks": ("   >>> YES <<< Anna ’ s noodles were excellent", {"food": "positive"}),
    "emoji and numbers": ("Version 3 🎉🎉 the screen is superb, 5/5", {"screen": "positive"}),
    "negation": ("The waiters were not helpful.", {"service": "negative"}),
    "past the length limit": ("We went there on a Sunday. " * 200 + "The staff were rude.", {"service": "negative"}),
    "blank": (" \t", {"food": None}),
}


@pytest.mark.parametrize("kind", CASES)
def test_cases(starter, kind):
    text, expected = CASES[kind]
    results = starter(text, list(expected))
    assert {result["aspect"]: result["label"] for result in results} == expected
    for result in results:
        assert bool(result["evidence"]) == bool(result["label"])
        assert all(text[span["start"] : span["end"]] == span["text"] for span in result["terms"] + result["evidence"])


@pytest.mark.parametrize(("file", "allowed"), [("cases.jsonl", 1), ("hard_cases.jsonl", 7)])
def test_no_more_of_the_hard_cases_fail_than_the_docs_say(file, allowed):
    """One more is allowed, as int8 rounds a little differently on each processor."""
    predictor, failed = Predictor.load(), []
    for case in map(json.loads, (ROOT / "tests" / file).read_text(encoding="utf-8").splitlines()):
        repeat = case.get("repeat", {"text": "", "times": 0})
        results = predictor(repeat["text"] * repeat["times"] + case["text"], case["aspects"])
        if [result["label"] for result in results] != case["labels"]:
            failed.append(case["text"])
    assert len(failed) <= allowed, failed


def test_statements_are_whole_and_leave_out_what_joins_them(starter):
    found = starter.statements("Love it. But since the update it logs me out every day, and I wish it had a dark mode.")
    assert [(one["text"], one["kind"], one["general"]) for one in found] == [
        ("Love it.", "praise", True),
        ("since the update it logs me out every day", "problem", False),
        ("I wish it had a dark mode.", "request", False),
    ]


def test_with_no_aspects_named_the_example_is_about_food_and_service_alone(starter):
    assert {result["aspect"]: result["label"] for result in starter(EXAMPLE)} == {
        "food": "positive",
        "service": "negative",
    }


def test_a_complaint_beside_praise_is_not_lost(starter, command):
    text = "The pizza was great but the pasta was cold."
    (food,), opinions = starter(text, ["food"]), starter.extract(text)
    found = [(opinion["term"]["text"], opinion["opinion"]["text"], opinion["label"]) for opinion in opinions]
    assert found == [("pizza", "great", "positive"), ("pasta", "cold", "negative")] and food["opinions"] == opinions
    assert [line.split()[:3] for line in command("extract", text).out.splitlines()[2:]] == [list(row) for row in found]
    assert [opinion["term"] for opinion in json.loads(command("extract", "Broke in a week", "--json").out)] == [None]


def test_a_heading_on_its_own_line_governs_its_list(starter):
    results = starter("Pros:\nthe garden\n\nCons:\nthe parking\nthe beds", ["garden", "parking", "beds"])
    assert [result["label"] for result in results] == ["positive", "negative", "negative"]


def test_a_thumb_up_and_a_thumb_down_differ(starter):
    assert [starter(f"Delivery {thumb}", ["delivery"])[0]["label"] for thumb in "👍👎"] == ["positive", "negative"]


def test_a_span_means_that_occurrence(starter):
    spans = [{"start": start, "end": start + 6} for start in (REPEATED.index("burger"), REPEATED.rindex("burger"))]
    results = starter(REPEATED, spans)
    assert [result["label"] for result in results] == ["positive", "negative"]
    assert [result["terms"][0]["start"] for result in results] == [span["start"] for span in spans]


def test_the_evidence_is_the_opinion(starter):
    results = starter(EXAMPLE, ["food", "service"])
    assert [[span["text"] for span in result["evidence"]] for result in results] == [["great"], ["dreadful"]]


def test_it_is_the_tasks_default(starter):
    assert pipeline("aspect-sentiment", device=starter.device)(EXAMPLE) == starter(EXAMPLE)


def test_it_is_small_and_runs_in_fp32(starter):
    assert sum(file.stat().st_size for file in STARTER.iterdir()) < 50_000_000
    assert (STARTER / "int8.onnx").stat().st_size < 2_000_000 and "MS MARCO" in licence_notice(STARTER)
    assert {value.dtype for value in starter.model.parameters()} == {torch.float32}


@needs_corpora
def test_the_recorded_figures_are_this_models():
    accuracy = score(Predictor.load(), load_corpus("rest14").test)["accuracy"]
    assert accuracy == pytest.approx(read_record(STARTER)["benchmarks"]["rest14"]["accuracy"], abs=0.003)
