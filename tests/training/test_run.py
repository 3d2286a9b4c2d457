import json
import os
from unittest import mock

import pytest
from safetensors.torch import load_file

from modeling_heat import load
from modeling_heat.storage.folders import STARTER
from modeling_heat.training.trainer import ExampleTrainer

from ..support import EXAMPLE, kill_when, launch_two_processes, needs_corpora, read_csv, toy_rows, write_csv

SMALL = ["--recipe", "fast", "--static_vectors", "random", "--set", "hidden_size=8", "--set", "projection_size=8"]


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def record(folder):
    return json.loads((folder / "training_run.json").read_bytes())


@pytest.fixture
def small(toy_file):
    return ["train", "--train_file", toy_file, *SMALL]


@pytest.mark.slow
def test_a_killed_run_goes_on_to_the_same_weights(command, small, tmp_path):
    flags = [*small, "--num-train-epochs", 5, "--output_dir"]
    command(*flags, tmp_path / "whole")
    checkpoints = set()

    def saves_second_epoch():
        checkpoints.update((tmp_path / "cut").glob("checkpoint-*"))
        return len(checkpoints) > 1

    kill_when(saves_second_epoch, *flags, tmp_path / "cut")
    assert not (tmp_path / "cut" / "config.json").exists()
    assert "Going on from" in command(*flags, tmp_path / "cut").err
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert sorted(os.listdir(tmp_path / "cut")) == sorted(os.listdir(tmp_path / "whole"))
    assert not any(path.is_dir() or path.name.startswith((".", "unfinished")) for path in (tmp_path / "cut").iterdir())


def test_a_model_is_replaced_only_when_asked(command, refusal, small, tmp_path):
    flags = [*small, "--max_steps", 2, "--output_dir", tmp_path]
    command(*flags)
    first = weights(tmp_path)
    assert "--overwrite" in refusal(*flags, "--seed", 1) and weights(tmp_path) == first
    command(*flags, "--seed", 1, "--overwrite")
    assert weights(tmp_path) != first


@pytest.mark.parametrize("name", ["losses.py", "checkpoint-500/model.safetensors"])
def test_the_users_own_files_are_not_replaced_unasked(refusal, small, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert "--overwrite" in refusal(*small, "--output_dir", tmp_path) and (tmp_path / name).read_text() == "mine"


def test_overwrite_replaces_a_module_of_the_same_name(command, small, tmp_path):
    (tmp_path / "settings.py").write_text("mine")
    command(*small, "--output_dir", tmp_path, "--overwrite")
    assert "class ModelSettings" in (tmp_path / "settings.py").read_text()


def test_the_best_epoch_is_kept(command, small, tmp_path):
    """With "best" turned upside down, the kept epoch is not the last."""
    flags = ["--metric_for_best_model", "accuracy", "--greater_is_better", "false", "--learning_rate", 0.03]
    log = command(*small, *flags, "--num_train_epochs", 9, "--output_dir", tmp_path).err
    seen = [float(part.split("'")[0]) for part in log.split("'eval_accuracy': '")[1:]]
    assert record(tmp_path)["scores"]["validation"]["accuracy"] == pytest.approx(min(seen), abs=1e-3)
    assert min(seen) < seen[-1]


@pytest.mark.slow
def test_two_processes_count_each_row_once_and_write_one_model(small, tmp_path, free_port):
    validation = write_csv(tmp_path / "v.csv", [("text", "aspect", "label", "term"), *toy_rows(7, seed=1)])
    flags = [*small[1:], "--validation_file", validation, "--num_train_epochs", 2, "--output_dir", tmp_path / "model"]
    done = launch_two_processes("train.py", *flags, port=free_port)
    run = record(tmp_path / "model")
    assert run["settings"]["world_size"] == 2
    assert run["scores"]["validation"]["opinions"] == len(read_csv(validation))
    assert done.stdout.count("Saved the model") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "v.csv"]
    assert len(load(tmp_path / "model")(EXAMPLE, ["food"])) == 1


