"""The work folder and its edits, with no model and no browser."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from modeling_heat.app import aspects, exports
from modeling_heat.app.corrections import (
    Correction,
    CorrectionChange,
    apply_change,
    rename_in_corrections,
    saved_corrections,
)
from modeling_heat.app.folder import WorkFolder
from modeling_heat.app.proposals import split_corrections
from modeling_heat.data.labelled import TableOptions, read_labelled
from modeling_heat.errors import HeatError

from .exports import february, january


def test_a_folder_that_is_foreign_newer_or_damaged_is_refused_and_left_alone(tmp_path, folder):
    (tmp_path / "aspects.txt").write_text("mine")
    with pytest.raises(HeatError, match="holds other files"):
        WorkFolder.open(tmp_path)
    for content, message in (('{"format_version": 2, "new": 1}', "newer release"), ("{", "damaged"), ("[]", "damaged")):
        folder.work_file.write_text(content)
        with pytest.raises(HeatError, match=message):
            WorkFolder.open(folder.path)
        assert folder.work_file.read_text() == content


def test_exports_are_copied_and_their_columns_guessed(tmp_path, folder):
    exports.add_export(folder, first := january(tmp_path))
    content = first.read_bytes()
    with pytest.raises(HeatError, match="already here, as january.csv"):
        exports.add_export(folder, first)
    assert "january (2).csv, with 34 rows" in exports.add_export(folder, february(tmp_path).replace(first))
    assert folder.export("january.csv").read_bytes() == content
    guessed = {"text_column": ["review"], "date_column": "date", "rating_column": "stars", "id_column": "id"}
    assert WorkFolder.open(folder.path).read().options == guessed | {"group_by": None}


def test_removing_an_export_forgets_the_columns_that_only_it_had(tmp_path, folder):
    exports.add_export(folder, january(tmp_path))
    (other := tmp_path / "other.csv").write_text("id,comment\n1,The staff were rude to us.\n")
    assert "Choose which of its columns" in exports.add_export(folder, other)
    exports.remove_export(folder, "january.csv")
    assert {name: value for name, value in folder.read().options.items() if value} == {"id_column": "id"}
    assert [file.name for file in folder.exports.iterdir()] == ["other.csv"]


def test_the_limit_on_rows_counts_all_files(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(exports, "MAX_ROWS", 63)
    exports.add_export(folder, january(tmp_path))
    with pytest.raises(HeatError, match="february.csv would take this work past 63 rows"):
        exports.add_export(folder, february(tmp_path))
    monkeypatch.setattr(exports, "MAX_ROWS", 64)
    exports.add_export(folder, february(tmp_path))
    assert [export["row_count"] for export in folder.read().exports] == [30, 34]


def test_aspects_are_added_renamed_merged_and_dropped(folder):
    for name, words in (("price", "cost; fee"), ("bill", "invoice"), ("C# api", ""), ("junk", "")):
        aspects.add_aspect(folder, name, words)
    aspects.merge_aspects(folder, "bill", "price")
    aspects.change_aspect(folder, "price", " value\u2028for money", "bill, cost")
    aspects.drop_aspect(folder, "junk")
    assert aspects.saved_aspects(folder) == {"value for money": ["bill", "cost"], "C# api": []}
    assert folder.read().renamed == {"bill": "value for money", "price": "value for money"}


@pytest.mark.parametrize(
    "name, message",
    [
        ("PRICE", "already is"),
        ("a: b", "sign :"),
        ("a, b", "sign ,"),
        ("#1", "sign #"),
        ("?", "letter"),
        ("fee", "first"),
    ],
)
def test_a_name_that_would_be_misread_is_refused(folder, name, message):
    aspects.add_aspect(folder, "fee", "")
    aspects.change_aspect(folder, "fee", "price", "")
    with pytest.raises(HeatError, match=message):
        aspects.add_aspect(folder, name, "")
    assert aspects.saved_aspects(folder) == {"price": []}


def test_confirming_keeps_a_correction_and_train_reads_the_file(folder):
    text = '=Slow\u2028and "dear"'
    apply_change(folder, CorrectionChange(set=(Correction(text, "price", "negative"),)))
    confirmed = [Correction(f" {text} ", "Price", "positive"), *(Correction(text, name, "none") for name in "ab")]
    apply_change(folder, CorrectionChange(add=tuple(confirmed)))
    apply_change(folder, CorrectionChange(remove=(confirmed[2],)))
    (example,) = read_labelled(folder.corrections, TableOptions(partial_labels=True))
    assert (example["text"], example["absent"]) == (text, ["a"])
    assert [(said["aspect"], said["label"]) for said in example["opinions"]] == [("price", "negative")]


def test_corrections_from_several_tabs_at_once_are_all_kept(folder):
    rows = [Correction(f"Review {number}", "price", "negative") for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: apply_change(folder, CorrectionChange(set=(row,))), rows))
    assert set(saved_corrections(folder)) == set(rows)


def test_merging_aspects_loses_no_verdict(folder):
    pairs = [("negative", "none"), ("none", "positive"), ("negative", "negative"), ("negative", "positive")]
    rows = [
        Correction(str(n), *said) for n, pair in enumerate(pairs) for said in zip(("bill", "price"), pair, strict=True)
    ]
    apply_change(folder, CorrectionChange(set=tuple(rows)))
    for _ in range(2):
        rename_in_corrections(folder, {"bill": "price"})
        assert sorted((row.text, row.aspect, row.label) for row in saved_corrections(folder)) == [
            ("0", "price", "negative"),
            ("1", "price", "positive"),
            ("2", "price", "negative"),
            ("3", "bill", "negative"),
            ("3", "price", "positive"),
        ]


def test_a_held_out_review_stays_held_out_as_corrections_grow(folder):
    def split(count):
        rows = [Correction(f"Review {number}", name, "negative") for number in range(count) for name in "ab"]
        apply_change(folder, CorrectionChange(set=tuple(rows)))
        return [{row.text for row in side} for side in split_corrections(folder)]

    with pytest.raises(HeatError, match="checked 19 reviews, and teaching needs 20"):
        split(19)
    (taught, held_out), (more_taught, more_held_out) = split(40), split(400)
    assert taught < more_taught and held_out < more_held_out and not more_taught & more_held_out
    assert 80 < len(more_held_out) < 120


@pytest.mark.parametrize("files_replaced", range(4))
def test_a_stop_between_any_two_writes_leaves_a_folder_that_opens(tmp_path, folder, monkeypatch, files_replaced):
    exports.add_export(folder, january(tmp_path))
    aspects.add_aspect(folder, "price", "")
    allowed = iter(range(files_replaced))

    def replace(draft, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        os.replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(KeyboardInterrupt):
        exports.add_export(folder, february(tmp_path))
        aspects.change_aspect(folder, "price", "cost", "")
    listed = [export["name"] for export in WorkFolder.open(folder.path).read().exports]
    assert listed == ["january.csv", "february.csv"][: 1 + (files_replaced >= 2)]
    assert all(folder.export(name).read_bytes() == (tmp_path / name).read_bytes() for name in listed)
    assert aspects.saved_aspects(folder) == {"price": []}
    assert json.loads(folder.work_file.read_bytes())["format_version"] == 1
