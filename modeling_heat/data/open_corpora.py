"""Readers of the permissively licensed corpora that the starter learns from. Each gives examples by split."""

import ast
import html
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from zipfile import ZipFile

from .examples import CharacterRange, Example, LabelledOpinion, opinion, split_off, without_texts

Fetch = Callable[[str], Path]  # takes a file's name in `downloads.json`, and gives the checksummed file's path
Splits = dict[str, list[Example]]

NO_TERM = "general"  # the aspect of an opinion that has neither a term nor a category
DMASTE_KINDS = ("beauty", "book", "electronics", "fashion", "grocery", "home", "pet", "toy")
_DMASTE_TRAINING = ("beauty", "electronics", "fashion", "home")
_DMASTE_LABELS = {"NEG": "negative", "NEU": "neutral", "POS": "positive"}
_SPLIT_FILES = {"train": "train", "validation": "dev", "test": "test"}
_CEBAB_ASPECTS = ("food", "ambiance", "service", "noise")
_CLITICS = ("s", "t", "m", "d", "re", "ve", "ll")
_LIU_FEATURE = re.compile(r"([^,\[\]]+)\[([+-])\d?\]")


def detokenize(tokens: Sequence[str]) -> tuple[str, list[CharacterRange]]:
    """Text as people type it ("don ' t" becomes "don't"), and each token's place in it."""
    text, spans, quoting, joins_next = "", [], False, True
    for index, token in enumerate(tokens):
        before, after = tokens[index - 1] if index else "", tokens[index + 1] if index + 1 < len(tokens) else ""
        inner = (
            (token in ("'", "’") and after.lower() in _CLITICS)
            or (token in ("-", "/") and before.isalnum() and after.isalnum())
            or (token in (".", ",", ":") and before.isdigit() and after.isdigit())
        )
        closes = re.fullmatch(r"[.,!?;:%)\]]+|n't|['’](?:s|t|m|d|re|ve|ll)", token.lower()) or (
            token == '"' and quoting
        )
        text += "" if joins_next or inner or closes else " "
        spans.append(CharacterRange(start=len(text), end=len(text) + len(token)))
        text += token
        quoting ^= token == '"'
        joins_next = inner or token in ("(", "[", "$") or (token == '"' and quoting)
    return text, spans


def example(
    name: str, text: str, opinions: list[LabelledOpinion], absent: Sequence[str] = (), group: str = ""
) -> Example:
    return Example(id=name, group=group or name, text=text, opinions=opinions, absent=list(absent))


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1) if line]


def _divided(examples: list[Example]) -> Splits:
    rest, test = split_off(examples, 0.1)
    train, validation = split_off(rest, 0.1)
    return {"train": train, "validation": validation, "test": test}


def read_dmaste(fetch: Fetch) -> Splits:
    """Each opinion is a triple: its term as `span` and `terms`, if it has one, and its phrase as `evidence`."""
    splits: Splits = {split: [] for split in _SPLIT_FILES}
    for split, suffix in _SPLIT_FILES.items():
        for kind in _DMASTE_TRAINING if split == "train" else DMASTE_KINDS:
            for number, line in numbered_lines(fetch(f"dmaste/{kind}-{suffix}.txt")):
                tokens, triples, _ = line.rsplit("####", 2)
                text, places = detokenize(tokens.split())
                opinions = []
                for term, phrase, label in ast.literal_eval(triples):
                    term_span, phrase_span = (
                        CharacterRange(start=places[indexes[0]]["start"], end=places[indexes[-1]]["end"])
                        for indexes in (term, phrase)
                    )
                    span = term_span if term != [-1] else None
                    aspect = text[span["start"] : span["end"]] if span else NO_TERM
                    opinions.append(opinion(aspect, _DMASTE_LABELS[label], span, [span] if span else [], [phrase_span]))
                splits[split].append(example(f"{kind}-{suffix}:{number}", text, opinions))
    return splits


def unlabelled_dmaste_lines(fetch: Fetch, kind: str) -> dict[int, str]:
    """The tokenised reviews of one kind, by line."""
    lines = numbered_lines(fetch(f"dmaste/{kind}-unlabelled.txt"))
    return {number: line.partition("####")[2].strip() for number, line in lines}


def read_unlabelled_dmaste(fetch: Fetch) -> Splits:
    reviews = [
        example(f"{kind}:{number}", detokenize(line.split())[0], [])
        for kind in DMASTE_KINDS
        if kind != "beauty"
        for number, line in unlabelled_dmaste_lines(fetch, kind).items()
    ]
    return {"train": reviews}


