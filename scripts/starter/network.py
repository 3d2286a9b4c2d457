"""The teacher or the starter before it learns: a pretrained encoder with a tokenizer for reviews, under a new head."""

import json
import string
import tempfile
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoModel, AutoTokenizer, TokenizersBackend

from modeling_heat import HeatModel, HeatTokenizer
from modeling_heat.data.examples import POLARITIES, LabelledData
from modeling_heat.training.building import build_model
from modeling_heat.training.recipe import Recipe

from .augmentation import EMOJI

ASPECTS = "food drinks service price ambience location battery display keyboard software support shipping"
_EMOJI_BLOCKS = (range(0x1F600, 0x1F650), range(0x1F910, 0x1F930), range(0x1F44A, 0x1F451), range(0x1F493, 0x1F4AA))
_OTHER_EMOJI = "⭐🌟🔥✨✔⚠☺🥳🥺🥲🥱🤑🍕🍔☕🍷📦🚚🔋📱💰💸⏰🗑"
_SKIN_TONES = "[\U0001f3fb-\U0001f3ff]"
_LINE_BREAKS = r"[\x0b\x0c\x1c-\x1f\u0085]"  # that BERT would delete, and so join two words
_BETWEEN_GLUED_WORDS = r"(?<=[a-z]{2})(?=[A-Z][a-z '])"  # where `inference.spans.GLUED` starts
_STRETCHED = "|".join(f"(?<={letter}){letter}{{2,}}" for letter in string.ascii_lowercase)


def _review_tokenizer(original: Any) -> TokenizersBackend:
    """The same word pieces, with emoji in the unused places. It reads "soooo" as "so", and splits "coldStaff"."""
    content = json.loads(original.backend_tokenizer.to_str())
    vocabulary = content["model"]["vocab"]
    emoji = {*"".join(EMOJI.values()), *_OTHER_EMOJI, *(chr(code) for block in _EMOJI_BLOCKS for code in block)}
    for number, character in enumerate(sorted(emoji - set(vocabulary)), 100):
        vocabulary[character] = vocabulary.pop(f"[unused{number}]")
    backend = Tokenizer.from_str(json.dumps(content))
    before = (
        normalizers.Replace(Regex(_SKIN_TONES), ""),
        normalizers.Replace(Regex(f"{_LINE_BREAKS}|{_BETWEEN_GLUED_WORDS}"), " "),
    )
    backend.normalizer = normalizers.Sequence([*before, backend.normalizer, normalizers.Replace(Regex(_STRETCHED), "")])
    symbols = pre_tokenizers.Split(Regex(r"\p{So}"), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([backend.pre_tokenizer, symbols])
    return TokenizersBackend(tokenizer_object=backend, **original.special_tokens_map)


def _save_encoder(source: str, folder: Path) -> None:
    encoder, original = AutoModel.from_pretrained(source, dtype=torch.float32), AutoTokenizer.from_pretrained(source)
    tokenizer, table = _review_tokenizer(original), encoder.get_input_embeddings().weight
    known, typical = original.get_vocab(), table.norm(dim=1).median()
    for token, row in tokenizer.get_vocab().items():
        if token not in known:  # an emoji is the mean of the words of its name
            mean = table[original(unicodedata.name(token), add_special_tokens=False).input_ids].mean(0)
            table[row] = mean * typical / mean.norm()
    encoder.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"tokenizer_class": type(tokenizer).__name__}))


@torch.no_grad()
def new_model(recipe: Recipe, sample_texts: list[str], axes: np.ndarray | None) -> tuple[HeatModel, HeatTokenizer]:
    """`sample_texts` give the centre of the encoder's states, and `axes` the first projection of statements."""
    with tempfile.TemporaryDirectory() as folder:
        _save_encoder(str(recipe.encoder), Path(folder))
        data = LabelledData("starter", [], [], list(POLARITIES), ASPECTS.split(), language="en")
        model: Any
        model, tokenizer = build_model(recipe.updated(encoder=folder), data)
    sample = tokenizer(sample_texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
    model.head.centre.copy_(model.eval().tokens(**sample)[sample["attention_mask"] > 0].mean(0))
    if axes is not None:
        model.statements.meaning.weight.copy_(torch.from_numpy(axes))
    return model, tokenizer
