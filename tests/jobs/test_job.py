import io
import json
import shutil
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pyarrow.parquet
import pytest
import torch
from python_calamine import CalamineWorkbook

from modeling_heat import Predictor, analyze
from modeling_heat.analysis.summary import Tally
from modeling_heat.inference.predictor import BasePredictor
from modeling_heat.inference.results import Reading
from modeling_heat.jobs.processes import Processes
from modeling_heat.tables.aspects_file import read_aspects_file
from modeling_heat.tables.reading import read_table

from ..support import EXAMPLE, read_csv, run_python, write_csv
from ..tables.forms import EXPORTS, FORMS, GRID

OURS = ["row", "aspect", "label", "score", "terms", "evidence", "note"]


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_clean_files_result(name, model, tmp_path):
    FORMS[name](tmp_path / name, GRID)
    analyze(tmp_path / name, tmp_path / "ours.csv", model=model)
    analyze(write_csv(tmp_path / "reference.csv", GRID), tmp_path / "theirs.csv", model=model)
    ours, theirs = ([list(row.values()) for row in read_csv(tmp_path / file)] for file in ("ours.csv", "theirs.csv"))
    assert ours == theirs and ours[0][0] == "007"


def test_standard_input(command, model, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{EXAMPLE}\nThe bill is poor.\n".encode())))
    command("analyze", "-", "--model", model, "--output", tmp_path / "out.csv")
    found = [(row["row"], row["aspect"], row["label"], row["terms"]) for row in read_csv(tmp_path / "out.csv")]
    assert found == [
        ("1", "food", "positive", "tastes"),
        ("1", "service", "negative", "service"),
        ("2", "price", "negative", "bill"),
    ]


def test_no_row_vanishes(command, model, tmp_path):
    rows = [("id", "text"), (1, "The soup is great."), (2, ""), (3, "a " * 100_001), (4, "The bill is poor.")]
    flags = ["--model", model, "--aspects", "food", "--output", tmp_path / "out.jsonl"]
    shown = command("analyze", write_csv(tmp_path / "in.csv", rows), *flags).out
    results = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(row["id"], row["label"], row["note"]) for row in results] == [
        ("1", "positive", None),
        ("2", None, "the text is empty"),
        ("3", None, "the text is over 200,000 characters"),
        ("4", None, None),
    ]
    assert "4 rows of 'text'; 1 with none" in shown and shown.count("1 not judged") == 2


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_text_stays_text_and_clashing_names_lose_nothing(suffix, model, tmp_path):
    rows = [("text", "label", "change", "id"), ("=SUM(1) the soup is great", "@mine", "-5", "007")]
    output = tmp_path / f"out.{suffix}"
    analyze(write_csv(tmp_path / "in.csv", rows), output, model=model, aspects=["food"])
    if suffix == "xlsx":
        header, cells = openpyxl.load_workbook(output).active.rows
        assert "f" not in {cell.data_type for cell in cells}
        row = {name.value: cell.value for name, cell in zip(header, cells, strict=True)}
    else:
        read = {"csv": read_csv, "jsonl": lambda path: [json.loads(path.read_bytes())]}
        (row,) = read.get(suffix, lambda path: pyarrow.parquet.read_table(path).to_pylist())(output)
    guard = "'" * (suffix == "csv")
    assert list(row) == ["text", "input_label", "change", "id", *OURS]
    assert list(row.values())[:4] == [guard + rows[1][0], guard + "@mine", "-5", "007"] and row["label"] == "positive"


