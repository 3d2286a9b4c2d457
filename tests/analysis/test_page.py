"""The report in Chromium, as its reader uses it."""

import json
import re
from collections import Counter
from datetime import date
from random import Random
from urllib.parse import parse_qsl, urlencode

import pytest

from modeling_heat import analyze, load
from modeling_heat.analysis import sample
from modeling_heat.analysis.review import Review
from modeling_heat.report.page import render_report
from scripts.benchmarks.browser import CHROMIUM, chromium

from ..support import read_csv, toy_rows, write_csv
from .reviews import ASPECTS, LABELS, judged, rows_with, tallied, tent_reviews

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH")

MARKUP = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'>"
AWKWARD = ["=1+1", MARKUP, '"quoted", ; \t\r\n new line', "😀 é 味道 \u2028 \x85 \\u0041 \x00"]
# Clicks a link, and gives the rows of the whole list.
LISTED = """(link) => {
    link?.click();
    while (!document.getElementById("more").hidden) document.getElementById("more").click();
    return [...document.querySelectorAll("article")].map((article) => Number(article.dataset.row));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report's file, or a tally's report. No error may occur, and nothing else may be fetched."""
    context, problems = browser.new_context(), []
    context.set_default_timeout(15_000)
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))

    def open_page(report, **filters):
        if not hasattr(report, "as_uri"):
            (tmp_path / "page.html").write_text(render_report(report, "in.csv", None), encoding="utf-8")
            report = tmp_path / "page.html"
        page = context.new_page()
        page.goto(f"{report.as_uri()}#{urlencode(filters)}")
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    context.close()
    assert not problems


@pytest.fixture(scope="module")
def tents():
    reviews = tent_reviews(400, shops=25)
    reviews += [Review(401, [], "the text is empty", group="Quay", day=date(2025, 3, 3))]
    reviews += [reviews[0]._replace(number=402, day=None), reviews[1]._replace(number=403, day=date(1970, 1, 1))]
    return reviews, tallied(reviews)


def listed(page):
    return page.evaluate(LISTED)


def reload(page):
    page.reload()
    page.wait_for_selector("body[data-ready]")


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_each_kind_of_count_lists_the_results_files_reviews(visit, trained, tmp_path):
    texts = list(dict.fromkeys(row[0] for row in toy_rows(300)))
    rows = [(text, ["North", "South", "East"][n % 3], f"2025-{n % 7 + 1:02}-15") for n, text in enumerate(texts)]
    source, report = write_csv(tmp_path / "in.csv", [("text", "branch", "day"), *rows]), tmp_path / "report.html"
    analyze(source, tmp_path / "out.csv", report=report, model=trained("static"), group_by="branch", date_column="day")
    results, page = read_csv(tmp_path / "out.csv"), visit(report)
    assert "300 reviews from in.csv, judged by static" in page.inner_text("header")

    def expected(**wanted):
        return sorted({int(row["row"]) for row in results if wanted.items() <= row.items()})

    complaints = {"aspect": "service", "label": "negative"}
    waiter = [row for row in results if "waiter" in row["terms"].split("; ") and complaints.items() <= row.items()]
    links = {
        "#rows a": expected(),
        "#findings .fix a[href*='aspect=service']": expected(**complaints),
        "#aspects [data-aspect=food] [data-label='comes up in'] a": expected(aspect="food"),
        "#aspects [data-aspect=food] [data-label=neutral] a": expected(aspect="food", label="neutral"),
        "#aspects [data-aspect=price] .bar .positive": expected(aspect="price", label="positive"),
        "#phrases [data-aspect=service] .terms a:has-text('waiter')": [int(row["row"]) for row in waiter],
        "#groups th a:text-is('South')": expected(branch="South"),
        "#groups tr:has-text('East') a[href*='aspect=service']": expected(**complaints, branch="East"),
        "#trend [data-aspect=service] a[aria-label^='Mar 2025']": expected(**complaints, day="2025-03-15"),
    }
    for selector, reviews in links.items():
        link = page.locator(selector).first
        assert re.findall(r"\d+", link.inner_text()) in ([str(len(reviews))], [])  # a bar or a name has no figure
        link.click()
        assert page.inner_text("#shown") == f"{len(reviews)} reviews" and listed(page) == reviews, selector


