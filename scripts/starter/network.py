"""A network before it learns: a pretrained encoder with a tokenizer for reviews, under a new head."""

import json
import tempfile
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoModel, AutoTokenizer, TokenizersBackend

from modeling_heat import HeatModel, HeatTokenizer
from modeling_heat.data.examples import POLARITIES, LabelledData
from modeling_heat.data.marked import MarkedText
from modeling_heat.training.building import build_model
from modeling_heat.training.recipe import Recipe

from .augmentation import EMOJI
from .stages import MULTILINGUAL
from .vocabulary import trim_vocabulary

ASPECTS = "food drinks service price ambience location battery display keyboard software support shipping"
_EMOJI_BLOCKS = (range(0x1F600, 0x1F650), range(0x1F910, 0x1F930), range(0x1F44A, 0x1F451), range(0x1F493, 0x1F4AA))
_OTHER_EMOJI = "⭐🌟🔥✨✔⚠☺🥳🥺🥲🥱🤑🍕🍔☕🍷📦🚚🔋📱💰💸⏰🗑"
_SKIN_TONES = "[\U0001f3fb-\U0001f3ff]"
_LINE_BREAKS = r"[\x0b\x0c\x1c-\x1f\u0085]"  # that BERT would delete, and so join two words
_BETWEEN_GLUED_WORDS = r"(?<=[a-z]{2})(?=[A-Z][a-z '])"  # where `language.words.GLUED` starts
_STRETCHED = r"(?<=(\p{L}))\1{2,}"
_CENTRE_TEXTS = 200
_RIDGE = 1.0


def _add_emoji(encoder: Any, original: Any) -> TokenizersBackend:
    """Put emoji in the unused places of BERT's vocabulary. Each starts as the mean of the words of its name."""
    content, table = json.loads(original.backend_tokenizer.to_str()), encoder.get_input_embeddings().weight
    vocabulary, typical = content["model"]["vocab"], table.norm(dim=1).median()
    emoji = {*"".join(EMOJI.values()), *_OTHER_EMOJI, *(chr(code) for block in _EMOJI_BLOCKS for code in block)}
    for number, character in enumerate(sorted(emoji - set(vocabulary)), 100):
        vocabulary[character] = vocabulary.pop(f"[unused{number}]")
        mean = table[original(unicodedata.name(character), add_special_tokens=False).input_ids].mean(0)
        table[vocabulary[character]] = mean * typical / mean.norm()
    backend = Tokenizer.from_str(json.dumps(content))
    symbols = pre_tokenizers.Split(Regex(r"\p{So}"), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([backend.pre_tokenizer, symbols])
    return TokenizersBackend(tokenizer_object=backend, **original.special_tokens_map)


def _read_as_typed(backend: Tokenizer) -> None:
    """Make the tokenizer read "soooo" as "so", and split "coldStaff"."""
    before = (
        normalizers.Replace(Regex(_SKIN_TONES), ""),
        normalizers.Replace(Regex(f"{_LINE_BREAKS}|{_BETWEEN_GLUED_WORDS}"), " "),
    )
    backend.normalizer = normalizers.Sequence([*before, backend.normalizer, normalizers.Replace(Regex(_STRETCHED), "")])


def _save_encoder(recipe: Recipe, folder: Path) -> None:
    encoder = AutoModel.from_pretrained(recipe.encoder, dtype=torch.float32)
    change_vocabulary = trim_vocabulary if recipe.name == MULTILINGUAL.name else _add_emoji
    tokenizer = change_vocabulary(encoder, AutoTokenizer.from_pretrained(recipe.encoder))
    _read_as_typed(tokenizer.backend_tokenizer)
    encoder.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"tokenizer_class": type(tokenizer).__name__}))


def _states(model: Any, tokenizer: HeatTokenizer, texts: Sequence[str]) -> list[torch.Tensor]:
    """The encoder's states (tokens, E) of each text's start."""
    states = []
    for start in range(0, len(texts), 32):
        batch = tokenizer(texts[start : start + 32], padding=True, truncation=True, max_length=64, return_tensors="pt")
        states += [own[mask > 0] for own, mask in zip(model.tokens(**batch), batch["attention_mask"], strict=True)]
    return states


def _fitted_axes(model: Any, tokenizer: HeatTokenizer, sample: Sequence[MarkedText]) -> torch.Tensor:
    """The projection (V, E) that best gives the statements' vectors from their mean states, by ridge regression."""
    known = {text.text[slice(*one.place)]: one.vector for text in sample for one in text.remarks}
    wordings = sorted((words for words in known if known[words] is not None), key=len)
    means = torch.stack([states[1:-1].mean(0) for states in _states(model, tokenizer, wordings)])
    vectors = torch.tensor(np.array([known[words] for words in wordings]), dtype=means.dtype)
    return torch.linalg.solve(means.T @ means + _RIDGE * torch.eye(means.shape[1]), means.T @ vectors).T


@torch.no_grad()
def new_model(recipe: Recipe, sample: Sequence[MarkedText], axes: np.ndarray | None) -> tuple[HeatModel, HeatTokenizer]:
    """`sample` gives the centre of the encoder's states, and `axes` the first projection of statements.

    The axes lie in the space of the starter's encoder, so the multilingual model fits its own to the sample.
    """
    is_multilingual = recipe.name == MULTILINGUAL.name
    with tempfile.TemporaryDirectory() as folder:
        _save_encoder(recipe, Path(folder))
        language = MULTILINGUAL.name if is_multilingual else "en"
        data = LabelledData("starter", [], [], list(POLARITIES), ASPECTS.split(), language=language)
        model: Any
        model, tokenizer = build_model(recipe.updated(encoder=folder), data)
    states = _states(model.eval(), tokenizer, [text.text for text in sample[:_CENTRE_TEXTS]])
    model.head.centre.copy_(torch.cat(states).mean(0))
    if axes is not None:
        first = _fitted_axes(model, tokenizer, sample) if is_multilingual else torch.from_numpy(axes)
        model.statements.meaning.weight.copy_(first)
    return model, tokenizer
