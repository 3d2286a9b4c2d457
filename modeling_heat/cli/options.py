"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import HeatError
from ..language.words import split_list
from ..storage.folders import BACKENDS
from ..tables.table import QUOTING, Layout

if TYPE_CHECKING:
    from ..hub.loading import Predictor

Options = TypeVar("Options", bound=Layout)


def names(value: str) -> list[str]:
    return split_list(value)


def add_model(parser: ArgumentParser, runs: bool = True, default: str = "starter") -> None:
    parser.add_argument("--model", help=f"a folder, a Hub id, starter or multilingual (default: {default})")
    if runs:
        parser.add_argument(
            "--backend", choices=BACKENDS, help="default: int8 for a bundled model, onnx for an export, else torch"
        )
        parser.add_argument("--device", help="such as cpu or cuda:0 (default: for torch, a GPU if there is one)")


def predictor(args: Namespace) -> "Predictor":
    from ..hub.loading import Predictor

    return Predictor.load(args.model, backend=args.backend, device=args.device)


def add_text(parser: ArgumentParser) -> None:
    parser.add_argument("text", help="the text, or - to read it from standard input")
    parser.add_argument("--heading", help="the question that the text answers, such as 'What could we improve?'")


def text(args: Namespace) -> str:
    from ..inference.questions import MAX_CHARACTERS
    from ..tables.formats.text import piped_text

    return piped_text(MAX_CHARACTERS) if args.text == "-" else args.text


def add_aspects(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--aspects", type=names, action="extend", help=purpose)
    parser.add_argument("--aspects_file", help="the same, one a line, with any hints: 'fit: size, too small'")


def aspects(args: Namespace) -> list[Any] | None:
    """What `--aspects` or `--aspects_file` asks."""
    if args.aspects_file is None:
        return args.aspects
    if args.aspects is not None:
        raise HeatError("--aspects and --aspects_file both name the aspects. Give one of them.")
    from ..tables.aspects_file import read_aspects_file

    return read_aspects_file(args.aspects_file)


def add_questions(parser: ArgumentParser) -> None:
    add_aspects(parser, "such as food,service (default: the model's own)")
    parser.add_argument("--mention_threshold", type=float, help="the mention score that earns a label; 0 labels all")


def add_table(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--text_column", action="append", help="default: the one that clearly holds the text; repeat it for several"
    )
    parser.add_argument("--encoding", help="of a text file (default: detected)")
    parser.add_argument("--sheet", help="of a workbook that has several")
    parser.add_argument("--delimiter", help="one character, tab, or none for a single column (default: detected)")
    parser.add_argument("--quoting", choices=QUOTING, help="none if quotation marks are only text")
    parser.add_argument("--header_row", type=int, help="the row of the columns' names; 0 for none (default: detected)")
    parser.add_argument("--first_row", type=int, help="the first row that holds a text (default: detected)")


def add_reviews(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input_file",
        metavar="input",
        nargs="+",
        help="one or more: CSV, TSV, xlsx, xls, ods, JSON, JSON Lines, Parquet or text, gzipped or not; - for stdin",
    )
    add_table(parser)


def add_themes(parser: ArgumentParser) -> None:
    parser.add_argument("--min_reviews", type=int, help="the fewest reviews that make a theme (default: 2 or more)")
    parser.add_argument("--saved_themes", help="a JSON file, read and updated, so that themes last from run to run")


def filled(options: type[Options], args: Namespace, **others: Any) -> Options:
    """A dataclass of options, from the flags that have its fields' names."""
    flags = {field.name: getattr(args, field.name) for field in fields(options) if hasattr(args, field.name)}
    return options(**flags | others)


def add_labelled_data(parser: ArgumentParser) -> None:
    parser.add_argument("--data_dir", help="the folder of corpora (default: $HEAT_DATA_DIR, else a download)")
    parser.add_argument("--binary", action="store_true", help="leave out a corpus's neutral opinions")
    parser.add_argument("--full_aspects", action="store_true", help="keep a corpus's ENTITY#ATTRIBUTE labels")
    add_table(parser)
    add_aspects(parser, "of a wide table, the columns that are aspects")
    parser.add_argument(
        "--labels", type=names, action="extend", help="the labels of the table, and of a model that learns from it"
    )
    parser.add_argument(
        "--absent_label", dest="absent_labels", action="append", help="a label that means not mentioned, such as -2"
    )
    parser.add_argument(
        "--partial_labels", action="store_true", help="an aspect not listed for a text is unknown, not unmentioned"
    )


def reading(args: Namespace) -> dict[str, Any]:
    """Those flags, as `train` and `evaluate` take them."""
    from ..data.request import READING_OPTIONS

    return {name: getattr(args, name) for name in READING_OPTIONS} | {"aspects": aspects(args)}
