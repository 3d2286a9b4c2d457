"""The public corpora by name, with their authors and licences."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import HeatError
from . import open_corpora, transfer
from .download import corpus_file
from .examples import POLARITIES, Example, LabelledData, split_off
from .semeval import mark_absent, read_examples, read_xml, to_examples

if TYPE_CHECKING:
    from datasets import DatasetDict

VALIDATION_SHARE = 0.1
DataDir = str | os.PathLike[str] | None


class Credit(NamedTuple):
    title: str
    authors: str
    terms: str
    license: str  # as the Hub spells it


_SEMEVAL_TERMS = "reported as META-SHARE non-commercial, no redistribution (we have not seen the licence text)"
CREDITS = {
    "semeval2014": Credit("SemEval-2014 Task 4", "Pontiki et al. 2014", _SEMEVAL_TERMS, "other"),
    "semeval2015": Credit("SemEval-2015 Task 12", "Pontiki et al. 2015", _SEMEVAL_TERMS, "other"),
    "semeval2016": Credit("SemEval-2016 Task 5", "Pontiki et al. 2016", _SEMEVAL_TERMS, "other"),
    "mams": Credit("MAMS", "Jiang et al. 2019", "Apache-2.0", "apache-2.0"),
    "oats": Credit("OATS", "Chebolu et al. 2024", "no licence stated; use it for measuring only", "other"),
    "cebab": Credit("CEBaB", "Abraham et al. 2022", "CC BY 4.0", "cc-by-4.0"),
    "dmaste": Credit("DMASTE", "Xu et al. 2023", "MIT", "mit"),
    "liu": Credit(
        "Customer reviews, and pros and cons", "Hu and Liu 2004; Ganapathibhotla and Liu 2008", "CC BY 4.0", "cc-by-4.0"
    ),
    "roast": Credit("ROAST", "Chebolu et al. 2024", "Apache-2.0", "apache-2.0"),
    "tsa-md": Credit("TSA-MD", "Toledo-Ronen et al. 2022", "Apache-2.0", "apache-2.0"),
    "app-reviews": Credit("AppReview-dataset", "Nayeem", "MIT", "mit"),
    "banking": Credit("Banking77", "Casanueva et al. 2020", "CC BY 4.0", "cc-by-4.0"),
    "skytrax": Credit("Skytrax reviews", "the skytrax-reviews-dataset repository", "CC0", "cc0-1.0"),
    "mini-bar": Credit("Mini-BAR", "Wei et al. 2023", "MIT", "mit"),
    "m-absa": Credit("M-ABSA", "Wu et al. 2025", "no licence stated; use it for measuring only", "other"),
    "written": Credit("Model-written, model-labelled sentences", "this project", "Apache-2.0", "apache-2.0"),
    "fabsa": Credit("FABSA", "Kontonatsios et al. 2023", "no licence stated; use it for measuring only", "other"),
    "shoes": Credit("Shoes-ACOSI", "Peper et al. 2024", "no licence stated; use it for measuring only", "other"),
    "oposum": Credit("OpoSum", "Angelidis and Lapata 2018", "Apache-2.0", "apache-2.0"),
}


class Corpus(NamedTuple):
    folder: str
    train: str | None
    test: str | None
    subject: str | None = None  # the entity that is the reviewed thing itself, such as "restaurant"
    level: str = "sentence"
    language: str = "en"
    validation: str | None = None

    @property
    def source(self) -> str:
        return self.folder.partition("-")[0]


_REST14 = Corpus("semeval2014", "Restaurants_Train_v2.xml", "Restaurants_Test_Gold.xml")
CORPORA = {
    "rest14": _REST14,
    "rest15": Corpus("semeval2015", "ABSA-15_Restaurants_Train_Final.xml", "ABSA15_Restaurants_Test.xml", "restaurant"),
    "rest16": Corpus("semeval2016", "ABSA16_Restaurants_Train_SB1_v2.xml", "EN_REST_SB1_TEST.xml.gold", "restaurant"),
    "lapt15": Corpus("semeval2015", "ABSA-15_Laptops_Train_Data.xml", "ABSA15_Laptops_Test.xml", "laptop"),
    "lapt16": Corpus("semeval2016", "ABSA16_Laptops_Train_SB1_v2.xml", "EN_LAPT_SB1_TEST_.xml.gold", "laptop"),
    "mams": Corpus("mams-acsa", "train.xml", "test.xml", validation="val.xml"),
    "rest14-terms": _REST14._replace(level="term"),
    "lapt14-terms": Corpus("semeval2014", "Laptop_Train_v2.xml", "Laptops_Test_Gold.xml", level="term"),
    "mams-terms": Corpus("mams-atsa", "train.xml", "test.xml", level="term", validation="val.xml"),
    "rest16-sb2": Corpus(
        "semeval2016", "ABSA16_Restaurants_Train_English_SB2.xml", "EN_REST_SB2_TEST.xml.gold", "restaurant", "review"
    ),
    "lapt16-sb2": Corpus(
        "semeval2016", "ABSA16_Laptops_Train_English_SB2.xml", "EN_LAPT_SB2_TEST.xml.gold", "laptop", "review"
    ),
    "rest16-es": Corpus(
        "semeval2016", "restaurants_train_spanish.xml", "restaurants_test_spanish.xml", "restaurant", language="es"
    ),
    "phone16-zh": Corpus("semeval2016", "Chinese_phones_training.xml", "CH_PHNS_SB1_TEST_.xml", "phone", language="zh"),
    "camera16-zh": Corpus("semeval2016", "camera_training.xml", "CH_CAME_SB1_TEST_.xml", "camera", language="zh"),
    "hotel15": Corpus("semeval2015", None, "ABSA15_Hotels_Test.xml", "hotel"),
    "oats": Corpus("oats", "Amazon_FF.xml", None),
}
for _name in ("rest15", "rest16", "lapt15", "lapt16"):
    CORPORA[f"{_name}-reviews"] = CORPORA[_name]._replace(level="review")


class OtherCorpus(NamedTuple):
    """A corpus that is not in SemEval's XML format, with its reader."""

    source: str
    read: Callable[[open_corpora.Fetch], open_corpora.Splits]


