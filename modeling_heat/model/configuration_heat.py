"""The settings of a HEAT model, as its `config.json` stores them."""

from copy import deepcopy
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from ..errors import HeatError
from ..inference.settings import check_format
from .losses.objective import Objective

TASK = "aspect-sentiment"

_AUTO_MAP = {
    "AutoConfig": "configuration_heat.HeatConfig",
    "AutoModel": "modeling_heat.HeatModel",
    "AutoModelForSequenceClassification": "modeling_heat.HeatModel",
}
_PIPELINES = {TASK: {"impl": "pipeline_heat.AspectSentimentPipeline", "pt": ["AutoModel"], "type": "text"}}
_CHOICES = {
    "aspect_attention": ("softmax", "bernoulli", "guided", "matched", "none"),
    "location_mask": ("paper", "sharp", "none"),
    "aspect_encoding": ("table", "words", "encoder"),
}
_LEAST = {
    "vocab_size": 1,
    "static_size": 0,
    "projection_size": 0,
    "hidden_size": 1,
    "statement_size": 0,
    "max_passage_tokens": 8,
}
_FRACTIONS = ("dropout", "static_dropout", "word_dropout", "attention_range", "mention_threshold")
# The switches that work only with some kinds of aspect attention.
_NEEDS_ATTENTION = {
    "detects_mentions": ("guided", "matched"),
    "tags_terms": ("guided", "matched"),
    "extracts_opinions": ("matched",),
    "reads_context": ("matched",),
}
_SWITCHES = ("freeze_static", "freeze_encoder", "bidirectional", *_NEEDS_ATTENTION)


