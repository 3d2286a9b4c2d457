"""Users' text stays text, whether it is read, piped in or shown in a message."""

import ast
import io
import json
import re
import sys

import pytest

from modeling_heat import HeatError
from modeling_heat.jobs.inputs import Input
from modeling_heat.jobs.source import Source
from modeling_heat.tables.aspects_file import aspects_file_text, read_aspects_file
from modeling_heat.tables.repair import Repaired

from ..support import ROOT, write_csv
from .forms import EXPORTS

CODES = "\x1b]0;title\x07\x9b2J\r"
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.mark.parametrize("flags", [["--text_column", "missing"], ["--text_column", "b", "--group_by", "missing"]])
def test_errors_print_no_control_codes_from_a_header(refusal, tmp_path, flags):
    path = write_csv(tmp_path / "a.csv", [[f"x{CODES}y", "b"], ["The soup was cold.", "The waiter was rude."]])
    message = refusal("analyze", path, "--output", tmp_path / "out.csv", *flags)
    assert "0;title" in message and not CONTROL.search(message)


def test_an_aspects_file_has_no_control_codes(tmp_path):
    text = aspects_file_text([{"name": "soup", "hints": ["broth"], "share": 0.5, "examples": [f"Cold{CODES}soup"]}])
    (tmp_path / "a.txt").write_text(text)
    assert not CONTROL.search(text) and read_aspects_file(tmp_path / "a.txt") == [{"name": "soup", "hints": ["broth"]}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_colour_codes_stay_in_the_cell_and_are_not_judged(tmp_path, encoding):
    cell = "The café was \x1b[1;31mdirty\x1b[0m.\a"
    source = Source(Input(input_file=write_csv(tmp_path / "a.csv", [["review"], [cell]], encoding=encoding)))
    assert list(source.table.cells(0)) == [cell] and list(source.texts()) == ["The café was dirty.\a"]
    assert Repaired(cell).restored({"text": "", "start": 13, "end": 18})["text"] == "dirty"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["predict", "extract"])
def test_piped_text_does_not_depend_on_the_systems_code_page(command, monkeypatch, name, encoding):
    text = "The café’s soup wasn’t good."
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding)), "cp437"))
    piped, typed = (json.loads(command(name, given, "--json").out) for given in ("-", text))
    assert piped == typed != []


def test_flag_advice_is_kept_apart():
    with pytest.raises(HeatError, match="Give --text_column") as error:
        Source(Input(input_file=EXPORTS / "liked_disliked.json"))
    assert error.value.without_flags == "It is not clear which column of liked_disliked.json holds the text."


def test_no_error_about_a_table_names_a_flag_outside_its_advice():
    messages = [
        ast.unparse(call.args[0])
        for path in (ROOT / "modeling_heat" / "tables").glob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "HeatError"
    ]
    assert len(messages) > 40 and [message for message in messages if "--" in message] == []


def test_a_count_of_one_is_singular(command, tmp_path):
    path = write_csv(tmp_path / "a.csv", [["id", "review"], *[["r1", "The soup was cold."]] * 2])
    finished = command("analyze", path, "--output", tmp_path / "out.csv")
    assert "1 repeated row," in finished.err and not re.search(r"\b1 (row|review|repeat)s", finished.out + finished.err)