def read_roast(fetch: Fetch, kind: str) -> Splits:
    """Aspects are `entity#attribute`. The files give no offsets, so a phrase is placed where it first occurs."""
    splits: Splits = {}
    for split, suffix in _SPLIT_FILES.items():
        splits[split] = []
        for number, line in numbered_lines(fetch(f"roast/{kind}-{suffix}.txt")):
            tokenised, quads = line.rsplit("####", 1)
            text, opinions = detokenize(tokenised.split())[0], []
            for term, category, label, phrase in dict.fromkeys(map(tuple, ast.literal_eval(quads))):
                evidence = _found(text, phrase, 0)
                terms = [] if term == "NULL" else _found(text, term, evidence[0]["start"] if evidence else 0)
                known = label if label in _DMASTE_LABELS.values() else None
                opinions.append(opinion(category.replace(" ", "#"), known, terms=terms, evidence=evidence))
            splits[split].append(example(f"{kind}-{suffix}:{number}", text, opinions))
    splits["validation"] = without_texts(splits["validation"], splits["test"])  # the published splits overlap
    splits["train"] = without_texts(splits["train"], splits["validation"] + splits["test"])
    return splits


def _found(text: str, tokenised: str, near: int) -> list[CharacterRange] | None:
    matches = re.finditer(rf"(?<!\w){re.escape(detokenize(tokenised.split())[0])}(?!\w)", text) if tokenised else ()
    match = min(matches, key=lambda match: abs(match.start() - near), default=None)
    return [CharacterRange(start=match.start(), end=match.end())] if match else None


def read_cebab(fetch: Fetch) -> Splits:
    splits: Splits = {}
    with ZipFile(fetch("cebab/CEBaB-v1.1.zip")) as archive:
        for split, file in (_SPLIT_FILES | {"train": "train_inclusive"}).items():
            splits[split] = []
            for row in json.loads(archive.read(f"CEBaB-v1.1/{file}.json")):
                votes = {aspect: row[f"{aspect}_aspect_majority"].lower() for aspect in _CEBAB_ASPECTS}
                opinions = [opinion(aspect, vote) for aspect, vote in votes.items() if vote in ("positive", "negative")]
                absent = [aspect for aspect, vote in votes.items() if vote == "unknown"]
                splits[split].append(example(row["id"], row["description"], opinions, absent, row["original_id"]))
    return splits


def read_liu(fetch: Fetch) -> Splits:
    """Sentences with freely named aspects. Only those with an opinion were labelled, so none is known to be absent."""
    examples = []
    for part in (1, 2):
        with ZipFile(fetch(f"liu/product_reviews_{part}.zip")) as archive:
            for file in sorted(name for name in archive.namelist() if name.endswith(".txt") and "README" not in name):
                for number, line in enumerate(archive.read(file).decode("latin-1").splitlines(), 1):
                    features, marker, sentence = line.partition("##")
                    if marker and sentence.strip():
                        opinions = [
                            opinion(name.strip().lower(), "positive" if sign == "+" else "negative")
                            for name, sign in _LIU_FEATURE.findall(features)
                            if name.strip()
                        ]
                        examples.append(
                            example(f"{Path(file).stem}:{number}", detokenize(sentence.split())[0], opinions)
                        )
    return _divided(examples)


def read_pros_and_cons(fetch: Fetch) -> Splits:
    examples = []
    with ZipFile(fetch("liu/pros_cons.zip")) as archive:
        for side, label in (("Pros", "positive"), ("Cons", "negative")):
            content = archive.read(f"pros_cons/Integrated{side}.txt").decode("latin-1")
            for number, text in enumerate(re.findall(rf"<{side}>(.*?)</{side}>", content), 1):
                if text := html.unescape(text).strip():
                    examples.append(example(f"{side.lower()}:{number}", text, [opinion(NO_TERM, label)]))
    return _divided(examples)


def read_tsa_md(fetch: Fetch) -> Splits:
    def read(file: str) -> list[Example]:
        examples = []
        for number, row in enumerate(json.loads(fetch(f"tsa-md/{file}.json").read_bytes()), 1):
            opinions = []
            for target in row["targets"]:
                span = CharacterRange(start=target["location"]["begin"], end=target["location"]["end"])
                label = target["sentiment"] if target["sentiment"] in _DMASTE_LABELS.values() else None
                opinions.append(opinion(target["text"], label, span, [span]))
            examples.append(example(f"{file}:{number}", row["text"], opinions))
        return examples

    train, validation = split_off(read("train"), 0.1)
    return {"train": train, "validation": validation, "test": read("dev")}
