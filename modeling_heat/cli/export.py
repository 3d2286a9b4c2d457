"""Export a model to ONNX, and check it against PyTorch."""

from argparse import ArgumentParser, Namespace

from . import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser, runs=False)
    parser.add_argument("--output_dir", required=True)
    parser.add_argument("--quantize", action="store_true", help="store the encoder and embeddings as int8")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")


def run(args: Namespace) -> None:
    from ..hub.export import export  # needs the onnx extra

    check = export(args.model, args.output_dir, quantize=args.quantize, overwrite=args.overwrite)
    print(
        f"Wrote {args.output_dir}. Against PyTorch, {check.same_labels} of {check.compared} probe labels are the same, "
        f"and scores differ by {check.mean_difference:.1g} on average and {check.largest_difference:.1g} at most."
    )
