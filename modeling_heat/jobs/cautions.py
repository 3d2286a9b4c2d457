"""Warnings about the model: its language, its licence, and how well its own aspects fit the reviews."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..analysis.review import Review
from ..hub.record import licence_notice

if TYPE_CHECKING:
    from ..hub.loading import Predictor

_FOREIGN_SHARE = 0.2
_UNCOVERED_SHARE = 0.4


def model_warnings(predictor: "Predictor", texts: Sequence[str]) -> list[str]:
    settings, warnings = predictor.settings, []
    if settings.language and (share := foreign_share(texts, settings.language)) >= _FOREIGN_SHARE:
        warnings.append(
            f"About {share:.0%} of the reviews do not look like the model's language ({settings.language}). "
            "Its verdicts on those are not reliable."
        )
    if not settings.detects_mentions:
        warnings.append("This model does not detect mentions, so every review has a label for every aspect.")
    if licence := licence_notice(predictor.folder):
        warnings.append(licence)
    return warnings


def foreign_share(texts: Sequence[str], language: str) -> float:
    """The share in another language, of the texts that are long enough to tell."""
    import pycld2

    def code(tag: str) -> str:
        return tag.replace("_", "-").partition("-")[0].lower()

    if code(language) not in {code(tag) for _, tag in pycld2.LANGUAGES}:
        return 0.0
    found = []
    for text in texts:
        letters = "".join(character if character.isprintable() else " " for character in text)  # it refuses others
        other_script = 2 * sum(ord(character) > 0x36F and character.isalpha() for character in text) > len(text)
        _, _, ((_, tag, _, _), *_) = pycld2.detect(letters, isPlainText=True, bestEffort=other_script)
        if tag != "un":
            found.append(code(tag))
    return sum(tag != code(language) for tag in found) / max(1, len(found))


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
            miss = f"{self.stray_opinions:,} of {self.opinions:,} opinions of a named thing fall under none of them"
        elif self.silent_reviews > _UNCOVERED_SHARE * self.reviews:
            miss = f"{self.silent_reviews:,} of {self.reviews:,} reviews mention none of them"
        else:
            return []
        return [f"The model's own aspects fit these reviews badly: {miss}. Use --discover to find the file's own."]
