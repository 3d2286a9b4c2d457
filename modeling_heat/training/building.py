"""The model that a run starts from: new, around pretrained vectors, or adapted from a checkpoint."""

import copy
from typing import Any, NamedTuple

import torch
from transformers import AutoModel, AutoTokenizer

from ..data.examples import LabelledData
from ..errors import HeatError
from ..inference.names import aspect_key
from ..model.configuration_heat import HeatConfig
from ..model.modeling_heat import HeatModel
from ..model.tokenization_heat import HeatTokenizer
from .recipe import Recipe
from .vectors import load_pretrained, load_static


def _data_settings(data: LabelledData, settings: dict[str, Any]) -> dict[str, Any]:
    """The config's settings: labels and aspects from the data, and only the parts of the head that it can train."""
    opinions = [opinion for example in data.train for opinion in example["opinions"]]
    matched = settings.get("aspect_attention") == "matched"
    guided = matched or settings.get("aspect_attention") == "guided"
    has_spans = any(opinion["span"] for opinion in opinions)
    derived = {
        "detects_mentions": guided and any(example["absent"] for example in data.train),
        "tags_terms": guided and any(opinion["terms"] for opinion in opinions),
        "aspect_encoding": "encoder" if matched else "words" if has_spans else "table",
        "language": data.language,
    }
    return {**derived, **settings, "id2label": dict(enumerate(data.labels)), "aspects": data.aspects}


def tokenizer_for(config: HeatConfig, tokenizer: Any) -> HeatTokenizer:
    table = config.aspects if config.aspect_encoding == "table" else None
    hints = (config.aspect_hints or {}) if config.aspect_encoding == "encoder" else None
    wrapped = HeatTokenizer.wrap(tokenizer, table, hints)
    wrapped.model_max_length = config.max_tokens or wrapped.model_max_length
    return wrapped


def _lowest_layers(encoder_config: Any, count: int) -> Any:
    """A copy of an encoder's config, with `count` of its layers or, for 0, all of them."""
    config = copy.deepcopy(encoder_config)
    if count > config.num_hidden_layers:
        raise HeatError(f"encoder_layers is {count}, and the encoder has {config.num_hidden_layers}. Ask for fewer.")
    if count:
        config.num_hidden_layers = count
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:count]
    return config


@torch.no_grad()
def build_model(recipe: Recipe, data: LabelledData) -> tuple[HeatModel, HeatTokenizer]:
    """A new model. Pretrained weights are copied in last, as construction initialises everything."""
    if not (recipe.encoder or recipe.static_vectors):
        raise HeatError(f"The recipe {recipe.name!r} has no token vectors. Give --static_vectors or --encoder.")
    settings = {"static_size": 0, **_data_settings(data, recipe.config_settings)}
    tokenizer = encoder = static = None
    if recipe.encoder:
        tokenizer = load_pretrained(AutoTokenizer, recipe.encoder)
        encoder = load_pretrained(AutoModel, recipe.encoder, dtype=torch.float32)
        settings["encoder_config"] = _lowest_layers(encoder.config, recipe.encoder_layers)
    if recipe.static_vectors:
        static = load_static(recipe.static_vectors, (example["text"] for example in data.train), tokenizer)
        tokenizer = static.tokenizer
        settings["vocab_size"], settings["static_size"] = static.table.shape
        settings["freeze_static"] = static.pretrained and settings.get("freeze_static", False)
    elif encoder is not None:
        settings["vocab_size"] = encoder.get_input_embeddings().num_embeddings

    config = HeatConfig(**settings)
    config.max_passage_tokens = min(config.max_passage_tokens, config.max_tokens or config.max_passage_tokens)
    wrapped = tokenizer_for(config, tokenizer)
    config.pad_token_id = wrapped.pad_token_id
    model = HeatModel(config)
    if static is not None and model.tokens.static is not None:
        model.tokens.static.weight.copy_(static.table)
    if encoder is not None and model.tokens.encoder is not None:
        weights = encoder.state_dict()
        model.tokens.encoder.load_state_dict({name: weights[name] for name in model.tokens.encoder.state_dict()})
    return model, wrapped


class _Rows(NamedTuple):
    """The label or aspect of each row of a weight matrix, in the adapted model and in the original."""

    new: list[str]
    old: list[str]


@torch.no_grad()
def adapt_model(
    base: HeatModel, tokenizer: HeatTokenizer, recipe: Recipe, data: LabelledData
) -> tuple[HeatModel, HeatTokenizer]:
    """A copy of `base` with the data's labels and aspects. Those that `base` already has keep their weights."""
    old = base.config
    changes = {**recipe.config_settings, "id2label": dict(enumerate(data.labels)), "aspects": data.aspects}
    config = HeatConfig(**{**old.to_dict(), **changes, "language": data.language or old.language})
    model = HeatModel(config)
    label_rows = _Rows(config.labels, old.labels)
    named_rows = dict.fromkeys(("classifier", "lexical_classifier", "tagger.polarity"), label_rows)
    if config.aspect_encoding == "table":
        named_rows["aspects"] = _Rows([*map(aspect_key, config.aspects)], [*map(aspect_key, old.aspects)])
    weights = base.state_dict()
    for name, value in model.state_dict().items():
        known, rows = weights.get(name), named_rows.get(name.rpartition(".")[0])
        if known is None or (known[0].shape != value[0].shape if rows else known.shape != value.shape):
            raise HeatError("These settings change the network's shape, which adapting cannot do. Train a new model.")
        if rows is None:
            value.copy_(known)
            continue
        for row, key in enumerate(rows.new):
            if key in rows.old:
                value[row] = known[rows.old.index(key)]
    return model, tokenizer_for(config, tokenizer)


def freeze_lower_layers(model: HeatModel, count: int) -> None:
    """Freeze the encoder's `count` lowest layers, and its embeddings, so that seen and unseen words stay comparable."""
    encoder = model.tokens.encoder
    if encoder is None:
        return
    getattr(encoder, "embeddings", encoder.get_input_embeddings()).requires_grad_(False)
    depth = encoder.config.num_hidden_layers
    for module in encoder.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
            module[: min(count, depth - 1)].requires_grad_(False)
