"""The `heat-absa` command. Each subcommand is a thin shell over a function."""

import argparse
import errno
import os
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version

import transformers

from ..errors import HeatError
from . import analyze, evaluate, export, predict, push, train

_COMMANDS = {
    "predict": predict,
    "analyze": analyze,
    "train": train,
    "evaluate": evaluate,
    "export": export,
    "push": push,
}


def _underscored(argument: str) -> str:
    """`--output-dir=x-y` as `--output_dir=x-y`."""
    return re.sub(r"^--([a-z][\w-]*)(?==|$)", lambda match: "--" + match[1].replace("-", "_"), argument)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    flags_end = arguments.index("--") if "--" in arguments else len(arguments)
    arguments[:flags_end] = map(_underscored, arguments[:flags_end])
    parser = argparse.ArgumentParser(prog="heat-absa", description="Aspect-level sentiment analysis with HEAT.")
    parser.add_argument("--version", action="version", version=version("heat-absa"))
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        )
    args, unknown = parser.parse_known_args(arguments)
    if unknown and args.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}. See heat-absa {args.command} --help")
    args.training_flags = unknown

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    resumes = " Run the same command again to go on." if args.command in ("train", "analyze") else ""
    try:
        _COMMANDS[args.command].run(args)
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
