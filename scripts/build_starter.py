"""The same as `python -m scripts.starter.build`."""

from runpy import run_module

if __name__ == "__main__":
    run_module("starter.build", run_name="__main__")