class HeatConfig(PreTrainedConfig):
    """Settings of a `HeatModel`. The defaults are the paper's HEAT-BiGRU.

    It also stores the loss settings of `Objective`.

    Args:
        static_size: Width of the static token table; 0 for none.
        projection_size: Width that static vectors are projected to; 0 to use them as they are.
        encoder_config: Config of a Hugging Face encoder for contextual vectors, or None.
        freeze_encoder: Keep the encoder fixed and learn a mix of its layers, as ELMo does.
        hidden_size: The paper's `d`.
        aspect_attention: `softmax` (HEAT), `bernoulli` (HEATB), `none` (AT-BiGRU); `guided` or `matched` (ours).
        location_mask: `paper` (equations 12 to 14), `sharp` (ours) or `none`.
        aspects: The model's own aspects, asked when the caller names none.
        aspect_hints: The hints that each name was trained with. They are used when the caller gives none.
        aspect_encoding: `table` knows only `aspects`. `words` builds a vector from any name's token vectors.
            `encoder` passes the name and its hints through the text's encoder, and needs matched attention.
        detects_mentions: Say whether the text mentions an aspect. Needs guided or matched attention.
        tags_terms: Give each token its own probability of being a term. Needs guided or matched attention.
        extracts_opinions: Find terms and their opinions with no aspect given. Needs matched attention.
        reads_context: Encode a sentence together with its neighbours. Needs matched attention.
        statement_size: Width of a statement's vector; 0 to read no statements. Needs `extracts_opinions`.
        dropout: On the token vectors and before the classifier.
        static_dropout: On the static vectors, before they are projected.
        word_dropout: The share of tokens whose whole static vector is zeroed in training.
        initializer_range: New weights are uniform within this bound; None scales it by fan-in.
        attention_range: If not 0, the weights of equations 7 and 11 start within this bound instead, and φ within 1.
        mention_threshold: The default `mention_score` at which an aspect counts as mentioned.
        max_passage_tokens: Longer passages are split, never truncated.
    """

    model_type = "heat"
    sub_configs = {"encoder_config": AutoConfig}
    keys_to_ignore_at_inference = [
        "aspect_attention",
        "location_mask",
        "sentiment_attention",
        "mention_logits",
        "tag_logits",
    ]

    format_version: int = 1
    vocab_size: int = 30522
    pad_token_id: int = 0
    static_size: int = 100
    projection_size: int = 0
    freeze_static: bool = False
    encoder_config: Any = None
    freeze_encoder: bool = False
    hidden_size: int = 32
    bidirectional: bool = True
    aspect_attention: str = "softmax"
    location_mask: str = "paper"
    aspects: Any = ("food", "service", "price", "ambience", "anecdotes/miscellaneous")
    aspect_hints: Any = None
    aspect_encoding: str = "table"
    detects_mentions: bool = False
    tags_terms: bool = False
    extracts_opinions: bool = False
    reads_context: bool = False
    statement_size: int = 0
    dropout: float = 0.0
    static_dropout: float = 0.0
    word_dropout: float = 0.0
    initializer_range: float | None = 0.1
    attention_range: float = 0.0
    mention_threshold: float = 0.5
    max_passage_tokens: int = 512
    language: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        check_format(self.format_version)
        kwargs = {**Objective()._asdict(), **kwargs}
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        if isinstance(self.aspects, tuple):
            self.aspects = list(self.aspects)
        if self.id2label is None and kwargs.get("num_labels", 3) == 3:
            self.id2label = dict(enumerate(("negative", "neutral", "positive")))
        # While this key is set, transformers demands trust_remote_code even though the pipeline is
        # installed. Only the copy of this class that was loaded as remote code needs it.
        kwargs.pop("custom_pipelines", None)
        if __name__.startswith("transformers_modules."):
            kwargs["custom_pipelines"] = deepcopy(_PIPELINES)  # `pipeline` edits it in place
        super().__post_init__(**kwargs)
        self.label2id = {label: index for index, label in enumerate(self.labels)}
        self.check()

    @property
    def labels(self) -> list[str]:
        """Label names in the order of the logits."""
        return [label for _, label in sorted((self.id2label or {}).items())]

    @property
    def max_tokens(self) -> int | None:
        """The longest input that the encoder takes, if there is one. RoBERTa reserves two positions."""
        if self.encoder_config is None:
            return None
        return getattr(self.encoder_config, "max_position_embeddings", 512) - 2

    def check(self) -> None:
        """Refuse settings that cannot work. The model calls it too, as overrides skip `__post_init__`."""
        check_format(self.format_version)
        Objective.of(self).check()
        for name, choices in _CHOICES.items():
            self._expect(name, getattr(self, name) in choices, f"one of {', '.join(choices)}")
        for name, least in _LEAST.items():
            value = getattr(self, name)
            self._expect(name, isinstance(value, int) and value >= least, f"a whole number, {least} or more")
        for name in _FRACTIONS:
            value = getattr(self, name)
            self._expect(name, isinstance(value, int | float) and 0 <= value <= 1, "a number from 0 to 1")
        for name in _SWITCHES:
            self._expect(name, isinstance(getattr(self, name), bool), "true or false")
        self._expect("static_size", self.static_size > 0 or self.encoder_config is not None, "above 0, or an encoder")
        self._expect("id2label", len(set(self.labels)) == len(self.labels) > 1, "two or more different labels")
        names = isinstance(self.aspects, list) and all(isinstance(name, str) for name in self.aspects)
        self._expect("aspects", names and (bool(self.aspects) or self.aspect_encoding != "table"), "a list of names")
        for name, kinds in _NEEDS_ATTENTION.items():
            allowed = self.aspect_attention in kinds or not getattr(self, name)
            self._expect(name, allowed, f"false unless aspect_attention is {' or '.join(map(repr, kinds))}")
        self._expect("statement_size", self.extracts_opinions or not self.statement_size, "0 without extracts_opinions")
        encoded = self.aspect_encoding == "encoder"
        matched = self.aspect_attention == "matched"
        self._expect("aspect_encoding", encoded == matched, "'encoder' if, and only if, aspect_attention is 'matched'")
        hints = isinstance(self.aspect_hints, dict) and all(
            isinstance(each, list) for each in self.aspect_hints.values()
        )
        expected = "a list of hints for each name, and only if aspect_encoding is 'encoder'"
        self._expect("aspect_hints", not self.aspect_hints or (encoded and hints), expected)

    def _expect(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise HeatError(f"The model setting {name} is {getattr(self, name)!r}; expected {expected}.")

    def to_dict(self) -> dict[str, Any]:
        """The settings, with the entries that let a machine without this package load them."""
        settings = super().to_dict()
        if settings.get("encoder_config"):
            settings["encoder_config"].pop("_name_or_path", None)
        # Write the oldest format that can describe this model, so that older releases still open it.
        settings["format_version"] = 3 if self.statement_size else 2 if self.aspect_attention == "matched" else 1
        return {**settings, "auto_map": dict(_AUTO_MAP), "custom_pipelines": deepcopy(_PIPELINES)}
