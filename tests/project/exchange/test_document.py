from contextlib import closing

import pytest

from workbench.errors import FileFaults, WorkbenchError
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.document import ChangedOnDisk, Document
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.file.lock import ProjectInUse
from workbench.treebank.io import conllu


@pytest.fixture
def path(tmp_path, trees):
    conllu.write(tmp_path / "میری file.conllu", trees[:3])
    return tmp_path / "میری file.conllu"


def edit(document, lemma="EDITED"):
    entry = document.project.entry(document.project.ids()[1])
    entry.sentence.words[0].lemma = lemma
    document.project.commit("Edit", [entry])


@pytest.mark.parametrize(
    ("bom", "newline", "encoding"),
    [("", "\n", "utf-8"), ("\ufeff", "\r\n", "utf-8"), ("", "\r\n", "utf-16")],
)
def test_saving_changes_only_what_was_edited(path, trees, bom, newline, encoding):
    def content():
        return (bom + conllu.dumps(trees[:3]).replace("\n", newline)).encode(encoding)

    path.write_bytes(content())
    with closing(Document.open(path, encoding)) as document:
        assert not document.modified and document.project.undo() is None
        edit(document)
        assert document.modified and path.read_bytes() == content()
        document.save()
        assert not document.modified
        document.project.undo()
        assert document.modified
    trees[1].words[0].lemma = "EDITED"
    assert path.read_bytes() == content()
    assert list(path.parent.iterdir()) == [path]


def test_notes_outlast_another_programs_change_to_the_file(path, trees):
    with closing(Document.open(path)) as document:
        entry = document.project.entry(document.project.ids()[1])
        entry.note, entry.flagged = "ask Sana", True
        document.project.commit("Flag", [entry])
        document.save()
    path.write_text("1\tbroken\n")
    with pytest.raises(FileFaults):
        Document.open(path)
    conllu.write(path, trees[1:4])
    with closing(Document.open(path)) as document:
        notes = [(entry.note, entry.flagged) for entry in document.project.entries()]
        assert notes == [("ask Sana", True), ("", False), ("", False)]
        assert not document.modified


def test_unsaved_edits_come_back_unless_discarded(path, trees):
    with closing(Document.open(path)) as document:
        edit(document)
    with closing(Document.open(path)) as document:
        assert document.recovered
        assert document.project.entry(2).sentence.words[0].lemma == "EDITED"
        document.discard()
    with closing(Document.open(path)) as document:
        assert not document.recovered
        texts = [conllu.dump(entry.sentence) for entry in document.project.entries()]
        assert "".join(texts) == conllu.dumps(trees[:3])


def test_anothers_change_is_not_overwritten_unasked(path, trees):
    with closing(Document.open(path)) as document:
        edit(document)
        conllu.write(path, trees[:1])
        with pytest.raises(ChangedOnDisk):
            document.save()
        assert conllu.read(path) == trees[:1]
        document.save(overwrite=True)
        assert len(conllu.read(path)) == 3
    conllu.write(path, trees[:5])
    with closing(Document.open(path)) as document:
        assert len(document.project.ids()) == 5


def test_a_file_with_faults_or_open_elsewhere_is_refused(path):
    with closing(Document.open(path)), pytest.raises(ProjectInUse, match=path.name):
        Document.open(path)
    with path.open("a") as file:
        file.write("1 not a row\n")
    with pytest.raises(FileFaults):
        Document.open(path)


def test_a_damaged_working_copy_does_not_bar_the_file(path):
    (document := Document.open(path)).close()
    document.project.path.write_bytes(b"ruined")
    with pytest.raises(WorkbenchError, match="open it again"):
        Document.open(path)
    with closing(Document.open(path)) as document:
        assert len(document.project.ids()) == 3


def test_a_models_arcs_are_marked_in_the_file(path):
    with closing(Document.open(path)) as document:
        first, second, _ = document.project.entries()
        first.status = second.status = Status.IN_PROGRESS
        first.sentence.words[0].checked = False
        document.project.commit("Parse again", [first, second])
        document.save()
    marks = [tree.comment("workbench_status") for tree in conllu.read(path)]
    assert marks == ["in-progress", None, None]


def test_a_letter_that_the_encoding_lacks_leaves_the_file_whole(path):
    before = path.read_bytes()
    with closing(Document.open(path, "latin-1")) as document:
        edit(document, "ہے")
        with pytest.raises(WorkbenchError, match="latin-1"):
            document.save()
        assert document.modified and path.read_bytes() == before


def test_imported_sentences_are_neither_saved_into_the_file_nor_lost(path, trees, tmp_path):
    conllu.write(other := tmp_path / "x-test.conllu", trees[3:5])
    with closing(Document.open(path)) as document:
        project = document.project
        import_file(project, InputFile(other), Split.TEST)
        project.commit("Split", added=[(1, project.entry(1)), (4, project.entry(4))])
        document.save()
    assert conllu.read(path) == [trees[0], *trees[:3]]
    conllu.write(path, trees[:1])
    with closing(Document.open(path)) as document:
        assert document.holds_imports and len(document.project.ids(Filter(Split.TEST))) == 3
