"""The bundle is not built unless every file in it has a licence."""

import importlib
from pathlib import Path

import pytest
from PySide6 import QtCore

ROOT = Path(__file__).parents[1]


@pytest.fixture
def gather(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module("licences").gather


@pytest.fixture
def library(tmp_path, monkeypatch):
    """`library(*files)` installs a library called leaf, and returns its module."""

    def install(*files):
        site = tmp_path / "site"
        for name in ("leaf.py", "leaf-1.0.dist-info/METADATA", *files):
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_text(f"Name: leaf\nVersion: 1.0\nSummary: {name}\n")
        (site / "leaf-1.0.dist-info/RECORD").write_text("\n".join(["leaf.py", *files]))
        monkeypatch.syspath_prepend(site)
        return site / "leaf.py"

    return install


def test_each_part_gets_its_licences_and_qt_its_lgpl(gather, library, tmp_path):
    module = library("leaf-1.0.dist-info/LICENSE", "fonts/LICENSE")
    folder = tmp_path / "licences"
    gather([module, Path(QtCore.__file__), ROOT / "sample_data/urdu/raw.txt"], folder)
    listed = [line.split(":")[0] for line in (folder / "parts.txt").read_text().splitlines()]
    assert listed == ["leaf", "pyside6-essentials", "Python", "treebank-workbench"]
    assert {file.name for file in (folder / "leaf").iterdir()} == {"LICENSE", "LICENSE-2"}
    assert "LESSER GENERAL PUBLIC" in (folder / "pyside6-essentials/LGPL-3.0.txt").read_text()


def test_a_library_without_a_licence_stops_the_build(gather, library, tmp_path):
    with pytest.raises(SystemExit, match="no licence: leaf"):
        gather([library()], tmp_path / "licences")


def test_a_file_that_nobody_owns_stops_the_build(gather, tmp_path):
    with pytest.raises(SystemExit, match=r"(?s)not known.*libstray\.so"):
        gather([tmp_path / "libstray.so"], tmp_path / "licences")