def test_nothing_is_overwritten_unasked_and_the_input_never(command, refusal, model, tmp_path):
    source, output = write_csv(tmp_path / "in.csv", GRID), tmp_path / "out.csv"
    output.write_text("mine")
    flags = ["analyze", source, "--model", model, "--output"]
    assert "--overwrite" in refusal(*flags, output) and output.read_text() == "mine"
    (tmp_path / "link.csv").symlink_to(source)
    assert "is the input" in refusal(*flags, tmp_path / "link.csv", "--overwrite")
    command(*flags, output, "--overwrite")
    assert list(read_csv(output)[0])[-7:] == OURS


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--text_column", "body"], "no column 'body'. Choose one of: id, review, branch"),
        (["--aspects", "parking"], "does not know the aspect 'parking'"),
        (["--group_by", "shop"], "no column 'shop'"),
        (["--report", "report.pdf"], "End its name with .html"),
        (["--date_format", "%Y"], "--date_format needs one: give --date_column too"),
        (["--since", "2026-02-01"], "--since needs one: give --date_column too"),
        (["--since", "1/2/2026", "--date_column", "id"], "Write it as 2026-02-01"),
        (["--min_reviews", "0"], "expected a whole number, 1 or more"),
        (["--themes", "themes.pdf"], "End its name with one of"),
        (["--themes", "out.csv"], "Give them different names"),
        (["--encoding", "hex"], "Unknown encoding"),
        (["--output", "in.csv/out.csv"], "in.csv is a file"),
        (["--output", "out.pdf"], "End its name with one of"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(refusal, model, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    source = write_csv(tmp_path / "in.csv", GRID)
    assert message in refusal("analyze", source, "--model", model, "--output", "out.csv", *flags)
    assert list(tmp_path.iterdir()) == [source]


def verdicts(path, *columns):
    return [tuple(row[name] for name in ("row", *columns, "aspect", "label")) for row in read_csv(path)]


def test_each_text_column_is_judged_and_a_review_counts_once(model, tmp_path):
    rows = [
        ("liked", "disliked"),
        ("The soup is great.", "The bread is awful."),
        ("", "The waiter is poor."),
        ("The pasta is lovely.", "a " * 100_001),
    ]
    source, output = write_csv(tmp_path / "in.csv", rows), tmp_path / "out.csv"
    summary = analyze(source, output, model=model, text_column=["liked", "disliked"])
    assert verdicts(output, "text_column") == [
        ("1", "liked", "food", "positive"),
        ("1", "disliked", "food", "negative"),
        ("2", "disliked", "service", "negative"),
        ("3", "liked", "food", "positive"),
        ("3", "disliked", "", ""),
    ]
    assert "over 200,000" in read_csv(output)[-1]["note"]
    assert (summary.rows, summary.judged, summary.mentions["food"]) == (3, 3, 2)


def test_liked_and_disliked(command, tmp_path):
    flags = ["--text_column", "positive", "--text_column", "negative", "--aspects", "staff,location"]
    command("analyze", EXPORTS / "liked_disliked.json", *flags, "--output", tmp_path / "out.csv")
    assert {("1", "staff", "negative"), ("3", "staff", "negative")} <= set(verdicts(tmp_path / "out.csv"))


def test_garbled_text_is_judged_as_meant_and_kept_as_it_is(tmp_path):
    clean = "The crème brûlée wasn’t good."
    garbled = clean.encode().decode("cp1252")
    analyze(write_csv(tmp_path / "in.csv", [["text"], [clean], [garbled]]), tmp_path / "out.csv", aspects=["food"])
    meant, kept = read_csv(tmp_path / "out.csv")
    assert kept["text"] == garbled and kept["label"] == meant["label"] != ""
    assert all(kept[name] == meant[name].encode().decode("cp1252") for name in ("terms", "evidence"))


def test_sheet_dates_ratings_and_ids_reach_the_tally(command, model, tmp_path, monkeypatch):
    book, reviews = openpyxl.Workbook(), []
    book.active.append(["Exported in May"])
    sheet = book.create_sheet("Spring")
    for row in [("Review ID", "text", "day", "stars", "shop"), ("x7", "The soup is great.", "03/04/2025", "4/5", "A")]:
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    add = Tally.add
    monkeypatch.setattr(Tally, "add", lambda tally, review: (reviews.append(review), add(tally, review)))
    flags = ["--sheet", "spring", "--date_column", "day", "--date_format", "%d/%m/%Y", "--rating_column", "stars"]
    flags += ["--group_by", "shop", "--model", model, "--output", tmp_path / "out.csv"]
    shown = command("analyze", tmp_path / "in.xlsx", *flags).err
    assert [(review.id, review.day, review.rating, review.group) for review in reviews] == [
        ("x7", date(2025, 4, 3), 4, "A")
    ]
    assert shown.index("Id: 'Review ID'") < shown.index("'4/5' is 4 of 5") < shown.index("Judging")


def test_json_lines_are_strict_json(model, tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text('{"text": "The soup is great.", "a": NaN, "b": -Infinity, "c": [NaN, {"d": Infinity}]}')
    analyze(source, tmp_path / "out.jsonl", model=model)
    row = json.loads((tmp_path / "out.jsonl").read_text(), parse_constant=pytest.fail)
    assert (row["a"], row["b"], row["c"]) == (None, "-inf", [None, {"d": "inf"}])


def test_xlsx_keeps_what_excel_would_change(refusal, model, tmp_path):
    row = {"text": "The soup is great _x0041_ _x005F_\r\n\x01", "born": date(1850, 5, 1), "seen": date(2025, 5, 1)}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "in.parquet")
    analyze(tmp_path / "in.parquet", tmp_path / "out.xlsx", model=model)
    cells = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()[1]
    assert cells[:3] == [row["text"], "1850-05-01", row["seen"]]
    assert next(read_table(tmp_path / "out.xlsx").cells(0)) == row["text"]
    source = write_csv(tmp_path / "in.csv", [["text"], ["Nice " + "👍" * 17_000]])
    assert "34,005 characters" in refusal("analyze", source, "--model", "absent", "--output", tmp_path / "long.xlsx")


def test_a_wrong_column_is_refused_before_a_model_is_looked_for(refusal, tmp_path):
    flags = ["analyze", write_csv(tmp_path / "in.csv", GRID), "--model", "absent", "--output", tmp_path / "out.csv"]
    for flag in ("--text_column", "--rating_column", "--id_column", "--date_column"):
        assert "has no column 'nope'" in refusal(*flags, flag, "nope")


def test_no_torch_is_imported(command, model, tmp_path):
    command("export", "--model", model, "--output_dir", tmp_path / "onnx")
    code = "import sys, modeling_heat as m; m.analyze(*sys.argv[1:3], report=sys.argv[3], model=sys.argv[4])\n"
    code += "print({'torch', 'transformers', 'accelerate', 'datasets'} & set(sys.modules))"
    files = [write_csv(tmp_path / "in.csv", GRID), tmp_path / "out.csv", tmp_path / "report.html", tmp_path / "onnx"]
    assert run_python("-c", code, *files).stdout.strip() == "set()"


def test_aspects_from_a_file(command, refusal, model, tmp_path):
    (tmp_path / "aspects.txt").write_text("# mine\nService\nfood\n")
    flags = ["analyze", write_csv(tmp_path / "in.csv", GRID[:2]), "--model", model, "--output", tmp_path / "out.csv"]
    assert "Give one of them" in refusal(*flags, "--aspects_file", tmp_path / "aspects.txt", "--discover")
    command(*flags, "--aspects_file", tmp_path / "aspects.txt")
    assert verdicts(tmp_path / "out.csv") == [("1", "Service", "negative"), ("1", "food", "positive")]


def test_a_restricting_licence_is_named(command, model, tmp_path):
    folder = Path(shutil.copytree(model, tmp_path / "model"))
    flags = ["analyze", write_csv(tmp_path / "in.csv", GRID), "--model", folder, "--overwrite"]
    flags += ["--output", tmp_path / "out.csv", "--report", tmp_path / "report.html"]
    assert "commercial" not in command(*flags).err
    (folder / "training_run.json").write_text(json.dumps({"corpora": ["semeval2014", "mams"]}))
    shown = command(*flags).err
    assert all("SemEval-2014" in text and "non-commercial" in text for text in (shown, flags[-1].read_text("utf-8")))


def test_the_models_own_aspects_are_said_to_fit_badly_only_when_they_do(model, tmp_path):
    def warnings(texts, **options):
        source = write_csv(tmp_path / "in.csv", [["text"], *([text] for text in texts)])
        return " ".join(analyze(source, tmp_path / "out.csv", model=model, overwrite=True, **options).warnings)

    texts = ["The soup is great.", "The bill is poor."]
    assert "--discover" not in warnings(texts)
    assert "2 of 2 reviews mention none of them. Use --discover" in warnings(texts, mention_threshold=1)
    assert "--discover" not in warnings(texts, mention_threshold=1, aspects=["food"])


@pytest.mark.parametrize(
    ("asked", "exported", "expected"),
    [(None, False, "cuda:1"), ("cuda", False, "cuda:1"), ("cuda:3", False, "cuda:3"), (None, True, "cpu")],
)
def test_each_process_of_a_simulated_gpu_launch_gets_its_device(asked, exported, expected, model, monkeypatch):
    state = SimpleNamespace(process_index=1, num_processes=2, device=torch.device("cuda:1"))
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr("accelerate.PartialState", lambda cpu: state)
    monkeypatch.setattr("modeling_heat.inference.onnx_backend.has_cuda", lambda: False)
    backend = "onnx" if exported else None
    assert Processes.join(asked, backend).device_for(model, backend) == expected


def test_opinions_get_a_row_each(refusal, model, tmp_path, monkeypatch):
    cell = "CafÃ© soup great, pasta cold. Never again."
    flags = ["--model", model, "--output", tmp_path / "out.csv", "--opinions", tmp_path / "opinions.jsonl"]
    source = write_csv(tmp_path / "in.csv", [["text"], [cell]])
    assert "cannot extract opinions" in refusal("analyze", source, *flags)

    def span(words):
        start = cell.replace("Ã©", "é").index(words)
        return {"text": words, "start": start, "end": start + len(words), "score": 1.0}

    said = [("soup", "great", "positive"), ("pasta", "cold", "negative"), (None, "Never again", "negative")]
    opinions = [
        {"term": term and span(term), "opinion": span(words), "label": label, "score": 0.5}
        for term, words, label in said
    ]
    predictor = Predictor.load(model)
    predictor.settings = predictor.settings._replace(extracts_opinions=True)
    (food,) = Predictor.load(model)("The soup is great.", ["food"])
    reading, load = Reading([food | {"opinions": opinions[:2]}], opinions), Predictor.load
    monkeypatch.setattr(BasePredictor, "read", lambda _, texts, **__: [reading] * len(texts))
    monkeypatch.setattr(Predictor, "load", lambda name=None, **options: predictor if name else load(**options))
    analyze(source, tmp_path / "out.csv", opinions=tmp_path / "opinions.jsonl", aspects=["food"], model=model)
    rows = list(map(json.loads, (tmp_path / "opinions.jsonl").read_text("utf-8").splitlines()))
    assert [(row["term"], row["opinion"], row["label"]) for row in rows] == said
    assert [row["aspect"] for row in rows] == ["food", "food", None]
    assert all(row["text"][row["opinion_start"] : row["opinion_end"]] == row["opinion"] for row in rows)


def test_what_is_discovered_is_shown_asked_and_kept_for_editing(command, refusal, model, tmp_path, monkeypatch):
    def discover(texts, count=15, model=None):
        return [{"name": "service", "hints": [], "share": 0.5, "examples": [next(texts)["text"]]}][:count]

    monkeypatch.setitem(sys.modules, "modeling_heat.analysis.discovery", SimpleNamespace(discover=discover))
    source, kept = write_csv(tmp_path / "in.csv", GRID[:2]), tmp_path / "out.aspects.txt"
    flags = ["analyze", source, "--model", model, "--output", tmp_path / "out.csv"]
    assert "service (50%)" in command(*flags, "--discover").err
    assert verdicts(tmp_path / "out.csv") == [("1", "service", "negative")] and GRID[1][1] in kept.read_text()
    kept.write_text("food")
    (tmp_path / "out.csv").unlink()
    assert "out.aspects.txt already exists" in refusal(*flags, "--discover")
    assert "already exists" in refusal("discover", source, "--output", kept) and kept.read_text() == "food"
    shown = command("discover", source, "--model", model, "--output", kept, "--overwrite")
    assert "Text: 'review'" in shown.err and "service" in shown.out
    assert read_aspects_file(kept) == [{"name": "service", "hints": []}]


def test_findings_come_first(command, model, tmp_path):
    source = write_csv(tmp_path / "in.csv", [["text"], *[["The waiter is awful."]] * 6])
    findings = analyze(source, tmp_path / "a.csv", model=model).findings
    shown = command("analyze", source, "--model", model, "--output", tmp_path / "b.csv").out
    assert findings and shown.splitlines()[: len(findings)] == findings