def test_every_count_on_the_page_is_the_length_of_its_list(visit, tents):
    page = visit(tents[1])
    kinds = {}  # a link of each section for each set of filters, and all those of the findings
    for link in page.eval_on_selector_all(
        "a[data-count]",
        "(links) => links.map((a) => [a.closest('section, header').id, a.getAttribute('href'), a.dataset.count])",
    ):
        section, address, _ = link
        filters = dict(parse_qsl(address[1:]))
        kinds[section, address if section == "findings" else (*filters, filters.get("only"))] = link
    assert len(kinds) > 40
    follow = """(addresses) => addresses.map((address) => {
        document.querySelector(`a[href="${address}"]`).click();
        return document.getElementById("shown").textContent.split(" ")[0];
    })"""
    counts = {address: count for _, address, count in kinds.values()}
    assert dict(zip(counts, page.evaluate(follow, list(counts)), strict=True)) == counts


def test_filters_combine_and_survive_back_reload_and_a_shared_link(visit, tents):
    reviews, tally = tents
    page, price = visit(tally), rows_with(reviews, "price", "negative")
    page.click("#aspects [data-aspect=price] [data-label=negative] a")
    page.select_option("[name=rating]", "5")
    page.select_option("[name=period]", label="Oct 2025")
    narrow = [r for r in reviews if r.number in price and r.rating == 5 and r.day and r.day.month == 10]
    page.locator("input[type=search]").press_sequentially("AWFUL")
    narrowest = [review.number for review in narrow if "awful" in review.texts[0].text]
    assert 0 < len(narrowest) < len(narrow) and listed(page) == narrowest

    reload(page)
    assert listed(page) == narrowest and page.input_value("input[type=search]") == "AWFUL"
    assert listed(visit(tally, **dict(parse_qsl(page.url.partition("#")[2])))) == narrowest
    page.go_back()
    assert listed(page) == [review.number for review in narrow] and page.input_value("input[type=search]") == ""
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    assert len(listed(page)) == len(narrow) and page.input_value("[name=rating]") == "5"
    page.click("nav >> text=Trends")
    assert len(listed(page)) == len(narrow)

    page.click(".chip:has-text('Oct 2025')")
    page.locator("article").last.scroll_into_view_if_needed()
    page.click(".chip:has-text('rated 5')")
    assert 0 < page.locator("article").first.bounding_box()["y"] < 500 and set(listed(page)) == price
    page.click("#clear")
    assert len(listed(page)) == len(reviews)
    first = page.locator("article").first.inner_text()
    assert all(fact in first for fact in ("T00001", "Quay", str(reviews[0].day), f"rated {reviews[0].rating:.0f}"))


def test_an_excerpt_shows_what_it_is_listed_for_and_opens_in_full(visit):
    filler = "We 🏕️ camped by the lake for a week. " * 20
    text = f"The door is great. {filler}The toggle snapped. {filler}Overpriced. {filler}"
    said = [("zips", "door", "great", "positive"), ("zips", "toggle", "snapped", "negative")]
    tally = tallied([Review(1, [judged(text, *said, ("price", "Overpriced", "Overpriced", "negative"))])])
    page = visit(tally, aspect="price", label="negative")
    assert page.locator("blockquote mark.term.evidence.negative").all_inner_texts() == ["Overpriced"]
    assert len(page.inner_text("blockquote")) < 300
    page.click("#aspects [data-label='beside praise'] a")
    assert page.locator("blockquote mark").all_inner_texts() == ["toggle", "snapped"]
    page.click("text=Open and correct")
    assert page.text_content("blockquote") == text
    assert page.locator("blockquote mark").all_inner_texts() == ["door", "great", "toggle", "snapped", "Overpriced"]


