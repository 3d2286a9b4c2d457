"""Texts and aspects to ids, with character offsets."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from transformers import BatchEncoding, TokenizersBackend

from ..errors import HeatError, InputTypeError
from ..inference.names import Aspect, NameEncoder, aspect_key, encodable
from ..storage.remote_code import TOKENIZER_CODE, check_no_users_code, copy_code


class HeatTokenizer(TokenizersBackend):
    """A fast tokenizer whose second input is the aspect: `tokenizer(texts, aspects)`.

    The aspect is not appended to the text. It becomes `aspect_ids`: its row in `aspect_table`, or, when
    there is no table, the tokens of its name padded to a fixed width.
    """

    model_input_names = ["input_ids", "attention_mask"]

    @classmethod
    def wrap(
        cls,
        tokenizer: Any,
        aspect_table: Sequence[str] | None = None,
        aspect_hints: Mapping[str, Sequence[str]] | None = None,
    ) -> "HeatTokenizer":
        """Wrap a fast tokenizer, without the padding and truncation that it may have been saved with.

        Give `aspect_hints`, even an empty one, only for a model with `aspect_encoding="encoder"`.
        """
        backend = type(tokenizer.backend_tokenizer).from_str(tokenizer.backend_tokenizer.to_str())
        backend.no_padding()
        backend.no_truncation()
        special = dict(tokenizer.special_tokens_map)
        special.setdefault("pad_token", special.get("eos_token"))
        return cls(
            tokenizer_object=backend,
            aspect_table=None if aspect_table is None else list(aspect_table),
            aspect_hints=None if aspect_hints is None else dict(aspect_hints),
            split_special_tokens=True,  # "[SEP]" in a review is text
            **special,
        )

    @property
    def aspect_table(self) -> list[str] | None:
        return self.init_kwargs.get("aspect_table")

    def name_encoder(self) -> NameEncoder:
        hints = self.init_kwargs.get("aspect_hints")
        return NameEncoder(self.plain_backend(), self.pad_token_id, self.aspect_table, hints is not None, hints or {})

    def encode_aspects(self, names: Sequence[str]) -> list[int] | list[list[int]]:
        """The `aspect_ids` of each name."""
        return self.name_encoder()([Aspect(name) for name in names])

    def plain_backend(self) -> Any:
        """The Rust tokenizer, cleared of the padding or truncation that an earlier call left on it."""
        backend = self.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        return backend

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:
        """Save the tokenizer with the code that loads it where this package is not installed."""
        check_no_users_code(Path(save_directory), TOKENIZER_CODE)
        if kwargs.pop("push_to_hub", False):
            repo_id = kwargs.pop("repo_id", Path(save_directory).name)
            self.push_to_hub(repo_id, **kwargs)
        self.init_kwargs["auto_map"] = {"AutoTokenizer": [None, "tokenization_heat.HeatTokenizer"]}
        files = super().save_pretrained(save_directory, *args, **kwargs)
        copy_code(Path(save_directory), TOKENIZER_CODE)
        return files

    def __call__(self, text: Any = None, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        """Tokenize `text` as any tokenizer does, and add `aspect_ids` for the aspects in `text_pair`."""
        single = isinstance(text, str)
        texts = _strings(text, "text")
        encoding = super().__call__(texts[0] if single else texts, None, *args, **kwargs)
        if text_pair is None:
            return encoding
        names = _strings(text_pair, "aspect") * (len(texts) if isinstance(text_pair, str) else 1)
        if len(names) != len(texts):
            raise HeatError(f"Got {len(texts)} texts and {len(names)} aspects. Give one aspect for each text.")
        if not all(map(aspect_key, names)):
            raise HeatError("An aspect's name is blank. Name it in a few words, such as 'service'.")
        ids, tensor_type = self.encode_aspects(names), kwargs.get("return_tensors")
        aspects = BatchEncoding({"aspect_ids": ids[0] if single and not tensor_type else ids}, tensor_type=tensor_type)
        encoding["aspect_ids"] = aspects["aspect_ids"]
        return encoding


def _strings(value: Any, what: str) -> list[str]:
    values = [value] if isinstance(value, str | bytes | dict) or not hasattr(value, "__iter__") else list(value)
    for index, item in enumerate(values):
        if not isinstance(item, str):
            raise InputTypeError(f"The {what} at position {index} is a {type(item).__name__}; expected a string.")
    return [encodable(item) for item in values]
