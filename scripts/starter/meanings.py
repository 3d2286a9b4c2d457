"""The vectors that the starter's statements are taught to have.

They come from the encoder that the starter starts from, which knows which sentences mean the same. It reads each
statement, and also the statement's gist ("login: fails"). The gist pulls different wordings of one complaint together.
It is read once more without its subject ("fails"), which parts two complaints about one thing.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

from modeling_heat.analysis.theme_index import unit
from modeling_heat.data.marked import Remark
from modeling_heat.training.run import has_fast_bf16

from .domains import Domain
from .real_text import text_hash

_WRITTEN = ("written", "contrasts")
_SOURCES = (*_WRITTEN, "labelled", "complaints")
# Beside the statement's own words, which count 1.
_NAMED_GIST_WEIGHT, _GIST_WEIGHT, _ASPECT_WEIGHT = 1.7, 0.7, 0.35
_BATCH, _RIVALS = 128, 12_000


class Meanings:
    """Embeds texts. The vectors are kept in `file`, so that a later stage need not compute them again."""

    def __init__(self, encoder: str, file: Path) -> None:
        self.encoder, self.file = encoder, file
        self.known = load_file(file) if file.is_file() else {}

    def __getitem__(self, text: str) -> np.ndarray:
        return self.known[text_hash(text)].astype(np.float32)

    @torch.inference_mode()
    def learn(self, texts: Sequence[str]) -> None:
        if not (new := sorted({text for text in texts if text_hash(text) not in self.known}, key=len)):
            return
        model = AutoModel.from_pretrained(self.encoder, dtype=torch.bfloat16 if has_fast_bf16() else torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(self.encoder)
        for start in range(0, len(new), _BATCH):
            inputs = tokenizer(batch := new[start : start + _BATCH], padding=True, return_tensors="pt")
            sums = (model(**inputs).last_hidden_state.float() * inputs["attention_mask"][..., None]).sum(1)
            self.known.update(zip(map(text_hash, batch), F.normalize(sums).half().numpy(), strict=True))
        save_file(self.known, self.file)

    def axes(self, domains: Sequence[Domain], size: int) -> np.ndarray:
        """The `size` directions (size, E) that hold most of the written statements' vectors."""
        if "axes" not in self.known:
            written = [domain for domain in domains if domain.source == "written"]
            vectors = np.array([self[words] for domain in written for words in _all_wordings(domain)])
            self.known["axes"] = np.linalg.eigh(vectors.T @ vectors)[1].T[::-1][:size].copy()
            save_file(self.known, self.file)
        return self.known["axes"]


def _wordings(text: str, remark: Remark, domain: Domain) -> list[tuple[str, float]]:
    """The texts whose weighted sum is the remark's vector."""
    own = [(text[slice(*remark.place)], 1.0)]
    if remark.gist:
        return [*own, (f"{remark.name}: {remark.gist}", _NAMED_GIST_WEIGHT), (remark.gist, _GIST_WEIGHT)]
    if domain.source not in _WRITTEN:
        return []  # a general statement, or a triple
    return own + [(domain.aspects[key][0], _ASPECT_WEIGHT) for key in remark.aspects[:1] if key in domain.aspects]


def _all_wordings(domain: Domain) -> list[str]:
    return [words for text in domain.texts for one in text.remarks for words, _ in _wordings(text.text, one, domain)]


def add_vectors(domains: Sequence[Domain], meanings: Meanings, size: int) -> np.ndarray:
    """Give the remarks their vectors, and return the projection (size, E) from the encoder's space to theirs."""
    taught = [domain for domain in domains if domain.source in _SOURCES]
    meanings.learn([words for domain in taught for words in _all_wordings(domain)])
    axes = meanings.axes(domains, size)
    for domain in taught:
        for position, text in enumerate(domain.texts):
            remarks = []
            for remark in text.remarks:
                parts = [weight * meanings[words] for words, weight in _wordings(text.text, remark, domain)]
                remarks.append(remark._replace(vector=axes @ sum(parts) if parts else None))
            domain.texts[position] = text._replace(remarks=tuple(remarks))
    return axes


def rival_vectors(domains: Sequence[Domain]) -> np.ndarray:
    """A sample of the vectors that `add_vectors` gave to statements with a gist."""
    remarks = (remark for domain in domains for text in domain.texts for remark in text.remarks)
    vectors = [remark.vector for remark in remarks if remark.gist]
    return unit(np.array(Random(0).sample(vectors, min(_RIVALS, len(vectors))), np.float32))
