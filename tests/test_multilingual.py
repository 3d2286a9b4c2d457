"""The bundled model for other languages, wherever the starter runs."""

import pickle
import shutil

import pandas
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_heat import Predictor, analyze, analyze_frame, discover, find_themes, load, train
from modeling_heat.hub.record import read_record
from modeling_heat.storage.folders import BUNDLED

from .support import ROOT, approximately, read_csv, write_csv

REVIEWS = read_csv(ROOT / "examples" / "languages.csv")
TEXTS = [row["review"] for row in REVIEWS]
NAMES = {
    "en": ["room", "staff", "wifi", "breakfast"],
    "es": ["habitación", "personal", "wifi", "desayuno"],
    "ja": ["部屋", "スタッフ", "Wi-Fi", "朝食"],
    "ar": ["الغرفة", "الموظفون", "الواي فاي", "الفطور"],
}
FIRST_THREE = [["negative", "positive", None, None], [None, None, "negative", None], [None, None, None, "positive"]]
SWEDISH = "Rummet var smutsigt när vi kom, men personalen var mycket trevlig."


def texts_in(language):
    return [row["review"] for row in REVIEWS if row["language"] == language]


def reviews_file(path, texts):
    return write_csv(path, [["review"], *zip(texts, strict=True)])


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load("multilingual")


@pytest.mark.parametrize("language", ["es", "ja", "ar"])
def test_aspects_are_asked_in_english_or_in_the_reviews_language(predictor, language):
    for names in (NAMES["en"], NAMES[language]):
        rows = predictor(texts_in(language)[:3], names)
        assert [[result["label"] for result in row] for row in rows] == FIRST_THREE


def test_evidence_triples_and_statements_in_a_script_without_spaces(predictor):
    reading = predictor.read_fully(texts_in("ja")[0], ["room", "staff"])
    assert [(one["term"]["text"], one["label"]) for one in reading.opinions if one["term"]] == [
        ("部屋", "negative"),
        ("スタッフ", "positive"),
    ]
    assert "汚" in reading.results[0]["evidence"][0]["text"] and "親切" in reading.results[1]["evidence"][0]["text"]
    assert [one["kind"] for one in reading.statements] == ["problem", "praise"]


def spans_in(found):
    if isinstance(found, dict):
        yield from [found] if "text" in found else ()
    for inner in found.values() if isinstance(found, dict) else found if isinstance(found, list) else ():
        yield from spans_in(inner)


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([*TEXTS, "👍🏽", "ｶﾞｯｶﾘ", "İYİ", "\u200f", "ﷺ", "\n", "e\u0301"]), max_size=4).map("".join)
)
def test_every_span_is_the_users_own_characters(predictor, text):
    reading = predictor.read_fully(text, NAMES["en"], mention_threshold=0)
    for span in spans_in(list(reading[:3])):
        assert span["text"] == text[span["start"] : span["end"]] != ""


def test_one_problem_in_five_languages_is_one_theme():
    wifi = [row for row, text in enumerate(TEXTS) if "wifi" in text.lower().replace("-", "") or "الواي" in text]
    theme = next(theme for theme in find_themes(TEXTS) if wifi[0] in theme["reviews"])
    assert theme["kind"] == "problem" and set(theme["reviews"]) <= set(wifi)
    assert {REVIEWS[row]["language"] for row in theme["reviews"]} == {"es", "ja", "ar", "fr", "en"}


@pytest.mark.slow
@pytest.mark.parametrize("language", ["es", "ja", "ar"])
def test_discovery_in_other_languages(predictor, language):
    found = discover(texts_in(language))
    rows = predictor(texts_in(language)[1], found)
    assert len(found) >= 2 and "negative" in [result["label"] for result in rows]


@pytest.mark.parametrize(("language", "name"), [("es", "Spanish"), ("ja", "Japanese"), ("ar", "Arabic")])
def test_analyze_chooses_it_and_says_why(command, tmp_path, language, name):
    source, report = reviews_file(tmp_path / "in.csv", texts_in(language)), tmp_path / "report.html"
    flags = ["--aspects", "wifi", "--output", tmp_path / "out.csv", "--report", report]
    finished = command("analyze", source, *flags)
    assert f"Model: multilingual, as the reviews are in {name} (100%)" in finished.err
    assert "do not look like" not in finished.out + finished.err
    assert [row["label"] for row in read_csv(tmp_path / "out.csv")] == ["", "negative", "", "negative", "", ""]
    page = report.read_text(encoding="utf-8")
    assert "the heat-absa multilingual model" in page and "--model multilingual" in page and 'id="groups"' not in page


