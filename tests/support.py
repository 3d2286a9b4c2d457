"""Toy reviews, tiny models and ways to run the command, all made offline."""

import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer, SentencePieceUnigramTokenizer, processors
from transformers import AutoConfig, AutoModel, TokenizersBackend

from modeling_heat import AspectSentimentPipeline, HeatConfig, HeatModel, HeatTokenizer
from modeling_heat.training.vectors import word_tokenizer

ROOT = Path(__file__).parents[1]
EXAMPLE = "The tastes are great, but the service is dreadful."
TERMS = {"food": ["soup", "pasta", "tastes", "bread"], "service": ["waiter", "service", "staff"], "price": ["bill"]}
OPINIONS = {
    "positive": ["great", "lovely", "superb"],
    "negative": ["dreadful", "awful", "poor"],
    "neutral": ["average"],
}
WORDS = [*sum(TERMS.values(), []), *sum(OPINIONS.values(), []), *TERMS, "the", "is", "are", "but", "and", ",", "."]

needs_corpora = pytest.mark.skipif(not os.environ.get("HEAT_DATA_DIR"), reason="HEAT_DATA_DIR names no corpora")


def toy_rows(count, seed=0):
    """Rows of (text, aspect, label, term) for `count` different sentences about one or two aspects."""
    random, texts = Random(seed), {}
    while len(texts) < count:
        parts = [
            (aspect, random.choice(list(OPINIONS)), random.choice(TERMS[aspect]))
            for aspect in random.sample(list(TERMS), random.choice([1, 2, 2]))
        ]
        clauses = [f"the {term} is {random.choice(OPINIONS[label])}" for _, label, term in parts]
        texts[random.choice([", but ", " and "]).join(clauses).capitalize() + "."] = parts
    return [(text, *part) for text, parts in texts.items() for part in parts]


def write_csv(path, rows, **options):
    with path.open("w", encoding=options.pop("encoding", "utf-8"), newline="") as file:
        csv.writer(file, **options).writerows(rows)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tiny_encoder_config(family="bert", vocab_size=40, pad_token_id=0):
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    return AutoConfig.for_model(
        family, vocab_size=vocab_size, pad_token_id=pad_token_id, max_position_embeddings=66, **sizes
    )


def save_tiny_encoder(folder, family):
    """A stand-in for a Hub encoder, with its family's kind of tokenizer: words, byte pairs or unigrams."""
    if family == "bert":
        tokenizer = word_tokenizer(WORDS)
    else:
        special = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
        trained = ByteLevelBPETokenizer(trim_offsets=True) if family == "roberta" else SentencePieceUnigramTokenizer()
        options = {} if family == "roberta" else {"unk_token": "<unk>"}
        texts = [row[0] for row in toy_rows(100)] + ["味道很好，但是服务太慢了。"]
        trained.train_from_iterator(texts, 330, special_tokens=[*special.values()], show_progress=False, **options)
        trained.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
        tokenizer = TokenizersBackend(tokenizer_object=trained._tokenizer, **special)
    torch.manual_seed(0)
    AutoModel.from_config(tiny_encoder_config(family, len(tokenizer), tokenizer.pad_token_id)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def random_model(seed=0, **settings):
    torch.manual_seed(seed)
    defaults = {"vocab_size": 40, "static_size": 6, "hidden_size": 4, "initializer_range": 0.8}
    return HeatModel(HeatConfig(**{**defaults, **settings})).eval()


def approximately(value, tolerance=1e-4):
    """`value`, however nested, with its floats compared within `tolerance`."""
    if isinstance(value, dict):
        return {key: approximately(item, tolerance) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item, tolerance) for item in value]
    return pytest.approx(value, abs=tolerance) if isinstance(value, float) else value


def run_python(*arguments, env=None, **options):
    environment = {**os.environ, "OMP_NUM_THREADS": "1", **(env or {})}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr[-4000:]
    return done


def launch_two_processes(script, *arguments, port):
    flags = ["--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    env = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "CUDA_VISIBLE_DEVICES": ""}
    return run_python("-m", "accelerate.commands.launch", *flags, ROOT / "scripts" / script, *arguments, env=env)


def kill_when(condition, *arguments):
    """Start `heat-absa`, and kill it without warning as soon as `condition()` holds."""
    command = [sys.executable, "-m", "modeling_heat", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env={**os.environ, "OMP_NUM_THREADS": "1"}) as process:
        while not condition():
            assert process.poll() is None, "it ended before it could be killed"
            time.sleep(0.005)
        process.kill()


def save_statement_model(folder):
    """A random model of format 3, which extracts opinions and reads statements."""
    tokenizer = HeatTokenizer.wrap(word_tokenizer(WORDS), aspect_hints={})
    encoder = {"encoder_config": tiny_encoder_config(), "static_size": 0, "max_passage_tokens": 64}
    heads = dict.fromkeys(("detects_mentions", "tags_terms", "extracts_opinions"), True) | {"statement_size": 8}
    model = random_model(aspect_attention="matched", aspect_encoding="encoder", aspects=[*TERMS], **encoder, **heads)
    AspectSentimentPipeline(model, tokenizer, device="cpu").save_pretrained(folder)
    return folder
