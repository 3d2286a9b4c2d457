"""The report and the one-page summary: HTML files that need no network."""

import base64
import gzip
import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ..analysis.counts import COMPLAINT, PRAISE
from ..analysis.findings import TITLE_CHARACTERS
from ..analysis.periods import date_range, day_title
from ..analysis.sentences import Name, one_line, percent, stars
from ..analysis.significance import wilson_interval
from ..analysis.summary import Tally
from ..inference.names import MAX_NAME_TOKENS
from ..storage.folders import BUNDLED_TITLES, ModelName, bundled_name
from .breakdowns import chart, charted, group_tables, shown_groups, tabled

_TERMS_SHOWN = 6  # of each aspect


def render_summary(tally: Tally, source: str, model: ModelName) -> str:
    """The report's first screen alone, to print on one page. It has no script, and holds only the quoted reviews."""
    return _render(tally, source, model, whole=False)


def render_report(tally: Tally, source: str, model: ModelName) -> str:
    """The counts are written here, and the page's script lists their reviews."""
    summary, findings = tally.summary, tally.findings
    labels = sorted(summary.labels, key=lambda label: {COMPLAINT: 0, PRAISE: 2}.get(label, 1))
    tones = {
        label: label if label in (COMPLAINT, "neutral", PRAISE) else f"own{index % 6}"
        for index, label in enumerate(labels)
    }
    terms = {aspect: Counter(sample.items()).most_common(_TERMS_SHOWN) for aspect, sample in tally.terms.items()}
    return _render(
        tally,
        source,
        model,
        whole=True,
        model_to_adapt=model and (_bundled(model) or "THIS_REPORTS_MODEL"),
        labels=labels,
        tones=tones,
        terms={aspect: [term for term, _ in counted] for aspect, counted in terms.items()},
        charted=charted(findings),
        tabled=tabled(findings),
        group_tables=group_tables(findings) if tally.columns.group else [],
        data=_page_data(tally, source, labels, tones),
    )


def _render(tally: Tally, source: str, model: ModelName, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "stars": stars,
        "day": day_title,
        "line": partial(one_line, length=TITLE_CHARACTERS),
    }
    environment.tests["name"] = lambda word: isinstance(word, Name)
    environment.globals |= {
        "address": partial(_address, not tally.summary.not_judged),
        "percent": percent,
        "interval": wilson_interval,
        "date_range": date_range,
        "chart": partial(chart, tally.findings),
    }
    return environment.get_template("page.html").render(
        source=source,
        model=_model_title(model),
        tally=tally,
        summary=tally.summary,
        counts=tally.counts,
        columns=tally.columns,
        findings=tally.findings,
        tests=tally.findings.tests,
        **values,
    )


def _address(all_judged: bool, **filters: str | None) -> str:
    """The link to the reviews that pass these filters."""
    if all_judged and filters.get("only") == "judged":
        del filters["only"]
    return "#" + urlencode({key: value for key, value in filters.items() if value is not None}, errors="replace")


def _page_data(tally: Tally, source: str, labels: list[str], tones: dict[str, str]) -> str:
    """What templates/data.js unpacks: JSON, gzipped, in base64. So no review is ever read as markup."""
    findings, timeline = tally.findings, tally.findings.tests.timeline
    reviews = b",".join(kept.entry for kept in tally.sample.kept.items())
    about: dict[str, Any] = {
        "source": source,
        "names": list(tally.sample.names),
        "rows": tally.summary.rows,
        "aspects": tally.counts.ranked(),
        "labels": labels,
        "tones": list(tones.items()),
        "columns": tally.columns._asdict(),
        "shownGroups": shown_groups(findings),
        "periods": [[date_range(one.first, one.last), one.title] for one in (timeline.periods if timeline else [])],
        "themes": [[str(theme.id), theme.kind, one_line(theme.title)] for theme in findings.themes.values()],
        "maxNameBytes": MAX_NAME_TOKENS - 1,  # a token is at least a byte, and a space comes first
    }
    data = b'{"about":%b,"reviews":[%b]}' % (json.dumps(about, ensure_ascii=False).encode(errors="replace"), reviews)
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()


def _bundled(model: ModelName) -> str | None:
    """The name of the bundled model, if it is one. A Hub id is not looked up."""
    if model is None or Path(model).is_dir():
        return "starter" if model is None else bundled_name(Path(model))
    return str(model) if model in BUNDLED_TITLES else None


def _model_title(model: ModelName) -> str:
    if bundled := _bundled(model):
        return BUNDLED_TITLES[bundled]
    return Path(str(model)).resolve().name if Path(str(model)).exists() else str(model)
