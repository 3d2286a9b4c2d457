"""All the labelled data that the starter learns from, without the texts that it is measured on."""

from collections.abc import Mapping

from modeling_heat.data.corpora import DataDir, fetcher

from . import labels, own_data, public_data
from .domains import Domain
from .held_out import HeldOut
from .real_text import text_hash

CREDITED = ["app-reviews", "banking", "cebab", "dmaste", "liu", "mams", "roast", "skytrax", "tsa-md", "written"]


def is_validation(text: str) -> bool:
    """One model-labelled review in 32 is kept out of training, to choose settings on."""
    return int(text_hash(text), 16) % 32 == 0


def gather(data_dir: DataDir, reviews: Mapping[str, list[str]], held_out: HeldOut) -> list[Domain]:
    labelled = list(labels.labelled(reviews))
    validation = {text.text for domain in labelled for text in domain.texts if is_validation(text.text)}
    domains = [
        *own_data.written(),
        *own_data.written("contrasts"),
        *labels.named(fetcher("dmaste", data_dir)),
        *labelled,
        *labels.complaints(reviews),
        *public_data.public(data_dir),
    ]
    for domain in domains:
        distinct = {text.text: text for text in domain.texts if text.text not in validation}
        domain.texts[:] = [text for text in distinct.values() if text.text not in held_out]
    return domains
