"""The kernels that come compiled with the bundle, for no processor in particular."""

import os
import platform
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
# Plain x86-64 has neither wide registers nor fused multiply-add, on which the networks rely.
TARGET = {"NUMBA_CPU_NAME": "x86-64-v3" if _IS_X86 else "generic", "NUMBA_CPU_FEATURES": ""}
_FEATURES = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe") if _IS_X86 else ()


def use(shipped: Path) -> None:
    """Point numba at a copy in the user's cache folder, to which it can add what is missing.

    `shipped` holds one folder, whose name tells this build from others.
    """
    from llvmlite.binding import get_host_cpu_features
    from platformdirs import user_cache_path

    if "NUMBA_CACHE_DIR" in os.environ or not all(get_host_cpu_features()[f] for f in _FEATURES):
        return
    (build,) = shipped.iterdir()
    copy = user_cache_path("treebank-workbench") / build.name
    with suppress(OSError):  # The cache is unwritable, or another process made the copy first.
        if not copy.exists():
            _copy_whole(build, copy)
    if copy.exists():
        os.environ.update(TARGET, NUMBA_CACHE_DIR=str(copy))


def _copy_whole(source: Path, copy: Path) -> None:
    """Copy file by file, since `copytree` would keep a read-only bundle's permissions."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=copy.parent) as name:
        for file in source.rglob("*.nb[ic]"):
            target = Path(name, "copy", file.relative_to(source))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        Path(name, "copy").rename(copy)
