import json
import re
import shutil

import pytest
from huggingface_hub import ModelCard

from modeling_heat import load
from modeling_heat.data.corpora import CREDITS, Credit
from modeling_heat.hub.card import OLDEST, language_metadata, render_card
from modeling_heat.hub.record import licence_notice, read_record
from modeling_heat.storage.folders import STARTER

from ..support import ROOT, save_statement_model, toy_rows, write_csv


def test_the_card_reports_the_run(trained):
    card, run = ModelCard.load(trained("static") / "README.md"), read_record(trained("static"))
    assert (card.data.library_name, card.data.language) == ("transformers", "en")
    figures = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert figures["accuracy"] == pytest.approx(run["scores"]["validation"]["accuracy"], abs=1e-4)
    assert "10.1145/3132847.3133037" in card.text and "food, price, service" in card.text


@pytest.mark.parametrize(
    ("corpora", "own_data", "licence"),
    [
        (["mams", "credited", "free"], False, "apache-2.0"),
        (["mams", "org/unheard-of"], False, "unknown"),
        (["mams", "semeval2014"], True, "other"),
        (["mams"], True, "unknown"),
    ],
)
def test_the_licence_follows_the_data(trained, tmp_path, monkeypatch, corpora, own_data, licence):
    monkeypatch.setitem(CREDITS, "credited", Credit("Credited", "its authors", "CC BY 4.0", "cc-by-4.0"))
    monkeypatch.setitem(CREDITS, "free", Credit("Free", "its authors", "MIT", "mit"))
    folder = shutil.copytree(trained("static"), tmp_path / "model")
    run = read_record(folder) | {"corpora": corpora, "own_data": own_data}
    (folder / "training_run.json").write_text(json.dumps(run))
    card = render_card(folder)
    assert card.data.license == licence and ("non-commercial" in card.text) == (licence == "other")
    assert ("non-commercial" in (licence_notice(folder) or "")) == (licence == "other")


@pytest.mark.slow
def test_the_starters_licence_position_is_stated_and_passes_to_models_adapted_from_it(command, tmp_path):
    for base, adapted in (("starter", tmp_path / "once"), (tmp_path / "once", tmp_path / "twice")):
        small = write_csv(tmp_path / "small.csv", [("text", "aspect", "label", "term"), *toy_rows(20)])
        command("train", "--train_file", small, "--model", base, "--output_dir", adapted, "--max_steps", 1)
    for folder in (STARTER, tmp_path / "twice"):
        for text in (licence_notice(folder), render_card(folder).text):
            assert "MS MARCO's terms are non-commercial" in text and "endorses research uses only" in text


def test_the_card_shows_statements_only_for_a_model_that_has_them(tmp_path, capsys):
    assert "statements" not in render_card(ROOT / "tests/fixtures/format-2-matched").text
    card = render_card(save_statement_model(tmp_path))
    (example,) = re.findall(r"## Statements.*?```python\n(.*?)```", card.text, re.DOTALL)
    exec(example, {"absa": load(tmp_path)})
    assert capsys.readouterr().out.split()[0] in ("problem", "request", "praise")


def test_the_card_has_no_widget_and_gives_the_oldest_versions(trained):
    card, required = render_card(trained("static")), (ROOT / "setup.cfg").read_text()
    assert card.data.inference is False
    for library, version in OLDEST.items():
        assert f"{library} {version}" in card.text and f" {library}>={version}" in required


@pytest.mark.parametrize(("given", "code"), [("EN", "en"), ("pt_BR", "pt"), ("zh-Hant-TW", "zh"), ("English", None)])
def test_only_a_bare_code_is_the_cards_language(given, code):
    assert language_metadata(given).get("language") == code


def test_the_committed_card_is_the_starters():
    card = render_card(STARTER, "org/heat-absa", "attention.png")
    assert (ROOT / "hub_card" / "README.md").read_text(encoding="utf-8") == str(card)
    assert card.data.license == "apache-2.0" and card.data.base_model and "model-written" in card.text
    assert "MS MARCO" in card.text and "CEBaB, which is CC BY 4.0" in card.text
