"""The bundle's entry point."""

import multiprocessing
import sys
from pathlib import Path

import shipped_kernels

from workbench.__main__ import main
from workbench.interrupts import leaving_at_once

with leaving_at_once():
    shipped_kernels.use(Path(sys._MEIPASS, "kernels"))
# Python's helper processes start by running the bundle again.
multiprocessing.freeze_support()
main()
