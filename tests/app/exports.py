"""Two months of model-written reviews. In February many people start to be logged out."""

from itertools import cycle, product

from ..support import write_csv

REMARKS = [
    "The delivery was very late.",
    "The price is far too high.",
    "The staff were friendly and helpful.",
    "The battery dies after an hour.",
    "The screen is bright and sharp.",
]
OPENINGS = ["", "Hello. ", "I bought it in town. ", "It was a gift. ", "Second order. ", "We use it at home. "]
NEW_PROBLEM = "The app logs me out every day."
HEADER = ("id", "date", "stars", "shop", "review")
ROWS, REPEATED = 30, 4


def rows(month, count=ROWS):
    shops, combinations = cycle(["North", "South"]), cycle(product(OPENINGS, REMARKS))
    for number, (opening, remark) in zip(range(count), combinations, strict=False):
        text = opening + remark + (f" {NEW_PROBLEM}" if month == 2 and number % 3 else "")
        text += f" Order {number}." if count > ROWS else ""
        stars = 5 if remark in (REMARKS[2], REMARKS[4]) else 2
        yield f"R{month}-{number}", f"2026-{month:02}-{number % 28 + 1:02}", stars, next(shops), text


def january(folder, count=ROWS):
    return write_csv(folder / "january.csv", [HEADER, *rows(1, count)])


def february(folder):
    """Its export overlaps January's by a few rows."""
    return write_csv(folder / "february.csv", [HEADER, *list(rows(1))[-REPEATED:], *rows(2)])
