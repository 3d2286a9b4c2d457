"""The English SemEval and MAMS training sets as one, free of every held-out sentence."""

from ..data.corpora import DataDir, load_corpus
from ..data.examples import POLARITIES, Example, LabelledData, Opinion, Span, text_key, without_texts

# Where two corpora label the same aspect of the same sentence, the earlier one here wins.
TRAINED_ON = ("rest14", "rest16", "rest15", "lapt16", "lapt15", "mams", "rest14-terms", "lapt14-terms", "mams-terms")
MEASURE_TRANSFER = ("hotel15", "oats")

RESTAURANT_ASPECTS = ["food", "drinks", "service", "price", "ambience", "location"]
LAPTOP_ASPECTS = ["battery", "display", "keyboard", "software", "support", "shipping"]

# The corpora divide these differently, and users mean the wide sense. An aspect is not taken as absent
# from a sentence that mentions one that it overlaps.
_OVERLAPS = {
    "service": {"staff"},
    "staff": {"service"},
    "food": {"menu", "drinks"},
    "menu": {"food"},
    "ambience": {"place"},
    "place": {"ambience"},
    "price": {"prices"},
    "prices": {"price"},
}


def held_out(data_dir: DataDir = None, validation: bool = True) -> list[Example]:
    """Every test text, all of the corpora that measure transfer, and (unless not wanted) every validation text."""
    examples = []
    for name in TRAINED_ON + MEASURE_TRANSFER:
        corpus = load_corpus(name, data_dir)
        examples += corpus.test
        if name in MEASURE_TRANSFER:
            examples += corpus.train + corpus.validation
        elif validation:
            examples += corpus.validation
    return examples


def load_union(data_dir: DataDir = None) -> LabelledData:
    """Training texts that are in no validation or test split, and validation texts that are in no test split."""
    corpora = [load_corpus(name, data_dir) for name in TRAINED_ON]
    test = held_out(data_dir, validation=False)
    validation = [example for corpus in corpora for example in _marked(corpus.validation, corpus.name)]
    train = [example for corpus in corpora for example in _marked(corpus.train, corpus.name)]
    return LabelledData(
        name="SemEval and MAMS (English)",
        train=merge_copies(without_texts(train, validation + test)),
        validation=merge_copies(without_texts(validation, test)),
        labels=list(POLARITIES),
        aspects=RESTAURANT_ASPECTS + LAPTOP_ASPECTS,
        corpora=sorted({source for corpus in corpora for source in corpus.corpora}),
        language="en",
    )


def _marked(examples: list[Example], corpus: str) -> list[Example]:
    return [{**example, "id": f"{corpus}:{example['id']}"} for example in examples]


def is_about_laptops(example: Example) -> bool:
    return example["id"].startswith("lapt")


def is_from_mams(example: Example) -> bool:
    return example["id"].startswith("mams")


def surely_absent(names: list[str], opinions: list[Opinion]) -> list[str]:
    """The names that neither are a category of the opinions nor overlap one."""
    mentioned = {one["aspect"] for one in opinions if not one["span"]}
    return sorted(name for name in set(names) - mentioned if not mentioned & _OVERLAPS.get(name, set()))


def merge_copies(examples: list[Example]) -> list[Example]:
    """One example for each sentence, with the opinions of all its copies."""
    merged: dict[str, Example] = {}
    for example in examples:
        first = merged.setdefault(text_key(example["text"]), {**example, "opinions": [], "absent": []})
        for one in example["opinions"]:
            _add(first, one, example["text"])
        first["absent"] += example["absent"]
    for example in merged.values():
        example["absent"] = surely_absent(example["absent"], example["opinions"])
    return [example for example in merged.values() if example["opinions"] or example["absent"]]


def _add(example: Example, new: Opinion, source: str) -> None:
    """Add an opinion from a copy whose text, `source`, may be punctuated differently."""

    def found(spans: list[Span] | None) -> list[Span] | None:
        if spans is None or source == example["text"]:
            return spans
        words = [source[span["start"] : span["end"]] for span in spans]
        if any(example["text"].count(word) != 1 for word in words):
            return None
        return [Span(start=(start := example["text"].index(word)), end=start + len(word)) for word in words]

    span = found([new["span"]]) if new["span"] else None
    if new["span"] and not span:
        return
    new = {**new, "span": span[0] if span else None, "terms": found(new["terms"])}
    for old in example["opinions"]:
        if (old["aspect"], old["span"]) == (new["aspect"], new["span"]):
            old["terms"] = old["terms"] if new["terms"] is None else new["terms"]
            return
    example["opinions"].append(new)
