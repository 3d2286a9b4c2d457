"""The themes as a table for a spreadsheet, with a row for each."""

import textwrap
from bisect import bisect_left
from typing import Any

from ..analysis.counts import joined
from ..analysis.summary import Tally
from ..analysis.theme_tally import QUOTES


def theme_table(tally: Tally, longest_cell: int | None = None) -> tuple[dict[str, type], list[list[Any]]]:
    """The columns' names and types, and the rows. A list of row numbers longer than `longest_cell` ends in "…"."""
    findings, tests, columns = tally.findings, tally.findings.tests, tally.columns
    kinds: dict[str, type] = {"id": int, "kind": str, "title": str, "reviews": int, "share": float}
    kinds |= {"trend": str} if columns.date else {}
    kinds |= {"before": int, "share_before": float, "after": int, "share_after": float} if tests.since else {}
    kinds |= {"average_rating": float, "cost": float} if columns.rating else {}
    kinds |= {"more_common_in": str} if columns.group else {}
    kinds |= {"aspects": str} if findings.aspects else {}
    kinds |= {f"quote_{number}": str for number in range(1, QUOTES + 1)} | {"rows": str}

    sides = {}
    if tests.since:
        days = sorted(tally.counts.by_day)
        cut = bisect_left(days, tests.since)
        for side, own in (("before", days[:cut]), ("after", days[cut:])):
            sides[side] = joined(tally.counts.by_day[day] for day in own)
    rows = []
    for theme in findings.themes.values():
        numbers = ", ".join(str(review + 1) for review in theme.reviews)
        cells: dict[str, Any] = {
            "id": theme.id,
            "kind": theme.kind,
            "title": theme.title,
            "reviews": len(theme.reviews),
            "share": len(theme.reviews) / tally.summary.judged,
            "trend": tests.trend(theme.id),
            "average_rating": tests.average_ratings.get(theme.id),
            "cost": tests.clear_cost(theme.id),
            "more_common_in": "; ".join(tests.commoner_in.get(theme.id, [])) or None,
            "aspects": "; ".join(theme.aspects) or None,
            "rows": textwrap.shorten(numbers, longest_cell, placeholder=" …") if longest_cell else numbers,
        }
        cells |= {f"quote_{number}": quote for number, quote in enumerate(theme.quotes, 1)}
        for side, part in sides.items():
            count = part.having[theme.id]
            cells |= {side: count, f"share_{side}": count / part.reviews if part.reviews else None}
        rows.append([round(cell, 4) if isinstance(cell, float) else cell for cell in map(cells.get, kinds)])
    return kinds, rows
