"""Turns an aspect's name and hints into the ids that the network takes."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from ..errors import HeatError

MAX_NAME_TOKENS = 32
MAX_HINTED_TOKENS = 128  # of a name and its hints together
SPAN = ""  # the placeholder name of an aspect that is given as a span

_SEPARATORS = re.compile(r"[\s_#/]+")
_SURROGATES = re.compile("[\ud800-\udfff]")


class Aspect(NamedTuple):
    name: str
    hints: tuple[str, ...] = ()


def encodable(text: str) -> str:
    """The text with lone surrogates replaced one for one, as the Rust tokenizer refuses them."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def aspect_key(name: str) -> str:
    """A name in normal form, for comparing spellings: `FOOD#QUALITY` becomes `food quality`."""
    return _SEPARATORS.sub(" ", encodable(name)).strip().lower()


def spelled_out(aspect: Aspect) -> str:
    """What the encoder reads: `fit: size, too small`."""
    name = aspect_key(aspect.name)
    return f"{name}: {', '.join(map(aspect_key, aspect.hints))}" if aspect.hints else name


class NameEncoder(NamedTuple):
    tokenizer: Tokenizer
    pad_token_id: int
    table: Sequence[str] | None  # the names of the rows, for a model with a table of aspects
    through_encoder: bool
    own_hints: Mapping[str, Sequence[str]]  # used for a name that is asked without any

    def __call__(self, aspects: Sequence[Aspect]) -> list[int] | list[list[int]]:
        """Each aspect's row in the table, or else its tokens, padded to a fixed width."""
        if not self.through_encoder and any(aspect.hints for aspect in aspects):
            warnings.warn("This model cannot read hints, so it uses only the aspects' names.", stacklevel=2)
        if self.table is not None:
            return self._rows(self.table, [aspect.name for aspect in aspects])
        names = self._tokens([Aspect(aspect.name) for aspect in aspects], MAX_NAME_TOKENS, special=False)
        if not self.through_encoder:
            return names
        own = {aspect_key(name): tuple(hints) for name, hints in self.own_hints.items()}
        hinted = [Aspect(name, hints or own.get(aspect_key(name), ())) for name, hints in aspects]
        return self._tokens(hinted, MAX_HINTED_TOKENS, special=True)

    @staticmethod
    def _rows(table: Sequence[str], names: list[str]) -> list[int]:
        rows = {aspect_key(name): row for row, name in enumerate(table)}
        for name in names:
            if aspect_key(name) not in rows:
                asked = "an aspect given as a span" if name == SPAN else f"the aspect {name!r}"
                raise HeatError(
                    f"This model does not know {asked}. Ask for one of its own: {', '.join(table)}; "
                    "or use a model that takes any aspect name, such as the starter."
                )
        return [rows[aspect_key(name)] for name in names]

    def _tokens(self, aspects: Sequence[Aspect], width: int, special: bool) -> list[list[int]]:
        # The leading space makes byte-level tokenizers split a name as they do inside a sentence.
        texts = [text and " " + text for text in map(spelled_out, aspects)]
        encodings = self.tokenizer.encode_batch(texts, add_special_tokens=special)
        for aspect, encoding in zip(aspects, encodings, strict=True):
            if len(encoding) > width:
                fix = "Give it fewer hints." if aspect.hints else "Name it in a few words."
                raise HeatError(
                    f"The aspect {aspect.name[:40]!r}... has {len(encoding)} tokens; the limit is {width}. {fix}"
                )
        return [encoding.ids + [self.pad_token_id] * (width - len(encoding)) for encoding in encodings]
