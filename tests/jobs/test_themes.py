"""Themes in `analyze` and `heat-absa themes`, and headers that say what the answers are."""

import json

import pandas
import pytest

from modeling_heat import Predictor, analyze, analyze_frame, find_themes
from modeling_heat.inference.onnx_backend import OnnxBackend
from modeling_heat.inference.predictor import BasePredictor
from modeling_heat.jobs.headings import heading_for
from modeling_heat.jobs.job import Job
from modeling_heat.jobs.request import Request
from modeling_heat.jobs.theming import read_saved_themes

from ..support import ROOT, read_csv, run_python, write_csv
from .support import ADS, APP_REVIEWS, CRASHES, DARK_MODE


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def reviews_file(path, texts, first_id=0):
    return write_csv(path, [("id", "review"), *enumerate(texts, first_id)])


def without_ids(themes):
    return [{key: value for key, value in theme.items() if key != "id"} for theme in themes]


def test_every_way_gives_the_themes_of_find_themes(command, predictor, model, tmp_path, monkeypatch):
    monkeypatch.setattr("modeling_heat.jobs.chunks.CHUNK_ROWS", 4)
    texts = ["", *APP_REVIEWS]
    source, expected = reviews_file(tmp_path / "in.csv", texts), find_themes(texts, predictor)
    assert {"problem", "request"} <= {theme["kind"] for theme in expected}
    assert json.loads(command("themes", source, "--json").out) == expected
    assert without_ids(analyze(source, tmp_path / "a.csv").themes) == expected
    assert without_ids(analyze(source, tmp_path / "b.csv", model=model).themes) == expected  # read by the starter
    fewer = json.loads(command("themes", source, "--json", "--min_reviews", 4, "--model", model).out)
    assert fewer == find_themes(texts, predictor, 4) != expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv", "in.csv"]


def test_the_terminal_leads_with_themes_and_the_results_keep_their_columns(command, predictor, tmp_path):
    source, top = reviews_file(tmp_path / "in.csv", APP_REVIEWS), find_themes(APP_REVIEWS, predictor)[0]
    flags = ["--output", tmp_path / "out.csv", "--themes", tmp_path / "themes.csv", "--summary", tmp_path / "s.html"]
    shown, title = command("analyze", source, *flags).out, top["title"].rstrip(".")
    assert title in "".join(shown.splitlines()[:2]) and title in (tmp_path / "s.html").read_text("utf-8")
    assert title in "".join(command("themes", source).out.splitlines()[:3])
    first = read_csv(tmp_path / "themes.csv")[0]
    assert (first["title"], first["reviews"]) == (top["title"], str(len(top["reviews"])))
    ours = ["row", "aspect", "label", "score", "terms", "evidence", "note"]
    assert list(read_csv(tmp_path / "out.csv")[0]) == ["id", "review", *ours]


def test_statements_index_the_users_own_cell(tmp_path):
    texts = [f"CafÃ© &amp; rÃ©sumÃ©. {text}" for text in CRASHES]
    themes = analyze(reviews_file(tmp_path / "in.csv", texts), tmp_path / "out.csv").themes
    statements = [one for theme in themes for one in theme["statements"]]
    assert any("crash" in one["text"] for one in statements)
    assert all(texts[one["review"]][one["start"] : one["end"]] == one["text"] for one in statements)


def test_saved_themes_keep_their_ids_and_edits(tmp_path):
    january = reviews_file(tmp_path / "january.csv", [*CRASHES[:3], *DARK_MODE])
    february, saved = reviews_file(tmp_path / "february.csv", [*ADS, CRASHES[3]], 100), tmp_path / "themes.json"
    first = analyze(january, tmp_path / "a.csv", saved_themes=saved).themes
    crashes, dark_mode = (next(one["id"] for one in first if word in one["title"]) for word in ("crash", "dark"))
    index = read_saved_themes(saved)
    index.themes[crashes].title, index.themes[dark_mode].hidden = "Crashes on launch", True
    saved.write_text(json.dumps(index.to_json()))

    later = {one["id"]: one for one in analyze([january, february], tmp_path / "b.csv", saved_themes=saved).themes}
    assert later[crashes]["title"] == "Crashes on launch" and 9 in later[crashes]["reviews"] and dark_mode not in later
    ads = next(one for one in later.values() if "ads" in one["title"])
    assert ads["id"] >= index.next_id and ads["id"] in read_saved_themes(saved).themes


@pytest.mark.parametrize("content", ["my notes", "[1, 2]", '{"name": "another program"}', ""])
def test_another_file_is_not_taken_for_saved_themes(content, refusal, tmp_path):
    (saved := tmp_path / "themes.json").write_text(content)
    source = reviews_file(tmp_path / "in.csv", CRASHES)
    assert str(saved) in refusal("themes", source, "--saved_themes", saved) and saved.read_text() == content


