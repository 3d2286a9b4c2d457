"""The source files that are saved with a model."""

import ast
import json
import sys

import pytest

from modeling_heat import load
from modeling_heat.storage import remote_code

from ..support import approximately, run_python, save_statement_model, toy_rows

LIBRARIES = {
    "TOKENIZER_CODE": {"numpy", "tokenizers", "transformers"},
    "EXPORT_CODE": {"numpy", "onnxruntime", "tokenizers"},
    "CHECKPOINT_CODE": {"filelock", "huggingface_hub", "numpy", "tokenizers", "torch", "transformers"},
}

# Each copy is saved by the code that came with the one before.
STRANGER = """
import json, sys
sys.modules["modeling_heat"] = None
from transformers import AutoModel, AutoTokenizer, pipeline
texts = json.load(sys.stdin)
first = pipeline("aspect-sentiment", model="first", trust_remote_code=True)
first.save_pretrained("second")
second = pipeline("aspect-sentiment", model="second", trust_remote_code=True)
for auto in (AutoModel, AutoTokenizer):
    auto.from_pretrained("second", trust_remote_code=True).save_pretrained("third")
third = pipeline("aspect-sentiment", model="third", trust_remote_code=True)
print(json.dumps([absa.statements(texts) for absa in (first, second, third)]))
"""


@pytest.mark.parametrize("name", LIBRARIES)
def test_each_list_is_closed_under_imports(name, tmp_path):
    modules = getattr(remote_code, name)
    remote_code.copy_code(tmp_path, modules)
    files, libraries = {path.stem: path for path in tmp_path.glob("*.py")}, set()
    assert len(files) == len(set(modules)), "two modules share a file name"
    for path in files.values():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                libraries |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level:
                assert node.level == 1 and node.module in files, f"{path.name}: {ast.unparse(node)}"
            elif isinstance(node, ast.ImportFrom):
                libraries.add(node.module.partition(".")[0])
    assert libraries - sys.stdlib_module_names <= LIBRARIES[name]


@pytest.mark.slow
def test_a_stranger_reads_statements_and_saves_the_model_again(tmp_path):
    first, texts = save_statement_model(tmp_path / "first"), [row[0] for row in toy_rows(20)]
    assert json.loads((first / "config.json").read_bytes())["format_version"] == 3
    assert any(expected := load(first).statements(texts))
    done = run_python(
        "-P", "-c", STRANGER, input=json.dumps(texts), cwd=tmp_path, env={"HF_HOME": str(tmp_path / "hf")}
    )
    assert json.loads(done.stdout) == approximately([expected] * 3)
    for path in first.iterdir():
        assert path.suffix != ".py" or (tmp_path / "third" / path.name).read_bytes() == path.read_bytes()
    assert load(tmp_path / "third").statements(texts) == approximately(expected)
