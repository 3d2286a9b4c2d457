"""SemEval-format XML (2014 to 2016, MAMS, OATS) to examples."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from ..errors import HeatError
from .examples import POLARITIES, CharacterRange, Example, LabelledOpinion, moved, opinion, pool_opinions, text_key

MAX_XML_BYTES = 200_000_000


@dataclass
class Sentence:
    id: str
    text: str
    categories: list[LabelledOpinion]
    terms: list[LabelledOpinion]
    labelled: bool  # False when out of scope, which is no evidence that an aspect is absent
    pooled: bool  # 2014's format already has one opinion per aspect
    unlinked: bool  # its terms are marked, and which of its several categories each belongs to is not


@dataclass
class XmlReview:
    id: str
    sentences: list[Sentence]
    opinions: list[LabelledOpinion]  # given for the review as a whole


def _parse(path: Path) -> Element:
    def refuse_entity(*_: object) -> None:  # a few nested ones can expand to gigabytes
        raise HeatError(f"{path} declares XML entities, which are refused. Remove its <!DOCTYPE>.")

    content, checker = path.read_bytes(), expat.ParserCreate()
    checker.EntityDeclHandler = refuse_entity
    try:
        checker.Parse(content, True)
        return fromstring(content)
    except HeatError:
        raise
    except (expat.ExpatError, ParseError, LookupError) as error:
        raise HeatError(f"{path} is not well-formed XML ({error}). Mend it there, or get the file again.") from error
    except ValueError as error:
        raise HeatError(f"{path} cannot be read as XML ({error}). Save it as UTF-8.") from error


def read_xml(path: Path) -> list[XmlReview]:
    """Every opinion as the file has it. A sentence outside any review is a review of its own."""
    if path.stat().st_size > MAX_XML_BYTES:
        raise HeatError(f"{path} is over the limit of {MAX_XML_BYTES // 10**6} MB for XML. Split it.")
    root = _parse(path)
    reviews = []
    for number, node in enumerate(root.iter("Review"), 1):
        name = node.get("rid") or f"review {number}"
        sentences = [_sentence(one, f"{name}:{index}", path) for index, one in enumerate(node.iter("sentence"))]
        opinions = [_category(one, "", f"{path}, review {name}") for one in node.findall("Opinions/Opinion")]
        reviews.append(XmlReview(name, sentences, opinions))
    if not reviews:
        sentences = [_sentence(node, str(number), path) for number, node in enumerate(root.iter("sentence"), 1)]
        reviews = [XmlReview(text_key(sentence.text), [sentence], []) for sentence in sentences]
    if not any(review.sentences for review in reviews):
        raise HeatError(f"{path} has no <sentence> elements. Expected SemEval's <sentences> or <Reviews> format.")
    return reviews


def _sentence(node: Element, default_id: str, path: Path) -> Sentence:
    name = node.get("id") or node.get("sid") or default_id
    where, text = f"{path}, sentence {name}", node.findtext("text")
    if text is None:
        raise HeatError(f"{where} has no <text> element. Add it, or remove the sentence.")
    terms = []
    for term in node.iter("aspectTerm"):
        span = _span(term, "from", "to", text, where)
        terms.append(opinion(text[span["start"] : span["end"]], _polarity(term, where), span=span))
    categories = [_category(one, text, where) for one in (*node.iter("aspectCategory"), *node.iter("Opinion"))]
    pooled = node.find("Opinions") is None
    marks_terms = pooled and bool(terms or node.get("id"))  # MAMS has no ids, and keeps terms apart
    if marks_terms and len(categories) == 1:
        categories[0]["terms"] = [term["span"] for term in terms if term["span"]]
    labelled = node.get("OutOfScope", "").lower() != "true"
    return Sentence(name, text, categories, terms, labelled, pooled, unlinked=marks_terms and len(categories) > 1)


def _category(node: Element, text: str, where: str) -> LabelledOpinion:
    if not (name := node.get("category", "").strip()):
        raise HeatError(f"{where} has an opinion without a category attribute. Add one.")
    terms: list[CharacterRange] | None = None
    evidence = None
    if node.get("target") == "NULL":
        terms = []
    elif text and node.get("target_from"):
        terms = _oats_spans(node, "target", text)
    elif text and node.get("target"):
        terms = [_span(node, "from", "to", text, where)]
    if node.get("opinion_phrase"):
        evidence = [] if node.get("opinion_phrase") == "NULL" else _oats_spans(node, "opinion_phrase", text)
    return opinion(name.lower(), _polarity(node, where), terms=terms, evidence=evidence)


def _polarity(node: Element, where: str) -> str | None:
    polarity = node.get("polarity", "").strip().lower()
    if polarity not in (*POLARITIES, "conflict"):
        raise HeatError(f"{where} has the polarity {polarity!r}. Use {', '.join(POLARITIES)} or conflict.")
    return None if polarity == "conflict" else polarity


def _span(node: Element, first: str, last: str, text: str, where: str) -> CharacterRange:
    start, end = node.get(first, ""), node.get(last, "")
    if not (start.isdecimal() and end.isdecimal() and int(start) < int(end) <= len(text)):
        raise HeatError(
            f"{where} has a term at {first}={start!r} {last}={end!r}, in a text of length {len(text)}. "
            "Correct the offsets."
        )
    return CharacterRange(start=int(start), end=int(end))


def _oats_spans(node: Element, name: str, text: str) -> list[CharacterRange] | None:
    """OATS' ends are inclusive and some spans stop inside a word. One that is not in the text is unknown."""
    phrase, start = node.get(name, ""), node.get(f"{name}_from", "")
    if not (phrase and start.isdecimal() and text.startswith(phrase, int(start))):
        return None
    end = int(start) + len(phrase)
    while text[end - 1 : end + 1].isalnum() and end < len(text):
        end += 1
    return [CharacterRange(start=int(start), end=end)]


