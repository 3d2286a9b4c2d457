import dataclasses
import json
import re
from argparse import ArgumentParser, Namespace

import pytest
from transformers import TrainingArguments

import modeling_heat
from modeling_heat import HeatError, Predictor, evaluate, load, train
from modeling_heat.cli.train import _refuse_misspelt, _training_settings, add_arguments
from modeling_heat.data.request import DataRequest
from modeling_heat.evaluation.scoring import score

from ..support import EXAMPLE, run_python, toy_rows, write_csv
from .test_run import SMALL, weights


def test_the_functions_do_what_the_commands_do(command, toy_file, tmp_path):
    command("train", "--train_file", toy_file, *SMALL, "--max_steps", 3, "--output_dir", tmp_path / "command")
    settings = {"recipe": "fast", "static_vectors": "random", "config": {"hidden_size": 8, "projection_size": 8}}
    run = train(toy_file, tmp_path / "function", max_steps=3, **settings)
    assert weights(run.folder) == weights(tmp_path / "command") and run.scores.keys() == {"validation"}
    shown = command("evaluate", "--model", run.folder, "--test_file", toy_file, "--json").out
    assert evaluate(toy_file, run.folder) == json.loads(shown)
    assert (modeling_heat.train, modeling_heat.evaluate) == (train, evaluate)  # no submodule has taken their names


def test_a_pipeline_and_a_predictor_score_alike(trained, toy, toy_file):
    examples = DataRequest.of({}).test_examples(toy_file, "test", False)
    assert score(toy, examples) == score(Predictor.load(trained("static")), examples)


def test_a_misspelt_option_is_refused(toy_file, tmp_path):
    with pytest.raises(HeatError, match="Did you mean num_train_epochs"):
        train(toy_file, tmp_path, num_train_epoch=1)
    with pytest.raises(HeatError, match="Unknown option 'text_col'"):
        evaluate(toy_file, text_col="text")


def test_help_and_slips_answer_without_torch(toy_file):
    slips = [["--help"], ["--text_colum", "text"], ["--text_column", "nowhere"], ["--model", "nowhere"]]
    calls = [["train", "--train_file", str(toy_file), "--seed", "1", *slip] for slip in slips]
    calls += [["evaluate", "--test_file", str(toy_file), *slip] for slip in slips] + [["push", "--help"]]
    program = f"""
import sys
from modeling_heat.cli import main
statuses = []
for call in {calls}:
    try:
        statuses.append(main(call))
    except SystemExit as stop:
        statuses.append(stop.code)
print(statuses, 'torch' in sys.modules)"""
    assert run_python("-c", program).stdout.splitlines()[-1] == "[0, 2, 1, 1, 0, 2, 1, 1, 0] False"


def test_every_training_argument_is_a_known_flag(capsys):
    def parsed(*flags):
        return _training_settings(Namespace(training_flags=list(flags)))

    with pytest.raises(SystemExit):
        parsed("--help")
    known = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
    assert {f"--{field.name}" for field in dataclasses.fields(TrainingArguments) if field.init} <= known
    add_arguments(ours := ArgumentParser())
    _refuse_misspelt(sorted(known - set(ours._option_string_actions)), ours)  # none is taken for a slip
    assert parsed("--seed=-1", "--no_remove_unused_columns") == {"seed": -1, "remove_unused_columns": False}
    with pytest.raises(SystemExit):
        parsed("--sed", "3")
    assert "--sed" in capsys.readouterr().err


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_hints_stay_with_an_adapted_model(command, trained, tmp_path, layout):
    rows = [(text, aspect, label) for text, aspect, label, _ in toy_rows(40) if aspect == "food"]
    rows = [("text", "aspect", "label"), *rows] if layout == "long" else [("text", "food"), *(row[::2] for row in rows)]
    (tmp_path / "aspects.txt").write_text("Food: soup, bread\n" + "price: bill\n" * (layout == "long"))
    flags = ["--train_file", write_csv(tmp_path / "a.csv", rows), "--max_steps", 1, "--output_dir"]
    command("train", *flags, tmp_path / "a", "--model", trained("matched"), "--aspects_file", tmp_path / "aspects.txt")
    command("train", *flags, tmp_path / "again", "--model", tmp_path / "a")

    absa = load(tmp_path / "again")
    assert absa.model.config.aspect_hints["food"] == ["soup", "bread"]
    assert load(tmp_path / "a").model.config.aspects == ["food", "price"][: 1 + (layout == "long")]
    hinted = [absa(EXAMPLE, [{"name": "food", "hints": hints}]) for hints in (["soup", "bread"], ["waiter"])]
    assert absa(EXAMPLE, ["food"]) == hinted[0] != hinted[1]
    assert absa.tokenizer.convert_tokens_to_ids("soup") in absa.tokenizer(EXAMPLE, "food")["aspect_ids"]


def test_evaluate_asks_with_hints(trained, toy_file):
    misleading = [{"name": "food", "hints": ["waiter", "staff", "bill"]}]
    assert evaluate(toy_file, trained("matched"), aspects=misleading) != evaluate(toy_file, trained("matched"))
