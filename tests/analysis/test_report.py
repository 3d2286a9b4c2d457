import shutil
from collections import Counter
from datetime import date

import pytest
from playwright.sync_api import sync_playwright
from scipy.stats import binomtest

from modeling_heat import HeatError, analyze
from modeling_heat.analysis.dates import DateReader
from modeling_heat.analysis.significance import wilson_interval

from ..support import read_csv, toy_rows, write_csv

MARKUP = "The soup is great <script>window.ran=1</script><img src=x onerror='window.ran=1'>"
LABELS = ("positive", "neutral", "negative")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH")
def test_the_report_in_a_browser(trained, tmp_path):
    texts = [MARKUP, *dict.fromkeys(row[0] for row in toy_rows(40))]
    rows = [(text, ["<b>North</b>", "South"][n % 2], f"2025-{n % 6 + 1:02}-15") for n, text in enumerate(texts)]
    source, report = write_csv(tmp_path / "in.csv", [("text", "branch", "day"), *rows]), tmp_path / "report.html"
    analyze(source, tmp_path / "out.csv", report=report, model=trained("static"), group_by="branch", date_column="day")
    results = read_csv(tmp_path / "out.csv")

    def expected(aspect, **wanted):
        counts = Counter(row["label"] for row in results if (wanted | {"aspect": aspect}).items() <= row.items())
        return [str(count) for count in (counts.total(), *(counts[label] for label in LABELS))]

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page, requests = playwright.chromium.launch(executable_path=CHROMIUM, args=flags).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert "41 reviews from in.csv, judged by static" in page.inner_text("header")
        for aspect in ("food", "service", "price"):
            own = f"[data-aspect={aspect}]"
            assert page.locator(f"#aspects {own} .count").all_inner_texts() == expected(aspect)
            groups = expected(aspect, branch="<b>North</b>") + expected(aspect, branch="South")
            assert page.locator(f"#groups {own} .count").all_inner_texts() == groups
            assert sum(map(int, page.locator(f"#trend {own} td").all_text_contents())) == int(expected(aspect)[0])
        assert MARKUP in page.locator("blockquote").all_inner_texts() and "<b>North</b>" in page.inner_text("#groups")
        assert page.evaluate("window.ran") is None and requests == [report.as_uri()]

        page.select_option("#aspect-filter", "service")
        page.select_option("#label-filter", "negative")
        shown = {article.get_attribute("data-row") for article in page.locator("article:visible").all()}
        assert shown == {row["row"] for row in results if (row["aspect"], row["label"]) == ("service", "negative")}
        assert shown and page.locator("article:visible mark.term").count() >= len(shown)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("The soup was lovely but our waiter forgot the bread.", False),
        ("Die Suppe war lecker, aber der Kellner hat unser Brot vergessen.", True),
        ("味道很好，但是服务太慢了。", True),
    ],
)
def test_another_language_gets_a_warning(text, warned, tmp_path):
    source, report = write_csv(tmp_path / "in.csv", [["text"], [text]]), tmp_path / "report.html"
    assert bool(analyze(source, tmp_path / "out.csv", report=report).warnings) == warned
    assert ('role="alert"' in report.read_text(encoding="utf-8")) == warned


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 10), (999, 1000)])
def test_intervals_match_scipy(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert wilson_interval(count, total) == pytest.approx(tuple(expected), abs=1e-4)


def test_the_order_of_day_and_month_is_never_guessed():
    assert DateReader(["03/04/2025", "25/04/2025"], "", None)("03/04/2025") == date(2025, 4, 3)
    assert DateReader(["03/04/2025", "04/25/2025"], "", None)("03/04/2025") == date(2025, 3, 4)
    with pytest.raises(HeatError, match="--date_format"):
        DateReader(["03/04/2025"], "", None)
