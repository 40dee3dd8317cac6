"""The benchmarks are not run with the tests, so a rename could break one unnoticed."""

import ast
import importlib
from pathlib import Path

import pytest

OWN = ("workbench", "benchmarks")
FILES = sorted((Path(__file__).parents[1] / "benchmarks").glob("[!_]*.py"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_all_that_a_benchmark_imports_from_the_workbench_exists(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith(OWN):
            module = importlib.import_module(node.module)
            for name in (alias.name for alias in node.names):
                assert hasattr(module, name) or importlib.import_module(f"{node.module}.{name}")
