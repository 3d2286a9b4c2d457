"""Write the results into the docs, the plots and the starter's card: python -m scripts.benchmarks.publish"""

import json

from modeling_heat.hub.card import render_card
from modeling_heat.hub.record import read_record
from modeling_heat.storage.checkpoint import RUN_FILE
from modeling_heat.storage.folders import STARTER

from . import plots
from .results import ROOT, read
from .tables import filled

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def main() -> None:
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
    plots.accuracy(ROOT / "docs" / "accuracy.png")
    plots.paper_attention(ROOT / "docs" / "attention.png")
    plots.speed(ROOT / "docs" / "speed.png")
    plots.attention(ROOT / "hub_card" / "attention.png")
    record = read_record(STARTER) | {"benchmarks": read("starter")["corpora"]}
    (STARTER / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    render_card(STARTER, "org/heat-absa", "attention.png").save(ROOT / "hub_card" / "README.md")


if __name__ == "__main__":
    main()
