"""Warnings about the model: its language, its licence, and how well its own aspects fit the reviews."""

from dataclasses import dataclass
from typing import Any

from ..analysis.review import Review
from ..hub.record import licence_notice, read_record, restricted_corpora
from ..inference.settings import ModelSettings
from ..language.detection import (
    MEASURED_LANGUAGES,
    MULTILINGUAL,
    Shares,
    describe_shares,
    language_code,
    notable,
    share_outside,
)
from ..tables.cells import counted

_FOREIGN_SHARE = 0.2
_UNCOVERED_SHARE = 0.4


def language_warnings(settings: ModelSettings, shares: Shares) -> list[str]:
    """Names the file's languages that the model was not made for, or not measured on."""
    own = language_code(settings.language or "")
    if own == MULTILINGUAL:
        unmeasured = {code: share for code, share in shares.items() if code not in MEASURED_LANGUAGES}
        if notable(unmeasured):
            return [f"The model was not measured on {describe_shares(unmeasured)}. Check some of those verdicts."]
    elif len(own) == 2 and (share := share_outside(shares, [own])) >= _FOREIGN_SHARE:
        others = describe_shares({code: share for code, share in shares.items() if code != own})
        return [
            f"About {share:.0%} of the reviews do not look like the model's language ({settings.language}), but like "
            f"{others}. Its verdicts on those are not reliable. The model `multilingual` reads many languages."
        ]
    return []


def model_warnings(predictor: Any, shares: Shares) -> list[str]:
    """`predictor` is a loaded `Predictor`."""
    settings = predictor.settings
    warnings = language_warnings(settings, shares)
    if not settings.detects_mentions:
        warnings.append("This model does not detect mentions, so every review has a label for every aspect.")
    # A mere caveat, such as the starter's, is left to the model's card: a manager's summary is not the place for it.
    if restricted_corpora(read_record(predictor.folder)) and (licence := licence_notice(predictor.folder)):
        warnings.append(licence)
    return warnings


@dataclass
class Fit:
    """How much of what the reviews say falls under the aspects."""

    reviews: int = 0
    silent_reviews: int = 0  # that mention none
    opinions: int = 0  # of a named thing: "Love it" belongs under no aspect, however well they are chosen
    stray_opinions: int = 0

    def add(self, review: Review) -> None:
        self.reviews += bool(review.texts)
        self.silent_reviews += bool(review.texts) and not any(text.results for text in review.texts)
        for text in review.texts:
            terms = {opinion["term"]["start"] for opinion in text.opinions if opinion["term"]}
            covered = (opinion["term"] for result in text.results for opinion in result["opinions"])
            self.opinions += len(terms)
            self.stray_opinions += len(terms - {term["start"] for term in covered if term})

    def warnings(self) -> list[str]:
        if self.stray_opinions > _UNCOVERED_SHARE * self.opinions:
            miss = f"they miss {self.stray_opinions:,} of {counted(self.opinions, 'opinion')} about a named thing"
        elif self.silent_reviews > _UNCOVERED_SHARE * self.reviews:
            miss = (
                f"{self.silent_reviews:,} of {counted(self.reviews, 'review mentions', 'reviews mention')} none of them"
            )
        else:
            return []
        return [f"The model's own aspects fit these reviews badly: {miss}. Use --discover to find the file's own."]
