"""The reviews that a caller passes to `find_themes` or `discover`, checked."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..errors import InputTypeError


def checked_reviews(texts: Any) -> Iterator[dict[str, str]]:
    """Each review as `{"text": ...}`, with any `heading` that it came with. A missing one is an empty text."""
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputTypeError(f"texts is a {type(texts).__name__}. Give a list of reviews, or a table's text column.")
    for position, text in enumerate(texts):
        if isinstance(text, str):
            yield {"text": text}
        elif isinstance(text, Mapping) and isinstance(text.get("text"), str):
            yield {key: text[key] for key in ("text", "heading") if key in text}
        elif text is None or type(text).__name__ == "NAType" or (isinstance(text, float) and math.isnan(text)):
            yield {"text": ""}
        else:
            raise InputTypeError(f"Text {position} is a {type(text).__name__} ({str(text)[:40]}); expected a string.")
