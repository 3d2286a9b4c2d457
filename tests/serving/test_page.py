import pytest
from playwright.sync_api import expect

from scripts.benchmarks.browser import CHROMIUM, chromium

from ..support import ROOT
from .support import serving

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH")
expect.set_options(timeout=30_000)

REVIEW = "😍😍 The soup is great, but the waiter is awful.\n<img src=x onerror='window.ran=1'> The bill is poor."
BROKEN_WORDS = """() => {
    const broken = [], nodes = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (nodes.nextNode())
        for (const word of nodes.currentNode.data.matchAll(/[a-z]+/gi)) {
            const range = new Range();
            range.setStart(nodes.currentNode, word.index);
            range.setEnd(nodes.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    return broken;
}"""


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


def span(words, text=REVIEW):
    return {"text": words, "start": text.index(words), "end": text.index(words) + len(words), "score": 0.9}


def result(aspect, label, terms=(), **opinions):
    """A made-up result, from opinion words and their labels."""
    found = [{"term": None, "opinion": span(words), "label": said, "score": 0.9} for words, said in opinions.items()]
    spans = {"terms": list(map(span, terms)), "evidence": list(map(span, opinions))}
    return {"aspect": aspect, "label": label, "score": 0.9, "mentions": [], "opinions": found, **spans}


def answer_with(page, route, answer, status=200):
    page.route(f"**/{route}", lambda request: request.fulfill(status=status, json=answer))


def test_a_typed_review_gets_the_models_answers_as_text(page, server, predictor):
    aspects, review = ["food", "<b>service</b>"], {"text": REVIEW, "heading": "The staff"}
    results, opinions, statements, _ = predictor.read_fully(review, aspects)
    page.goto(server.url)
    page.get_by_text("survey question").click()
    page.get_by_label("Question").fill(review["heading"])
    page.get_by_label("Aspects").fill(", ".join(aspects))
    with page.expect_request("**/statements") as sent:
        page.get_by_label("Review").fill(REVIEW)
    assert sent.value.post_data_json == {"inputs": review} and opinions and statements
    expect(page.locator("#verdicts .subject")).to_have_text(aspects)
    expect(page.locator("#verdicts .verdict")).to_contain_text([r["label"] or "not mentioned" for r in results])
    expect(page.locator("#opinions .subject")).to_have_text([found["opinion"]["text"] for found in opinions])
    expect(page.locator("#statements .subject")).to_have_text([found["text"] for found in statements])
    assert page.text_content("#highlighted") == REVIEW and page.evaluate("window.ran") is None


def test_only_the_words_that_decided_are_marked(page, server):
    verdicts = [result("service", "negative", ["waiter"], great="positive", awful="negative"), result("view", None)]
    answer_with(page, "predict", verdicts)
    answer_with(page, "extract", result("price", "negative", poor="negative")["opinions"])
    page.goto(server.url)
    page.get_by_label("Review").fill(REVIEW)
    expect(page.locator("#highlighted mark")).to_have_text(["waiter", "awful"])
    expect(page.locator("#highlighted .evidence.negative")).to_have_text("awful")
    expect(page.locator("#verdicts .detail")).to_have_text("because of “awful”, despite “great”")
    expect(page.locator("#opinions .subject")).to_have_text("poor")


def test_an_edit_hides_the_old_answer_and_cancels_its_request(page, folder, tmp_path):
    with serving(folder, "--threads", 1) as server:
        page.goto(server.url)
        page.get_by_label("Review").fill(REVIEW)
        expect(page.locator("#answer")).to_be_visible()
        page.get_by_label("Review").fill(f"HOLD {tmp_path}/go")
        assert page.locator("#answer").is_hidden() and page.get_by_role("status").text_content() == "Reading…"
        server.wait_for_queue(3)
        assert page.get_by_role("status").text_content() == "Reading…"

        page.get_by_label("Review").fill("")
        server.wait_for_queue(0)
        (tmp_path / "go").touch()
        expect(page.get_by_role("status")).to_have_text("Type or paste a review.")
        page.get_by_label("Review").fill("The soup is great.")
        expect(page.locator("#highlighted")).to_have_text("The soup is great.")


def test_errors_are_in_everyday_words(page, server):
    def says(message):
        page.get_by_label("Aspects").press("Enter")
        expect(page.locator("#status.error")).to_contain_text(message)
        assert page.locator("#answer").is_hidden()

    page.goto(server.url)
    page.get_by_label("Review").fill(REVIEW)
    page.get_by_label("Aspects").fill("a " * 50)
    says("Name each in a few words")
    for status, message in ((413, "Shorten the review"), (503, "The server is busy"), (500, "failed on this review")):
        answer_with(page, "predict", {"error": "Input 0..."}, status)
        says(message)
    page.route("**/health", lambda request: request.abort())
    says("cannot be reached")


def test_an_older_model_lists_the_aspects_that_it_knows(page):
    with serving(ROOT / "tests/fixtures/format-1-onnx") as server:
        page.goto(server.url)
        page.get_by_label("Aspects").fill("parking")
        page.get_by_label("Review").fill(REVIEW)
        expect(page.get_by_role("status")).to_have_text("This model knows only these aspects: food, price, service.")
        page.get_by_label("Aspects").fill("food")
        expect(page.locator("#verdicts .subject")).to_have_text("food")
        assert page.locator("#survey").is_hidden() and page.get_by_text("Problems, requests").is_hidden()


@pytest.mark.parametrize("width", [320, 390])
def test_on_a_phone_the_verdicts_are_in_sight_and_no_word_breaks(page, server, width):
    aspects = ["responsiveness", "environmental friendliness", "troubleshooting"]
    answer_with(page, "predict", [result(aspect, "negative", awful="negative") for aspect in aspects])
    page.set_viewport_size({"width": width, "height": 640})
    page.goto(server.url)
    page.get_by_label("Review").fill(REVIEW + " The soup is great." * 30)
    expect(page.locator("#verdicts li").last).to_be_in_viewport()
    assert page.evaluate(BROKEN_WORDS) == [] and page.evaluate("document.documentElement.scrollWidth") == width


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
