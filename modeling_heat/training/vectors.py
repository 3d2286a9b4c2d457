"""Static token vectors and their tokenizers: from a Hub model's table, from a text file, or random."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoModel, AutoTokenizer, TokenizersBackend

from ..errors import HeatError

RANDOM = "random"
RANDOM_SIZE = 100
DEVIATION = 0.4
MAX_WORDS = 3_000_000
_SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
_FILE_SUFFIXES = (".txt", ".vec", ".gz", ".bin")


class Static(NamedTuple):
    tokenizer: Any
    table: torch.Tensor
    pretrained: bool


def is_file(source: str) -> bool:
    return Path(source).is_file() or source.endswith(_FILE_SUFFIXES)


def load_pretrained(loader: Any, name: str, **kwargs: Any) -> Any:
    try:
        return loader.from_pretrained(name, **kwargs)
    except (OSError, ValueError, ImportError) as error:
        if re.search("tiktoken|sentencepiece", str(error), re.IGNORECASE) and not find_spec("sentencepiece"):
            # The error from transformers asks for tiktoken, only because it tries that last.
            raise HeatError(f"The tokenizer of {name} needs packages: pip install sentencepiece protobuf") from error
        raise HeatError(
            f"Could not load {name!r}: {str(error).splitlines()[0]} Give a Hub id that can be reached, or a folder."
        ) from error


def load_static(source: str, texts: Iterable[str], tokenizer: Any = None) -> Static:
    """Vectors from `source`. With an encoder's `tokenizer`, they are laid out in its vocabulary."""
    if source == RANDOM:
        tokenizer = tokenizer or word_tokenizer(_words_of(texts))
        return Static(tokenizer, torch.randn(len(tokenizer), RANDOM_SIZE) * 0.1, pretrained=False)
    if is_file(source):
        vectors: dict[str, np.ndarray] = {}
        normalizer = normalizers.BertNormalizer()
        for word, vector in read_vectors(Path(source)):
            vectors.setdefault(normalizer.normalize_str(word).strip(), vector)  # files list common spellings first
        tokenizer = tokenizer or word_tokenizer(vectors)
        table = np.zeros((len(tokenizer), len(next(iter(vectors.values())))), np.float32)
        for token, index in tokenizer.get_vocab().items():
            table[index] = vectors.get(normalizer.normalize_str(token.lstrip("Ġ▁")), 0)
        return Static(tokenizer, torch.from_numpy(table), pretrained=True)

    own = load_pretrained(AutoTokenizer, source)
    if tokenizer is not None and tokenizer.get_vocab() != own.get_vocab():
        raise HeatError(
            f"{source} and the encoder have different vocabularies. Take static vectors from the encoder "
            "itself, or from a GloVe or word2vec file."
        )
    weight = load_pretrained(AutoModel, source).get_input_embeddings().weight.detach().float()
    weight = weight - weight.mean(0)
    return Static(own, weight * (DEVIATION / weight.std()), pretrained=True)


def read_vectors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each word and vector of a GloVe or word2vec text file, gzipped or not."""
    fix = "Expected GloVe's or word2vec's text format: a word and its numbers on each line."
    if not path.is_file():
        raise HeatError(f"The vectors file {path} does not exist. Check the path.")
    with path.open("rb") as file:
        opener: Any = gzip.open if file.read(2) == b"\x1f\x8b" else open
    size = number = count = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
            for line in lines:
                number += 1
                fields = [field for field in line.rstrip("\r\n").replace("\t", " ").split(" ") if field]
                if not fields or (not size and len(fields) == 2 and all(map(str.isdecimal, fields))):
                    continue  # word2vec's header
                size, count = size or len(fields) - 1, count + 1
                vector = np.array(fields[-size:], np.float32)  # some GloVe words hold blanks
                if len(fields) <= size or not size or not np.isfinite(vector).all():
                    raise ValueError(f"expected a word and {size or 'its'} finite numbers")
                if count > MAX_WORDS:
                    raise ValueError(f"the limit is {MAX_WORDS:,} words")
                yield " ".join(fields[:-size]), vector
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise HeatError(f"{path}, line {max(1, number)}: {error}. {fix}") from error
    if not count:
        raise HeatError(f"{path} holds no vectors. {fix}")


def word_tokenizer(words: Iterable[str]) -> TokenizersBackend:
    """A lower-casing tokenizer with one token for each of `words`."""
    vocabulary = {word: index for index, word in enumerate(dict.fromkeys([*_SPECIAL.values(), *filter(None, words)]))}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", vocabulary["[SEP]"]), ("[CLS]", vocabulary["[CLS]"]))
    return TokenizersBackend(tokenizer_object=backend, **_SPECIAL)


def _words_of(texts: Iterable[str]) -> list[str]:
    """Words that occur twice or more. The others become [UNK], which trains that token's vector."""
    normalizer, splitter = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    counts = Counter(word for text in texts for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text)))
    return sorted(word for word, count in counts.items() if count > 1)
