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


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_entry_is_compiled_again_once(tmp_path, ending):
    def printed():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-c", RESTORE]
        return set(subprocess.check_output(command, env=environment, text=True).split())

    printed()
    for file in tmp_path.rglob(f"*.{ending}"):
        file.write_bytes(file.read_bytes()[:40])
    assert printed() == {"compiling", "2"}
    assert printed() == {"2"}