def test_english_keeps_the_starter_and_the_flag_overrules_the_choice(command, tmp_path):
    english, spanish = (reviews_file(tmp_path / f"{code}.csv", texts_in(code)) for code in ("en", "es"))
    assert "Model: starter, as the reviews are in English (100%)" in command("themes", english).err
    told = command("themes", spanish, "--model", "starter").err
    assert "Model:" not in told and "but like Spanish (100%)" in told


def test_a_language_that_was_not_measured_is_named(tmp_path):
    summary = analyze(reviews_file(tmp_path / "in.csv", [*texts_in("fr"), SWEDISH]), tmp_path / "out.csv")
    assert [warning for warning in summary.warnings if "not measured on Swedish (25%)." in warning]


def test_a_mixed_file_is_compared_by_language_and_its_results_gain_no_column(tmp_path):
    report, plain = tmp_path / "report.html", tmp_path / "plain.csv"
    analyze(reviews_file(tmp_path / "in.csv", TEXTS), tmp_path / "out.csv", report=report)
    page = report.read_text(encoding="utf-8")
    assert "By <bdi>language</bdi>" in page and all(f"group={name}" in page for name in ("Japanese", "French"))
    analyze(
        reviews_file(tmp_path / "en.csv", texts_in("en")), plain, report=report, group_by="language", overwrite=True
    )
    assert "group=English" in report.read_text(encoding="utf-8")
    assert list(read_csv(tmp_path / "out.csv")[0]) == list(read_csv(plain)[0])


@pytest.mark.slow
def test_saved_themes_outlast_a_change_of_bundled_model(tmp_path):
    english = [row["review"] for row in read_csv(ROOT / "examples" / "reviews.csv")][:150]
    source, saved = reviews_file(tmp_path / "in.csv", english), tmp_path / "themes.json"
    first, second = (
        analyze(source, tmp_path / f"{model}.csv", model=model, saved_themes=saved).themes for model in BUNDLED
    )
    reviews = {theme["id"]: set(theme["reviews"]) for theme in second}
    assert all(len(reviews[theme["id"]] & {*theme["reviews"]}) > 0.7 * len(theme["reviews"]) for theme in first[:3])


def test_a_frame_in_another_language_is_warned_of():
    with pytest.warns(UserWarning, match='model="multilingual"'):
        analyze_frame(pandas.DataFrame({"review": texts_in("es")}))


def test_the_pipeline_agrees_with_int8_and_runs_in_fp32(predictor):
    absa = load("multilingual")
    assert {value.dtype for value in absa.model.parameters()} == {torch.float32} and predictor.backend.name == "int8"
    exact, rounded = ([row[0]["mention_score"] for row in run(TEXTS, ["breakfast"])] for run in (absa, predictor))
    assert rounded == approximately(exact, 0.1)


@pytest.mark.slow
def test_a_folder_of_that_name_wins_but_not_over_a_pickle_or_the_choice(predictor, trained, tmp_path, monkeypatch):
    shutil.copytree(trained("static"), tmp_path / "multilingual")
    monkeypatch.chdir(tmp_path)
    assert not Predictor.load("multilingual").settings.statement_size
    assert pickle.loads(pickle.dumps(predictor)).folder == BUNDLED["multilingual"]
    assert analyze(reviews_file(tmp_path / "in.csv", texts_in("es")), "out.csv", aspects=["wifi"]).mentions["wifi"] == 2


@pytest.mark.slow
def test_labels_in_another_language_adapt_it(tmp_path):
    verdicts = [("limpieza", "negative"), ("wifi", "negative"), ("desayuno", "positive")]
    verdicts += [("wifi", "negative"), ("personal", "positive"), ("limpieza", "negative")]
    rows = [(f"{text} ({n})", *own) for n in range(4) for text, own in zip(texts_in("es"), verdicts, strict=True)]
    run = train(write_csv(tmp_path / "in.csv", [("text", "aspect", "label"), *rows]), tmp_path / "model", max_steps=2)
    assert read_record(run.folder)["adapted_from"] == "the heat-absa multilingual model"
    adapted = Predictor.load(run.folder)
    assert adapted.settings.language == "multilingual" and adapted.statements(texts_in("ja")[1])[0]["kind"] == "problem"


def test_it_is_small():
    """`.ci/run` checks that the wheel stays under 100 MB."""
    assert sum(file.stat().st_size for file in BUNDLED["multilingual"].iterdir()) < 60_000_000
