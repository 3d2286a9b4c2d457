import json
import shutil

import pytest
from huggingface_hub import ModelCard

from modeling_heat.data.corpora import CREDITS, Credit
from modeling_heat.hub.card import OLDEST, language_metadata, render_card
from modeling_heat.hub.loading import STARTER
from modeling_heat.hub.record import licence_notice, read_record

from ..support import ROOT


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
