"""Correcting verdicts in the report, in Chromium. No correction may be lost."""

import json
from collections import Counter
from random import Random

import pytest

from modeling_heat import analyze, load
from modeling_heat.analysis.review import Review
from modeling_heat.report.page import render_report

from ..analysis.reviews import judged, tallied
from ..support import read_csv, toy_rows
from .reading import AWKWARD, downloaded, listed, press, reload

FIRST, SECOND, COPY = (f"article:nth-child({number})" for number in (1, 2, 3))
TEXT, OTHER = "The door is great, the cost is awful.", "Nice trip."
HOST = """<iframe src="page.html" width=1000 height=700 sandbox="allow-scripts allow-downloads"></iframe><script>
    const changes = [], tell = (more) => frames[0].postMessage({type: "heat-absa:corrections", ...more}, "*");
    onmessage = ({data}) => data.type === "heat-absa:ready" ? tell({corrections: %s}) : changes.push(data);
</script>"""

pytestmark = pytest.mark.slow


def small(aspects=("zips", "price"), texts=(TEXT, OTHER, TEXT)):
    said = {TEXT: [("zips", "door", "great", "positive"), ("price", "cost", "awful", "negative")]}
    return tallied([Review(n, [judged(text, *said.get(text, []))]) for n, text in enumerate(texts, 1)], list(aspects))


def choose(page, article, aspect, label):
    if not page.locator(f"{article} .editor").count():
        press(page, f"{article} [name=correct]")
    press(page, f"{article} [name='0 label {aspect} {label}']")


def add(page, article, name, label=None):
    if not page.locator(f"{article} .editor").count():
        press(page, f"{article} [name=correct]")
    page.fill(f"{article} [name='0 add']", name)
    if label:
        press(page, f"{article} [name='0 add {label}']")


@pytest.fixture
def saved(tmp_path):
    """The rows of the download."""

    def read(page, button="#download-corrections"):
        rows = map(json.loads, downloaded(page, button, tmp_path).read_text().splitlines())
        return {(row["text"], row["aspect"]): row["label"] for row in rows}

    return read


def test_keys_that_are_no_press_change_nothing(visit, saved):
    page = visit(small())
    choose(page, FIRST, "zips", "neutral")
    for key in ("n", "n", "p", "ArrowDown", "Tab", "n", "o", "ArrowUp"):
        page.keyboard.press(key)
    assert saved(page) == {(TEXT, "zips"): "neutral", (TEXT, "price"): "negative"}


def test_confirm_on_a_copy_or_in_another_tab_keeps_the_correction(visit, saved):
    page = visit(small())
    deaf = visit(small(), "addEventListener('storage', (event) => event.stopImmediatePropagation())")
    choose(page, FIRST, "zips", "negative")
    assert "zips: negative" in page.inner_text(COPY) and not page.locator(f"{COPY} [name='0 confirm']").count()
    deaf.wait_for_function("() => localStorage.length")
    for article in (FIRST, SECOND):
        press(deaf, f"{article} [name='0 confirm']")
    page.wait_for_selector(f"{SECOND} .checked")
    assert saved(page) == saved(deaf) and saved(page)[TEXT, "zips"] == "negative"


def test_the_csv_has_the_corrections(visit, tmp_path):
    page = visit(small())
    choose(page, FIRST, "zips", "none")
    add(page, FIRST, "colour", "neutral")
    rows = read_csv(downloaded(page, "#download-selection", tmp_path))
    corrected = ["", "negative", "neutral", "yes"]
    assert [[row[name] for name in ("zips", "price", "colour", "checked")] for row in rows] == [
        corrected,
        [""] * 4,
        corrected,
    ]


