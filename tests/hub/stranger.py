"""Run as a script by someone without this package: stranger.py TEXT SAVE_TO REPO..."""

import json
import re
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer, pipeline

sys.modules["modeling_heat"] = None  # any import of it now fails
text, save_to, *repos = sys.argv[1:]
found = {}
for repo in repos:
    model = AutoModel.from_pretrained(repo, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(repo, trust_remote_code=True)
    absa = pipeline("aspect-sentiment", model=repo, trust_remote_code=True)
    copies = [Path(save_to, repo, name) for name in ("pipeline", "parts")]
    model.save_pretrained(copies[1])
    tokenizer.save_pretrained(copies[1])
    absa.save_pretrained(copies[0])
    pipelines = [absa, *(pipeline("aspect-sentiment", model=str(copy), trust_remote_code=True) for copy in copies)]
    found[repo] = {
        "logits": model(**tokenizer(text, "food", return_tensors="pt")).logits.tolist(),
        "results": [one(text, aspects=["food", "service"]) for one in pipelines],
    }
    card = Path(hf_hub_download(repo, "README.md")).read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", card, re.DOTALL)[1])
print(json.dumps(found))
