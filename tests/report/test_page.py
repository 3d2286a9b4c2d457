"""Reading the report in Chromium."""

import re
from datetime import date, timedelta
from urllib.parse import parse_qsl

import pytest

from modeling_heat import analyze
from modeling_heat.analysis import sample
from modeling_heat.analysis.review import Review
from modeling_heat.report.page import render_summary

from ..analysis.reviews import (
    ASPECTS,
    LABELS,
    PORCH,
    PRICE,
    THEMES,
    ZIPS,
    judged,
    rows_in,
    rows_with,
    stating,
    tallied,
    tent_reviews,
    theme_index,
)
from ..support import read_csv, toy_rows, write_csv
from .reading import AWKWARD, LISTED, MARKUP, downloaded, go_back, listed, press, reload

pytestmark = pytest.mark.slow


def test_each_kind_of_count_lists_the_results_files_reviews(visit, trained, tmp_path):
    texts = list(dict.fromkeys(row[0] for row in toy_rows(300)))
    rows = [(text, ["North", "South", "East"][n % 3], f"2025-{n % 7 + 1:02}-15") for n, text in enumerate(texts)]
    source, report = write_csv(tmp_path / "in.csv", [("text", "branch", "day"), *rows]), tmp_path / "report.html"
    analyze(
        source,
        tmp_path / "out.csv",
        report=report,
        model=trained("static"),
        aspects=["food", "service", "price"],
        group_by="branch",
        date_column="day",
    )
    results, page = read_csv(tmp_path / "out.csv"), visit(report)
    assert "300 reviews from in.csv" in page.inner_text("header") and "Read by static" in page.inner_text("#summary")

    def expected(**wanted):
        return sorted({int(row["row"]) for row in results if wanted.items() <= row.items()})

    complaints = {"aspect": "service", "label": "negative"}
    links = {
        "#rows a": expected(),
        "#findings .aspects a[href*='aspect=service']": expected(**complaints),
        "#aspects [data-aspect=food] [data-label='comes up in'] a": expected(aspect="food"),
        "#aspects [data-aspect=food] [data-label=neutral] a": expected(aspect="food", label="neutral"),
        "#aspects [data-aspect=price] .bar .positive": expected(aspect="price", label="positive"),
        "#groups th a:text-is('South')": expected(branch="South"),
        "#groups a[href*='aspect=service'][href*='group=East']": expected(**complaints, branch="East"),
        "#trend [data-aspect=service] a[aria-label^='Mar 2025']": expected(**complaints, day="2025-03-15"),
    }
    for selector, reviews in links.items():
        link = page.locator(selector).first
        assert link.get_attribute("data-count") == str(len(reviews))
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
        kinds[section, address if section == "summary" else (*filters, filters.get("only"))] = link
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
    go_back(page)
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
    press(page, "text=Show all")
    assert page.text_content("blockquote") == text
    assert page.locator("blockquote mark").all_inner_texts() == ["door", "great", "toggle", "snapped", "Overpriced"]


def test_users_text_stays_text_in_the_page_its_address_and_its_csv(visit, tmp_path):
    aspects = [MARKUP, "=cmd & co #1", "__proto__"]
    reviews = [
        Review(n + 1, [stating(text, (text.text, 1))], id="@A1", group=words, other_cells={MARKUP: words})
        for n, words in enumerate(AWKWARD)
        for text in [judged(f"{words} is bad", (aspects[n % 3], words, "bad", "negative"))]
    ]
    page = visit(tallied(reviews, aspects, themes=theme_index({1: ("problem", MARKUP)}), hints={MARKUP: [MARKUP]}))
    press(page, "article:nth-child(2) [name=whole]")
    assert (
        page.text_content("#summary h3") == page.text_content(".cells dt") == page.text_content(".cells dd") == MARKUP
    )
    assert page.locator("blockquote").all_text_contents() == [review.texts[0].text for review in reviews]
    rows = read_csv(downloaded(page, "#download-selection", tmp_path))
    assert [row["shop"] for row in rows] == ["'=1+1", *AWKWARD[1:]] and rows[0]["id"] == "'@A1"
    assert rows[2]["review"] == reviews[2].texts[0].text and rows[1]["'=cmd & co #1"] == "negative"
    for link in page.query_selector_all("a[data-count]"):
        assert len(link.evaluate(LISTED)) == int(link.get_attribute("data-count"))
    assert len(read_csv(downloaded(page, "#download-selection", tmp_path))) == len(listed(page))

    other = visit(tmp_path / "page.html", **dict.fromkeys(["aspect", "theme", "only", "period", "search"], MARKUP))
    assert listed(other) == [] and MARKUP in other.inner_text("#chips")
    assert not any(tab.evaluate("window.ran") or tab.locator("img").count() for tab in (page, other))