def test_an_aspect_without_a_label_is_kept_and_warned_of(visit):
    page = visit(small())
    add(page, FIRST, "colour")
    press(page, f"{FIRST} [name=correct]")
    page.fill("input[type=search]", "door")
    assert "“colour” has no label yet" in page.inner_text("#unsaved")
    press(page, f"{FIRST} [name=correct]")
    press(page, f"{FIRST} [name='0 add positive']")
    assert "colour: positive" in page.inner_text(FIRST) and not page.is_visible("#unsaved")


def test_undo_takes_back_one_edit_at_a_time(visit, saved):
    page = visit(small())
    for aspect, label in [("zips", "neutral"), ("price", "none"), ("zips", "negative")]:
        choose(page, FIRST, aspect, label)
    for expected in (["neutral", "none"], ["neutral", "negative"]):
        press(page, f"{FIRST} [name='0 undo']")
        assert [saved(page)[TEXT, aspect] for aspect in ("zips", "price")] == expected
    press(page, f"{FIRST} [name='0 undo']")
    assert not page.locator(".checked").count() and page.get_attribute(":focus", "name") == "0 confirm"


def test_a_new_aspect_gets_no_label_on_reviews_checked_before_it(visit, saved):
    page = visit(small())
    press(page, f"{SECOND} [name='0 confirm']")
    add(page, FIRST, "colour", "positive")
    assert (OTHER, "colour") not in saved(page) and saved(page)[OTHER, "zips"] == "none"
    assert (OTHER, "weight") not in saved(visit(small(["zips", "price", "weight"])))
    press(page, f"{SECOND} [name='0 confirm']")
    assert saved(page)[OTHER, "colour"] == "none"


def test_corrections_follow_the_text_to_a_new_report_and_can_be_listed(visit, saved, tmp_path):
    page = visit(small())
    choose(page, FIRST, "zips", "negative")
    press(page, f"{SECOND} [name='0 confirm']")
    (moved := tmp_path / "moved.html").write_text(render_report(small(texts=["New.", TEXT]), "b.csv", None), "utf-8")
    again = visit(moved)
    press(again, "#list-changes")
    assert listed(again) == [2] and "zips: negative (was positive)" in again.inner_text("article")
    assert saved(again) | saved(again, "#download-others") == saved(page)


def test_a_download_loads_into_another_browser_and_replaces_nothing(visit, saved, tmp_path):
    page = visit(small())
    choose(page, FIRST, "zips", "negative")
    add(page, SECOND, "colour", "neutral")
    expected, file = saved(page), (tmp_path / "corrections.jsonl").rename(tmp_path / "kept.jsonl")
    page.evaluate("localStorage.clear()")
    reload(page)
    choose(page, FIRST, "zips", "neutral")
    page.set_input_files("#corrections-file", file)
    page.wait_for_selector("#loaded:has-text('For 1 verdict you had another label')")
    file.write_text(json.dumps({"text": "Hi", "aspect": "zips", "label": "none"}) + "\ntext,label")
    page.set_input_files("#corrections-file", file)
    page.wait_for_selector("#loaded:has-text('Nothing was loaded: entry 2')")
    assert saved(page) == expected | {(TEXT, "zips"): "neutral"} and not page.is_visible("#download-others")


def test_corrections_that_release_1_1_stored_are_shown(visit):
    stored = json.dumps(json.dumps([[TEXT, [["zips", "neutral"]]]]))
    page = visit(small(), f"localStorage.setItem('heat-absa corrections 0123456789abcdef', {stored})")
    assert "zips: neutral (was positive)" in page.inner_text(FIRST)


def test_when_storage_fails_the_warning_is_in_sight_and_the_download_is_whole(visit, saved):
    full = "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }"
    page = visit(small(texts=[f"Trip {number}." for number in range(50)]), full)
    for number in (20, 30):
        press(page, f"article:nth-child({number}) [name='0 confirm']")
    assert "not saved" in page.inner_text("#unsaved")
    assert 0 < page.locator("#unsaved").bounding_box()["y"] < page.viewport_size["height"]
    assert {text for text, _ in saved(page)} == {"Trip 19.", "Trip 29."}


