import datasets
import pytest

from modeling_heat import HeatError
from modeling_heat.data.labelled import TableOptions, read_labelled
from modeling_heat.data.sources import load_training_data

from ..support import toy_rows, write_csv
from ..tables.forms import FORMATS

FIRST, SECOND = "Great soup but a rude waiter", "The bill was far too high"
LONG = [
    ["Text", "Aspect", "Label"],
    [FIRST, "food", "Positive"],
    [FIRST, "Service", "NEG"],
    [SECOND, "price", " negative "],
]
WIDE = [["review", "food", "service", "price"], [FIRST, "POS", "ｎｅｇａｔｉｖｅ", ""], [SECOND, "", "", "Negative"]]


def summary(examples):
    return [({one["aspect"]: one["label"] for one in row["opinions"]}, row["absent"]) for row in examples]


@pytest.mark.parametrize("grid", [LONG, WIDE], ids=["long", "wide"])
@pytest.mark.parametrize("name", FORMATS)
def test_long_and_wide_in_every_format(name, grid, tmp_path):
    FORMATS[name](tmp_path / name, grid)
    assert summary(read_labelled(tmp_path / name, TableOptions())) == [
        ({"food": "positive", "service": "negative"}, ["price"]),
        ({"price": "negative"}, ["food", "service"]),
    ]


def test_partial_labels_leave_unlisted_aspects_unknown(tmp_path):
    file = write_csv(tmp_path / "a.csv", [*LONG, [SECOND, "food", "none"]])
    assert [row["absent"] for row in read_labelled(file, TableOptions(partial_labels=True))] == [[], ["food"]]


def test_a_term_is_found_as_a_whole_word(tmp_path):
    rows = [["text", "aspect", "label", "term"], ["The price of the rice", "food", "neutral", "rice"]]
    (example,) = read_labelled(write_csv(tmp_path / "a.csv", rows), TableOptions())
    assert example["opinions"][0]["terms"] == [{"start": 17, "end": 21}]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([FIRST, "food", "negative"], "row 5, column 'Label' says negative.*row 2"),
        ([SECOND, "food", "postive"], "row 5, column 'Label' has 'postive'. Correct it if it means 'positive'"),
        ([SECOND, "food", ""], "row 5, column 'Label' is empty"),
        ([SECOND, "", "positive"], "row 5.*'Aspect' is empty"),
        (["", "food", "positive"], "row 5, column 'Text' is empty"),
    ],
)
def test_ambiguity_names_row_and_column(tmp_path, row, message):
    with pytest.raises(HeatError, match=message):
        read_labelled(write_csv(tmp_path / "a.csv", [*LONG, row]), TableOptions())


def test_a_dataset_repository_with_class_labels(tmp_path):
    texts, aspects, labels, _ = zip(*toy_rows(30), strict=True)
    rows = datasets.Dataset.from_dict({"text": texts, "aspect": aspects, "label": labels})
    rows.class_encode_column("label").to_parquet(tmp_path / "train.parquet")
    data = load_training_data(str(tmp_path), None, None, TableOptions())
    assert (data.labels, data.aspects) == (["negative", "neutral", "positive"], ["food", "price", "service"])
    assert len(data.train) + len(data.validation) == 30
