"""The one shape of the starter's labelled texts, whichever source they come from."""

from collections.abc import Callable
from typing import NamedTuple

Range = tuple[int, int]
OVERALL = "overall"  # the aspect of praise or blame for nothing in particular


class Remark(NamedTuple):
    """One verdict in a text."""

    aspects: tuple[str, ...]  # keys of its domain, or free names
    label: str | None
    place: Range
    terms: tuple[Range, ...] = ()
    phrases: tuple[Range, ...] = ()

    def links(self) -> list[tuple[Range, Range]]:
        """Each phrase with each term that it is about: in order if there are as many of each, else with all."""
        if len(self.terms) == len(self.phrases):
            return list(zip(self.phrases, self.terms, strict=True))
        return [(phrase, term) for phrase in self.phrases for term in self.terms]


class Text(NamedTuple):
    text: str
    remarks: tuple[Remark, ...] = ()
    absent: tuple[str, ...] = ()  # aspects that it does not speak of
    unmarked: tuple[Range, ...] = ()  # where nobody marked all terms and phrases
    complete: bool = False  # its remarks are all that it says of its domain's aspects, and are where it says so

    def moved(self, text: str, move: Callable[[int], int]) -> "Text":
        """The same labels on a changed `text`, given each old position's new one."""

        def moved(ranges: tuple[Range, ...]) -> tuple[Range, ...]:
            return tuple((move(start), move(end)) for start, end in ranges)

        remarks = tuple(
            Remark(aspects, label, moved((place,))[0], moved(terms), moved(phrases))
            for aspects, label, place, terms, phrases in self.remarks
        )
        return self._replace(text=text, remarks=remarks, unmarked=moved(self.unmarked))


class Domain(NamedTuple):
    """The texts of one source on one kind of product."""

    source: str
    name: str
    aspects: dict[str, list[str]]  # each aspect's names, by its key
    texts: list[Text]

    def terms(self) -> dict[str, list[str]]:
        return self._words(lambda remark: remark.terms)

    def phrases(self) -> dict[str, list[str]]:
        return self._words(lambda remark: remark.phrases)

    def _words(self, ranges: Callable[[Remark], tuple[Range, ...]]) -> dict[str, list[str]]:
        words: dict[str, set[str]] = {aspect: set() for aspect in self.aspects}
        for text in self.texts:
            for remark in text.remarks:
                if len(remark.aspects) == 1 and remark.aspects[0] in words:
                    marked = (text.text[start:end].lower() for start, end in ranges(remark))
                    words[remark.aspects[0]].update(word for word in marked if is_name(word))
        return {aspect: sorted(found) for aspect, found in words.items()}


def is_name(words: str) -> bool:
    """Whether a person could type these words as an aspect or a hint."""
    return 2 < len(words) < 26 and len(words.split()) <= 3 and words.replace(" ", "").replace("-", "").isalpha()
