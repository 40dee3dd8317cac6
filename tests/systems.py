"""Marks for the tests of what can happen on some systems only."""

import sys

import pytest

moves_open_files = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows lets nobody move, delete or replace an open project"
)
only_on_windows = pytest.mark.skipif(
    sys.platform != "win32", reason="only Windows protects a file that is open"
)
