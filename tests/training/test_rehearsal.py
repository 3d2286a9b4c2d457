from collections import Counter

import pytest

from modeling_heat import HeatError, evaluate, load, train
from modeling_heat.data.examples import opinion
from modeling_heat.data.request import DataRequest
from modeling_heat.training.collator import Collator
from modeling_heat.training.rehearsal import Rehearsal, label_shift
from modeling_heat.training.reminders import with_own_terms

from ..support import EXAMPLE, toy_rows, write_csv


def example(*opinions):
    return {"id": "1", "group": "1", "text": EXAMPLE, "opinions": list(opinions), "absent": ["price"]}


def test_data_with_terms_of_its_own_is_left_alone(toy):
    examples = [example(opinion("food", "positive", terms=[{"start": 4, "end": 10}]), opinion("service", "negative"))]
    assert with_own_terms(toy, examples) == examples


def test_only_unmarked_terms_are_filled_in(toy):
    examples = [example(), example(opinion("food", "positive"), opinion("service", "negative", terms=[]))]
    silent, filled = with_own_terms(toy, examples)
    assert silent == examples[0] and filled["absent"] == ["price"]
    assert [[EXAMPLE[term["start"] : term["end"]] for term in one["terms"]] for one in filled["opinions"]] == [
        ["tastes"],
        [],
    ]
    assert examples[1]["opinions"][0]["terms"] is None


def labelled(folder, rows):
    return write_csv(folder / "own.csv", [("text", "aspect", "label"), *(row[:3] for row in rows)])


def complaints(count):
    """Texts whose every opinion is negative, and one of praise."""
    rows = toy_rows(900, seed=3)
    mixed = {text for text, _, label, _ in rows if label != "negative"}
    return [row for row in rows if row[0] not in mixed][:count] + [("The soup is great.", "food", "positive")]


def test_complaints_alone_leave_the_other_verdicts_and_labels(command, trained, toy_file, tmp_path):
    flags = ["--model", trained("static"), "--eval_strategy", "no", "--save_strategy", "no"]
    shown = command(
        "train", "--train_file", labelled(tmp_path, complaints(120)), *flags, "--output_dir", tmp_path / "m"
    )
    assert "one-sided: 120 of 121 are negative" in shown.out and "neutral (0), positive (1)" in shown.out
    assert "recall" in shown.out and "detection F1" in shown.out and "validation, before" in shown.out
    assert load(tmp_path / "m").model.config.labels == ["negative", "neutral", "positive"]
    assert evaluate(toy_file, tmp_path / "m")["accuracy"] >= evaluate(toy_file, trained("static"))["accuracy"] - 0.03


def test_rehearsal_saves_verdicts_that_the_labels_alone_would_lose(trained, toy_file, tmp_path, monkeypatch):
    def accuracy():
        settings = {"learning_rate": 0.01, "eval_strategy": "no", "save_strategy": "no", "overwrite": True}
        run = train(labelled(tmp_path, complaints(120)), tmp_path / "m", model=trained("static"), **settings)
        return evaluate(toy_file, run.folder)["accuracy"]

    rehearsed = accuracy()
    monkeypatch.setattr(Rehearsal, "loss", lambda self, forward, inputs: forward(**inputs).loss)
    assert rehearsed > accuracy() + 0.05


def test_a_flag_gives_the_narrower_labels(trained, tmp_path):
    file = labelled(tmp_path, complaints(30))
    run = train(file, tmp_path / "m", model=trained("matched"), labels=["positive", "negative"], max_steps=1)
    assert list(load(run.folder)(EXAMPLE, ["food"], mention_threshold=0)[0]["scores"]) == ["positive", "negative"]
    assert any("only 31 labels" in warning for warning in run.warnings)


def test_one_label_can_adapt_a_model_but_not_make_one(trained, tmp_path):
    file = labelled(tmp_path, complaints(30)[:-1])
    with pytest.raises(HeatError, match="at least two"):
        train(file, tmp_path / "m", recipe="fast", static_vectors="random")
    assert len(load(train(file, tmp_path / "m", model=trained("static"), max_steps=1).folder).model.config.labels) == 3


def test_a_result_that_is_no_better_is_called_so(trained, toy_file, tmp_path):
    renamed = labelled(tmp_path, [(text, f"our {aspect}", label) for text, aspect, label, _ in toy_rows(150)])
    for file, rate, helps in ((toy_file, 1e-9, False), (renamed, 0.02, True)):
        settings = {"learning_rate": rate, "max_steps": 16, "overwrite": True}
        run = train(file, tmp_path / "m", model=trained("static"), **settings)
        assert any("no better" in warning for warning in run.warnings) != helps


def test_only_missing_or_one_sided_labels_are_explained_away():
    labels = ["negative", "neutral", "positive"]
    assert label_shift(Counter(negative=240, neutral=140, positive=620), labels).tolist() == [0, 0, 0]
    assert label_shift(Counter(negative=99, positive=60), labels).exp().tolist() == pytest.approx([1, 5 / 99.5, 1])
    expected = [1, 0.5 / 120.5, 1.5 / 120.5]
    assert label_shift(Counter(negative=120, positive=1), labels).exp().tolist() == pytest.approx(expected)


def test_rehearsal_pulls_the_opinion_tagger_back_to_its_base_and_no_further(trained, toy_file):
    base, model = load(trained("matched")), load(trained("matched")).model
    examples = DataRequest.of({}).test_examples(toy_file, "test", False)[:16]
    rehearsal, batch = Rehearsal(base, model, examples), Collator(examples, base.tokenizer, model.config)(range(16))

    def gradient():
        model.zero_grad()
        rehearsal.loss(model, batch).backward()
        return model.tagger.polarity.bias.grad, model.tagger.opinions.bias.grad

    assert all(part.abs().max() < 1e-5 for part in gradient())
    model.tagger.polarity.bias.data[0] += 1
    model.tagger.opinions.bias.data[0] -= 1
    polarity, opinions = gradient()
    assert polarity[0] > 1e-3 and opinions[0] < -1e-3
