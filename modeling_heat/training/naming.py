"""Asking about the same opinions in other words, so that a model learns to read an aspect's name."""

import re
from collections.abc import Sequence
from random import Random

from ..data.examples import Example, Opinion, opinion
from .augmentation import Vocabulary
from .union import is_about_laptops

# Other names for the corpora's categories. They are training data: no list is consulted at inference.
_RESTAURANT_NAMES = {
    "food": ("meal", "dishes", "cuisine", "food quality", "taste", "cooking", "food and drinks"),
    "drinks": ("beverages", "drink"),
    "service": ("staff", "customer service", "waiters", "employees", "hospitality", "personnel"),
    "ambience": ("atmosphere", "ambiance", "decor", "interior", "environment", "vibe", "setting"),
    "location": ("neighborhood", "area", "surroundings"),
}
_LAPTOP_NAMES = {
    "battery": ("battery life", "batteries"),
    "display": ("screen", "monitor", "screen quality"),
    "keyboard": ("keys", "typing"),
    "software": ("programs", "apps", "applications"),
    "support": ("customer service", "customer support", "service", "tech support"),
    "shipping": ("delivery", "shipment"),
    "operation_performance": ("performance", "speed"),
    "design_features": ("design", "features", "appearance"),
    "usability": ("ease of use",),
    "quality": ("build quality", "reliability", "durability"),
    "os": ("operating system",),
    "cpu": ("processor",),
    "mouse": ("touchpad", "trackpad"),
    "hard_disc": ("storage", "hard drive"),
    "multimedia_devices": ("sound", "speakers", "audio"),
    "company": ("brand", "manufacturer"),
    "power_supply": ("charger",),
    "connectivity": ("wifi", "connection"),
}
_PRICE = ("price", "prices", "cost", "value", "value for money", "pricing")
_NAMES = {**_RESTAURANT_NAMES, **_LAPTOP_NAMES, "price": _PRICE, "prices": _PRICE, "general": ("overall", "product")}
_NOT_IN_RESTAURANTS = ("battery", "display", "keyboard", "software", "cpu", "os", "support", "shipping", "memory")
_NOT_IN_LAPTOPS = ("food", "drinks", "ambience", "location", "menu")
_CATEGORY_WORDS = {word for name, others in _NAMES.items() for word in (name, *others)}


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.lower())}


def rename(example: Example, terms: Sequence[str], vocabulary: Vocabulary, random: Random) -> Example:
    """The example with terms also asked by name, categories by other names, and unrelated names as absent."""
    categories = {one["aspect"]: one for one in example["opinions"] if not one["span"]}
    named = dict(categories)
    for name, one in categories.items():
        if name == "staff":  # MAMS tells staff from service; users do not
            named.setdefault("service", {**one, "aspect": "service"})
        if name in _NAMES and random.random() < 0.6:
            other = random.choice(_NAMES[name])
            named.setdefault(other, {**one, "aspect": other})

    spans = []
    for one in example["opinions"]:
        if one["span"]:
            by_name = _by_name(one, example, vocabulary, random) if random.random() < 0.65 else None
            if by_name:
                named.setdefault(by_name["aspect"], by_name)
            if not by_name or random.random() < 0.4:
                spans.append(one)

    foreign = _NOT_IN_LAPTOPS if is_about_laptops(example) else _NOT_IN_RESTAURANTS
    known = [*example["absent"], *random.sample(foreign, 2)]
    others = [random.choice(_NAMES[name]) for name in known if name in _NAMES and random.random() < 0.25]
    strangers = [*random.sample(terms, 3), *random.sample(vocabulary.words, 2)]
    others += [name for name in strangers if name not in _CATEGORY_WORDS]
    present = _words(example["text"])
    near = _words(" ".join(word for one in example["opinions"] for word in vocabulary.neighbours(one["aspect"])[:10]))
    absent = {*example["absent"], *(name for name in known if not _words(name) & present)}
    absent |= {name for name in others if not _words(name) & (present | near)}
    return {**example, "opinions": [*named.values(), *spans], "absent": sorted(absent - set(named))}


def _by_name(term: Opinion, example: Example, vocabulary: Vocabulary, random: Random) -> Opinion | None:
    """A term as a question in words: as written, by its last word, or by a near word. None if it is ambiguous."""
    name = term["aspect"].lower().strip()
    if not term["span"] or len(name.split()) > 4 or not _words(name):
        return None
    draw, last = random.random(), name.split()[-1]
    if draw < 0.2 and last.isalpha():
        name = last
    if example["text"].lower().count(name) != 1:
        return None
    if draw > 0.88:
        name = random.choice(vocabulary.neighbours(name)[:2] or [name])
    return {**opinion(name, term["label"], terms=[term["span"]]), "scores": term["scores"]}
