"""What a reader does with the report in a browser."""

MARKUP = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'>"
AWKWARD = ["=1+1", MARKUP, '"quoted", ; \t\r\n new line', "😀 é 味道 \u2028 \x85 \\u0041 \x00"]
# Clicks a link, and gives the rows of the whole list.
LISTED = """(link) => {
    link?.click();
    while (!document.getElementById("more").hidden) document.getElementById("more").click();
    return [...document.querySelectorAll("article")].map((article) => Number(article.dataset.row));
}"""


def listed(page):
    return page.evaluate(LISTED)


def reload(page):
    page.reload()
    page.wait_for_selector("body[data-ready]")


def go_back(page):
    """Within the report. Playwright's own wait also ends when the report's timer saves the reader's place."""
    page.evaluate("() => { window.wentBack = false; onpopstate = () => { window.wentBack = true } }")
    page.go_back()
    page.wait_for_function("() => window.wentBack")


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def press(page, selector):
    """Work a control by keyboard."""
    page.locator(selector).first.press("Enter")
