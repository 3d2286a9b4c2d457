"""The `heat-absa` command. Each subcommand is a thin shell over a function."""

import argparse
import atexit
import errno
import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import HeatError
from ..hub.import_hook import when_transformers_is_imported

# Each command is the module of the same name, which is imported only when that command runs.
_COMMANDS = {
    "predict": "Judge one text, and show the words behind each verdict.",
    "extract": "List the opinions in one text, with no aspect named.",
    "statements": "List the problems, requests and praise in one text.",
    "themes": "List the problems, requests and praise that several reviews share.",
    "discover": "Find the aspects that a file's reviews speak of.",
    "analyze": "Judge a spreadsheet of reviews, and report what customers say.",
    "app": "Do the whole job in a browser: add exports, read the report, correct it.",
    "serve": "Answer over HTTP, with a page on which to try a review.",
    "train": "Train on a corpus, or adapt a model to your own labels.",
    "evaluate": "Score a model on a corpus or on a labelled file.",
    "export": "Export a model to ONNX, and check it against PyTorch.",
    "push": "Upload a model to the Hugging Face Hub.",
}


def _version() -> str:
    from importlib.metadata import version

    return version("heat-absa")


def _quieten_transformers() -> None:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()


def _underscored(argument: str) -> str:
    """`--output-dir=x-y` as `--output_dir=x-y`."""
    return re.sub(r"^--([a-z][\w-]*)(?==|$)", lambda match: "--" + match[1].replace("-", "_"), argument)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    flags_end = arguments.index("--") if "--" in arguments else len(arguments)
    arguments[:flags_end] = map(_underscored, arguments[:flags_end])
    parser = argparse.ArgumentParser(prog="heat-absa", description="Aspect-level sentiment analysis with HEAT.")
    parser.add_argument("--version", action="version", version=_version() if "--version" in arguments else "")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if arguments[:1] == [name]:
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args, unknown = parser.parse_known_args(arguments)
    if unknown and args.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}. See heat-absa {args.command} --help")
    args.training_flags = unknown

    atexit.register(gc.freeze)  # a last search for garbage would only delay the exit
    when_transformers_is_imported(_quieten_transformers)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    resumes = " Run the same command again to go on." if args.command in ("train", "analyze") else ""
    try:
        args.run(args)
    except BrokenPipeError:  # such as `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (HeatError, OSError) as error:
        full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        print(f"heat-absa: {error}" + (f". Free some space.{resumes}" if full else ""), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"\nheat-absa: stopped.{resumes}", file=sys.stderr)
        return 130
    return 0
