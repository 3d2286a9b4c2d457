"""What the starter learns from, and its build."""

import json
import os
import re
from pathlib import Path
from random import Random

import pytest
from transformers import AutoModel, BertTokenizer

from modeling_heat import Predictor
from modeling_heat.analysis.candidates import COMMON_ASPECTS
from modeling_heat.data.corpora import load_corpus
from modeling_heat.hub.record import read_record
from modeling_heat.inference.onnx_backend import OnnxBackend
from modeling_heat.inference.predictor import BasePredictor
from modeling_heat.storage.folders import STARTER
from modeling_heat.training.trainer import HeatTrainer
from scripts.benchmarks.transfer_suite import DOMAINS
from scripts.starter import augmentation, build, real_text, stages
from scripts.starter.aspect_names import common_aspects
from scripts.starter.corpus import gather
from scripts.starter.domains import Domain
from scripts.starter.drawing import Drawer, Surveys
from scripts.starter.held_out import HeldOut, case_texts, sentences
from scripts.starter.own_data import FOLDER, read_line, written
from scripts.starter.scored import read_scores
from scripts.starter.translations import read_translation

from ..support import EXAMPLE, approximately, needs_corpora, tiny_encoder_config

NOTHING = HeldOut()


def key(text):
    return re.sub(r"[\W_]", "", text.casefold()) or text


def marks(text):
    return [
        (remark.aspects, remark.label, [text.text[start:end] for start, end in remark.terms + remark.phrases])
        for remark in text.remarks
    ]


@pytest.fixture(scope="module")
def domains():
    return [*written(), *written("contrasts")]


def test_the_written_sentences_are_many_and_leave_out_the_unseen_products(domains):
    texts = {text.text for domain in domains for text in domain.texts}
    assert len(domains) >= 200 and len(texts) >= 16_000
    assert not [domain.name for domain in domains if re.search("bag|boot|keyboard|head(set|phone)", domain.name)]
    cases = HeldOut(case_texts(), cases=case_texts())
    assert not [text for text in texts if text in cases]


def test_a_near_copy_of_a_case_is_held_out():
    guard = HeldOut(cases=["The pay is low."])
    assert "The wage is low" in guard and "Low pay and long shifts, sadly" not in guard


def test_every_written_line_names_its_files_aspects(domains):
    for domain in domains:
        named = {aspect for text in domain.texts for remark in text.remarks for aspect in remark.aspects}
        assert named <= {*domain.aspects, "overall"}, domain.name


def test_the_common_aspects_are_those_of_the_starters_data(domains):
    headers = [json.loads(file.read_text("utf-8").partition("\n")[0]) for file in (FOLDER / "labelled").iterdir()]
    labelled = [Domain("labelled", "", aspects, []) for aspects in headers]
    assert COMMON_ASPECTS.read_text(encoding="utf-8").splitlines() == common_aspects(domains + labelled)


@needs_corpora
@pytest.mark.slow
def test_no_measured_text_is_in_the_training_data():
    """The held-out texts are gathered again here, SemEval's and OATS' straight from every file."""
    from xml.etree import ElementTree

    root = Path(os.environ["HEAT_DATA_DIR"])
    files = [*root.glob("semeval*/*"), *root.glob("oats/*"), *root.glob("mams*/[vt][ae]*.xml")]
    held_out = {node.text for file in files for node in ElementTree.parse(file).iter("text") if node.text}
    for name in ("dmaste", *(f"transfer-{domain}" for domain in DOMAINS)):
        corpus = load_corpus(name)
        held_out |= {example["text"] for example in corpus.validation + corpus.test}
    assert len(held_out) > 40_000
    whole = {key(text) for text in held_out}
    long = {key(text) for text in held_out if len(re.findall(r"\S*\w\S*", text)) > 4}  # "Love it ! ! !" has two words

    aside = {key(text) for texts in real_text.set_aside().values() for text in texts}

    guard, reviews, random = HeldOut.collect(None), real_text.pools(), Random(0)
    gathered, surveys = gather(None, reviews, guard), Surveys(guard)
    texts = [text.text for domain in gathered for text in domain.texts]
    texts += [source.texts[row["text"]] for source in read_scores(reviews) for row in source.rows]
    assert read_record(STARTER)["texts"]["train"] == len(texts)
    for drawer in (Drawer(domain, guard, surveys) for domain in gathered if domain.texts):
        texts += [drawer.text(random).text for _ in range(50)]
    assert len(texts) > 100_000 and not (whole | aside) & set(map(key, texts))
    assert not long & {key(sentence) for text in texts for sentence in sentences(text)}


def test_a_variant_that_spells_a_held_out_text_is_never_drawn():
    lines = [read_line(line, "lamp") for line in ("+ {Nice} [lamp]", "- {Too dim}")]
    aspects = {name: [name] for name in ("lamp", "shade", "bulb")}
    domain, random = Domain("written", "lamps", aspects, lines), Random(0)
    for guard, is_drawn in ((NOTHING, True), (HeldOut(["nicelamptoodim"]), False)):
        drawer = Drawer(domain, guard, Surveys(guard))
        assert ("nicelamptoodim" in {key(drawer.text(random).text) for _ in range(300)}) == is_drawn