def test_a_sampled_page_says_n_of_all(visit, monkeypatch):
    monkeypatch.setattr(sample, "MAX_REVIEWS", 100)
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
    page = visit(tallied(reviews, [*ASPECTS, "waterproofing"], LABELS, themes=theme_index()))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    broken_words = """(cells) => cells.flatMap((cell) => {
        const words = document.createTreeWalker(cell.querySelector("bdi") ?? cell, NodeFilter.SHOW_TEXT).nextNode();
        return [...words.data.matchAll(/\\w+/g)].filter((word) => {
            const range = new Range();
            range.setStart(words, word.index);
            range.setEnd(words, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(String);
    })"""
    assert page.eval_on_selector_all("th, h3", broken_words) == []

    page.focus("#trend [data-aspect=zips] a")
    count = int(page.get_attribute(":focus", "data-count"))
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    assert len(listed(page)) == count and page.get_attribute(":focus", "type") == "search"
    page.emulate_media(media="print")
    assert page.locator("article:visible").count() == count and not page.is_visible("nav")


def test_a_theme_leads_to_all_its_reviews_with_its_statement_marked(visit, tents):
    reviews, tally = tents
    page = visit(tally)
    assert page.locator("#summary .theme").first.get_attribute("data-theme") == str(PRICE)
    assert "rising since Sep 2025" in page.inner_text(f"#summary [data-theme='{ZIPS}']")
    for theme in (ZIPS, PORCH):
        press(page, f"#summary [data-theme='{theme}'] a")
        assert set(listed(page)) == rows_in(reviews, theme) and THEMES[theme][1] in page.inner_text("#chips")
        texts = [review.texts[0] for review in reviews if review.texts]
        stated = [
            one["text"] for it in texts for one, own in zip(it.statements, it.themes, strict=True) if own == theme
        ]
        assert page.locator("blockquote mark").all_inner_texts() == stated


def test_an_aspect_says_what_it_covers_and_lists_its_own_themes(visit, tents):
    page, card = visit(tents[1]), "#aspects .card[data-aspect=zips]"
    assert page.inner_text(f"{card} .covers") == "Covers: fasteners. Words in the reviews: door."
    assert page.locator(f"{card} li span").all_inner_texts() == ["The door is awful.", "The door is great."]
    press(page, f"{card} a")
    assert set(listed(page)) == rows_in(tents[0], ZIPS)


def test_every_complaint_has_negative_words_marked(visit):
    disagreeing = judged("The door was great for a day.", ("zips", "door", "great", "positive"))
    result = disagreeing.results[0] | {"label": "negative"}
    bare = result | {"terms": [], "evidence": [], "opinions": []}
    texts = [disagreeing._replace(results=[one]) for one in (result, bare)]
    texts.append(disagreeing._replace(results=[result | {"opinions": []}], opinions=[]))
    page = visit(tallied([Review(n, [text]) for n, text in enumerate(texts, 1)]), aspect="zips", label="negative")
    assert page.locator("article:has(mark.evidence.negative)").count() == 3


def test_search_matches_all_the_words_in_any_order(visit):
    texts = ["The zip broke (twice).", "Broke my nail on the ZIP", "The zip is fine", "It broke"]
    page = visit(tallied([Review(n, [judged(text)]) for n, text in enumerate(texts, 1)]))
    page.locator("input[type=search]").press_sequentially("broke  zip")
    assert listed(page) == [1, 2] and page.locator("mark.found").all_inner_texts() == ["zip", "broke", "Broke", "ZIP"]
    page.fill("input[type=search]", "(twice zip")
    assert listed(page) == [1]