OTHER_CORPORA = {
    "cebab": OtherCorpus("cebab", open_corpora.read_cebab),
    "dmaste": OtherCorpus("dmaste", open_corpora.read_dmaste),
    "dmaste-unlabelled": OtherCorpus("dmaste", open_corpora.read_unlabelled_dmaste),
    "liu": OtherCorpus("liu", open_corpora.read_liu),
    "liu-pros-cons": OtherCorpus("liu", open_corpora.read_pros_and_cons),
    "tsa-md": OtherCorpus("tsa-md", open_corpora.read_tsa_md),
    "transfer-apps": OtherCorpus("fabsa", transfer.read_apps),
    "transfer-shoes": OtherCorpus("shoes", transfer.read_shoes),
}
for _name in ("hotels", "courses", "phones"):
    OTHER_CORPORA[f"roast-{_name}"] = OtherCorpus("roast", partial(open_corpora.read_roast, kind=_name))
for _name in ("bags", "boots", "headsets", "keyboards"):
    OTHER_CORPORA[f"transfer-{_name}"] = OtherCorpus("oposum", partial(transfer.read_oposum, product=_name))


def fetcher(source: str, data_dir: DataDir) -> open_corpora.Fetch:
    credit = CREDITS[source]
    notice = f"Downloading {credit.title} ({credit.authors}). Licence: {credit.terms}."
    return lambda file: corpus_file(file, data_dir, notice)


def load_corpus(
    name: str, data_dir: DataDir = None, *, full_aspects: bool = False, binary: bool = False
) -> LabelledData:
    """A corpus, or a SemEval-format file, as lists of examples. `load_absa_dataset` describes the arguments."""
    if name.lower().endswith(".xml"):
        if not Path(name).is_file():
            raise HeatError(f"{name} does not exist. Check the path.")
        train, validation = split_off(read_examples(Path(name)), VALIDATION_SHARE)
        data = LabelledData("own data", train, validation, [], [])
    elif name.lower() in CORPORA:
        data = _read_corpus(name.lower(), data_dir, full_aspects)
    elif other := OTHER_CORPORA.get(name.lower()):
        splits = other.read(fetcher(other.source, data_dir))
        train, validation, test = (splits.get(split, []) for split in ("train", "validation", "test"))
        data = LabelledData(name.lower(), train, validation, [], [], test, [other.source], "en")
    else:
        known = ", ".join([*CORPORA, *OTHER_CORPORA])
        raise HeatError(f"Unknown dataset {name!r}. Choose one of {known}, or give an .xml file.")
    examples = data.train + data.validation + data.test
    data.aspects = sorted({one["aspect"] for example in examples for one in example["opinions"] if not one["span"]})
    data.labels = [label for label in POLARITIES if not (binary and label == "neutral")]
    if binary:
        drop_neutral(examples)
    return data


def drop_neutral(examples: list[Example]) -> None:
    for example in examples:
        example["opinions"] = [one for one in example["opinions"] if one["label"] != "neutral"]


def _read_corpus(name: str, data_dir: DataDir, full_aspects: bool) -> LabelledData:
    corpus = CORPORA[name]
    fetch = fetcher(corpus.source, data_dir)

    def read(file: str | None) -> list[Example]:
        reviews = read_xml(fetch(f"{corpus.folder}/{file}")) if file else []
        return to_examples(reviews, corpus.level, None if full_aspects else corpus.subject)

    train, validation, test = read(corpus.train), read(corpus.validation), read(corpus.test)
    mark_absent(train + validation + test)
    if not test:
        test, train = split_off(train, 0.5)
    if train and not validation:
        train, validation = split_off(train, VALIDATION_SHARE)
    return LabelledData(name, train, validation, [], [], test, [corpus.source], corpus.language)


def load_absa_dataset(
    name: str | os.PathLike[str], data_dir: DataDir = None, *, full_aspects: bool = False, binary: bool = False
) -> "DatasetDict":
    """Load a corpus as `train`, `validation` and `test`, one row for each text.

    Args:
        name: Such as `rest14`, `mams-terms` or `rest16-reviews`; or the path of a SemEval-format XML file.
        data_dir: The folder of corpora. Defaults to `$HEAT_DATA_DIR`, then to a checksummed download.
        full_aspects: Keep ENTITY#ATTRIBUTE labels instead of the paper's aspects.
        binary: Leave out neutral opinions.
    """
    from datasets import Dataset, DatasetDict, Features, List, Value  # slow to import, and inference needs none

    data = load_corpus(os.fspath(name), data_dir, full_aspects=full_aspects, binary=binary)
    text, span = Value("string"), {"start": Value("int32"), "end": Value("int32")}
    opinion = {"aspect": text, "label": text, "span": span, "terms": List(span), "evidence": List(span)}
    features = Features({"id": text, "group": text, "text": text, "opinions": List(opinion), "absent": List(text)})

    def dataset(examples: list[Example]) -> Dataset:
        columns: dict[str, list[object]] = {key: [dict(example)[key] for example in examples] for key in features}
        columns["opinions"] = [
            [{key: dict(one)[key] for key in opinion} for one in row["opinions"]] for row in examples
        ]
        return Dataset.from_dict(columns, features=features)

    return DatasetDict({split: dataset(getattr(data, split)) for split in ("train", "validation", "test")})