def test_a_line_gives_its_text_and_marks():
    text = read_line("* <~> Hi.\\n<+ lid; size> {Neat} [lid], <- none> {won't} buy <x liquid>", "mixed")
    assert (text.text, text.absent) == ("Hi.\nNeat lid, won't buy", ("liquid",))
    assert marks(text) == [(("lid", "size"), "positive", ["lid", "Neat"]), (("overall",), "negative", ["won't"])]


def test_a_translated_statement_keeps_its_originals_vector_in_any_order():
    original = read_line("* <+ lid> {Neat} [lid], <- size> {too small}", "mixed", has_statements=True)
    original = original._replace(remarks=tuple(one._replace(vector=n) for n, one in enumerate(original.remarks)))
    text = read_translation("* <- size>{小さすぎる}が、<+ lid>[蓋]は{良い}", original)
    assert marks(text) == [(("size",), "negative", ["小さすぎる"]), (("lid",), "positive", ["蓋", "良い"])]
    assert [(one.vector, one.kind) for one in text.remarks] == [(1, "problem"), (0, "praise")]


def letters(marked):
    """Without the garbled apostrophes and repeated letters that augmentation adds."""
    words = (key(re.sub("â€™|&#39;", "", words)) for words in marked if re.search(r"\w", words))
    return [re.sub(r"(.)\1+", r"\1", word) for word in words]


def test_marks_follow_their_words_through_every_rearrangement(domains):
    random, texts = Random(0), [text for domain in domains[:20] for text in domain.texts]
    for _ in range(300):
        parts = random.sample(texts, 2)
        joined = augmentation.roughened(augmentation.join(parts, random), random)
        for (_, _, before), (_, _, after) in zip(marks(parts[0]) + marks(parts[1]), marks(joined), strict=True):
            assert letters(after) == letters(before)
        assert marks(augmentation.scored("lid", "the lid", random))[0][2][0] == "the lid"


@pytest.mark.slow
def test_a_stopped_build_goes_on_and_gives_a_starter_with_its_int8_graph(domains, starter, tmp_path, monkeypatch):
    """On two domains, with a tiny encoder in the place of the pretrained one."""
    vocabulary = starter.tokenizer.get_vocab().items()
    plain = {f"[unused{row - 5}]" if 104 <= row < 999 else token: row for token, row in vocabulary}
    BertTokenizer(vocab=plain).save_pretrained(encoder := tmp_path / "encoder")
    config = tiny_encoder_config(vocab_size=len(plain))
    config.max_position_embeddings = 512
    AutoModel.from_config(config).save_pretrained(encoder)
    tiny = {"encoder": str(encoder), "frozen_layers": 0, "model": {"statement_size": 8}}
    short = {"max_steps": 2, "per_device_train_batch_size": 1, "save_steps": 1, "bf16": False}
    teacher, *student = (
        stage._replace(recipe=stage.recipe.updated(**tiny, training=short))
        for stage in (stages.TEACHER_STAGES[0], *stages.STUDENT_STAGES)
    )
    reviews = {"lounges": [f"The sofa by gate {number} was torn and nobody cleared the cups." for number in range(9)]}
    monkeypatch.setattr(stages, "STUDENT", student[0].recipe)  # its encoder gives the vectors to teach
    monkeypatch.setitem(stages.NAMES_FROM, "lounges", (domains[0].name,))
    own = [domain._replace(texts=domain.texts[:]) for domain in (domains[0], domains[-1])]
    making = build.Build(own, reviews, NOTHING, tmp_path / "work", tmp_path / "scores")
    seen, step = [], HeatTrainer.training_step

    def interrupted_once(trainer, model, inputs, *others):
        seen.append(inputs["input_ids"].tolist())
        if len(seen) == 2:
            raise KeyboardInterrupt
        return step(trainer, model, inputs, *others)

    monkeypatch.setattr(HeatTrainer, "training_step", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        making.train(student[0])
    making.train(student[0])
    assert seen[2:] == [seen[1]]
    making.train(student[1])
    making.score("lounges", 6, [teacher])
    making.train(student[2])
    bundle = stages.BUNDLES["starter"]
    trained = [tmp_path / "work" / stage.name for stage in student[1:3]]
    build.store(trained, bundle, making.record(student), [], tmp_path / "starter")
    assert "6 are real reviews that a teacher network scored" in read_record(tmp_path / "starter")["method"]

    exact = Predictor.load(tmp_path / "starter")
    assert len({*exact.tokenizer.encode("👍👎👎🏽", add_special_tokens=False).ids}) == 2
    assert exact.tokenizer.encode("soooo coldStaff").ids == exact.tokenizer.encode("so cold staff").ids
    int8 = BasePredictor(exact.settings, exact.names, OnnxBackend(tmp_path / "starter/int8.onnx", 0))
    ours, theirs = (run(EXAMPLE, ["food"], mention_threshold=0)[0]["scores"] for run in (int8, exact))
    assert ours == approximately(theirs, 0.02)
