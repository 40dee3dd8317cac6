"""The bundle's entry point."""

import multiprocessing

from workbench.cli.main import main

# Python's helper processes start by running the bundle again.
multiprocessing.freeze_support()
main()
