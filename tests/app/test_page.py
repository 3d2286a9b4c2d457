"""The whole job in two browser engines, against the real command."""

import csv
import json
import shutil
import signal
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest
from selenium.webdriver import Keys

from modeling_heat.app import aspects, exports, themes
from modeling_heat.app.corrections import Correction, CorrectionChange, apply_change, saved_corrections
from modeling_heat.app.folder import read_json
from modeling_heat.app.proposals import split_corrections
from scripts.benchmarks.app import running_app

from ..support import read_csv, write_csv
from . import browsers
from .conftest import eventually
from .exports import HEADER, REMARKS, ROWS, february, january, rows

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>**b** {{7*7}} ${7*7}"


def in_menu(theme):
    """A title alone may be part of another theme's."""
    return f"{theme.title} ({theme.kind} {theme.id})"


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module", params=["chromium", "webkit"])
def user(request):
    with getattr(browsers, request.param)() as driver:
        yield browsers.User(driver)


@pytest.fixture
def start(folder, user):
    """Starts the app on the folder, and gives its process and its address."""
    with ExitStack() as stack:
        yield lambda port=0: stack.enter_context(running_app(folder.path, port))
        user.driver.get("about:blank")


def test_from_exports_to_a_summary_with_all_text_as_text(tmp_path, folder, start, user):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a background job, the app would inherit "ignore"
    process, address = start()
    assert {one.laddr.ip for one in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
    user.open(address)
    user.sees("#status", "Start by adding a file")
    with (large := tmp_path / f"{MARKUP} large.csv").open("wb") as file:
        file.truncate(exports.MAX_BYTES + 1)
    header = (*HEADER[:3], MARKUP, "review")
    cells = [(*row[:3], "03/04/2026", row[4]) for row in [("M", "2026-01-05", 1, "", MARKUP), *rows(1)]]
    marked = write_csv(tmp_path / f"{MARKUP}.csv", [header, *cells])
    user.add_files(large, marked)
    user.sees("#added", f"{large.name} is larger than 100 MB")
    user.sees("#exports summary", f"{marked.name}: 31 rows")
    assert MARKUP in user.text("#exports th") and MARKUP in user.text("#exports td")
    eventually(lambda: [user.value(f"#{role}_column") for role in ("date", "rating", "id")] == ["date", "stars", "id"])
    user.sees("#text_column .token", "review")

    user.choose("#group_by", "<img")
    user.sees("#notice", "Saved")
    user.delay_requests("<img")  # Analyse must wait for the column, however slowly that is saved
    user.choose("#date_column", "<img")
    user.press("#analyse")
    user.sees("#status", f"{marked.name}, column {MARKUP!r}, has dates such as '03/04/2026'")
    assert "--" not in user.text("#status")
    user.choose("#date_column", "date")
    user.sees("#status", "Check the columns")
    user.analyse()

    assert folder.read().options["group_by"] == MARKUP
    for title in ("Summary", "Report"):
        page = user.download(title)
        assert page == (folder.results / f"{title.lower()}.html").read_text() and REMARKS[0] in page
    for title in ("Results", "Themes"):
        downloaded = list(csv.DictReader(user.download(title).splitlines()))
        assert downloaded and downloaded == read_csv(folder.results / f"{title.lower()}.csv")
    with user.in_report():
        user.press("#summary [data-theme] a")
        largest = next(theme for theme in themes.listed_themes(folder) if theme.kind == "problem")
        user.sees("#shown", f"{largest.reviews} reviews")
        assert not user.run("return document.querySelector('img')")

    user.tab("Aspects")
    user.type("#new-name", MARKUP + Keys.ENTER)
    user.sees("#notice", f"Added “{MARKUP}”")
    user.sees("#aspects td", MARKUP)
    user.choose("#aspect", "<img")
    user.type("#new-name", "common.clear" + Keys.ENTER)  # the id of one of Gradio's messages
    user.sees("#aspects td", "common.clear")
    user.choose("#aspect", "common.clear")
    user.tab("Themes")
    user.choose("#theme", in_menu(themes.listed_themes(folder)[0]))
    eventually(lambda: user.value("#theme-title"))
    user.type("#theme-title", MARKUP + Keys.ENTER)
    user.sees("#themes td", MARKUP)
    assert not user.run("return document.querySelector('img[src=x]')")
    loaded = user.run("return performance.getEntriesByType('resource').map(it => it.name)")
    assert {urlsplit(one).netloc for one in loaded} - {""} == {urlsplit(address).netloc}
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=browsers.PATIENCE)[1].strip() == "heat-absa: stopped."


