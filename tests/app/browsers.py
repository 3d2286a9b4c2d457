"""Chromium and WebKit through WebDriver, and a user who works the app's page with the keyboard alone."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 300  # seconds, enough to teach a model on a busy machine


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    for flag in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-component-update",
        "window-size=1300,1000",
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a screen of its own."""
    program, command = installed("WebKitWebDriver"), [installed("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            env = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}", "NO_AT_BRIDGE": "1"}
            env["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"
            service = webdriver.WebKitGTKService(program, env=env)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                driver.set_window_size(1280, 1000)
                yield driver
        finally:
            screen.terminate()


class User:
    """Elements are named by CSS selectors."""

    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def until(self, condition, describe):
        try:
            return WebDriverWait(self.driver, PATIENCE, 0.2).until(lambda _: condition())
        except TimeoutException:
            pytest.fail(describe())

    def open(self, address):
        self.driver.get(address)
        self.until(lambda: self.text("#status") not in ("", "Loading…"), lambda: "the page did not load")
        if self.run("return fetch('work/status').then(response => response.json())")["report"]:
            self.sees("[role=tab][aria-selected=true]", "Report")

    def text(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(it => it.innerText).join()", selector)

    def value(self, field):
        return self.run("return document.querySelector(arguments[0])?.value.trim()", f"{field} input")

    def sees(self, selector, words):
        self.until(
            lambda: words in self.text(selector), lambda: f"{selector} is {self.text(selector)!r}, not {words!r}"
        )

    def focus(self, selector, text=""):
        """Wait for an element that the Tab key can reach, and go there."""
        script = """const [selector, text] = arguments;
                    const it = [...document.querySelectorAll(selector)].find(it => it.textContent.includes(text));
                    it?.focus();
                    return it && it.tabIndex >= 0 && it === document.activeElement"""
        self.until(lambda: self.run(script, selector, text), lambda: f"{selector} {text} cannot be focused")

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def press(self, selector, text=""):
        self.focus(selector, text)
        self.keys(Keys.ENTER)

    def tab(self, title):
        self.press("[role=tab]", title)
        self.sees("[role=tab][aria-selected=true]", title)

    def type(self, field, text):
        self.focus(f"{field} input")
        self.run("document.activeElement.select()")
        self.keys(text)

    def choose(self, menu, text):
        self.type(menu, text)
        self.sees(f"{menu} [role=option].active", text)
        self.keys(Keys.ENTER)
        # The menu handles a key a moment later, and gives up the focus once it has taken the option.
        self.until(
            lambda: not self.run("return document.activeElement.closest(arguments[0])", menu),
            lambda: f"{menu} did not close",
        )
        self.until(lambda: text in self.value(menu), lambda: f"{menu} is {self.value(menu)!r}, not {text!r}")

    def delay_requests(self, words):
        """Hold back each request with these words in its body for two seconds, so that later ones can overtake it."""
        script = """const [words] = arguments, send = window.fetch;
                    window.fetch = async (address, options) => {
                      if (String(options?.body).includes(words)) await new Promise(go => setTimeout(go, 2000));
                      return send(address, options);
                    }"""
        self.run(script, words)

    def add_files(self, *paths):
        self.focus("#drop input")
        self.driver.find_element("css selector", "#drop input").send_keys("\n".join(map(str, paths)))

    def analyse(self):
        made = self.report_address()
        self.press("#analyse")
        self.until(lambda: self.report_address() != made, lambda: self.text("#status"))
        self.sees("#status", "up to date")
        self.sees("[role=tab][aria-selected=true]", "Report")

    def report_address(self):
        return self.run("return document.querySelector('#report')?.src ?? ''")

    @contextmanager
    def in_report(self):
        self.focus("#report")
        self.driver.switch_to.frame(self.driver.find_element("id", "report"))
        try:
            self.until(lambda: self.run("return document.body?.dataset.ready"), lambda: "the report did not load")
            # WebKit lets a script move the focus in a sandboxed frame only once the user has touched the frame.
            self.driver.find_element("tag name", "h1").click()
            yield
        finally:
            self.driver.switch_to.default_content()

    def download(self, title):
        """What the link of that title gives."""
        self.focus("#downloads a[download]", title)
        return self.run("return fetch(document.activeElement.href).then(response => response.text())")
