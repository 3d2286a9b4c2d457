"""A rough check that reviews are in the model's language."""

import re
import unicodedata
from collections.abc import Sequence

from ..names import encodable
from ..tokenization_heat import HeatTokenizer

_SCRIPTS = {"en": "LATIN", "es": "LATIN", "zh": "CJK"}
_SPLIT_SHARE = 0.4  # an English tokenizer splits about a tenth of English words, and half of most others'


def foreign_share(texts: Sequence[str], tokenizer: HeatTokenizer, language: str | None) -> float:
    """The share of texts in another script or, for an English model, in words that it does not know."""
    if language not in _SCRIPTS:
        return 0.0
    verdicts = []
    for text in texts:
        words = re.findall(r"[^\W\d_]+", encodable(text).lower())
        letters = "".join(words)
        if len(letters) < 6:
            continue
        native = sum(unicodedata.name(letter, "").startswith(_SCRIPTS[language]) for letter in letters)
        foreign = native < len(letters) / 2
        if language == "en" and len(long := [" " + word for word in words if len(word) > 3]) >= 2:
            encodings = tokenizer.plain_backend().encode_batch(long, add_special_tokens=False)
            split = sum(len(one) > 1 or one.ids == [tokenizer.unk_token_id] for one in encodings)
            foreign = foreign or split > _SPLIT_SHARE * len(long)
        verdicts.append(foreign)
    return sum(verdicts) / max(1, len(verdicts))
