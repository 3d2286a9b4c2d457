"""Remake docs/report.png from the example file: python -m scripts.benchmarks.picture

Any arguments go to `heat-absa analyze`, in place of --discover.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from .browser import chromium
from .results import ROOT

COLUMNS = ["--group_by", "platform", "--date_column", "date", "--rating_column", "rating"]
WIDTH = 1200


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        report = Path(scratch, "report.html")
        command = [sys.executable, "-m", "modeling_heat", "analyze", str(ROOT / "examples/reviews.csv"), *COLUMNS]
        command += ["--output", str(Path(scratch, "results.csv")), "--report", str(report)]
        subprocess.run([*command, *(sys.argv[1:] or ["--discover"])], check=True)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(report.as_uri())
        height = page.locator("#summary").evaluate("(summary) => summary.getBoundingClientRect().bottom")
        page.screenshot(
            path=ROOT / "docs/report.png", full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height}
        )


if __name__ == "__main__":
    main()
