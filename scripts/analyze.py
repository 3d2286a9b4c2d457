"""`heat-absa analyze`, as a file for `accelerate launch`."""

import sys

from modeling_heat.cli import main

if __name__ == "__main__":
    sys.exit(main(["analyze", *sys.argv[1:]]))
