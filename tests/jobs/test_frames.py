"""`analyze_frame`, and the examples of docs/analyze.md as they are written."""

import sys

import numpy
import pandas
import pytest

from modeling_heat import HeatError, Predictor, analyze, analyze_frame, find_themes, group_themes

from ..support import ROOT, approximately, read_csv, run_python, toy_rows, write_csv
from ..test_docs import blocks
from .support import APP_REVIEWS

WITH_PANDAS, WITH_DATASETS, WITH_SPARK, THEMES_WITH_SPARK = blocks("python", "docs/analyze.md")


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor.load(trained("static"))


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


@pytest.mark.parametrize("columns", ["review", ["title", "review"]])
def test_a_frame_gives_the_rows_of_a_file_under_its_own_index(predictor, tmp_path, columns):
    texts = ["The soup is great, but the waiter is awful.", None, "The bill is poor.", " "]
    frame = pandas.DataFrame({"label": range(4), "title": "The bread is lovely.", "review": texts}, index=[*"dcca"])
    frame.to_parquet(tmp_path / "in.parquet", index=False)
    analyze(tmp_path / "in.parquet", tmp_path / "out.parquet", text_column=columns, model=predictor.folder)
    before, rows = frame.copy(), analyze_frame(frame, columns, model=predictor)
    assert records(rows) == records(pandas.read_parquet(tmp_path / "out.parquet")) and frame.equals(before)
    assert list(rows.index) == ["dcca"[number - 1] for number in rows["row"]] and len(rows) > 4


def test_types_do_not_depend_on_the_content(predictor):
    def judged(texts):
        return analyze_frame(pandas.DataFrame({"review": pandas.Series(texts, dtype=object)}), model=predictor)

    missing = judged([None, numpy.nan, pandas.NA, pandas.NaT, ""])
    assert list(missing["note"]) == ["the text is empty"] * 5
    assert missing.dtypes.equals(judged(["The soup is great."]).dtypes) and missing.dtypes.equals(judged([]).dtypes)


def test_mistakes_are_named_before_a_model_is_looked_for():
    with pytest.raises(HeatError, match="no column 'body'. Choose one of: review"):
        analyze_frame(pandas.DataFrame({"review": ["Fine."]}), "body", model="absent")
    with pytest.raises(TypeError, match="Give a pandas DataFrame"):
        analyze_frame(["Fine."], model="absent")


def test_the_pandas_example():
    exec(WITH_PANDAS, names := {})
    assert list(zip(names["rows"].index, names["rows"]["label"].fillna(""), strict=True)) == [
        ("a", "positive"),
        ("a", "negative"),
        ("b", ""),
    ]


@pytest.mark.slow
def test_datasets_in_two_processes_when_the_first_batch_mentions_nothing():
    check = """
from tests.support import approximately
expected = predictor(list(reviews["review"]), aspects=["food", "service"])
assert not any(result["label"] for results in expected[:2] for result in results) and expected[2][0]["label"]
assert list(judged["results"]) == approximately(expected)
"""
    run_python("-c", WITH_DATASETS + check, cwd=ROOT)


def test_statements_that_were_read_elsewhere_give_the_themes_of_find_themes():
    texts, predictor = [*APP_REVIEWS, "n/a"], Predictor.load()
    readings = predictor.read_fully(texts, [])
    statements, vectors = [one.statements for one in readings], [one.vectors.tolist() for one in readings]
    assert group_themes(statements, vectors) == find_themes(texts, predictor) != []
    assert group_themes([], []) == group_themes([[]], [[]]) == []
    for wrong in (vectors[1:], [[], *vectors[1:]], [None] * len(vectors)):
        with pytest.raises(HeatError, match="one vector for each statement"):
            group_themes(statements, wrong)


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("OMP_NUM_THREADS", "1")
        with SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate() as session:
            yield session


def in_two_partitions(spark, rows):
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, 2), "id string, review string")


@pytest.mark.slow
def test_spark_with_two_workers_gives_the_rows_of_analyze(spark, tmp_path):
    texts = [None] * 20 + list(dict.fromkeys(row[0] for row in toy_rows(20)))  # the first partition has no text
    rows = [(f"{number:03}", text) for number, text in enumerate(texts)]
    analyze(
        write_csv(tmp_path / "in.csv", [("id", "review"), *rows]), tmp_path / "out.csv", aspects=["food", "service"]
    )
    exec(WITH_SPARK, names := {"reviews": in_two_partitions(spark, rows)})
    found = [row.asDict() for row in names["judged"].collect()]
    expected = [
        {name: float(cell) if name == "score" and cell else cell for name, cell in row.items() if name != "row"}
        for row in read_csv(tmp_path / "out.csv")
    ]
    assert [{name: cell or "" for name, cell in row.items()} for row in found] == approximately(expected, 1e-3)


@pytest.mark.slow
def test_spark_runs_the_multilingual_model(spark):
    rows = [("1", "La sopa estaba riquísima."), ("2", "店員の態度が最悪でした。")]
    exec(WITH_SPARK.replace("load()", 'load("multilingual")'), names := {"reviews": in_two_partitions(spark, rows)})
    found = [(row.aspect, row.label) for row in names["judged"].collect()]
    assert found == [("food", "positive"), ("service", "negative")]


@pytest.mark.slow
def test_spark_with_two_workers_gives_the_themes_of_find_themes(spark):
    texts = [*APP_REVIEWS, "n/a"]
    rows = [(f"{number:03}", text) for number, text in enumerate([*texts, None])]
    exec(THEMES_WITH_SPARK, names := {"reviews": in_two_partitions(spark, rows[::-1])})
    assert names["themes"] == find_themes(texts) != []
    assert names["ids"] == [f"{number:03}" for number in names["themes"][0]["reviews"]]