def test_edits_hold_for_next_month_which_alone_is_judged(tmp_path, analysed, start, user):
    user.open(start()[1])
    user.sees("#overview", "30 reviews")
    user.tab("Aspects")
    user.choose("#aspect", "price")
    eventually(lambda: user.value("#aspect-name") == "price")
    user.type("#aspect-name", "cost" + Keys.TAB + "price, fee" + Keys.TAB + Keys.ENTER)
    user.sees("#aspects", "price, fee")
    user.choose("#aspect", "delivery")
    user.choose("#kept-aspect", "staff")
    user.press("#merge-aspects")
    eventually(lambda: not user.value("#aspect"))
    user.choose("#aspect", "battery")
    user.press("#drop-aspect")
    user.sees("#notice", "Dropped “battery”")
    user.type("#new-name", "screen" + Keys.TAB + "display" + Keys.ENTER)
    user.sees("#aspects", "display")
    assert aspects.saved_aspects(analysed) == {"cost": ["price", "fee"], "staff": ["delivery"], "screen": ["display"]}

    listed = themes.listed_themes(analysed)
    kept, merged, *_ = (theme for theme in listed if theme.kind == "problem")
    hidden = next(theme for theme in listed if theme.kind == "praise")
    user.tab("Themes")
    user.choose("#theme", in_menu(merged))
    user.choose("#kept-theme", in_menu(kept))
    user.press("#merge-themes")
    eventually(lambda: not user.value("#theme"))
    user.choose("#theme", in_menu(hidden))
    user.press("#hide-theme")
    user.sees("#themes", "hidden")
    user.choose("#theme", in_menu(kept))
    eventually(lambda: user.value("#theme-title") == kept.title)
    user.type("#theme-title", "Two troubles" + Keys.ENTER)
    user.sees("#themes", "Two troubles")
    user.sees("#status", "Press Update the report")
    user.analyse()

    user.tab("Files")
    user.add_files(february(tmp_path))
    user.sees("#added", "Added february.csv")
    user.analyse()
    user.sees("#overview", f"60 reviews. The model read {ROWS} reviews this time")
    user.sees("#changes", "logs me out")
    found = {int(row["id"]): row for row in read_csv(analysed.results / "themes.csv")}
    assert found[kept.id]["title"] == "Two troubles" and not found.keys() & {merged.id, hidden.id}
    assert int(found[kept.id]["reviews"]) >= kept.reviews + merged.reviews + 2 * ROWS // len(REMARKS)
    results = read_csv(analysed.results / "results.csv")
    assert {row["aspect"] for row in results if row["file"] == "february.csv"} - {""} == {"cost", "staff", "screen"}


