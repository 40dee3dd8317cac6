"""A file that is parsed as a stream comes out as if parsed in one go."""

import subprocess
import sys
from pathlib import Path

import pytest

from workbench.assets import asset
from workbench.errors import FileFaults
from workbench.learning.parsing import parse_file
from workbench.models.recipe import Recipe
from workbench.models.storage import save_model
from workbench.models.training import train
from workbench.project.exchange.source import InputFile
from workbench.treebank import gold
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def stored(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("parsing") / "model"
    save_model(model, path)
    return path


@pytest.fixture
def many(trees):
    """Several chunks' worth: learnt and new sentences, and only the last without tags."""
    new = conllu.read(asset("sample_data/english/dev.conllu"))
    copies = 1 + 5000 // sum(len(tree.words) for tree in trees + new)
    return [tree.unparsed() for tree in (trees + new) * copies] + [new[0].unparsed(False)]


def command(stored, source, output):
    return [sys.executable, "-m", "workbench", "parse", stored, source, "-o", output]


def in_process(stored, source, output):
    parse_file(
        stored, InputFile(source), output, keep_heads=False, retag=False, compiling=lambda: None
    )


def test_the_command_writes_the_trees_that_the_editor_would_show(model, stored, many, tmp_path):
    source, output = tmp_path / "in.conllu", tmp_path / "out.conllu"
    conllu.write(source, many)
    subprocess.run(command(stored, source, output), cwd=ROOT, check=True)
    expected = model.parse(many)
    for tree in expected:
        gold.mark_learnt(tree, model.has_learnt(tree))
        gold.mark_parsed(tree)
    assert {gold.was_learnt(tree) for tree in expected} == {True, False}
    assert output.read_text("utf-8").split("\n") == conllu.dumps(expected).split("\n")


def test_declared_columns_hold_in_every_chunk(stored, tmp_path):
    text = "# global.columns = ID FORM UPOS NE\n" + "1\tCats\tNOUN\tB\n2\tsleep\tVERB\tO\n\n" * 1500
    (tmp_path / "in.conllup").write_text(text, "utf-8")
    in_process(stored, tmp_path / "in.conllup", tmp_path / "out")
    parsed = conllu.read(tmp_path / "out")
    assert (tmp_path / "out").read_text("utf-8").count("global.columns") == 1
    assert len(parsed) == 1500
    assert all(tree.is_tree and tree.words[0].extra == ("B",) for tree in parsed)


def test_faults_all_over_the_file_are_named_in_order_and_nothing_is_written(stored, many, tmp_path):
    lines = conllu.dumps(many).split("\n")
    places = [place for place, line in enumerate(lines) if line.startswith("2\t")]
    spoilt = [places[0], places[len(places) // 2], places[-1]]
    for place in spoilt:
        lines[place] += "\textra"
    (tmp_path / "in.conllu").write_text("\n".join(lines), "utf-8")
    with pytest.raises(FileFaults) as raised:
        in_process(stored, tmp_path / "in.conllu", tmp_path / "out")
    assert [fault.line for fault in raised.value.faults] == [place + 1 for place in spoilt]
    assert not (tmp_path / "out").exists()


def test_a_late_wrong_byte_is_named_without_a_traceback(stored, many, tmp_path):
    source, text = tmp_path / "in.conllu", conllu.dumps(many).encode()
    source.write_bytes(text + b"# \xff\n")
    done = subprocess.run(command(stored, source, tmp_path / "out"), cwd=ROOT, capture_output=True)
    assert done.returncode == 1 and b"Traceback" not in done.stderr
    assert b"line %d: this is not UTF-8" % (text.count(b"\n") + 1) in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/stdin")
def test_trees_from_a_pipe_are_parsed_like_those_of_a_file(stored, many, tmp_path):
    source = tmp_path / "in.conllu"
    conllu.write(source, many[:20])
    in_process(stored, source, tmp_path / "from file")
    piped = command(stored, "/dev/stdin", tmp_path / "from pipe")
    subprocess.run(piped, cwd=ROOT, input=source.read_bytes(), check=True)
    assert (tmp_path / "from pipe").read_bytes() == (tmp_path / "from file").read_bytes()


@pytest.mark.parametrize("keep_heads", [False, True])
def test_the_committee_finds_the_same_trees_without_confidences(trees, keep_heads):
    committee = train(Recipe(settings={"jackknife": False, "network_epochs": 3}), trees)
    given = trees + conllu.read(asset("sample_data/english/dev.conllu"))
    for tree in given:
        for word in tree.words[1:]:
            word.head, word.deprel = None, "_"
    rated = conllu.dumps(committee.parse(given, keep_heads))
    together = committee.parse_in_place(map(Sentence.copy, given), keep_heads, rated=False)
    assert conllu.dumps(together) == rated
    # Alone, a clear sentence leaves the later voters nothing to do.
    clear = Sentence([Word("Yes", upos="INTJ")])
    assert next(committee.parse_in_place([clear], rated=False)).is_tree
