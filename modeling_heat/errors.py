"""Errors that a user can put right. Each message says what was found and what to do."""

import re


def printable(text: str) -> str:
    """Users' text without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


class HeatError(ValueError):
    """A mistake in the input. Commands print it as one message, without a traceback.

    Args:
        message: What is wrong, in words that suit any interface. It is kept as `without_flags`.
        flags: Advice that names a command-line flag. `str(error)` ends with it.
    """

    def __init__(self, message: str = "", *, flags: str = "") -> None:
        self.without_flags = printable(message)
        super().__init__(printable(f"{message} {flags}" if flags else message))


class InputTypeError(HeatError, TypeError):
    """A value of the wrong type, such as a number where a text belongs."""


class CheckpointError(HeatError, OSError):
    """A model folder that is incomplete, damaged or from a newer release."""