def to_examples(reviews: Iterable[XmlReview], level: str, subject: str | None) -> list[Example]:
    """Examples at the `sentence`, `review` or `term` level; `absent` is left for `mark_absent`.

    With a `subject`, E#A labels become the paper's aspects: the attribute when the entity is the subject
    of the review, else the entity.
    """

    def renamed(opinions: list[LabelledOpinion]) -> list[LabelledOpinion]:
        parts = [one["aspect"].partition("#") for one in opinions]
        names = [attribute if entity == subject and attribute else entity for entity, _, attribute in parts]
        return [{**one, "aspect": name} for one, name in zip(opinions, names, strict=True)] if subject else opinions

    def whole(review: XmlReview) -> Example:
        text, opinions = "", []
        for sentence in review.sentences:
            text += "\n" if text else ""
            opinions += [moved(category, len(text)) for category in sentence.categories]
            text += sentence.text
        pooled = pool_opinions(renamed(review.opinions or opinions))
        absent = [_EVERY_OTHER] if any(sentence.labelled for sentence in review.sentences) else []
        return Example(id=review.id, group=review.id, text=text, opinions=pooled, absent=absent)

    def part(review: XmlReview, sentence: Sentence) -> Example:
        example = Example(id=sentence.id, group=review.id, text=sentence.text, opinions=sentence.terms, absent=[])
        if level == "sentence":
            categories = sentence.categories
            example["opinions"] = categories if sentence.pooled else pool_opinions(renamed(categories))
            example["absent"] = [_EVERY_OTHER] if sentence.labelled else []
            if sentence.unlinked:
                example["unlinked_terms"] = sentence.terms
        return example

    if level == "review":
        return [whole(review) for review in reviews]
    return [part(review, sentence) for review in reviews for sentence in review.sentences]


_EVERY_OTHER = "*"


def mark_absent(examples: list[Example]) -> None:
    """In fully labelled texts, each aspect of these examples that has no opinion is not mentioned."""
    aspects = {one["aspect"] for example in examples for one in example["opinions"] if not one["span"]}
    for example in examples:
        if example["absent"] == [_EVERY_OTHER]:
            example["absent"] = sorted(aspects - {one["aspect"] for one in example["opinions"]})


def read_examples(path: Path) -> list[Example]:
    """A user's own file, at the level at which it is labelled, with categories as it spells them."""
    reviews = read_xml(path)
    if any(review.opinions for review in reviews):
        level = "review"
    else:
        level = "sentence" if any(one.categories for review in reviews for one in review.sentences) else "term"
    examples = to_examples(reviews, level, subject=None)
    mark_absent(examples)
    return examples
