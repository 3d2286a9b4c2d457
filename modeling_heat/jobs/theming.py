"""A run's themes: found among its statements, joined with those that were saved, and given to each statement."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from ..analysis.grouping import Grouping
from ..analysis.theme_index import ThemeIndex
from ..errors import HeatError
from ..inference.settings import ModelSettings
from .readings import ChunkReadings


def read_saved_themes(path: Path) -> ThemeIndex:
    try:
        return ThemeIndex.from_json(json.loads(path.read_bytes()))
    except HeatError as error:
        raise HeatError(f"{path}: {error}") from error
    except ValueError as error:
        raise HeatError(f"{path} does not hold saved themes. Choose another name.") from error


def group(
    chunks: Iterable[ChunkReadings], reader: ModelSettings, known: ThemeIndex | None, min_reviews: int | None
) -> ThemeIndex:
    grouping = Grouping()
    for review, readings in enumerate(chain.from_iterable(chunks)):
        for reading in readings:
            grouping.add(review, reading.statements, reading.vectors)
    if known:
        known.loosen_unless_read_by(reader.language)
    index = grouping.index(reader.statement_size, known, least=min(2, min_reviews or 2))
    index.reader = reader.language
    return index


def place(chunk: ChunkReadings, index: ThemeIndex) -> Iterator[int | None]:
    """The theme of each of the chunk's statements, in order."""
    readings = list(chain.from_iterable(chunk))
    statements = [statement for reading in readings for statement in reading.statements]
    return iter(index.place(statements, np.concatenate([reading.vectors for reading in readings])))