def test_trend_bars_show_shares_so_a_busy_month_is_no_taller(visit):
    bad, days = judged("Awful.", ("zips", None, "Awful", "negative")), [1] * 40 + [2] * 200 + [3] * 40
    reviews = [
        Review(
            n, [judged("Hello.") if n % (2 if month == 3 else 4) else bad], day=date(2025, month, 1) + timedelta(n % 28)
        )
        for n, month in enumerate(days)
    ]
    bars = visit(tallied(reviews)).locator("#trend [data-aspect=zips] a")
    assert bars.all_inner_texts() == ["25%", "25%", "50%"]
    first, busy, worst = (bar.locator("i").bounding_box()["height"] for bar in bars.all())
    assert first == pytest.approx(busy, abs=1) == pytest.approx(worst / 2, abs=1)


def test_back_and_reload_return_to_the_place_and_the_focus(visit, tents):
    page, link = visit(tents[1]), "#trend [data-aspect=price] a"
    where = """[Math.round(scrollY), document.activeElement.outerHTML,
        document.activeElement.closest("article")?.dataset.row]"""
    page.focus(link)
    before = page.evaluate(where)
    press(page, link)
    go_back(page)
    assert page.evaluate(where) == before and before[0] > 0

    press(page, "#more")
    press(page, "article:nth-child(120) [name=correct]")
    page.keyboard.press("Tab")
    before = page.evaluate(where)
    reload(page)
    assert page.evaluate(where) == before and before[2] == "120"


def test_the_files_other_columns_are_shown_and_downloaded(visit, tmp_path):
    page = visit(tallied([Review(1, [judged("Fine.")], other_cells={"reply": "Thanks!", "country": "Peru"})]))
    press(page, "text=Show all")
    assert page.locator(".cells > *").all_inner_texts() == ["reply", "Thanks!", "country", "Peru"]
    assert not page.locator(".editor").count()
    assert read_csv(downloaded(page, "#download-selection", tmp_path))[0]["country"] == "Peru"


def test_the_groups_tables_hide_nothing_in_silence(visit, tents):
    page = visit(tents[1])
    overflowing = "(boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).length"
    assert page.eval_on_selector_all("#groups .scroll", overflowing) == 0
    assert page.locator("#groups thead th").count() == 20 + 1 + 3 and "6 themes" in page.inner_text("#groups .note")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_selector("#groups .sideways:visible")
    assert page.locator("#groups .sideways:visible").count() == page.eval_on_selector_all(
        "#groups .scroll", overflowing
    )


def test_line_separators_part_words_and_right_to_left_text_reads_from_the_right(visit):
    texts = ["good\u2028tent", "good\x85tent", "good\ntent", "הרוכסן נשבר!", "הרוכסן נקרע שוב ושוב בכל טיול!"]
    reviews = [Review(n, [stating(judged(text), (text, 1))]) for n, text in enumerate(texts, 1)]
    page = visit(tallied(reviews, themes=theme_index({1: ("problem", texts[3])})))
    heights = [quote.bounding_box()["height"] for quote in page.locator("blockquote").all()]
    assert heights[0] == heights[1] == heights[2] > heights[3]
    for selector in ("#summary h3", "#summary q", "article:last-child blockquote"):
        assert page.locator(selector).first.evaluate("(node) => getComputedStyle(node).direction") == "rtl"


def test_the_summary_prints_on_one_page_alone_and_from_the_report(visit, browser):
    wordy = {theme: (kind, f"{title} It goes on and on." * 4) for theme, (kind, title) in THEMES.items()}
    reviews = tent_reviews(400)
    for review in reviews:
        for statement in review.texts[0].statements:
            statement["text"] = f"{review.number} is a long quote, " * (3 + review.number % 4)
    tally = tallied(reviews, themes=theme_index(wordy))
    alone = browser.new_page()
    alone.set_content(html := render_summary(tally, "in.csv", None))
    assert "<script" not in html and "<a " not in html and alone.locator(".theme q").count() >= 10
    report = visit(tally, "window.print = () => {}")
    press(report, "#print-summary")
    printed = [alone.pdf(format="A4"), alone.pdf(format="Letter"), report.pdf(format="A4")]
    assert [len(re.findall(rb"/Type /Page\b", pdf)) for pdf in printed] == [1, 1, 1]
