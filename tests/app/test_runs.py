"""Runs in real processes, with no browser."""

import sys

import psutil
import pytest

from modeling_heat.app import aspects, exports, themes
from modeling_heat.app.corrections import Correction, CorrectionChange, apply_change, saved_corrections
from modeling_heat.app.folder import read_json
from modeling_heat.app.runs import Runner
from modeling_heat.errors import HeatError

from ..support import read_csv, write_csv
from .conftest import eventually, finished
from .exports import HEADER, REMARKS, REPEATED, ROWS, february, january, rows


def test_next_month_alone_is_judged_and_edited_themes_hold(tmp_path, analysed, runner):
    first, second, *_ = themes.listed_themes(analysed)
    themes.rename_theme(analysed, first.id, "My own title")
    themes.hide_theme(analysed, second.id)
    exports.add_export(analysed, february(tmp_path))
    assert not analysed.read().is_analysed
    assert finished(runner).state == "done" and analysed.read().is_analysed

    overview = read_json(analysed.overview)
    assert [overview[key] for key in ("rows", "judged_now", "repeats", "since")] == [60, ROWS, REPEATED, "2026-02-01"]
    assert any("logs me out" in change["name"] and change["change"] == "new" for change in overview["changes"])
    titles = {int(row["id"]): row["title"] for row in read_csv(analysed.results / "themes.csv")}
    assert titles[first.id] == "My own title" and second.id not in titles
    assert themes.listed_themes(analysed)[-1] == second._replace(hidden=True, reviews=None)


def test_the_command_line_uses_the_same_files(tmp_path, analysed, command):
    kept = {file: file.stat().st_mtime_ns for file in analysed.readings.glob("*/*.gz")}
    flags = ["--aspects_file", analysed.aspects, "--saved_themes", analysed.themes, "--readings", analysed.readings]
    command("analyze", *analysed.exports.iterdir(), "--output", tmp_path / "again.csv", *flags)
    assert read_csv(tmp_path / "again.csv") == read_csv(analysed.results / "results.csv")
    assert kept and kept == {file: file.stat().st_mtime_ns for file in analysed.readings.glob("*/*.gz")}


def test_corrections_follow_a_renamed_aspect_with_the_new_report(analysed, runner):
    aspects.change_aspect(analysed, "price", "cost", "price")
    apply_change(analysed, CorrectionChange(set=(Correction(REMARKS[1], "price", "neutral"),)))  # in the old report
    assert finished(runner).state == "done"
    assert saved_corrections(analysed) == [Correction(REMARKS[1], "cost", "neutral")]
    named = {row["aspect"] for row in read_csv(analysed.results / "results.csv")}
    assert "cost" in named and "price" not in named and not analysed.read().renamed


def test_an_error_names_the_file_and_the_column_and_no_flag(tmp_path, folder, runner):
    exports.add_export(folder, write_csv(tmp_path / "a.csv", [("date", "review"), ("03/04/2026", REMARKS[0])]))
    exports.set_option(folder, "date_column", "date")
    run = finished(runner)
    assert run.state == "failed" and run.message.startswith("a.csv, column 'date',") and "--" not in run.message
    exports.set_option(folder, "date_format", "%d/%m/%Y")
    assert finished(runner).state == "done"  # although one review is too few to find aspects in
    assert aspects.saved_aspects(folder) and REMARKS[0] in (folder.results / "results.csv").read_text()


@pytest.mark.slow
def test_files_of_the_same_weeks_are_not_compared_and_found_aspects_are_kept(tmp_path, folder, runner):
    exports.add_export(folder, january(tmp_path))
    assert finished(runner).state == "done"
    found = aspects.saved_aspects(folder)
    others = [(f"other {row[0]}", *row[1:]) for row in list(rows(1))[2:9]]
    exports.add_export(folder, write_csv(tmp_path / "other shop.csv", [HEADER, *others]))
    assert finished(runner).state == "done"
    overview = read_json(folder.overview)
    assert (overview["since"], overview["judged_now"]) == (None, 7) and aspects.saved_aspects(folder) == found


@pytest.mark.slow
def test_a_killed_run_goes_on_where_it_stopped(tmp_path, folder, runner):
    exports.add_export(folder, january(tmp_path, 2500))
    aspects.add_aspect(folder, "price", "")
    runner.start("analysing")
    done = eventually(lambda: runner.state().done)
    (process,) = (child for child in psutil.Process().children() if str(folder.path) in child.cmdline())
    process.kill()
    eventually(lambda: runner.state().state == "killed")
    assert finished(runner).state == "done"
    assert 0 < read_json(folder.overview)["judged_now"] <= 2500 - done
    assert len({row["id"] for row in read_csv(folder.results / "results.csv")}) == 2500


def test_one_run_and_one_app_at_a_time(analysed, runner):
    before = (analysed.results / "report.html").read_bytes()
    with pytest.raises(HeatError, match="open in another app"):
        Runner(analysed)
    runner.start("analysing")
    with pytest.raises(HeatError, match="A run is going on"), runner.idle():
        pass
    runner.cancel()
    assert runner.state().state == "cancelled" and (analysed.results / "report.html").read_bytes() == before


def test_without_gradio_the_command_names_the_extra(tmp_path, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    monkeypatch.delitem(sys.modules, "modeling_heat.app.server", raising=False)
    assert "pip install 'heat-absa[app]'" in refusal("app", "--folder", tmp_path / "work")
    assert not (tmp_path / "work").exists()
