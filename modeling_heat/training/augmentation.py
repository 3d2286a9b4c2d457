"""New training texts made from labelled ones. Those whose sentiment may have changed lose their labels."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

import torch

from ..data.examples import Example, Opinion, Span, moved
from ..tokenization_heat import HeatTokenizer

_COPULA = re.compile(r"\b(is|are|was|were)( not| n't|n't)? (?=[a-z])")
_NEGATIONS = (" not ", "n't ", " not very ", " not at all ", " never ", " not too ", " far from ")
_CLAUSE_END = re.compile(r"[,;:!.()]|\s-+\s|\b(?:but|although|though|however|while)\b")
_CONTRASTS = (", but ", " but ", ", ", ", ", ", although ", "; ", ", however ", " and ", " - ", " ")
_AGREEMENTS = (" and ", ", and ", ", ", "; ", " ")


class Vocabulary:
    """A tokenizer's whole words, and which of them lie close together in an embedding table."""

    def __init__(self, tokenizer: HeatTokenizer, table: torch.Tensor) -> None:
        ids = {word: index for word, index in tokenizer.get_vocab().items() if re.fullmatch("[a-z]{3,}", word)}
        self.words = sorted(ids, key=ids.__getitem__)
        self._rows = {word: row for row, word in enumerate(self.words)}
        self._vectors = torch.nn.functional.normalize(table.detach()[[ids[word] for word in self.words]].cpu(), dim=-1)
        self.neighbours = cache(self._neighbours)

    def _neighbours(self, word: str) -> list[str]:
        """The nearest words first; none for a word outside the vocabulary."""
        if word not in self._rows:
            return []
        nearest = (self._vectors @ self._vectors[self._rows[word]]).topk(min(31, len(self.words))).indices
        return [self.words[row] for row in nearest[1:].tolist()]


def replace(example: Example, start: int, end: int, new: str) -> Example:
    """The example with text[start:end] replaced, and its spans following their words."""
    shift = len(new) - (end - start)

    def follow(span: Span) -> Span:
        first = span["start"] + shift if span["start"] >= end else min(span["start"], start)
        return Span(start=first, end=span["end"] if span["end"] <= start else max(span["end"], end) + shift)

    text = example["text"][:start] + new + example["text"][end:]
    opinions: list[Opinion] = []
    for one in example["opinions"]:
        span = follow(one["span"]) if one["span"] else None
        opinions.append(
            {
                **one,
                "aspect": text[span["start"] : span["end"]] if span else one["aspect"],
                "span": span,
                "terms": one["terms"] and [follow(term) for term in one["terms"]],
                "evidence": one["evidence"] and [follow(phrase) for phrase in one["evidence"]],
            }
        )
    return {**example, "text": text, "opinions": opinions}


def _unlabelled(example: Example) -> Example:
    return {**example, "opinions": [{**one, "label": None, "scores": None} for one in example["opinions"]]}


def _targets(one: Opinion) -> list[Span]:
    return [one["span"]] if one["span"] else one["terms"] or []


def negate(example: Example, random: Random) -> Example | None:
    """Add a negation after a form of "to be", or take one away."""
    matches = list(_COPULA.finditer(example["text"]))
    if not matches:
        return None
    match = random.choice(matches)
    return _unlabelled(replace(example, match.end(1), match.end(), " " if match[2] else random.choice(_NEGATIONS)))


def reword(example: Example, vocabulary: Vocabulary, opinion_words: Sequence[str], random: Random) -> Example | None:
    """Swap evidence for a word near it, or near other evidence, to show the student more of the teacher's words."""
    taken = [span for one in example["opinions"] for span in _targets(one)]
    words = {
        (phrase["start"] + match.start(), phrase["start"] + match.end())
        for one in example["opinions"]
        for phrase in one["evidence"] or []
        for match in re.finditer("[A-Za-z]{3,}", example["text"][phrase["start"] : phrase["end"]])
    }
    free = sorted(word for word in words if not any(word[0] < one["end"] and word[1] > one["start"] for one in taken))
    if not free:
        return None
    for start, end in sorted(random.sample(free, min(2, len(free))), reverse=True):
        seed = example["text"][start:end].lower() if random.random() < 0.5 else random.choice(opinion_words)
        example = replace(example, start, end, random.choice([seed, *vocabulary.neighbours(seed)]))
    return _unlabelled(example)


def clauses(example: Example) -> list[Example]:
    """Each clause that holds a term, as a text of its own."""
    text, found = example["text"], []
    edges = [0, *(edge for match in _CLAUSE_END.finditer(text) for edge in match.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        piece = text[start:end].strip()
        start = text.index(piece, start)
        opinions = []
        for one in example["opinions"]:
            inside = [span for span in _targets(one) if start <= span["start"] and span["end"] <= start + len(piece)]
            if inside:
                opinions.append(moved({**one, "terms": None if one["span"] else inside, "evidence": None}, -start))
        if opinions and len(piece.split()) >= 2 and len(piece) < 0.8 * len(text):
            found.append(_unlabelled({**example, "text": piece, "opinions": opinions}))
    return found


def swap_term(example: Example, words: Sequence[str], random: Random) -> Example | None:
    """Put any word in a term's place, as in reviews of other products. Categories no longer apply."""
    terms = [one for one in example["opinions"] if one["span"]]
    if not terms:
        return None
    span = _targets(random.choice(terms))[0]
    return replace({**example, "opinions": terms, "absent": []}, span["start"], span["end"], random.choice(words))


def join(first: Example, second: Example, random: Random) -> Example:
    """Two texts as one sentence. A category that both speak of is left out, as its label is unknown."""
    labels = [{one["label"] for one in example["opinions"]} for example in (first, second)]
    head = first["text"].rstrip(" .!?") + random.choice(_AGREEMENTS if labels[0] == labels[1] else _CONTRASTS)
    categories = [{one["aspect"] for one in example["opinions"] if not one["span"]} for example in (first, second)]
    opinions = [
        one
        for one in (*first["opinions"], *(moved(one, len(head)) for one in second["opinions"]))
        if one["span"] or one["aspect"] not in categories[0] & categories[1]
    ]
    tail = second["text"] if second["text"].rstrip().endswith((".", "!", "?")) else second["text"] + "."
    text = head + tail
    opinions = [one for one in opinions if all(span["end"] <= len(text) for span in _targets(one))]
    return {**first, "text": text, "opinions": opinions, "absent": sorted({*first["absent"]} & {*second["absent"]})}
