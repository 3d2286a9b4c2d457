"""The few rules that hold in English alone. Negation needs none: the models learn it."""

import re

JOINTS = (", ", "; ", " and ")  # between two clauses
CONTRASTS = (", but ", " but ", ", although ")  # between two that disagree
_AFTER_THE = 0.1


def is_used_as_noun(name: str, uses: int, text: str) -> bool:
    """Of its `uses` in a lower-case text, a noun has "the" before some. A verb, as in "works well", has not."""
    return len(re.findall(rf"the {re.escape(name)}\b", text)) >= _AFTER_THE * uses
