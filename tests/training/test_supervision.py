"""Derived terms, joined texts and absent aspects, and what they do for the paper's network."""

import json
from random import Random

import pytest

from modeling_heat import HeatConfig, HeatError, load
from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import CharacterRange, Example, LabelledData, opinion, text_key
from modeling_heat.data.semeval import read_examples
from modeling_heat.training.recipe import load_recipe
from modeling_heat.training.run import train
from modeling_heat.training.supervision import Supervision, join_texts
from modeling_heat.training.term_links import cue_strengths, link_terms, mark_cues

from ..support import EXAMPLE, OPINIONS, TERMS, needs_corpora, random_model

EVERYTHING = Supervision(derive_terms=True, joined_texts=2, absent_aspects=4)


def clause(aspect, term, label, word, marked=True):
    """An example on one aspect, known not to mention the others."""
    text = f"The {term} is {word}."
    opinions = [opinion(aspect, label, terms=[CharacterRange(start=4, end=4 + len(term))] if marked else None)]
    return Example(id=text, group=text, text=text, opinions=opinions, absent=sorted(set(TERMS) - {aspect}))


def clauses(marked=True):
    return [
        clause(aspect, term, label, word, marked)
        for aspect, terms in TERMS.items()
        for term in terms
        for label, words in OPINIONS.items()
        for word in words
    ]


def terms_of(example):
    return {
        known["aspect"]: known["terms"] and [example["text"][span["start"] : span["end"]] for span in known["terms"]]
        for known in example["opinions"]
    }


def sentence_xml(text, terms, categories):
    """In the format of SemEval-2014, which does not say which category a term has."""
    spans = ((term, label, text.index(term)) for term, label in terms.items())
    marked = "".join(
        f'<aspectTerm term="{term}" polarity="{label}" from="{start}" to="{start + len(term)}"/>'
        for term, label, start in spans
    )
    named = "".join(f'<aspectCategory category="{name}" polarity="{label}"/>' for name, label in categories.items())
    return f'<sentence id="{text}"><text>{text}</text>{marked}{named}</sentence>'


def test_terms_are_linked_by_their_words_elsewhere_and_else_by_polarity(tmp_path):
    good, bad = "positive", "negative"
    sentences = [
        sentence_xml("Fine soup.", {"soup": good}, {"food": good}),
        sentence_xml("Fine bread.", {"bread": good}, {"food": good}),
        sentence_xml("A kind waiter.", {"waiter": good}, {"service": good}),
        sentence_xml("Good Waiter, good soup.", {"Waiter": good, "soup": good}, {"food": good, "service": good}),
        sentence_xml("Good stew, rude porter.", {"stew": good, "porter": bad}, {"food": good, "service": bad}),
        sentence_xml("Cheap, good bread.", {"bread": good}, {"price": good, "food": good}),
    ]
    (tmp_path / "own.xml").write_text(f"<sentences>{''.join(sentences)}</sentences>")
    examples = read_examples(tmp_path / "own.xml")
    assert [terms_of(example) for example in link_terms(examples)[3:]] == [
        {"food": ["soup"], "service": ["Waiter"]},
        {"food": ["stew"], "service": ["porter"]},
        {"price": [], "food": ["bread"]},
    ]
    assert terms_of(examples[3]) == {"food": None, "service": None}, "scoring must not see derived links"


def test_cue_words_stand_in_where_no_term_is_marked():
    assert [terms_of(example) for example in mark_cues(clauses(marked=False))] == list(map(terms_of, clauses()))


def test_a_cues_strength_is_the_share_of_its_texts_that_it_explains():
    """The bill is in 7 texts, all on price, and each word is doubted as if it had cued nothing in 3 more."""
    assert cue_strengths(clauses(), "price")["bill"] == pytest.approx(7 / (7 + 3), abs=0.01)


def test_no_cues_are_derived_without_texts_known_to_lack_the_aspect():
    examples = [{**example, "absent": []} for example in clauses(marked=False)]
    assert EVERYTHING.examples(examples, [], HeatConfig(aspect_attention="bernoulli"), seed=0) == examples


@pytest.mark.parametrize("seed", range(3))
def test_joined_texts_keep_each_label_with_its_term(seed):
    joined = join_texts(clauses(), 200, "en", Random(seed))
    assert len(joined) == 200
    for example in joined:
        assert sorted([*terms_of(example), *example["absent"]]) == sorted(TERMS)
        for known in example["opinions"]:
            (span,) = known["terms"]
            term, _, word, *_ = example["text"][span["start"] :].split()
            assert term in TERMS[known["aspect"]] and word.strip(",;.") in OPINIONS[known["label"]]
    agreeing = [example for example in joined if len({known["label"] for known in example["opinions"]}) == 1]
    assert 0 < len(agreeing) < 60 and not any("but" in example["text"] for example in agreeing)


def test_only_english_is_joined_with_english_words():
    assert {len(example["text"].split()) for example in join_texts(clauses(), 50, "es", Random(0))} == {8}
    assert join_texts(clauses(), 50, "en-US", Random(0)) == join_texts(clauses(), 50, "en", Random(0))


