"""The report: one HTML file that needs no network. Its counts are written here, and its script lists their reviews."""

import base64
import gzip
import hashlib
import json
import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ..analysis.counts import Slice, joined
from ..analysis.findings import percent, stars
from ..analysis.periods import date_range
from ..analysis.phrases import Topic
from ..analysis.remarks import COMPLAINT, PRAISE
from ..analysis.significance import MIN_COMPLAINTS, wilson_interval
from ..analysis.summary import Tally

MAX_DETAILED_ASPECTS = 30  # in the phrases, the groups' table and the trends
MAX_LARGEST_GROUPS = 20
MAX_STANDING_OUT = 100  # groups, beside the largest


class GroupRow(NamedTuple):
    name: str
    filters: dict[str, str]
    counts: Slice
    worse: dict[str | None, bool]  # for each aspect in which it stands out


def _address(all_judged: bool, **filters: str | None) -> str:
    """The link to the reviews that pass these filters."""
    if all_judged and filters.get("only") == "judged":
        del filters["only"]
    return "#" + urlencode({key: value for key, value in filters.items() if value is not None}, errors="replace")


def _shown_groups(tally: Tally) -> list[str]:
    """Those that stand out, then the largest."""
    by_group = tally.counts.by_group
    largest = sorted(by_group, key=lambda group: (-by_group[group].reviews, group))[:MAX_LARGEST_GROUPS]
    return list(dict.fromkeys([*list(tally.findings.standouts)[:MAX_STANDING_OUT], *largest]))


def _group_rows(tally: Tally) -> list[GroupRow]:
    by_group, standouts, shown = tally.counts.by_group, tally.findings.standouts, _shown_groups(tally)
    rows = [
        GroupRow(group, {"group": group}, by_group[group], {c.aspect: c.worse for c in standouts.get(group, [])})
        for group in shown
    ]
    if rest := [counts for group, counts in by_group.items() if group not in shown]:
        rows.append(GroupRow(f"{len(rest):,} more", {"among": "smaller"}, joined(rest), {}))
    return [*rows, GroupRow("All", {}, tally.counts.whole, {})]


def _series(tally: Tally, aspects: list[str]) -> dict[str, list[int]]:
    """Complaints by period, for each aspect that has enough to draw. Those that changed come first."""
    findings = tally.findings
    periods = findings.timeline.periods if findings.timeline else []
    changed = [change.contrast.aspect for change in findings.changes if change.contrast.aspect]
    series = {aspect: [period.counts.complaints[aspect] for period in periods] for aspect in (*changed, *aspects)}
    enough = min(MIN_COMPLAINTS, max(map(sum, series.values()), default=0)) or 1
    return {aspect: counts for aspect, counts in series.items() if sum(counts) >= enough}


def _page_data(tally: Tally, source: str, labels: list[str], tones: dict[str, str]) -> str:
    """What templates/data.js unpacks: JSON, gzipped, in base64. So no review is ever read as markup."""
    findings, summary = tally.findings, tally.summary
    reviews = b",".join(review.entry for review in sorted(tally.sample.kept, key=lambda review: review.number))
    periods = findings.timeline.periods if findings.timeline else []
    about: dict[str, Any] = {
        "source": source,
        "fingerprint": hashlib.sha256(reviews).hexdigest()[:16],
        "names": list(tally.sample.names),
        "rows": summary.rows,
        "aspects": tally.counts.ranked(),
        "labels": labels,
        "tones": list(tones.items()),
        "columns": tally.columns._asdict(),
        "shownGroups": _shown_groups(tally),
        "periods": [[date_range([period]), period.title] for period in periods],
        "phrases": [[phrase.key, phrase.words, phrase.hits] for found in findings.phrases.values() for phrase in found],
    }
    data = b'{"about":%b,"reviews":[%b]}' % (json.dumps(about, ensure_ascii=False).encode(errors="replace"), reviews)
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()


def _model_title(model: str | os.PathLike[str] | None) -> str:
    if model is None:
        return "the heat-absa starter (English)"
    return Path(model).resolve().name if Path(model).exists() else os.fspath(model)


def render_report(tally: Tally, source: str, model: str | os.PathLike[str] | None) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    summary, findings = tally.summary, tally.findings
    labels = sorted(summary.labels, key=lambda label: {COMPLAINT: 0, PRAISE: 2}.get(label, 1))
    tones = {
        label: label if label in (COMPLAINT, "neutral", PRAISE) else f"own{index % 6}"
        for index, label in enumerate(labels)
    }
    aspects = tally.counts.ranked()
    mentioned = [aspect for aspect in aspects if summary.mentions[aspect]]
    detailed = mentioned[:MAX_DETAILED_ASPECTS]
    standing_out = [c.aspect for contrasts in findings.standouts.values() for c in contrasts if c.aspect]
    environment = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "stars": stars}
    environment.globals |= {
        "address": partial(_address, not summary.not_judged),
        "percent": percent,
        "interval": wilson_interval,
        "date_range": date_range,
        "Topic": Topic,
    }
    return environment.get_template("report.html").render(
        source=source,
        model=_model_title(model),
        own_model=model is not None,
        tally=tally,
        summary=summary,
        counts=tally.counts,
        columns=tally.columns,
        findings=findings,
        aspects=aspects,
        mentioned=mentioned,
        detailed=detailed,
        labels=labels,
        tones=tones,
        costs={cost.aspect: cost for cost in findings.costs},
        changes={change.contrast.aspect: change for change in findings.changes},
        series=_series(tally, detailed),
        compared=list(dict.fromkeys([*standing_out, *detailed])),
        groups=_group_rows(tally) if tally.columns.group else [],
        data=_page_data(tally, source, labels, tones),
    )
