"""Rebuild the bundled starter from the corpora. After an interruption, run it again to go on."""

import argparse
from pathlib import Path

from modeling_heat.loading import STARTER
from modeling_heat.training.starter import build_starter

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work_dir", type=Path, default=Path("runs/starter"), help="keeps each finished stage")
    parser.add_argument("--output_dir", type=Path, default=STARTER)
    args = parser.parse_args()
    build_starter(args.work_dir, args.output_dir)
