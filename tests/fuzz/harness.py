"""Runs a fuzz target under atheris: `python -m tests.fuzz.fuzz_conllu -max_total_time=60`."""

import sys
import tempfile
from pathlib import Path

import atheris


def fuzz(target, seeds):
    """Start from these texts. An input that fails is saved in the current folder."""
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        atheris.Setup([*sys.argv, "-timeout=10", corpus], target)
        atheris.Fuzz()