def test_since_finds_a_rise_across_two_files_and_leaves_out_no_row(command, tmp_path):
    def month(number, texts):
        rows = [(f"{number}-{row}", f"2026-0{number}-{row % 28 + 1:02}", text) for row, text in enumerate(texts)]
        return write_csv(tmp_path / f"{number}.csv", [("id", "date", "review"), *rows])

    months = [month(1, ADS * 20 + CRASHES), month(2, ADS * 10 + CRASHES * 10)]
    summary = analyze(months, tmp_path / "a.csv", date_column="date", since="2026-02-01")
    assert any("crash" in one["name"] and one["change"] in ("rising", "new") for one in summary.changes)
    flags = ["--output", tmp_path / "b.csv", "--date_column", "date", "--since", "2026-02-01"]
    assert command("analyze", *months, *flags).out.splitlines()[: len(summary.findings)] == summary.findings
    assert len({row["id"] for row in read_csv(tmp_path / "b.csv")}) == 134


def test_discovering_and_judging_encode_each_review_once(tmp_path, monkeypatch):
    source, answer, encoded = reviews_file(tmp_path / "in.csv", APP_REVIEWS + ADS), OnnxBackend.answer, []

    def counting(backend, inputs, aspects):
        encoded.extend(map(tuple, inputs.input_ids if inputs.kept_states is None else ()))
        return answer(backend, inputs, aspects)

    monkeypatch.setattr(OnnxBackend, "answer", counting)
    (job := Job(Request(input_file=source, output=tmp_path / "a.csv", discover=True))).run()
    assert len(encoded) == len(set(encoded)) >= len(APP_REVIEWS + ADS)
    analyze(source, tmp_path / "b.csv", aspects=job.discovered)
    assert read_csv(tmp_path / "a.csv") == read_csv(tmp_path / "b.csv")


def test_themes_load_no_model_that_cannot_read_them(model, tmp_path):
    code = "import sys; from modeling_heat.cli import main; assert not main(['themes', *sys.argv[1:]])\n"
    code += "print({'torch', 'transformers', 'jinja2'} & set(sys.modules))"
    shown = run_python("-c", code, reviews_file(tmp_path / "in.csv", CRASHES), "--model", model).stdout
    assert "crash" in shown and shown.endswith("set()\n")


@pytest.mark.parametrize("header", ["Pros", "Cons", "What could we improve?", "what_did_you_like_most", "Dislikes"])
def test_headers_that_lean(header, predictor):
    assert heading_for(header, predictor) == header.replace("_", " ")


@pytest.mark.parametrize("header", ["review", "text", "Comment", "content", "body", "Feedback", "Q7", "column 1", ""])
def test_neutral_headers(header, predictor):
    assert heading_for(header, predictor) == ""


def test_a_long_header_is_read_from_the_end_that_leans(predictor, monkeypatch):
    def statements(_, inputs):
        return [[{"kind": "request", "general": False, "score": 0.9}] * ("improve" in one["heading"]) for one in inputs]

    monkeypatch.setattr(BasePredictor, "statements", statements)
    filler = "Your answers are anonymous. " * 10
    for header in (f"{filler}What could we improve?", f"What could we improve? {filler}"):
        assert "What could we improve?" in (heading := heading_for(header, predictor)) and len(heading) <= 160
    assert heading_for(filler, predictor) == ""


@pytest.mark.parametrize(("header", "heading"), [("Cons", "Cons"), ("review", "")])
def test_a_file_and_a_frame_are_read_as_the_predictor_reads(header, heading, command, predictor, tmp_path):
    texts, aspects = ["The parking", "The staff were rude.", "Long hours"], ["parking", "staff", "hours"]
    results = predictor([{"text": text, "heading": heading} for text in texts], aspects)
    expected = [(one["aspect"], one["label"], round(one["score"], 4)) for own in results for one in own if one["label"]]
    source = write_csv(tmp_path / "in.csv", [("id", header), *enumerate(texts)])
    shown = command("analyze", source, "--aspects", ",".join(aspects), "--output", tmp_path / "out.csv").err
    assert (f"The header {header!r}" in shown) == bool(heading)
    for rows in (
        pandas.read_csv(tmp_path / "out.csv"),
        analyze_frame(pandas.read_csv(source), header, aspects, predictor),
    ):
        assert list(rows[["aspect", "label", "score"]].dropna().itertuples(index=False)) == expected


def test_a_model_without_statements_gets_themes_in_the_files_language(model, tmp_path):
    texts = [row["review"] for row in read_csv(ROOT / "examples" / "languages.csv") if row["language"] == "ja"]
    summary = analyze(reviews_file(tmp_path / "in.csv", texts), tmp_path / "out.csv", model=model)
    assert ("problem", [1, 3]) in [(theme["kind"], theme["reviews"]) for theme in summary.themes]
