"""Upload a model to the Hugging Face Hub, in one commit."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..storage.folders import model_folder
from . import options

if TYPE_CHECKING:
    from ..hub.push import Pushed


def add_destination(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument("--repo_id", "--hub_model_id", required=required, help="such as your-name/your-model")
    parser.add_argument("--private", "--hub_private_repo", action="store_true", help="create a private repository")
    parser.add_argument("--revision", "--hub_revision", help="the branch to commit to (default: main)")
    parser.add_argument("--dry_run", action="store_true", help="list what would be uploaded, and contact nobody")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser, runs=False)
    add_destination(parser, required=True)


def print_pushed(pushed: "Pushed") -> None:
    for name, size in pushed.files.items():
        print(f"{size:>13,}  {name}")
    print(f"Uploaded: {pushed.url}" if pushed.url else "Dry run: nothing was uploaded.")


def run(args: Namespace) -> None:
    model_folder(args.model)  # refuse a wrong name now, before the slow import of torch
    from ..hub.push import Destination

    print_pushed(Destination(args.repo_id, args.private, args.revision, args.dry_run).upload(args.model))
