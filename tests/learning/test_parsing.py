"""A file that is parsed in pieces, comes out as if parsed in one go."""

import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from workbench.assets import asset
from workbench.errors import FileFaults
from workbench.learning.parsing import parse_file
from workbench.models.cores import CORES
from workbench.models.recipe import Recipe
from workbench.models.storage import save_model
from workbench.models.training import train
from workbench.project.exchange.source import InputFile
from workbench.treebank import gold
from workbench.treebank.io import blanks, conllu
from workbench.treebank.sentence import Sentence, Word

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def stored(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("parsing") / "model"
    save_model(model, path)
    return path


@pytest.fixture
def many(trees):
    """Several pieces' worth: learnt and new sentences, and only the last without tags."""
    new = conllu.read(asset("sample_data/english/dev.conllu"))
    copies = 1 + 5000 // sum(len(tree.words) for tree in trees + new)
    return [tree.unparsed() for tree in (trees + new) * copies] + [new[0].unparsed(False)]


def command(stored, source, output):
    return [sys.executable, "-m", "workbench", "parse", stored, source, "-o", output]


def in_process(stored, source, output):
    parse_file(stored, InputFile(source), output, False, False, lambda: None)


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


def test_without_forking_the_output_is_the_same(stored, many, tmp_path, monkeypatch):
    conllu.write(tmp_path / "in.conllu", many)
    subprocess.run(command(stored, tmp_path / "in.conllu", tmp_path / "a"), cwd=ROOT, check=True)
    monkeypatch.setattr("workbench.models.processes._may_fork", lambda: False)
    in_process(stored, tmp_path / "in.conllu", tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


CELLS = ["_", "", "0", "1", "2", "02", "99", "1-2", "1.1", "%s", "%", "é", "#", " ", "2:dep", "\r"]
CELLS += ["workbench_not_gold=tttttmm", "SpaceAfter=No", "RT", "@you", "😀", "10000000001"]
LINES = ["", " ", "#", "# text =", "#text=100%b\tsure", "# workbench_status = automatic"]
LINES += ["# origin = automatic, by the model m", "# global.columns = ID FORM UPOS"]
LINES += ["# workbench_learnt = yes", "1-2\tab" + "\t_" * 8, "1.1\tab" + "\t_" * 6 + "\t1:x\t_"]


def altered(text, draw):
    lines = text.split("\n")
    for _ in range(draw.randrange(3)):
        place, way = draw.randrange(len(lines)), draw.randrange(5)
        if way < 3:
            cells = lines[place].split("\t")
            cells[draw.randrange(len(cells))] = draw.choice(CELLS)
            lines[place] = "\t".join(cells)
        else:
            lines[place : place + way - 3] = draw.choices(LINES, k=draw.randrange(2))
    return "\n".join(lines)


def test_plain_text_gives_the_bytes_and_faults_that_sentences_give(
    model, stored, many, tmp_path, monkeypatch
):
    draw, source, output = random.Random(0), tmp_path / "in.conllu", tmp_path / "out"
    monkeypatch.setattr("workbench.models.processes._may_fork", lambda: False)
    monkeypatch.setattr("workbench.models.storage.model_from_bytes", lambda *_: model)
    short = [tree for tree in many[:-1] if len(tree.words) < 9]
    short += model.parse(short)
    plain = 0

    def outcome(reader, block):
        monkeypatch.setattr("workbench.files._BLOCK", block)
        monkeypatch.setattr(conllu, "_PIECE_CHARACTERS", block)
        with monkeypatch.context() as patch:
            patch.setattr(blanks, "read", reader)
            try:
                in_process(stored, source, output)
            except FileFaults as error:
                return error.faults
        return output.read_bytes()

    for _ in range(400):
        text = altered(conllu.dumps(draw.sample(short, 2)), draw)
        source.write_bytes(text.encode())
        plain += blanks.read(text) is not None
        whole = outcome(lambda text: None, 10_000)
        assert outcome(blanks.read, draw.choice([1, 200, 400, 10_000, 10_000])) == whole, text
    assert 100 < plain < 350


def test_a_parser_that_reads_whole_sentences_gets_them_from_plain_text(trees):
    model = train(Recipe("best-first"), trees)
    given = [tree.unparsed() for tree in trees]
    plain, _ = blanks.read(conllu.dumps(given))
    assert model.fill_blanks(plain, [b""] * len(given)).decode() == conllu.dumps(model.parse(given))


def test_declared_columns_hold_in_every_piece(stored, tmp_path):
    text = "# global.columns = ID FORM UPOS NE\n" + "1\tCats\tNOUN\tB\n2\tsleep\tVERB\tO\n\n" * 1500
    (tmp_path / "in.conllup").write_text(text, "utf-8")
    in_process(stored, tmp_path / "in.conllup", tmp_path / "out")
    parsed = conllu.read(tmp_path / "out")
    assert (tmp_path / "out").read_text("utf-8").count("global.columns") == 1
    assert len(parsed) == 1500
    assert all(tree.is_tree and tree.words[0].extra == ("B",) for tree in parsed)


def test_faults_in_all_pieces_are_named_in_order_and_nothing_is_written(stored, many, tmp_path):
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


def children_of(parent):
    count = 0
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            count += f"PPid:\t{parent}\n".encode() in status.read_bytes()
    return count


@pytest.mark.skipif(sys.platform != "linux" or CORES < 2, reason="the command would not fork")
def test_a_killed_command_leaves_no_process_behind(stored, many, tmp_path):
    running = subprocess.Popen(
        command(stored, "/dev/stdin", tmp_path / "out"),
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    with running:
        running.stdin.write(conllu.dumps(many * 2).encode())
        running.stdin.flush()
        while children_of(running.pid) < 1 and running.poll() is None:
            time.sleep(0.05)
        assert running.poll() is None
        running.kill()
        # The pipe ends only when every process that inherited it has.
        assert running.stdout.read() == b""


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
