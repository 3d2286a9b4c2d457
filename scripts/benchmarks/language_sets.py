"""The 15 sets of reviews in 12 languages, with their categories under English names. They are for measuring only."""

import json
import re
from collections.abc import Iterator

from modeling_heat.data.corpora import DataDir, fetcher
from modeling_heat.data.examples import Example
from modeling_heat.data.transfer import labelled_example
from modeling_heat.language.detection import MEASURED_LANGUAGES

SETS = (*(f"restaurants-{code}" for code in ("es", "fr", "ru")), *(f"laptops-{code}" for code in MEASURED_LANGUAGES))
# A category belongs to the first aspect whose pattern fits it. Other categories are not asked.
ASPECTS = {
    "restaurants": {
        "price": ".*#prices",
        **{name: f"{name}#" for name in ("food", "service", "ambience", "location", "drinks")},
    },
    "laptops": {
        "price": ".*#price",
        **{name: f"{name}#" for name in ("battery", "display", "keyboard")},
        "software": "(os|software)#",
        "performance": "cpu#|laptop#operation_performance",
        "design": "laptop#design",
        "speakers and webcam": "multimedia_?devices#",
        "customer support": "support#",
    },
}
# M-ABSA's lists are not always valid Python, as some terms have bare apostrophes.
_VERDICT = re.compile(r"""["']([\w ]+#[\w ]+)["'], *["'](positive|negative|neutral)["']""", re.IGNORECASE)


def _labelled_texts(name: str, half: str, data_dir: DataDir) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    is_semeval = name.startswith("restaurants")
    source, suffix = ("semeval2016", "jsonl") if is_semeval else ("m-absa", "txt")
    content = fetcher(source, data_dir)(f"languages/{name}-{half}.{suffix}").read_text(encoding="utf-8")
    for line in content.strip().split("\n"):
        if is_semeval:
            row = json.loads(line)
            yield row["text"], [(category.replace(" ", "#"), label) for category, label, _ in row["labels"]]
        else:
            text, _, labels = line.rpartition("####")
            yield text, _VERDICT.findall(labels)


def aspects_of(name: str) -> dict[str, str]:
    return ASPECTS[name.partition("-")[0]]


def load_set(name: str, half: str, data_dir: DataDir = None) -> list[Example]:
    """`half` is dev or test."""

    def aspect(category: str) -> str | None:
        key = category.lower().replace(" ", "")
        return next((own for own, pattern in aspects_of(name).items() if re.match(pattern, key)), None)

    return [
        labelled_example(f"{name}:{number}", text, ((aspect(one), label) for one, label in own), [*aspects_of(name)])
        for number, (text, own) in enumerate(_labelled_texts(name, half, data_dir))
    ]
