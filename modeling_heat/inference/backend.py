"""The interface between the predictor and PyTorch or ONNX Runtime. Shape letters are in `modeling_heat.py`."""

from typing import Any, NamedTuple, Protocol

import numpy as np


class Inputs(NamedTuple):
    """A batch. The field names are those of an exported graph's inputs."""

    input_ids: np.ndarray  # (B, T)
    attention_mask: np.ndarray  # (B, T)
    text_index: np.ndarray  # (P,)
    aspect_index: np.ndarray  # (P,)
    spans: np.ndarray  # (P, 2)
    floor: np.ndarray  # (P,) a pair gets a verdict only if its mention logit reaches this
    kept_states: np.ndarray | None = None  # (B, T, E) an earlier pass's `states`, so that the encoder need not run


class Outputs(NamedTuple):
    """What the network gives back. The optional parts come from the opinion tagger and the statement tagger."""

    mention_logits: np.ndarray  # (P,)
    kept: np.ndarray  # (J,) indices of the pairs that got a verdict
    probabilities: np.ndarray  # (J, K)
    term_scores: np.ndarray  # (J, T)
    evidence_scores: np.ndarray  # (J, T)
    relevance: np.ndarray | None = None  # (J, T) probability that a token's term or opinion belongs to the aspect
    tags: np.ndarray | None = None  # (B, T, 4) probabilities: in a term, starts one, in an opinion, starts one
    polarities: np.ndarray | None = None  # (B, T, K) of the opinion that a token is in
    term_keys: np.ndarray | None = None  # (B, T, ·) term key · opinion key is the logit that the two are linked
    opinion_keys: np.ndarray | None = None
    statement_tags: np.ndarray | None = None  # (B, T, 6) probabilities, in the order below
    token_vectors: np.ndarray | None = None  # (B, T, V) a statement's vector is the sum of its tokens'
    states: np.ndarray | None = None  # (B, T, E) the encoder's output; only from a model that reads statements


IN_TERM, STARTS_TERM, IN_OPINION, STARTS_OPINION = range(4)
KINDS = ("problem", "request", "praise")
NO_STATEMENT, STARTS_STATEMENT, IS_GENERAL, STATEMENT_TAGS = 0, 4, 5, 6  # the kinds are tags 1 to 3


class Backend(Protocol):
    @property
    def name(self) -> str:
        """`torch`, `onnx` or `int8`."""

    @property
    def on_cpu(self) -> bool: ...

    def embed_aspects(self, aspect_ids: np.ndarray) -> Any:
        """The aspects' vectors, in whatever form `answer` takes them."""

    def answer(self, inputs: Inputs, aspects: Any) -> Outputs: ...