def test_a_run_outlives_its_tab_is_cancelled_and_survives_a_kill(tmp_path, folder, start, user):
    exports.add_export(folder, january(tmp_path, 20_000))
    aspects.add_aspect(folder, "price", "")
    process, address = start()
    user.open(address)
    user.press("#analyse")
    user.sees("#status", "You can close this tab")
    user.driver.get("about:blank")
    eventually(lambda: read_json(folder.run_file)["done"])
    user.open(address)
    user.sees("#rows-done", "of 20,000 rows")
    user.press("#analyse")
    user.sees("#notice", "A run is going on")
    user.press("#cancel")
    user.sees("#status", "You cancelled the run")
    judged = set(folder.readings.glob("*/*.gz"))

    user.press("#analyse")
    user.sees("#status", "You can close this tab")
    user.sees("#rows-done", "of 20,000 rows")
    # A kill while Gradio awaits an answer would make it reload the page. A chunk takes far longer than an answer.
    eventually(lambda: set(folder.readings.glob("*/*.gz")) - judged)
    (worker,) = psutil.Process(process.pid).children()
    process.kill()
    user.sees("#status", "The app is not running")
    eventually(lambda: has_ended(worker))
    start(urlsplit(address).port)
    user.sees("#status", "The last run was interrupted. Nothing is lost.")
    user.press("#analyse")
    user.sees("#status", "Going on")
    assert judged and judged <= set(folder.readings.glob("*/*.gz"))


def test_corrections_survive_a_kill_and_teach_a_model_that_is_rejected_or_kept(tmp_path, analysed, start, user):
    process, address = start()
    user.open(address)
    user.sees("#overview", "30 reviews")
    with user.in_report():
        user.press("article button[name=correct]")
        user.press("article .editor button[aria-pressed=false]", "neutral")
        user.sees("#progress", "1 checked, 1 verdict changed")  # "Saved." is there before the first correction too
        user.sees("#kept", "Saved.")
        process.kill()
        process.wait()
        (corrected,) = (row for row in saved_corrections(analysed) if row.label == "neutral")
        user.press("article:nth-child(2) button[name='0 confirm']")
        user.sees("#unsaved", "not saved")
        start(urlsplit(address).port)
        user.sees("#kept", "Saved.")
    user.open(address)
    with user.in_report():
        user.sees("#progress", "2 checked, 1 verdict changed")
    assert corrected in saved_corrections(analysed)
    user.tab("Teach")
    user.press("#teach")
    user.sees("#notice", "You have checked 2 reviews, and teaching needs 20")

    # This team counts lateness as neutral, which no model would guess.
    verdicts = [("delivery", "neutral"), ("price", "negative"), ("staff", "positive"), ("battery", "negative")]
    said = dict(zip(REMARKS, verdicts, strict=False))
    checked = [Correction(row[-1], *said[remark]) for row in rows(1) for remark in said if remark in row[-1]]
    apply_change(analysed, CorrectionChange(set=tuple(checked)))
    user.press("#teach")
    user.sees("#status", "A taught model is ready")
    proposal = analysed.read().proposal
    user.sees("#teaching", f"was tried on {proposal['held_out']} that it never saw")
    assert user.text("#teaching [aria-label^=Before] td").split(",")[1:] == [
        f"{proposal[when]} of {proposal['verdicts']}" for when in ("before", "after")
    ]
    _, held_out = split_corrections(analysed)
    judged = {(row["review"], row["aspect"], row["label"]) for row in read_csv(analysed.results / "results.csv")}
    assert proposal["before"] == sum((row.text, row.aspect, row.label) in judged for row in held_out)
    taught = (analysed.models / "taught.jsonl").read_text().splitlines()
    assert {json.loads(line)["text"] for line in taught}.isdisjoint(row.text for row in held_out)

    proposed = tmp_path / "proposed"  # not the whole folder, where the run may still be removing a draft
    shutil.copytree(analysed.models, proposed / "models")
    shutil.copy(analysed.work_file, proposed)
    user.press("#reject")
    user.sees("#notice", "Your corrections are kept")
    assert not analysed.model(1).exists() and analysed.read().model is None and analysed.read().is_analysed
    user.focus("#teach")
    shutil.copytree(proposed / "models", analysed.models, dirs_exist_ok=True)
    (proposed / "work.json").replace(analysed.work_file)
    user.press("#keep")
    user.sees("#teaching", "A taught model is in use")
    user.analyse()
    assert read_json(analysed.overview)["judged_now"] == ROWS and set(checked) <= set(saved_corrections(analysed))
