"""Which of the two bundled models is to read some reviews."""

from collections.abc import Sequence
from random import Random

from ..language.detection import MULTILINGUAL, SAMPLED_TEXTS, Shares, language_shares, share_outside
from .folders import BUNDLED

# The starter is a little better in English and twice as fast, but little better than chance in any other language.
OTHER_LANGUAGES_SHARE = 0.1


def bundled_for(shares: Shares) -> str | None:
    """The multilingual model's folder; or None, which stands for the starter."""
    return str(BUNDLED[MULTILINGUAL]) if share_outside(shares, ["en"]) >= OTHER_LANGUAGES_SHARE else None


def bundled_for_texts(texts: Sequence[str]) -> str | None:
    return bundled_for(language_shares(Random(0).sample(texts, min(len(texts), SAMPLED_TEXTS))))
