import datasets
import pytest

from modeling_heat import HeatError, analyze
from modeling_heat.data.labelled import TableOptions, read_labelled
from modeling_heat.data.sources import load_training_data
from modeling_heat.tables.reading import read_table

from ..support import toy_rows, write_csv
from ..tables.forms import EXPORTS, FORMATS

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


def said(name, **options):
    """Each opinion's label, and its words: span, terms and evidence."""
    return [
        (
            opinion["label"],
            *(example["text"][span["start"] : span["end"]] for span in spans(opinion)),
        )
        for example in read_labelled(EXPORTS / name, TableOptions(**options))
        for opinion in example["opinions"]
    ]


def spans(opinion):
    return filter(None, [opinion["span"], *(opinion["terms"] or []), *(opinion["evidence"] or [])])


@pytest.mark.parametrize("labels", [None, ["+", "-", "0"]])
def test_a_minus_beside_a_plus_is_a_label(labels):
    assert "".join(label for (label,) in said("sign_labels.csv", labels=labels)) == "+-0+-0+-"


def test_a_code_for_not_mentioned():
    assert [label for (label,) in said("absent_code.csv", absent_labels=["-2"])] == ["1", "-1", "-1", "1", "0"]
    with pytest.raises(HeatError, match="--absent_label"):
        said("absent_code.csv", labels=["-1", "0", "1"])


def test_setfit_counts_substrings_in_their_own_case(tmp_path):
    (example,) = read_labelled(EXPORTS / "setfit_ordinal.csv", TableOptions())
    found = [(opinion["label"], *opinion["span"].values()) for opinion in example["opinions"]]
    assert found == [("positive", 0, 6), ("negative", 40, 46)]
    rows = [["text", "span", "label", "ordinal"], ["The price of the rice", "rice", "neutral", 1]]
    (example,) = read_labelled(write_csv(tmp_path / "a.csv", rows), TableOptions())
    assert example["opinions"][0]["terms"] == [{"start": 17, "end": 21}]
    with pytest.raises(HeatError, match="the ordinal is 2, but 'rice' occurs 2 times"):
        read_labelled(write_csv(tmp_path / "a.csv", [rows[0], [*rows[1][:3], 2]]), TableOptions())


def test_research_layouts():
    assert said("aste_triplets.txt") == [
        ("positive", "noodles", "tasty"),
        ("negative", "waiter", "rude"),
        ("negative", "room", "noisy"),
    ]
    assert said("acos_quads.tsv") == [
        ("positive", "curry", "wonderful"),
        ("negative", "waiters", "slow"),
        ("negative", "bread", "stale"),
    ]
    assert said("list_in_cell.csv") == [("positive", "bed"), ("negative", "shower")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A room .####[([7], [0], 'NEG')]", "line 1 points to tokens 7 to 7"),
        ("A room .####[([1], [0], 'NEG')]\nA room .", "line 2 is not in ASTE's layout"),
        ("a room\t1,2 ROOM 2 -1,-1\t1,2 ROOM 3 0,1", "line 1 has '1,2 ROOM 3 0,1'"),
    ],
)
def test_faults_in_research_layouts_name_their_line(tmp_path, content, message):
    (tmp_path / "a.txt").write_text(content)
    with pytest.raises(HeatError, match=message):
        read_labelled(tmp_path / "a.txt", TableOptions())


def test_spellings_of_an_aspect_are_one(tmp_path):
    rows = [[f"Text {number}.", name, "positive"] for number, name in enumerate(["Café.", "cafe\u0301", "ｃａｆé"])]
    examples = read_labelled(write_csv(tmp_path / "a.csv", [LONG[0], *rows]), TableOptions())
    assert summary(examples) == [({"café": "positive"}, [])] * 3


@pytest.mark.parametrize("columns", [["title"], ["title", "review"]], ids=["one", "several"])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_the_results_of_analyze_after_editing(trained, tmp_path, suffix, columns):
    first, second = "- The soup is great, but the waiter is awful.", "The bill is poor."
    rows = [["title", "review", "label"], [first, second, "mine"], ["", "", "mine"]]
    results = tmp_path / f"out.{suffix}"
    analyze(write_csv(tmp_path / "in.csv", rows), results, model=trained("static"), text_column=columns)
    table = read_table(results)
    grid = [table.columns, *(cells for _, cells in table.rows())]
    grid[1][table.column("label")] = "Neutral"
    edited = tmp_path / f"edited.{suffix}"
    next(write for name, write in FORMATS.items() if name.endswith(suffix))(edited, grid)
    examples = read_labelled(edited, TableOptions())
    assert [(example["text"], labels) for example, (labels, _) in zip(examples, summary(examples), strict=True)] == [
        (first, {"food": "neutral", "service": "negative"}),
        (second, {"price": "negative"}),
    ][: len(columns)]
