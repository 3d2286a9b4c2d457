"""Which of the two bundled models is to read some reviews."""

from collections.abc import Iterable
from random import Random

from ..language.detection import MULTILINGUAL, SAMPLED_TEXTS, Shares, language_shares, share_outside
from .folders import BUNDLED

# The starter is a little better in English and twice as fast, but little better than chance in any other language.
OTHER_LANGUAGES_SHARE = 0.1


def bundled_for(shares: Shares) -> str | None:
    """The multilingual model's folder; or None, which stands for the starter."""
    return str(BUNDLED[MULTILINGUAL]) if share_outside(shares, ["en"]) >= OTHER_LANGUAGES_SHARE else None


def sampled_shares(texts: Iterable[str]) -> Shares:
    filled = [text for text in texts if text.strip()]
    return language_shares(Random(0).sample(filled, min(len(filled), SAMPLED_TEXTS)))


def bundled_for_texts(texts: Iterable[str]) -> str | None:
    return bundled_for(sampled_shares(texts))
