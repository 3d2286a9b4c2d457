"""Random texts of the mixture, and random names for their aspects. A step's draw depends on its number alone."""

from collections import Counter
from random import Random

from modeling_heat.names import Aspect

from . import augmentation
from .mixture import HeldOut
from .texts import OVERALL, Domain, Text

# Each source's share of the texts that are drawn.
SHARES = {
    "written": 42,
    "named": 22,
    "dmaste": 16,
    "roast": 2.5,
    "cebab": 6,
    "pros-cons": 7,
    "mams": 2,
    "mams-terms": 1,
    "liu": 2,
    "tsa-md": 1,
}
_HINTED = 0.2
_OVERALL_NAMES = ["overall", "overall experience", "general impression", "overall satisfaction", "miscellaneous"]


class Drawer:
    def __init__(self, domain: Domain, held_out: HeldOut) -> None:
        self.domain, self.held_out = domain, held_out
        self.terms, self.phrases = domain.terms(), domain.phrases()
        self.by_label = {
            label: [text for text in domain.texts if [remark.label for remark in text.remarks] == [label]]
            for label in ("positive", "negative")
        }

    def aspect(self, key: str, random: Random) -> Aspect:
        """One of an aspect's names, at times with hints."""
        names = _OVERALL_NAMES if key == OVERALL else self.domain.aspects.get(key, [key])
        name = names[0] if random.random() < 0.2 else random.choice(names)
        if key not in self.terms or random.random() > _HINTED:
            return Aspect(name)
        pools = [pool for pool in (names, self.terms[key], self.terms[key], self.phrases[key]) if pool]
        hints = dict.fromkeys(random.choice(random.choice(pools)) for _ in range(random.randint(1, 5)))
        return Aspect(name, tuple(hint for hint in hints if hint != name))

    def text(self, random: Random) -> Text:
        """A joined or garbled text can happen to spell one that is held out, so each is checked."""
        while True:
            text = self._written(random) if self.domain.source == "written" else random.choice(self.domain.texts)
            text = augmentation.roughened(text, random)
            if text.text not in self.held_out:
                return text

    def _term(self, random: Random) -> tuple[str, str]:
        key = random.choice(list(self.domain.aspects))
        return key, random.choice(random.choice([self.terms[key] or [key], self.domain.aspects[key]]))

    def _written(self, random: Random) -> Text:
        def line() -> Text:
            if random.random() < 0.05:
                return augmentation.scored(*self._term(random), random)
            return random.choice(self.domain.texts)

        def item(label: str) -> Text:
            if random.random() < 0.3:
                return random.choice(self.by_label[label])
            return augmentation.bare(*self._term(random), label, random)

        if random.random() < 0.05:
            labels = random.sample(list(self.by_label), random.choice((1, 2, 2, 2)))
            sides = {label: [item(label) for _ in range(random.choice((1, 1, 2, 3, 4)))] for label in labels}
            return augmentation.listed(sides, random)
        return augmentation.join([line() for _ in range(random.choice((1, 1, 1, 1, 1, 2, 2, 3)))], random)


class Mixture:
    def __init__(self, domains: list[Domain], held_out: HeldOut) -> None:
        self.drawers = [Drawer(domain, held_out) for domain in domains if domain.texts]
        self.contrast_weight = 1  # of the few sentences in which a word such as "low" or "thin" goes either way
        self.sizes: Counter[str] = Counter()
        for domain in domains:
            self.sizes[domain.source] += len(domain.texts)

    def draw(self, count: int, random: Random) -> list[Drawer]:
        """Domains by their source's share, and within a source by their size."""
        return random.choices(self.drawers, [self._weight(drawer.domain) for drawer in self.drawers], k=count)

    def _weight(self, domain: Domain) -> float:
        weight = SHARES[domain.source] * len(domain.texts) / self.sizes[domain.source]
        return weight * self.contrast_weight if domain.name.startswith("contrasts-") else weight
