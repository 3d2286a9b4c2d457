"""The starter before it learns: a pretrained encoder that is given emoji, under a new head."""

import json
import unicodedata
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoModel, AutoTokenizer, TokenizersBackend

from modeling_heat import HeatConfig, HeatModel, HeatTokenizer
from modeling_heat.objective import Objective

from .augmentation import EMOJI

ASPECTS = "food drinks service price ambience location battery display keyboard software support shipping"
OBJECTIVE = Objective(aspect_loss_weight=0.2, l2_weight=0.0, sentiment_loss="cross_entropy")
MENTION_THRESHOLD = 0.35  # the best one for all of the transfer suite's dev halves
_EMOJI_BLOCKS = (range(0x1F600, 0x1F650), range(0x1F910, 0x1F930), range(0x1F44A, 0x1F451), range(0x1F493, 0x1F4AA))
_OTHER_EMOJI = "⭐🌟🔥✨✔⚠☺🥳🥺🥲🥱🤑🍕🍔☕🍷📦🚚🔋📱💰💸⏰🗑"


def _with_emoji(original: Any) -> HeatTokenizer:
    """BERT's word pieces, with emoji in the places that it leaves unused. Each emoji is a word."""
    content = json.loads(original.backend_tokenizer.to_str())
    vocabulary = content["model"]["vocab"]
    emoji = {*"".join(EMOJI.values()), *_OTHER_EMOJI, *(chr(code) for block in _EMOJI_BLOCKS for code in block)}
    for number, character in enumerate(sorted(emoji - set(vocabulary)), 100):
        vocabulary[character] = vocabulary.pop(f"[unused{number}]")
    backend = Tokenizer.from_str(json.dumps(content))
    skin_tones = normalizers.Replace(Regex("[\U0001f3fb-\U0001f3ff]"), "")
    backend.normalizer = normalizers.Sequence([skin_tones, backend.normalizer])
    symbols = pre_tokenizers.Split(Regex(r"\p{So}"), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([backend.pre_tokenizer, symbols])
    tokenizer = HeatTokenizer.wrap(TokenizersBackend(tokenizer_object=backend, **original.special_tokens_map), None, {})
    tokenizer.model_max_length = 510
    return tokenizer


@torch.no_grad()
def new_model(source: str, sample_texts: list[str]) -> tuple[HeatModel, HeatTokenizer]:
    """`sample_texts` give the centre of the encoder's states."""
    encoder, original = AutoModel.from_pretrained(source, dtype=torch.float32), AutoTokenizer.from_pretrained(source)
    tokenizer, table = _with_emoji(original), encoder.get_input_embeddings().weight
    known, typical = original.get_vocab(), table.norm(dim=1).median()
    for token, row in tokenizer.get_vocab().items():
        if token not in known:  # an emoji starts as the mean of its name's words
            mean = table[original(unicodedata.name(token), add_special_tokens=False).input_ids].mean(0)
            table[row] = mean * typical / mean.norm()

    config = HeatConfig(
        vocab_size=len(table),
        pad_token_id=tokenizer.pad_token_id,
        static_size=0,
        encoder_config=encoder.config,
        hidden_size=32,
        aspect_attention="matched",
        aspect_encoding="encoder",
        location_mask="sharp",
        aspects=ASPECTS.split(),
        detects_mentions=True,
        tags_terms=True,
        extracts_opinions=True,
        reads_context=True,
        max_passage_tokens=128,
        initializer_range=None,
        mention_threshold=MENTION_THRESHOLD,
        language="en",
        **OBJECTIVE._asdict(),
    )
    model: Any = HeatModel(config)
    weights = encoder.state_dict()
    model.tokens.encoder.load_state_dict({name: weights[name] for name in model.tokens.encoder.state_dict()})
    sample = tokenizer(sample_texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
    model.head.centre.copy_(encoder(**sample).last_hidden_state[sample["attention_mask"] > 0].mean(0))
    return model, tokenizer
