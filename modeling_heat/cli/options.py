"""Flags that several commands share."""

import re
from argparse import ArgumentParser, Namespace

from ..data.labelled import TableOptions
from ..loading import BACKENDS


def names(value: str) -> list[str]:
    return [name.strip() for name in re.split("[,;]", value) if name.strip()]


def add_model(parser: ArgumentParser, runs: bool = True) -> None:
    parser.add_argument("--model", help="a folder or a Hub id (default: the bundled starter)")
    if runs:
        parser.add_argument("--backend", choices=BACKENDS, help="default: onnx for an exported folder, else torch")
        parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")


def add_questions(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--aspects", type=names, action="extend", help="such as food,service (default: the model's own)"
    )
    parser.add_argument("--mention_threshold", type=float, help="the mention score that earns a label; 0 labels all")


def add_table(parser: ArgumentParser) -> None:
    parser.add_argument("--text_column", help="default: the one that clearly holds the text")
    parser.add_argument("--encoding", help="of a text file (default: detected)")
    parser.add_argument("--sheet", help="of a workbook that has several")


def add_labelled_data(parser: ArgumentParser) -> None:
    parser.add_argument("--data_dir", help="the folder of corpora (default: $HEAT_DATA_DIR, else a download)")
    parser.add_argument("--binary", action="store_true", help="leave out a corpus's neutral opinions")
    parser.add_argument("--full_aspects", action="store_true", help="keep a corpus's ENTITY#ATTRIBUTE labels")
    add_table(parser)
    parser.add_argument("--aspects", type=names, action="extend", help="the columns of a wide table that are aspects")
    parser.add_argument("--labels", type=names, action="extend", help="the labels that a table may hold, in order")
    parser.add_argument(
        "--partial_labels", action="store_true", help="an aspect not listed for a text is unknown, not unmentioned"
    )


def table_options(args: Namespace) -> TableOptions:
    return TableOptions(args.text_column, args.aspects, args.labels, args.partial_labels, args.encoding, args.sheet)
