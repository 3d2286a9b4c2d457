"""The page's pieces of HTML. They are the only way by which users' text enters it as markup, and they escape it.

Gradio reads Markdown, toasts and a field's `info` as markup, so users' text never goes into those.
"""

import time
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..tables.cells import counted

TEMPLATES = Path(__file__).with_name("templates")
_ENVIRONMENT = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
_ENVIRONMENT.filters["counted"] = counted
_ENVIRONMENT.globals["now"] = time.time_ns


def part(name: str, *values: Any) -> str:
    """The macro of that name in parts.html, filled in."""
    return str(getattr(_ENVIRONMENT.get_template("parts.html").module, name)(*values))


def asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
