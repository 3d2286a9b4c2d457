"""Splits a text into pieces for highlighting a result's terms and evidence."""

from itertools import groupby

from .results import Result


def highlighted(text: str, result: Result, start: int, end: int) -> list[tuple[str, str]]:
    """text[start:end] in pieces, each marked as `term`, `evidence`, `term evidence` or with an empty string."""

    def marks(position: int) -> str:
        return " ".join(kind for kind, positions in covered.items() if position in positions)

    covered = {
        kind: {position for span in spans for position in range(max(start, span["start"]), min(end, span["end"]))}
        for kind, spans in (("term", result["terms"]), ("evidence", result["evidence"]))
    }
    runs = groupby(range(start, end), marks)
    return [("".join(text[position] for position in run), kinds) for kinds, run in runs]
