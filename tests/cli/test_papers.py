"""Every command on the manual's page about the papers, on the English sample."""

import re
import shlex

from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.treebank.io import conllu

SMALLER = {
    "bootstrap": ["--iterations=1"],
    "classifiers": ["--classifier=id3", "--features=pos"],
    "crossval": ["--folds=2"],
}
SAVED = re.compile(r"\w[\w-]*\.(pdf|csv|tex|html|arff|txt|conllu)")


def test_every_command_works_and_saves_what_it_names(trees, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = {"train": trees[:12], "dev": trees[12:16], "test": trees[16:20], "all": trees[:20]}
    for name, part in (parts | {"answers": trees[20:]}).items():
        conllu.write(tmp_path / f"{name}.conllu", part)
    (tmp_path / "tweets.txt").write_text("\n".join(t.text for t in trees[20:]), encoding="utf-8")
    page = asset("docs/papers.md").read_text(encoding="utf-8")
    setup = re.findall(r"^workbench (.*)", page, re.MULTILINE)
    setup += [line.replace("paper.", "silver.") for line in setup]
    commands = re.findall(r"`workbench ([^`]*)`", page)
    assert len(commands) > 20
    for line in setup + commands:
        words = shlex.split(line)
        arguments = words + SMALLER.get(words[0], [])
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
        assert all((tmp_path / word).stat().st_size for word in filter(SAVED.fullmatch, words))