def test_adapting_takes_new_aspects_and_labels(command, trained, tmp_path):
    renamed = {"positive": "Happy", "negative": "angry", "neutral": "calm"}
    rows = [(text, f"our {aspect}", renamed[label]) for text, aspect, label, _ in toy_rows(150, seed=2)]
    file = write_csv(tmp_path / "own.csv", [("text", "aspect", "label"), *rows])
    flags = ["--model", trained("static"), "--learning_rate", 0.02, "--output_dir", tmp_path / "own"]
    shown = command("train", "--train_file", file, *flags).out
    assert "validation, before" in shown and "validation, after" in shown
    results = load(tmp_path / "own")(EXAMPLE)
    assert {one["aspect"]: one["label"] for one in results} == {"our food": "happy", "our service": "angry"}


def test_adapting_without_terms_keeps_them(command, trained, tmp_path):
    file = write_csv(tmp_path / "own.csv", [("text", "aspect", "label"), *(row[:3] for row in toy_rows(150, seed=2))])
    flags = ["--model", trained("static"), "--learning_rate", 0.02, "--eval_strategy", "no"]
    with mock.patch("modeling_heat.training.run.ExampleTrainer", wraps=ExampleTrainer) as trainer:
        command("train", "--train_file", file, *flags, "--output_dir", tmp_path / "own")
    assert all(one["terms"] for example in trainer.call_args.args[3] for one in example["opinions"])
    rows = toy_rows(100, seed=9)
    items = [{"text": text, "aspects": [aspect]} for text, aspect, _, _ in rows]
    found = [[term["text"] for term in one["terms"]] for (one,) in load(tmp_path / "own")(items, mention_threshold=0)]
    assert sum(terms == [row[3]] for terms, row in zip(found, rows, strict=True)) >= 0.95 * len(rows)


def test_the_starter_by_name_is_recorded_as_the_starter(command, tmp_path):
    file = write_csv(tmp_path / "own.csv", [("text", "aspect", "label"), *(row[:3] for row in toy_rows(20))])
    flags = ["--model", "starter", "--max_steps", 1, "--eval_strategy", "no", "--save_strategy", "no"]
    command("train", "--train_file", file, *flags, "--output_dir", tmp_path / "own")
    assert record(tmp_path / "own")["adapted_from"] == "the heat-absa starter"
    assert record(tmp_path / "own")["base_models"] == record(STARTER)["base_models"]


@needs_corpora
@pytest.mark.parametrize("dataset", ["rest15-reviews", "rest14-terms", "phone16-zh"])
def test_corpora_of_each_kind_train(command, dataset, tmp_path):
    command("train", "--dataset", dataset, *SMALL, "--max_steps", 3, "--skip_test", "--output_dir", tmp_path)
    assert record(tmp_path)["scores"].keys() == {"validation"} and record(tmp_path)["adapted_from"] is None
    assert all(value.isfinite().all() for value in load_file(tmp_path / "model.safetensors").values())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "quick"], "Unknown recipe 'quick'. Choose one of"),
        (["--set", "hiden_size=3"], "Did you mean hidden_size?"),
        (["--label_smoothing_factor", "0.1"], "joint loss"),
        (["--labels", "positive,negative"], "unknown label 'neutral'. Use one of positive, negative"),
        (["--learning_rate", "-1"], "learning_rate is -1.0; expected"),
        (["--metric_for_best_model", "f1"], "Choose from loss, accuracy"),
        (["--report_to", "wandb"], "wandb, which is not installed"),
        (["--resume_from_checkpoint", "nowhere"], "not a whole checkpoint"),
        (["--encoder_layers", "2"], "Leave it out, or give --encoder"),
        (["--private"], "Add --push_to_hub"),
    ],
)
def test_mistakes_are_named(refusal, small, tmp_path, flags, message):
    assert message in refusal(*small, *flags, "--output_dir", tmp_path)
