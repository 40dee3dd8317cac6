"""Which build of PyTorch suits this computer, if any does. The facts are those of 2.13 to 2.16."""

import functools
import platform
import re
import subprocess
import sys
import sysconfig

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
#: The encoder extra downloads roughly this much, without and with the libraries for a GPU.
CPU_BYTES, GPU_BYTES = 250_000_000, 3_000_000_000
_LEAST_MACOS = (14,)
_LEAST_GLIBC = (2, 28)
#: PyPI's build for Linux has CUDA 13, which needs a card of this compute capability (Turing, 2018)
#: and this version of NVIDIA's driver.
_LEAST_CARD, _LEAST_DRIVER = (7, 5), (580,)
_SECONDS_FOR_DRIVER = 10


def obstacle() -> str:
    """Say why PyPI has no PyTorch for this computer, or return "" if it has one."""
    if sys.platform == "darwin":
        reason = _macos_obstacle()
    elif sys.platform == "win32":
        reason = _windows_obstacle()
    else:
        reason = _linux_obstacle()
    return reason and f"{reason} The other parsers work without it."


@functools.cache
def can_use_cuda() -> bool:
    """Say whether the CUDA build is worth its size. PyPI has one for Linux alone."""
    if sys.platform != "linux":
        return False
    asking = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(
            asking, capture_output=True, text=True, errors="replace", timeout=_SECONDS_FOR_DRIVER
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    # Each card has a line such as "8.6, 580.95.05". An old or broken driver prints an error.
    cards = re.findall(r"(?m)^([\d.]+), ([\d.]+)$", answer.stdout)
    return any(
        _numbers(card) >= _LEAST_CARD and _numbers(driver) >= _LEAST_DRIVER
        for card, driver in cards
    )


def _macos_obstacle() -> str:
    if platform.machine() != "arm64":
        return "PyTorch is no longer made for Intel Macs, nor for Intel programs on other Macs."
    version = platform.mac_ver()[0]
    if _numbers(version) < _LEAST_MACOS:
        return f"PyTorch needs macOS 14 (Sonoma) or later, and this Mac has macOS {version}."
    return ""


def _windows_obstacle() -> str:
    # What counts is the processor that Python was built for: Windows on Arm also runs x64 programs.
    if sysconfig.get_platform() == "win-arm64":
        return "The workbench cannot install PyTorch for Windows on Arm."
    if sysconfig.get_platform() != "win-amd64":
        return "PyTorch needs a 64-bit Windows and Python."
    return ""


def _linux_obstacle() -> str:
    if platform.machine() not in ("x86_64", "aarch64"):
        return f"PyTorch is not made for this computer's processor ({platform.machine()})."
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < _LEAST_GLIBC:
        return "PyTorch needs a Linux with glibc 2.28 or later, such as Ubuntu 20.04."
    return ""


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
