"""Runs that meet each other, a full disk or a huge text, in processes of their own."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest
import torch
from transformers import TrainingArguments

from modeling_heat import load, train
from modeling_heat.data.request import DataRequest
from modeling_heat.storage.checkpoint import os_errors
from modeling_heat.training import budget
from modeling_heat.training.output import fingerprint
from modeling_heat.training.recipe import load_recipe
from modeling_heat.training.trainer import ExampleTrainer

from ..support import EXAMPLE, launch_two_processes, toy_rows, write_csv
from .test_run import SMALL, record, weights


def start(*arguments, **options):
    command = [sys.executable, "-m", "modeling_heat", "train", *map(str, arguments)]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, **options)


def with_a_long_text(folder, characters):
    text = ("The weather on the way there was much as it always is. " * (characters // 55)) + "The soup is awful."
    rows = [*(row[:3] for row in toy_rows(20)), (text, "food", "negative")]
    held_out = write_csv(folder / "v.csv", [("text", "aspect", "label"), *(row[:3] for row in toy_rows(5, seed=1))])
    return write_csv(folder / "long.csv", [("text", "aspect", "label"), *rows]), held_out


@pytest.mark.slow
def test_a_second_run_on_a_folder_is_refused(refusal, toy_file, tmp_path):
    flags = ["--train_file", toy_file, *SMALL, "--num_train_epochs", 2, "--output_dir", tmp_path / "model"]
    with start(*flags, "--seed", 1) as first:
        while not (tmp_path / "model" / "unfinished_run.txt").exists():
            assert first.poll() is None
            time.sleep(0.005)
        first.send_signal(signal.SIGSTOP)
        try:
            for more in (["--seed", 1], ["--seed", 2], ["--seed", 2, "--overwrite"]):
                assert "Another run is training" in refusal("train", *flags, *more)
        finally:
            first.send_signal(signal.SIGCONT)
        first.communicate()
    assert first.returncode == 0 and record(tmp_path / "model")["settings"]["seed"] == 1
    assert not list(tmp_path.rglob(".*"))


def test_a_full_disk_is_one_message_and_loses_nothing(command, toy_file, tmp_path):
    flags = ["--train_file", toy_file, *SMALL, "--num_train_epochs", 2, "--output_dir", tmp_path / "model"]
    command("train", *flags, "--seed", 1)
    earlier = weights(tmp_path / "model")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) - 1000,) * 2)

    with start(*flags, "--overwrite", preexec_fn=fill_the_disk) as process:
        said = process.communicate()[1]
    assert process.returncode == 1 and "Free some space" in said and "Traceback" not in said
    assert weights(tmp_path / "model") == earlier and not list(tmp_path.rglob("*.saving-*"))
    command("train", *flags, "--overwrite")
    assert weights(tmp_path / "model") != earlier


@pytest.mark.parametrize("part", ["optimizer", "tokenizer"])
def test_each_librarys_failed_write_is_an_os_error(toy, tmp_path, part):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="too large|written whole"), os_errors(tmp_path):
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
        try:
            if part == "optimizer":
                torch.save(torch.zeros(50_000), tmp_path / "optimizer.pt")
            else:
                toy.tokenizer.backend_tokenizer.save(str(tmp_path / "tokenizer.json"))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.slow
def test_the_starter_adapts_to_190000_characters_within_3_gb(tmp_path):
    file, held_out = with_a_long_text(tmp_path, 190_000)
    flags = ["--validation_file", held_out, "--num_train_epochs", 1, "--bf16", "false", "--output_dir", tmp_path / "m"]
    with start("--train_file", file, *flags) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and "Too long for one batch" in said
    assert usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) < 3e9


@pytest.mark.slow
def test_two_processes_agree_when_one_has_more_parts(trained, tmp_path, free_port):
    file, held_out = with_a_long_text(tmp_path, 30_000)
    flags = ["--train_file", file, "--validation_file", held_out, "--model", trained("matched")]
    launch_two_processes("train.py", *flags, "--num_train_epochs", 2, "--output_dir", tmp_path / "m", port=free_port)
    assert record(tmp_path / "m")["settings"]["world_size"] == 2


def trainer_for(absa, examples, folder):
    args = TrainingArguments(str(folder), use_cpu=True, report_to="none")
    return ExampleTrainer(absa.model, absa.tokenizer, args, examples, examples, 1e-3)


def test_a_long_text_is_learned_from_the_passage_that_mentions_its_aspect(trained, tmp_path):
    text = "The waiter is great. " * 3000 + "The soup is awful. " + "The staff is lovely. " * 3000
    file = write_csv(tmp_path / "a.csv", [("text", "aspect", "label"), (text, "food", "negative")])
    trainer = trainer_for(load(trained("static")), DataRequest.of({}).test_examples(file, "test", False), tmp_path)
    ((share, passages),) = trainer.budget.parts([0], trainer.model)
    assert 3000 in passages and share == 1
    assert trainer.collator.collate(trainer.collator.lay_out(passages))["input_ids"].numel() <= budget._STATIC.read


def test_the_parts_of_a_batch_add_up_to_its_gradient(trained, tmp_path):
    """Each text has one label here, so that a mean over texts is a mean over labels."""
    rows = list({text: (text, aspect, label) for text, aspect, label, _ in toy_rows(12)}.values())
    file = write_csv(tmp_path / "a.csv", [("text", "aspect", "label"), *rows])
    absa = load(trained("static"))
    absa.model.dropout.p = absa.model.config.static_dropout = 0
    trainer = trainer_for(absa, DataRequest.of({}).test_examples(file, "test", False), tmp_path)
    trainer.current_gradient_accumulation_steps, gradients = 1, []
    for limit in (10_000, 40):
        trainer.budget.limits[0] = limit
        absa.model.zero_grad()
        trainer.training_step(absa.model, trainer.budget(range(12)))
        gradients.append(absa.model.classifier.weight.grad.clone())
    assert len(trainer.budget.parts(range(12), absa.model)) > 2
    torch.testing.assert_close(*gradients)


def test_two_gpus_without_a_launcher_train_on_one(toy_file, tmp_path, monkeypatch, capsys):
    """The arguments count two GPUs, as they would on such a machine."""
    set_up = TrainingArguments.__post_init__

    def on_two_gpus(args):
        set_up(args)
        args._n_gpu = 2

    monkeypatch.setattr(TrainingArguments, "__post_init__", on_two_gpus)
    monkeypatch.setattr(torch.nn, "DataParallel", type("Unwanted", (), {}))
    train(toy_file, tmp_path, recipe="fast", static_vectors="random", max_steps=1)
    assert "Using one of 2 GPUs" in capsys.readouterr().err and load(tmp_path)(EXAMPLE, ["food"])


def test_a_run_with_its_labels_in_another_order_is_another_run(toy_file):
    orders = (["negative", "neutral", "positive"], ["positive", "neutral", "negative"])
    data = (DataRequest.of({"labels": order}).training_data(toy_file, None, None).data for order in orders)
    assert len({fingerprint(load_recipe("fast"), own, None) for own in data}) == 2
