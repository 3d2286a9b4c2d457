"""The multilingual encoder with a smaller vocabulary. Its table of 250,000 word pieces would not fit in the package."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import TokenizersBackend

from modeling_heat.language.detection import MEASURED_LANGUAGES

SIZE = 76_000
_OTHER_LANGUAGES = "it nl pl ko sv da nb fi cs ro hu el uk he fa vi ca bg ur bn"
_OTHERS_WEIGHT = 0.08  # of their word frequencies, beside 1 for a measured language
_WORDS = 60_000  # the most frequent ones of each language
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, kana and Han
_UNSPACED_WEIGHT = 12  # a language has about this share, inverted, of the text that the pieces were counted in
_CHARACTER_WEIGHT = 30  # a lost character becomes <unk>, where a lost piece is only spelled out
_SPECIAL = ("<s>", "<pad>", "</s>", "<unk>")
_WORD_START = "▁"
_PREFERS_LOWER_CASE = 2  # in nats: "apple" keeps its own vector unless "Apple" is this much more frequent


class Piece(NamedTuple):
    row: int  # in the original table
    probability: float


def _lower_case_pieces(vocabulary: list[tuple[str, float]]) -> dict[str, Piece]:
    """One piece for all letter cases. Those that join punctuation to a letter go, as they blur a span's edges."""
    spellings = defaultdict(list)
    for row, (piece, score) in enumerate(vocabulary):
        kinds = {unicodedata.category(character)[0] for character in piece.strip(_WORD_START)}
        if piece not in (*_SPECIAL, "<mask>") and not {"P", "L"} <= kinds:
            rank = score + _PREFERS_LOWER_CASE * piece.islower()
            spellings[piece.replace("İ", "i").lower()].append((rank, row, math.exp(score)))
    return {piece: Piece(max(own)[1], sum(one[2] for one in own)) for piece, own in spellings.items()}


def _tokenizer(pieces: Mapping[str, Piece]) -> Tokenizer:
    scores = [(piece, math.log(own.probability)) for piece, own in pieces.items()]
    backend = Tokenizer(models.Unigram([*((token, 0.0) for token in _SPECIAL), *scores], _SPECIAL.index("<unk>")))
    backend.normalizer = normalizers.Sequence(
        [
            normalizers.Replace("İ", "i"),
            normalizers.NFKC(),
            normalizers.Lowercase(),
            normalizers.Replace(Regex(r"[\p{Cf}\x{fe0f}\x{640}]"), ""),  # direction marks, joiners and Arabic's filler
        ]
    )
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    ends = [(token, _SPECIAL.index(token)) for token in ("<s>", "</s>")]
    backend.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)
    return backend


def _usage(pieces: Mapping[str, Piece]) -> dict[str, float]:
    """How often each piece is needed. Word lists tell for scripts with spaces, and its own probability for the rest."""
    from wordfreq import get_frequency_dict

    usage, tokenizer = dict.fromkeys(pieces, 0.0), _tokenizer(pieces)
    weights = dict.fromkeys(_OTHER_LANGUAGES.split(), _OTHERS_WEIGHT) | dict.fromkeys(MEASURED_LANGUAGES, 1.0)
    for language, weight in weights.items():
        frequencies = get_frequency_dict(language)
        words = list(frequencies)[:_WORDS]
        for word, encoding in zip(words, tokenizer.encode_batch(words), strict=True):
            for piece in usage.keys() & encoding.tokens:
                usage[piece] += weight * frequencies[word]
    for piece, own in pieces.items():
        if len(piece) == 1:
            usage[piece] += _CHARACTER_WEIGHT * own.probability
        elif _UNSPACED.search(piece) or not any(map(str.isalpha, piece)):
            usage[piece] += _UNSPACED_WEIGHT * own.probability
    return usage


def trim_vocabulary(encoder: Any, original: Any) -> TokenizersBackend:
    """Cut the encoder's table down to `SIZE` rows, and return the tokenizer that goes with it."""
    pieces = _lower_case_pieces(json.loads(original.backend_tokenizer.to_str())["model"]["vocab"])
    usage = _usage(pieces)
    for piece in pieces:
        if len(piece) == 1 and unicodedata.category(piece) == "So":  # emoji are rare, but they judge
            usage[piece] = math.inf
    kept = sorted(pieces, key=lambda piece: -usage[piece])[: SIZE - len(_SPECIAL)]
    rows = [*original.convert_tokens_to_ids(_SPECIAL), *(pieces[piece].row for piece in kept)]
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(encoder.get_input_embeddings().weight[rows]))
    encoder.config.vocab_size = len(rows)
    names = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token"), _SPECIAL, strict=True))
    return TokenizersBackend(tokenizer_object=_tokenizer({piece: pieces[piece] for piece in kept}), **names)