def test_users_text_stays_text_in_the_page_its_address_and_its_csv(visit, tmp_path):
    aspects = [MARKUP, "=cmd & co #1", "__proto__"]
    reviews = [
        Review(n + 1, [judged(f"{words} is bad", (aspects[n % 3], words, "bad", "negative"))], id="@A1", group=words)
        for n, words in enumerate(AWKWARD)
    ]
    page = visit(tallied(reviews, aspects))
    assert page.locator("blockquote").all_text_contents() == [review.texts[0].text for review in reviews]
    rows = read_csv(downloaded(page, "#download-selection", tmp_path))
    assert [row["shop"] for row in rows] == ["'=1+1", *AWKWARD[1:]] and rows[0]["id"] == "'@A1"
    assert rows[2]["review"] == reviews[2].texts[0].text and rows[1]["'=cmd & co #1"] == "negative"
    for link in page.query_selector_all("a[data-count]"):
        assert len(link.evaluate(LISTED)) == int(link.get_attribute("data-count"))
    assert len(read_csv(downloaded(page, "#download-selection", tmp_path))) == len(listed(page))

    other = visit(tmp_path / "page.html", **dict.fromkeys(["aspect", "phrase", "only", "period", "search"], MARKUP))
    assert listed(other) == [] and MARKUP in other.inner_text("#chips")
    assert not any(tab.evaluate("window.ran") or tab.locator("img").count() for tab in (page, other))


def test_corrections_survive_a_reload_and_train_a_model(visit, trained, command, tmp_path):
    texts = [*(f"{words} The soup is great." for words in AWKWARD), *dict.fromkeys(row[0] for row in toy_rows(12))]
    source, report = tmp_path / "in.jsonl", tmp_path / "report.html"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in [*texts, texts[0]]))
    analyze(source, tmp_path / "out.jsonl", report=report, model=trained("static"), aspects=["food", "service"])
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    expected = {(row["text"], row["aspect"]): row["label"] for row in results if row["aspect"]}

    page = visit(report)
    for article in page.locator("article").all()[3 : len(texts)]:
        article.get_by_text("Confirm").dispatch_event("click")
    changed, added, removed = page.locator("article").all()[:3]
    for article in (changed, added, removed):
        article.get_by_text("Open and correct").click()
    changed.locator("[name='0 label food']").select_option("negative")
    removed.locator("[name='0 label food']").select_option(label="not mentioned")
    page.once("dialog", lambda dialog: dialog.accept("opening hours"))
    added.get_by_label("Add a missed aspect").select_option(label="another name…")
    added.locator("[name='0 label opening hours']").select_option("neutral")
    expected |= {(texts[0], "food"): "negative", (texts[1], "opening hours"): "neutral"}
    del expected[texts[2], "food"]

    reload(page)
    assert page.inner_text("#progress").startswith("16 checked") and "food: negative" in changed.inner_text()
    file = downloaded(page, "#download-corrections", tmp_path)
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert {(row["text"], row["aspect"]): row["label"] for row in rows if row["label"] != "none"} == expected
    assert len(rows) == len(texts) * 3
    command("train", "--train_file", file, "--output_dir", tmp_path / "adapted", "--max_steps", 1)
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


def test_a_sampled_page_says_n_of_all(visit, monkeypatch):
    monkeypatch.setattr(sample, "MAX_REVIEWS", 110)
    monkeypatch.setattr(sample, "SAMPLED_REVIEWS", 100)
    reviews = tent_reviews(400)
    page, price = visit(tallied(reviews)), rows_with(reviews, "price", "negative")
    assert page.inner_text("#shown") == "100 of 400 reviews"
    page.click("#aspects [data-aspect=price] [data-label=negative] a")
    reload(page)
    assert page.inner_text("#shown") == f"{len(listed(page))} of {len(price)} reviews" and set(listed(page)) < price
    page.fill("input[type=search]", "awful")
    assert re.fullmatch(rf"{len(listed(page))} of about \d+ reviews", page.inner_text("#shown"))


def test_on_a_phone_by_keyboard_and_in_print(visit):
    reviews = [r._replace(group=r.group.replace("Shop", "Wolverhampton")) for r in tent_reviews(400)]
    page = visit(tallied(reviews, [*ASPECTS, "waterproofing"], LABELS))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    broken_words = """(cells) => cells.flatMap((cell) => {
        const words = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT).nextNode();
        return [...words.data.matchAll(/\\w+/g)].filter((word) => {
            const range = new Range();
            range.setStart(words, word.index);
            range.setEnd(words, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(String);
    })"""
    assert page.eval_on_selector_all("th, h3", broken_words) == []

    page.focus("#trend [data-aspect=zips] a")
    count = int(page.inner_text(":focus"))
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    assert len(listed(page)) == count and page.get_attribute(":focus", "type") == "search"
    page.emulate_media(media="print")
    assert page.locator("article:visible").count() == count and not page.is_visible("nav")
