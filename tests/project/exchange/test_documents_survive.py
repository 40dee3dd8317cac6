"""Documents and paragraphs through edits, splits and exports."""

import random
from dataclasses import replace

import pytest

from workbench.annotation.correcting import Correction
from workbench.annotation.moving import move_sentences
from workbench.progress import SILENT
from workbench.project import datasets, metadata
from workbench.project.entry import OWN_SETS, Filter, Split, Status
from workbench.project.exchange.exporting import export_entries, export_set
from workbench.project.exchange.importing import InputFile, Shares, import_file
from workbench.treebank import documents
from workbench.treebank.io import conllu
from workbench.treebank.io.posts.layouts import Layout


def tree(name, *comments, glued=False):
    end = "SpaceAfter=No" if glued else "_"
    return "".join(f"# {line}\n" for line in (*comments, f"sent_id = {name}")) + (
        f"1\ta{name}\t_\tX\t_\t_\t0\troot\t_\t_\n2\tb{name}\t_\tX\t_\t_\t1\tdep\t_\t{end}\n\n"
    )


def random_file(draw, prefix, size):
    """Its text, and the document and paragraph of each form."""
    text, places = "", {}
    for d in range(size):
        for p in range(draw.randint(1, 3)):
            count = draw.randint(1, 3)
            for s in range(count):
                name = f"{prefix}{d}p{p}s{s}"
                newdoc = f"newdoc id = {prefix}{d}" if d % 3 else "newdoc"
                newpar = draw.choice(["newpar", f"newpar id = {name}"])
                marks = [newdoc] * (p + s == 0) + [newpar] * (s == 0)
                text += tree(name, *marks, glued=s < count - 1 and draw.random() < 0.6)
                places |= dict.fromkeys(("a" + name, "b" + name), ((prefix, d), (prefix, d, p)))
    return text, places


