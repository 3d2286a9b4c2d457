from datetime import date
from urllib.parse import urlencode

import pytest

from modeling_heat.analysis.review import Review
from modeling_heat.report.page import render_report
from scripts.benchmarks.browser import CHROMIUM, chromium

from ..analysis.reviews import tallied, tent_reviews, theme_index


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report's file, or a tally's report. No error may occur, and nothing else may be fetched."""
    context, problems = browser.new_context(), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))

    def open_page(report, script="", **filters):
        if not hasattr(report, "as_uri"):
            (tmp_path / "page.html").write_text(render_report(report, "in.csv", None), encoding="utf-8")
            report = tmp_path / "page.html"
        page = context.new_page()
        page.add_init_script(script)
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
    return reviews, tallied(reviews, themes=theme_index(), hints={"zips": ["fasteners"]})
