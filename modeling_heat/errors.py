"""Errors that a user can put right. Each message says what was found and what to do."""


class HeatError(ValueError):
    """A mistake in the input. Commands print it as one message, without a traceback."""


class InputTypeError(HeatError, TypeError):
    """A value of the wrong type, such as a number where a text belongs."""


class CheckpointError(HeatError, OSError):
    """A model folder that is incomplete, damaged or from a newer release."""
