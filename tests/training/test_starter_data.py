"""What the starter learns from."""

import re
from random import Random

import pytest

from modeling_heat import load
from modeling_heat.data.corpora import CORPORA, load_corpus
from modeling_heat.data.examples import opinion
from modeling_heat.data.labelled import TableOptions, read_labelled
from modeling_heat.training.augmentation import Vocabulary
from modeling_heat.training.distillation import student_texts, taught_texts, teach
from modeling_heat.training.union import TRAINED_ON, load_union, merge_copies

from ..support import TERMS, needs_corpora


def keys(examples):
    return {"".join(filter(str.isalnum, example["text"].casefold())) for example in examples} - {""}


@needs_corpora
def test_no_held_out_sentence_is_in_the_union():
    union = load_union()
    train, validation = keys(union.train), keys(union.validation)
    assert len(train) == len(union.train) > 8000
    for name, corpus in CORPORA.items():
        if corpus.language == "en" and corpus.level != "review":
            data = load_corpus(name)
            assert not (train | validation) & keys(data.test), name
            assert not train & keys(data.validation), name
            assert name in TRAINED_ON or not train & keys(data.train), name


def test_overlapping_aspects_are_not_taken_as_absent():
    first = {"id": "a", "group": "a", "text": "Rude waiter.", "opinions": [opinion("staff", "negative")]}
    copy = {**first, "text": "rude waiter!", "opinions": [], "absent": ["food"]}
    (merged,) = merge_copies([{**first, "absent": ["service", "price"]}, copy])
    assert merged["absent"] == ["food", "price"]


def test_products_are_never_joined(trained):
    static = load(trained("static"))
    examples = [
        {"id": source, "text": f"{name} is {word}", "opinions": [opinion(name, label, {"start": 0, "end": 3})]}
        for source, words in (("rest14:1", ("moreish", "soggy")), ("lapt16:1", ("snappy", "buggy")))
        for word, label in zip(words, ("positive", "negative"), strict=True)
        for name in ("top", "rim", "end")
    ]
    vocabulary = Vocabulary(static.tokenizer, static.model.tokens.table.weight)
    made = student_texts([{**example, "absent": []} for example in examples * 9], [], vocabulary, Random(0))
    texts = [example["text"] for example in made]
    assert sum(text.count(" is ") == 2 for text in texts) > 50
    assert not any(re.search("moreish|soggy", text) and re.search("snappy|buggy", text) for text in texts)


def test_a_teacher_fills_in_categories_and_overrules_nobody(starter):
    example = {"id": "a", "text": "The waiter was rude and the soup was awful.", "absent": ["ambience"]}
    categories = ["food", "service", "ambience", "keyboard"]
    (taught,) = teach(starter, [{**example, "opinions": [opinion("food", "positive")]}], categories)
    food, service = taught["opinions"]
    assert (food["label"], service["aspect"], service["label"]) == ("positive", "service", "negative")
    assert food["scores"][2] == pytest.approx(0.5 + starter(example["text"], ["food"])[0]["scores"]["positive"] / 2)
    assert taught["absent"] == ["ambience", "keyboard"]


def test_spans_follow_their_words_through_augmentation(trained, toy_file):
    teacher, examples = load(trained("contextual")), read_labelled(toy_file, TableOptions())[:40]
    for example in examples:
        first = example["opinions"][0]
        span = first["terms"][0]
        example["opinions"].append(opinion(example["text"][span["start"] : span["end"]], first["label"], span=span))
    static = load(trained("static"))
    vocabulary = Vocabulary(static.tokenizer, static.model.tokens.table.weight)
    taught = taught_texts(teacher, teacher, examples, vocabulary, Random(0))
    texts = student_texts(*taught, vocabulary, Random(0))
    assert len({example["text"] for example in texts}) > 4 * len(examples)
    for example in texts:
        assert not {one["aspect"] for one in example["opinions"] if not one["span"]} & set(example["absent"])
        for one in example["opinions"]:
            assert one["label"] and sum(one["scores"] or [1]) == pytest.approx(1)
            for span in [one["span"]] if one["span"] else one["terms"] or []:
                assert example["text"][span["start"] : span["end"]] in {*vocabulary.words, *sum(TERMS.values(), [])}
