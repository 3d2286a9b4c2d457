"""Which corrections a model is taught from, and keeping or rejecting the model that comes of it."""

import shutil
import zlib

from ..data.examples import text_key
from ..errors import HeatError
from ..tables.cells import counted
from .corrections import Correction, saved_corrections
from .folder import Work, WorkFolder

MIN_CHECKED_REVIEWS = 20
_HELD_OUT = 4  # one review in this many
_MIN_ON_EACH_SIDE = 3


def count_reviews(rows: list[Correction]) -> int:
    return len({row.key[0] for row in rows})


def split_corrections(folder: WorkFolder) -> tuple[list[Correction], list[Correction]]:
    """Those to teach from, and those held out. A review's text decides, so no model ever learns a held-out one."""
    rows, taught, held_out = saved_corrections(folder), list[Correction](), list[Correction]()
    for row in rows:
        (taught if zlib.crc32(text_key(row.text).encode()) % _HELD_OUT else held_out).append(row)
    if count_reviews(rows) < MIN_CHECKED_REVIEWS:
        raise HeatError(
            f"You have checked {counted(count_reviews(rows), 'review')}, and teaching needs {MIN_CHECKED_REVIEWS}. "
            "Correct or confirm more of them in the report."
        )
    if min(count_reviews(taught), count_reviews(held_out)) < _MIN_ON_EACH_SIDE:
        raise HeatError("Too few of the checked reviews could be held out. Correct or confirm a few more.")
    return taught, held_out


def keep_proposal(folder: WorkFolder) -> str:
    work = folder.read()
    work.model = work.models_kept = _withdraw(work)
    folder.save_edit(work)
    return "The taught model is kept."


def reject_proposal(folder: WorkFolder) -> str:
    work = folder.read()
    number = _withdraw(work)
    folder.save(work)
    shutil.rmtree(str(folder.model(number)), ignore_errors=True)
    return "The taught model is deleted. Your corrections are kept."


def use_starter(folder: WorkFolder) -> str:
    work = folder.read()
    work.model = None
    folder.save_edit(work)
    return "The original model is in use again. Your corrections are kept."


def _withdraw(work: Work) -> int:
    if not work.proposal:
        raise HeatError("No taught model is waiting to be kept or rejected.")
    number, work.proposal = work.proposal["model"], None
    return number
