"""The public corpora's training splits as domains, with their categories under names that people would ask."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from modeling_heat.data.corpora import DataDir, load_corpus
from modeling_heat.data.examples import Example, LabelledOpinion
from modeling_heat.data.marked import MarkedText, remark_of

from .domains import OVERALL, Domain, is_name

# These are training data: no list of names is consulted when the model runs.
_PRICE = "price; cost; value for money; value; prices"
_RESTAURANT = {
    "food": "food; meals; dishes; food quality; cuisine",
    "service": "service; staff; waiters; customer service",
    "price": _PRICE,
    "ambience": "ambience; atmosphere; decor; ambiance; setting",
    "noise": "noise; noise level; loudness",
    "menu": "menu; choice of dishes",
}
_MERGED = {"ambiance": "ambience", "place": "ambience", "staff": "service", "miscellaneous": OVERALL}
_OVERLAPPING = {"food": "menu", "menu": "food", "ambience": "noise"}  # not absent where the other is present
_ROAST = {  # by entity, attribute or both
    "hotels": {
        "service": "service; staff; customer service; hospitality",
        "location": "location; area; neighbourhood",
        "rooms": "room; rooms; bedroom",
        "food_drinks": "food and drink; food; dining",
        "facilities": "facilities; hotel facilities",
        "cleanliness": "cleanliness; hygiene",
        "comfort": "comfort",
        "prices": _PRICE,
    },
    "courses": {
        "faculty": "instructor; teacher; lecturer; teaching",
        "presentation": "videos; lectures; presentation",
        "assignments": "assignments; exercises and quizzes; coursework",
        "material": "course materials; learning materials",
        "platform": "platform; website",
        "grades": "grading; marking",
        "workload": "workload; time required",
        "relatability": "relevance; practical use",
    },
    "phones": {
        "battery": "battery; battery life; battery and charging",
        "camera": "camera; photos; camera quality",
        "display": "display; screen",
        "software": "software; operating system",
        "price": _PRICE,
        "connectivity": "connectivity; network; signal",
        "phone#operation_performance": "performance; speed",
        "phone#design_features": "design; design and features",
        "company": "brand; manufacturer",
    },
}
_ROAST_ALIASES = {"os": "software", "cpu": "phone#operation_performance"}
_ROAST_SUBJECTS = ("hotel#general", "course#general", "phone#general")


def _aspects(names: dict[str, str]) -> dict[str, list[str]]:
    return {key: value.split("; ") for key, value in names.items()}


def _text(
    example: Example, aspects_of: Callable[[LabelledOpinion], list[str]], absent: list[str], marked: bool = False
) -> MarkedText:
    text, whole = example["text"], (0, len(example["text"]))
    remarks = [remark_of(opinion, text)._replace(aspects=tuple(aspects_of(opinion))) for opinion in example["opinions"]]
    present = {aspect for remark in remarks for aspect in remark.aspects}
    absent = [aspect for aspect in absent if not {aspect, _OVERLAPPING.get(aspect)} & present]
    return MarkedText(text, tuple(remarks), tuple(absent), () if marked else (whole,))


def _restaurants(source: str, data_dir: DataDir) -> Domain:
    def aspects_of(opinion: LabelledOpinion) -> list[str]:
        return [_MERGED.get(opinion["aspect"], opinion["aspect"])]

    texts = [
        _text(example, aspects_of, sorted({_MERGED.get(name, name) for name in example["absent"]} - {OVERALL}))
        for example in load_corpus(source, data_dir).train
    ]
    return Domain(source, "restaurant", _aspects(_RESTAURANT), texts)


def _roast(kind: str, data_dir: DataDir) -> Domain:
    def aspects_of(opinion: LabelledOpinion) -> list[str]:
        category = opinion["aspect"]
        parts = (_ROAST_ALIASES.get(part, part) for part in (category, *category.split("#")))
        return [OVERALL] if category in _ROAST_SUBJECTS else [part for part in parts if part in _ROAST[kind]]

    texts = [_text(example, aspects_of, list(_ROAST[kind])) for example in load_corpus(f"roast-{kind}", data_dir).train]
    return Domain("roast", kind, _aspects(_ROAST[kind]), texts)


def public(data_dir: DataDir) -> Iterator[Domain]:
    yield from (_restaurants(source, data_dir) for source in ("cebab", "mams"))
    yield from (_roast(kind, data_dir) for kind in _ROAST)
    for source in ("dmaste", "mams-terms", "tsa-md"):  # terms, and no categories
        by_kind = defaultdict(list)
        for example in load_corpus(source, data_dir).train:
            kind = example["id"].partition("-")[0] if source == "dmaste" else "any"
            by_kind[kind].append(_text(example, lambda _: [], [], marked=source == "dmaste"))
        yield from (Domain(source, kind, {}, texts) for kind, texts in by_kind.items())
    sentences = (
        _text(example, lambda opinion: [opinion["aspect"]] if is_name(opinion["aspect"]) else [], [])
        for example in load_corpus("liu", data_dir).train
        if example["opinions"]
    )
    yield Domain("liu", "gadgets", {}, list(sentences))
    sides = [_text(example, lambda _: [], []) for example in load_corpus("liu-pros-cons", data_dir).train]
    yield Domain("pros-cons", "gadgets", {}, sides)