def check(path, places):
    """Words share a document or a paragraph in the file just if they did at first."""
    before, glued = (None, None), False
    for sentence in conllu.read(path):
        newdocs = [line for line in sentence.comments if line.startswith("# newdoc")]
        newpars = [line for line in sentence.comments if line.startswith("# newpar")]
        assert not (glued and (newdocs or newpars))
        document, paragraph = places[sentence.words[0].form]
        assert len(newdocs) == (document != before[0])
        assert len(newpars) == (paragraph != before[1])
        if newdocs and document[1] % 3:
            assert newdocs == [f"# newdoc id = {document[0]}{document[1]}"]
        before, glued = places[sentence.words[-1].form], not sentence.words[-1].space_after


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_keep_every_word_in_its_document_and_paragraph(project, bring, tmp_path, seed):
    draw, out = random.Random(seed), tmp_path / "out.conllu"
    (first, places), (second, more) = random_file(draw, "x", 8), random_file(draw, "y", 2)
    places |= more
    bring(first, Shares(20, 20, seed))
    bring(second, Split.TRAIN)
    sets = {(places[e.sentence.forms[0]][0], e.split) for e in project.entries()}
    assert len(sets) == 10 and len({split for _, split in sets}) == 3
    export_entries(project, Filter(), out)
    assert out.read_text() == first + second
    start = project.revision
    for _ in range(20):
        entries = list(project.entries())
        place = draw.randrange(len(entries) - 1)
        entry, following = entries[place : place + 2]
        some = draw.sample(project.ids(), 2)
        match draw.choice(["delete", "skip", "move", "split", "merge", "merge", "undo", "restore"]):
            case "delete" if len(entries) > 8:
                project.commit("Delete", removed=some)
            case "skip":
                project.commit("Skip", [replace(entry, status=Status.SKIPPED)])
            case "move":
                move_sentences(project, some, draw.choice(OWN_SETS), SILENT)
            case "split" if len(entry.sentence.words) > 1:
                Correction(project, entry.id).split(draw.randint(2, len(entry.sentence.words)))
            case "merge" if entry.split == following.split and (
                places[entry.sentence.forms[0]][0] == places[following.sentence.forms[0]][0]
            ):
                Correction(project, entry.id).merge_with_next()
            case "undo" if project.revision != start:
                project.undo()
            case "restore":
                old = project.history(entry.id)[0].entry
                if old.sentence.words == entry.sentence.words:
                    Correction(project, entry.id).restore(old)
        ids = project.ids()
        for wanted in (Filter(), Filter(ids=draw.sample(ids, len(ids) // 2))):
            export_entries(project, wanted, out)
            check(out, places)
        whole = [entry.sentence for entry in project.entries()]
        conllu.write(out, documents.selected((each, draw.random() < 0.5) for each in whole))
        check(out, places)
        export_set(project, draw.choice(OWN_SETS), out)
        check(out, places)
        credits = metadata.credits(project, ids)
        named = {
            (places[e.sentence.forms[0]][0], credits[e.id].document) for e in project.entries()
        }
        assert len(named) == len(dict(named)) == len({name for _, name in named})
    while project.revision != start:
        project.undo()
    export_entries(project, Filter(), out)
    assert out.read_text() == first + second


def documents_of(project):
    credits = metadata.credits(project, project.ids())
    return [credits[id].document for id in project.ids()]


def test_a_document_follows_its_comment_and_outlives_a_merge(project, bring):
    bring(tree(1, "newdoc id = a") + tree(2, "newdoc id = b") + tree(3) + tree(4), Split.TRAIN)
    Correction(project, 1).merge_with_next()
    assert documents_of(project) == ["a", "b", "b"]
    third = project.entry(3)
    third.sentence.set_comment("newdoc id", "c")
    project.commit("Rename", [third])
    assert documents_of(project) == ["a", "c", "c"]
    project.undo()
    assert documents_of(project) == ["a", "b", "b"]


def test_a_document_does_not_swallow_the_next_import(project, bring, tmp_path):
    bring(tree(1, "newdoc id = a") + tree(2, "newdoc id = b", glued=True), Split.TRAIN)
    bring(tree(3) + tree(4), Split.TRAIN)
    export_set(project, "train", out := tmp_path / "out")
    whole = tree(1, "newdoc id = a") + tree(2, "newdoc id = b") + tree(3, "newdoc") + tree(4)
    assert out.read_text() == whole
    project.commit("Delete", removed=[2])
    assert documents_of(project) == ["a", "", ""]


def test_handing_on_a_document_is_not_taken_for_a_merge(project, bring):
    bring(tree(1, "newdoc id = a") + tree(2), Split.TRAIN)
    bring(tree(1, "newdoc id = b") + tree(3), Split.TEST)
    project.commit("Delete", removed=[1])
    assert datasets.repeat_ids(project) == set()
    project.undo()
    project.commit("Delete", removed=[3])
    assert datasets.repeat_ids(project) == set()


def test_one_long_document_is_split_by_paragraph(project, bring):
    marks = [["newdoc"] * (n == 0) + ["newpar"] * (n % 4 == 0) for n in range(40)]
    report = bring("".join(tree(n, *each) for n, each in enumerate(marks)), Shares())
    assert report.counts == {"train": 32, "dev": 4, "test": 4}
    assert len({(n // 4, entry.split) for n, entry in enumerate(project.entries())}) == 10
    assert any("too large" in note for note in report.notes)


def test_a_few_documents_go_whole_though_larger_than_a_share(bring):
    text = "".join(tree(n, *["newdoc"] * (n % 10 == 0)) for n in range(40))
    assert bring(text, Shares()).counts == {"train": 20, "dev": 10, "test": 10}


def test_documents_that_share_a_sentence_go_to_one_set(project, bring):
    twins = [tree(f"n{n}", f"newdoc id = {n}") + tree(f"twin{n // 2}") for n in range(20)]
    bring("".join(twins), Shares())
    assert len({(n // 4, entry.split) for n, entry in enumerate(project.entries())}) == 10


def test_raw_paragraphs_are_marked(project, tmp_path):
    (path := tmp_path / "story.txt").write_text("It rained. We\nleft.\n\n\nNight fell. So.\n")
    import_file(project, InputFile(path, layout=Layout.PARAGRAPHS), Split.POOL)
    opens = [entry.sentence.comments[0] == "# newpar" for entry in project.entries()]
    assert opens == [True, False, True, False]


def test_filters_by_id_document_comment_and_annotator(project, bring):
    text = tree("s1", "newdoc id = d1", "Speaker=Émile") + tree("s10", "speaker = ثنا", "noisy")
    bring(text + tree("s11", "newdoc id = d10"), Split.POOL)
    project.author = "Ali"
    bring(tree("gold"), Split.TRAIN)
    Correction(project, 1).accept()
    project.author = "Alia, ثنا"
    Correction(project, 2).accept()
    move_sentences(project, [1], Split.DEV, SILENT)
    for wanted, ids in [
        (Filter(sent_id="s1"), [1]),
        (Filter(sent_id="S"), [1, 2, 3]),
        (Filter(document="d1"), [1, 2]),
        (Filter(document="0"), [3]),
        (Filter(comment="# speaker = émile"), [1]),
        (Filter(comment="speaker", document="d1", sent_id="0"), [2]),
        (Filter(comment="NOISY"), [2]),
        (Filter(annotator="Ali"), [1]),
        (Filter(annotator="ثنا"), [2]),
    ]:
        assert project.ids(wanted) == ids, wanted
    assert metadata.comment_keys(project) == ["speaker"]


@pytest.mark.parametrize("deleting", [False, True])
def test_a_files_headers_go_with_whichever_sentence_comes_first(project, bring, tmp_path, deleting):
    headers = ["global.Entity = eid-etype-head-other", "global.Other = x"]
    text = tree("a", "newdoc id = d1", *headers) + tree("b") + tree("c", "newdoc id = d2")
    bring(text + tree("d"), Split.TRAIN)
    if deleting:
        project.commit("Delete", removed=[1, 2])
    export_entries(project, Filter(ids=[3, 4]), tmp_path / "out.conllu")
    expected = tree("c", "newdoc id = d2", *headers) + tree("d")
    assert (tmp_path / "out.conllu").read_text() == expected