def test_a_host_page_gives_the_corrections_and_hears_each_change(visit, tmp_path):
    stopped_clock = "Date.now = () => 0"  # or after four seconds, "Not saved yet…" gives way to a warning
    page, given = visit(small(), stopped_clock), {"text": TEXT, "aspect": "zips", "label": "neutral"}
    (tmp_path / "host.html").write_text(HOST % json.dumps([given]))
    page.goto((tmp_path / "host.html").as_uri())
    report = page.frame_locator("iframe")
    report.locator(f"{FIRST} :text('(was positive)')").wait_for()
    choose(report, FIRST, "price", "none")
    page.wait_for_function("() => changes.length")
    (change,), row = page.evaluate("changes"), {"text": TEXT, "aspect": "price", "label": "none"}
    assert (change["set"], change["add"], change["remove"]) == ([row], [], [])
    assert report.locator("#kept").inner_text() == "Not saved yet…"
    page.evaluate("tell", {"corrections": [given, row], "saved": change["id"]})
    report.locator("#kept:text-is('Saved.')").wait_for()
    assert "price: not mentioned" in report.locator(COPY).inner_text()


def test_corrections_survive_a_reload_and_train_a_model(visit, trained, command, tmp_path):
    texts = [*(f"{words} The soup is great." for words in AWKWARD), *dict.fromkeys(row[0] for row in toy_rows(12))]
    source, report = tmp_path / "in.jsonl", tmp_path / "report.html"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in [*texts, texts[0]]))
    analyze(source, tmp_path / "out.jsonl", report=report, model=trained("static"), aspects=["food", "service"])
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    expected = {(row["text"], row["aspect"]): row["label"] for row in results if row["aspect"]}

    page = visit(report)
    for article in page.locator("article").all()[3 : len(texts)]:
        article.locator("[name='0 confirm']").dispatch_event("click")
    choose(page, FIRST, "food", "negative")
    choose(page, COPY, "food", "none")
    for refused in ("#_/", "a-" * 20, "한" * 12):
        add(page, SECOND, refused, "neutral")
        assert page.inner_text(f"{SECOND} .fault")
    for name in ("a-" * 15 + "a", "opening hours", "Opening_Hours."):
        add(page, SECOND, name, "neutral")
    expected |= {
        (texts[0], "food"): "negative",
        (texts[1], "opening hours"): "neutral",
        (texts[1], "a-" * 15 + "a"): "neutral",
    }
    del expected[texts[2], "food"]

    reload(page)
    assert page.inner_text("#progress").startswith("16 checked") and "food: negative" in page.inner_text(FIRST)
    file = downloaded(page, "#download-corrections", tmp_path)
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert {(row["text"], row["aspect"]): row["label"] for row in rows if row["label"] != "none"} == expected
    assert len(rows) == len(texts) * 2 + 2
    command("train", "--train_file", file, "--partial_labels", "--output_dir", tmp_path / "adapted", "--max_steps", 1)
    assert {"food", "opening hours", "service"} <= set(load(tmp_path / "adapted").model.config.aspects)


def test_worth_checking_is_uncertain_and_balanced(visit):
    kinds = [("zips", "negative")] * 150 + [("zips", "positive")] * 30 + [("price", "neutral")] * 20
    scores = Random(0).sample(range(300, 1000, 3), len(kinds))
    reviews = [
        Review(n, [judged(f"So-so {n}", (aspect, None, "So-so", label), score=scores[n] / 1000)])
        for n, (aspect, label) in enumerate(kinds)
    ]
    page = visit(tallied(reviews))
    page.click("text=Reviews worth checking")
    first = listed(page)[:30]
    assert set(Counter(kinds[n] for n in first).values()) == {10}
    assert max(scores[n] for n in first if n < 150) <= sorted(scores[:150])[9] + 12  # certainty is in whole percent
