"""The names among which `discover` chooses: the things that a file's statements judge, and a list of common aspects."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..inference.results import FullReading, Statement

COMMON_ASPECTS = Path(__file__).with_name("common_aspects.txt")  # for what reviews imply, as "it broke" does durability
_OWN_TERMS = 120
_NAME = re.compile(r"[^\W\d_][\w&-]+(?: [\w&-]+){0,2}")
_PRODUCT_SHARE = 0.25  # of a term's statements. If so many are general, it names the product or its brand.


def spelling_key(words: str) -> str:
    """What a name's spellings share: "Leg rooms" and "legroom" are both "legroom"."""
    return "".join(re.sub(r"(?<=[^s])s$", "", word) for word in re.findall(r"[^\W_]+", words.casefold()))


def terms_of(statement: Statement, reading: FullReading) -> list[str]:
    """The things that a statement judges, where a person could have typed them as a name."""
    spans = (opinion["term"] for opinion in reading.opinions)
    inside = (span["text"] for span in spans if span and statement["start"] <= span["start"] < statement["end"])
    names = (" ".join(text.casefold().split()) for text in inside)
    return list(dict.fromkeys(name for name in names if len(name) <= 30 and _NAME.fullmatch(name)))


def candidate_names(readings: Sequence[FullReading], least: int) -> list[str]:
    """The terms of at least `least` statements, each in its usual spelling, and the common aspects."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    in_general = Counter[str]()
    for reading in readings:
        for statement in reading.statements:
            for term in terms_of(statement, reading):
                spellings[spelling_key(term)][term] += 1
                in_general[spelling_key(term)] += statement["general"]
    products = {key for key, times in in_general.items() if times >= max(2, _PRODUCT_SHARE * spellings[key].total())}
    commonest = sorted(spellings, key=lambda key: -spellings[key].total())[:_OWN_TERMS]
    names = {key: spellings[key].most_common(1)[0][0] for key in commonest if spellings[key].total() >= least}
    for name in COMMON_ASPECTS.read_text(encoding="utf-8").splitlines():
        names.setdefault(spelling_key(name), name)
    return [name for name in names.values() if spelling_key(name.split()[-1]) not in products]
