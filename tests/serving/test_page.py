import pytest
from playwright.sync_api import expect

from scripts.benchmarks.browser import CHROMIUM, chromium

from .support import serving

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH")
expect.set_options(timeout=30_000)

REVIEW = "😍😍 The soup is great, but the waiter is awful.\n<img src=x onerror='window.ran=1'> The bill is poor."
MARKED = """kind => [...document.querySelector("#highlighted").childNodes]
    .flatMap(piece => Array.from(piece.textContent, () => piece.classList?.contains(kind) ?? false))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that may only ask the server that it came from, and must raise no error."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    origin = page.evaluate("location.origin")
    assert not errors and all(url.startswith((f"{origin}/", "data:")) for url in requests)
    page.close()


def covered(spans):
    return [any(span["start"] <= position < span["end"] for span in spans) for position in range(len(REVIEW))]


def test_a_typed_review_is_highlighted(page, server, predictor):
    aspects = ["food", "<b>service</b>"]
    results, opinions = predictor.read(REVIEW, aspects)
    page.goto(server.url)
    page.get_by_label("Aspects").fill(", ".join(aspects))
    page.get_by_label("Review").fill(REVIEW)
    expect(page.locator("#verdicts td:first-child")).to_have_text(aspects)
    expect(page.locator("#verdicts td:nth-child(2)")).to_contain_text([r["label"] or "not mentioned" for r in results])
    expect(page.locator("#opinions td:first-child")).to_have_text([found["opinion"]["text"] for found in opinions])
    assert page.text_content("#highlighted") == REVIEW and page.evaluate("window.ran") is None
    for kind, of_results, of_opinions in (("term", "terms", "term"), ("evidence", "evidence", "opinion")):
        spans = [span for result in results for span in result[of_results]]
        spans += [found[of_opinions] for found in opinions if found[of_opinions]]
        assert spans and page.evaluate(MARKED, kind) == covered(spans)

    page.get_by_label("Aspects").fill("a " * 50)
    expect(page.get_by_role("status")).to_contain_text("Name it in a few words")
    expect(page.locator("#answer")).to_be_hidden()


def test_the_page_asks_for_the_token(page, folder):
    with serving(folder, "--token", "sesame") as server:
        page.goto(server.url)
        page.get_by_label("Review").fill(REVIEW)
        expect(page.get_by_role("status")).to_contain_text("Enter this server’s token")
        page.get_by_label("token").fill("sesame")
        page.get_by_role("button", name="Analyze").click()
        expect(page.locator("#highlighted")).to_be_visible()


def test_the_docs_send_their_example(page, server):
    page.goto(f"{server.url}/docs")
    page.get_by_text("/predict").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"aspect": "durability"')
