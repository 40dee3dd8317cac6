"""Best on an ordinary processor: python -m benchmarks.laptop [SUITE ...] [--against FOLDER]

The commands `train` and `parse` run with AVX2 alone and an empty cache of sentences. `--against`
names a checkout of another version, which is timed in the same way.
"""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import psutil

from benchmarks.common import SUITES, WORKBENCH, load, part_path, report
from workbench.models.encoder import files
from workbench.models.encoder.cache import cache_file
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu

HERE = Path(__file__).parents[1]
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
#: Version 0.2.0 asks the processor itself whether it has bfloat16, so this answers for it.
_WITHOUT_BFLOAT16 = """
import importlib.abc, importlib.machinery, runpy, sys

class Finder(importlib.abc.MetaPathFinder):
    def find_spec(self, name, *_):
        if name == "transformers":
            import torch
            torch.cpu._is_avx512_bf16_supported = lambda: False

sys.meta_path.insert(0, Finder())
runpy.run_module("workbench", run_name="__main__")
"""


def run(checkout: Path, folder: Path, *arguments: object) -> tuple[float, float]:
    """Return a command's seconds, and the most gigabytes that its processes took together."""
    from huggingface_hub.constants import HF_HOME

    command = WORKBENCH if checkout == HERE else (WORKBENCH[0], "-c", _WITHOUT_BFLOAT16)
    environment = {
        "PYTHONPATH": str(checkout),
        "XDG_CACHE_HOME": tempfile.mkdtemp(dir=folder),
        "NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR", str(cache_file().parents[1])),
        "HF_HOME": HF_HOME,
    }
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [*command, *map(str, arguments)],
        cwd=checkout,
        env=os.environ | AVX2 | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    code = None
    while code is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        # Looking more often would slow what is timed.
        with suppress(psutil.TimeoutExpired):
            code = process.wait(1)
    if code:
        raise SystemExit(f"{checkout}: `workbench {arguments[0]}` failed.")
    return time.perf_counter() - start, peak / 1e9


def measure(checkout: Path, suite: str, folder: Path) -> tuple[float, float, float]:
    """Print the figures. Return the seconds of training and of parsing, and the LAS."""
    name, model, parsed = f"{suite}, {checkout.name}", folder / "best.model", folder / "out.conllu"
    training = run(
        checkout, folder, "train", part_path(suite, "seed"), "-o", model, "--parser", "best"
    )
    parsing = run(
        checkout, folder, "parse", model, part_path(suite, "test"), "--retag", "-o", parsed
    )
    for title, (seconds, gigabytes) in {"training": training, "parsing test": parsing}.items():
        report(f"{name}: {title}", seconds, "s")
        report(f"{name}: memory in {title}", gigabytes, "GB", "< 3")
    las = score(load(suite, "test"), conllu.read(parsed)).las
    report(f"{name}: LAS from words", las, "%")
    return training[0], parsing[0], las


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("suites", nargs="*", default=SUITES)
    command.add_argument("--against", type=Path)
    options = command.parse_args()
    if files.readiness() is not files.Readiness.READY:
        print("Skipped: this needs the encoder extra and `workbench encoder download`.")
        return
    scores = []
    for suite in options.suites:
        with tempfile.TemporaryDirectory() as folder:
            *now, las = measure(HERE, suite, Path(folder))
            scores.append(las)
            if options.against:
                *before, _ = measure(options.against.resolve(), suite, Path(folder))
                for title, new, old in zip(("training", "parsing"), now, before, strict=True):
                    report(f"{suite}: share of the time of {title}", new / old, "", "0.5")
    if set(options.suites) == set(SUITES):
        report("Mean LAS from words", fmean(scores), "%", "80.5")


if __name__ == "__main__":
    main()
