"""The kernel cache, as a new process meets it."""

import os
import subprocess
import sys

import pytest

RESTORE = """
import numpy as np
from workbench.models.jit import on_compile
from workbench.models.tagger.keys import KeyTable

on_compile(lambda: print("compiling"))
print(len(KeyTable(np.array([5, 7], np.uint64))))
"""


def printed(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    return set(
        subprocess.check_output([sys.executable, "-c", RESTORE], env=environment, text=True).split()
    )


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_entry_is_compiled_again_once(tmp_path, ending):
    printed(tmp_path)
    for file in tmp_path.rglob(f"*.{ending}"):
        file.write_bytes(file.read_bytes()[:40])
    assert printed(tmp_path) == {"compiling", "2"}
    assert printed(tmp_path) == {"2"}