def test_a_joined_text_never_repeats_a_held_out_one():
    made = EVERYTHING.examples(clauses(), [], HeatConfig(), seed=0)
    kept = EVERYTHING.examples(clauses(), [{**made[-1], "text": made[-1]["text"].upper()}], HeatConfig(), seed=0)
    assert kept == [example for example in made if example["text"] != made[-1]["text"]]


@pytest.mark.parametrize(("attention", "asked"), [("bernoulli", {"service": [], "price": []}), ("softmax", {})])
def test_absent_aspects_are_asked_of_the_attention_that_can_mark_nothing(attention, asked):
    first = EVERYTHING.examples(clauses(), [], HeatConfig(aspect_attention=attention), seed=0)[0]
    assert terms_of(first) == {"food": ["soup"], **asked}
    assert [known["label"] for known in first["opinions"]] == ["positive"] + [None] * len(asked)


def test_other_recipes_train_on_the_examples_as_they_are():
    assert Supervision(**load_recipe("accurate").supervision).examples(clauses(), [], HeatConfig(), 0) == clauses()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"joined_text": 1}, "Did you mean joined_texts"),
        ({"joined_texts": 11}, "from 0 to 10"),
        ({"absent_aspects": "all"}, "expected a count"),
        ({"derive_terms": "no"}, "true or false"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, settings, message):
    (tmp_path / "own.json").write_text(json.dumps({"supervision": settings}))
    with pytest.raises(HeatError, match=message):
        load_recipe(str(tmp_path / "own.json"))


def test_word_dropout_zeroes_whole_tokens_in_training_alone():
    tokens = random_model(word_dropout=0.25).tokens
    input_ids = tokens.table.weight.new_ones(50, 40).long()
    whole, dropped = tokens(input_ids, input_ids), tokens.train()(input_ids, input_ids)
    is_zero = (dropped == 0).all(-1)
    assert whole.all() and is_zero.float().mean().item() == pytest.approx(0.25, abs=0.03)
    assert dropped[~is_zero].equal(whole[~is_zero])


def test_the_attentions_start_wider_and_a_saved_model_loads_as_it_was(tmp_path):
    model = random_model(initializer_range=0.1, attention_range=0.3, hidden_size=16)
    parts = (model.aspects, model.head, model.sentiment_scores, model.grus)
    widest = [max(weight.abs().max().item() for weight in part.parameters()) for part in parts]
    assert widest == pytest.approx([1, 0.3, 0.3, 0.1], rel=0.1)
    model.save_pretrained(tmp_path)
    loaded = type(model).from_pretrained(tmp_path).state_dict()
    assert all(weight.equal(loaded[name]) for name, weight in model.state_dict().items())


def test_fast_ends_on_its_last_epoch_whether_or_not_it_validates(tmp_path):
    examples = clauses()
    data = LabelledData("toy", examples[5:], examples[:5], list(OPINIONS), list(TERMS), language="en")
    for strategy in ("epoch", "no"):
        settings = {"num_train_epochs": 3, "eval_strategy": strategy, "save_strategy": strategy}
        train(data, load_recipe("fast").updated(static_vectors="random", training=settings), tmp_path / strategy)
    assert len({path.read_bytes() for path in tmp_path.glob("*/model.safetensors")}) == 1


def test_paper_tells_aspects_apart_though_no_training_text_has_two(tmp_path):
    examples = clauses()
    data = LabelledData("toy", examples[1:], examples[:1], list(OPINIONS), list(TERMS), language="en")
    quick = {"num_train_epochs": 30, "learning_rate": 0.02, "eval_strategy": "no", "save_strategy": "no"}
    train(data, load_recipe("paper").updated(static_vectors="random", training=quick), tmp_path)
    results = load(tmp_path)("The pasta is superb, but the waiter is poor.", ["food", "service"])
    assert [(result["label"], [term["text"] for term in result["terms"]]) for result in results] == [
        ("positive", ["pasta"]),
        ("negative", ["waiter"]),
    ]


@needs_corpora
def test_three_in_four_of_rest16s_links_are_found_again_when_hidden():
    def hidden(example):
        terms = [
            opinion(example["text"][span["start"] : span["end"]], known["label"], span=span)
            for known in example["opinions"]
            for span in known["terms"]
        ]
        opinions = [{**known, "terms": None} for known in example["opinions"]]
        return {**example, "opinions": opinions, "unlinked_terms": terms}

    examples = load_corpus("rest16").train
    single = [example for example in examples if len(example["opinions"]) == 1]
    several = [example for example in examples if len(example["opinions"]) > 1]
    derived = link_terms([*single, *map(hidden, several)])[len(single) :]
    matches = [
        terms_of(ours)[aspect] == terms
        for ours, theirs in zip(derived, several, strict=True)
        for aspect, terms in terms_of(theirs).items()
    ]
    assert sum(matches) >= 0.75 * len(matches) > 400


@needs_corpora
def test_rest14_gets_every_link_and_never_the_papers_example():
    data = load_corpus("rest14")
    taught = Supervision(**load_recipe("paper").supervision).examples(data.train, [], HeatConfig(language="en"), 0)
    assert all(known["terms"] is not None for example in taught for known in example["opinions"])
    assert text_key(EXAMPLE) not in {text_key(example["text"]) for example in taught}
