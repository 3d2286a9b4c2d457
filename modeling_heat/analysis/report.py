"""The report: one HTML file that needs no network."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..loading import ModelName
from .summary import MAX_EXAMPLES, Tally, wilson_interval

MAX_DETAILED_ASPECTS = 12  # in the terms, the comparison and the trend
MAX_SHOWN_GROUPS = 20
MAX_PERIODS = 24
_TERMS = 6
_PERIODS: dict[str, Callable[[date], tuple[int, str]]] = {  # a day's period: its running number and its name
    "day": lambda day: (day.toordinal(), day.isoformat()),
    "week": lambda day: ((day.toordinal() - 1) // 7, (day - timedelta(day.weekday())).isoformat()),
    "month": lambda day: (day.year * 12 + day.month, day.isoformat()[:7]),
    "quarter": lambda day: (day.year * 4 + (day.month - 1) // 3, f"{day.year} Q{(day.month + 2) // 3}"),
    "year": lambda day: (day.year, str(day.year)),
    "decade": lambda day: (day.year // 10, f"{day.year // 10}0s"),
}


def _comparison(tally: Tally, aspects: list[str]) -> dict[str, list[tuple[str, int, Counter[str]]]]:
    """For each aspect: the largest groups, then the rest as one, with their sizes and label counts."""
    groups = [group for group, _ in tally.group_sizes.most_common()]
    shown, rest = sorted(groups[:MAX_SHOWN_GROUPS]), groups[MAX_SHOWN_GROUPS:]
    parts = [(group, [group]) for group in shown] + [(f"{len(rest):,} others", rest)] * bool(rest)
    return {
        aspect: [
            (
                name,
                sum(tally.group_sizes[group] for group in members),
                sum((tally.by_group.get((aspect, group), Counter()) for group in members), Counter()),
            )
            for name, members in parts
        ]
        for aspect in aspects
    }


def _trend(tally: Tally, aspects: list[str]) -> dict[str, Any] | None:
    """Label counts by the finest period that gives a readable chart, and enough mentions to a point."""
    days = sorted({day for _, day in tally.by_day})
    if not days:
        return None
    busiest = max(counts.total() for counts in tally.summary.counts.values())
    most = min(MAX_PERIODS, max(6, busiest // 5))
    fitting = (unit for unit, period in _PERIODS.items() if period(days[-1])[0] - period(days[0])[0] < most)
    unit = next(fitting, "decade")
    first, last = _PERIODS[unit](days[0]), _PERIODS[unit](days[-1])
    series: dict[str, dict[tuple[int, str], Counter[str]]] = {aspect: defaultdict(Counter) for aspect in aspects}
    for (aspect, day), counts in tally.by_day.items():
        if aspect in series:
            series[aspect][_PERIODS[unit](day)] += counts
    points = {
        aspect: [
            ((number - first[0]) / (last[0] - first[0]) if last != first else 0.5, name, counts)
            for (number, name), counts in sorted(periods.items())
        ]
        for aspect, periods in series.items()
    }
    return {"unit": unit, "first": first[1], "last": last[1], "points": points}


def render_report(tally: Tally, source: str, model: ModelName) -> str:
    summary, group_by, date_column = tally.summary, tally.columns.group, tally.columns.date
    aspects = sorted(summary.aspects, key=lambda aspect: -summary.counts[aspect].total())
    detailed = [aspect for aspect in aspects if summary.counts[aspect]][:MAX_DETAILED_ASPECTS]
    order = {"positive": 0, "negative": 2}
    labels = sorted(summary.labels, key=lambda label: order.get(label, 1))
    examples = [
        (rank, aspect, label, excerpt)
        for aspect in aspects
        for label in labels
        for rank, excerpt in enumerate(tally.examples.get((aspect, label), []))
    ]
    name = "the heat-absa starter (English)" if model is None else os.fspath(model)
    environment = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format}
    return environment.get_template("report.html").render(
        summary=summary,
        source=source,
        model=Path(name).resolve().name if Path(name).exists() else name,
        aspects=aspects,
        detailed=detailed,
        labels=labels,
        tones={
            label: label if label in ("positive", "neutral", "negative") else f"own{i % 6}"
            for i, label in enumerate(labels)
        },
        terms={key: counts.most_common(_TERMS) for key, counts in tally.terms.items()},
        group_by=group_by,
        comparison=_comparison(tally, detailed) if group_by else None,
        date_column=date_column,
        trend=_trend(tally, detailed),
        undated=tally.undated,
        examples=sorted(examples, key=lambda example: example[0])[:MAX_EXAMPLES],
        interval=wilson_interval,
    )
