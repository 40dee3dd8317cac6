"""What goes to the bin, and putting it back."""

import random
from dataclasses import replace

import pytest

from workbench.annotation.correcting import Correction
from workbench.errors import WorkbenchError
from workbench.project import bin
from workbench.project.db import journal, rows
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.document import Document
from workbench.project.exchange.team import comparing, returning, settling
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.io import conllu


def tree(name, text, before=""):
    lines = [
        f"{n}\t{form}\t{form.lower()}\tX\t_\t_\t{int(n > 1)}\t{'dep' if n > 1 else 'root'}\t_\t_\n"
        for n, form in enumerate(text.split(), 1)
    ]
    return f"{before}# sent_id = {name}\n# text = {text}\n{''.join(lines)}\n"


TEXTS = ["Owls hunt at night", "Rain fell on Lahore", "Nobody came home", "Tea is ready now"]
FILE = "".join(tree(f"s{n}", text) for n, text in enumerate(TEXTS, 1))


def with_lemma(entry, lemma):
    return replace(entry, sentence=edits.set_field(entry.sentence, 1, "LEMMA", lemma))


def from_folder(project, changed=(), removed=(), revived=(), added=()):
    with project.transaction() as db:
        step = journal.begin(db, "Changes from the folder", is_import=True, source=journal.FOLDER)
        for entry in changed:
            journal.replace(db, step, entry.id, rows.encode(entry))
        for id in removed:
            journal.remove(db, step, id)
        for id in revived:
            journal.revive(db, step, id)
        for after, entry in added:
            journal.insert(db, step, after, rows.encode(entry))
        journal.finish_for_good(db, step, [*removed, *revived, *(each.id for each in changed)])


def listed(project):
    return sorted((item.sentence_id, item.fate) for item in bin.contents(project))


def texts(project):
    return [entry.sentence.text for entry in project.entries()]


def test_a_deleted_sentence_comes_back_as_it_was_in_one_undoable_step(project, bring):
    bring(FILE, Split.DEV)
    project.commit("Note", [replace(project.entry(2), note="ask Sana", flagged=True)])
    before = list(project.entries())
    project.commit("Delete 2 sentences", removed=[2, 3])
    assert [item.entry for item in bin.contents(project)] == before[1:3]
    bin.restore(project, bin.contents(project))
    assert list(project.entries()) == before
    assert not bin.contents(project)
    assert [each.label for each in project.history(2)][1] == "Note"
    project.undo()
    assert listed(project) == [(2, "deleted"), (3, "deleted")]


def test_putting_back_makes_no_gold_and_keeps_the_set(project, bring):
    bring(FILE, Split.POOL)
    project.commit("Edit", [replace(project.entry(1), status=Status.IN_PROGRESS)])
    before = list(project.entries())
    project.commit("Delete", removed=project.ids())
    bin.restore(project, bin.contents(project))
    assert list(project.entries()) == before


def test_her_edits_and_merges_are_history(project, bring):
    bring(FILE, Split.TRAIN)
    project.commit("Set lemma", [with_lemma(project.entry(1), "owl")])
    Correction(project, 2).merge_with_next()
    assert not bin.contents(project)


def test_a_replaced_tree_is_listed_once_and_only_while_the_project_lacks_it(project, bring):
    bring(FILE, Split.TRAIN)
    hers, theirs = project.entry(1), with_lemma(project.entry(1), "owl")
    for _ in range(3):
        from_folder(project, [theirs], removed=[4])
        assert bin.contents(project)[0].entry.sentence == hers.sentence
        assert listed(project) == [(1, "replaced"), (4, "deleted")]
        from_folder(project, [hers], revived=[4])
        (item,) = bin.contents(project)
        assert (item.entry.sentence, item.cause) == (theirs.sentence, "the folder")


def test_what_putting_back_displaces_goes_to_the_bin(project, bring):
    bring(FILE, Split.TRAIN)
    hers = project.entry(1)
    from_folder(project, [with_lemma(hers, "owl")])
    project.commit("Move", [replace(project.entry(1), split=Split.TEST, note="later")])
    stale = bin.contents(project)
    bin.restore(project, stale)
    assert project.entry(1) == replace(hers, split=Split.TEST, note="later")
    (item,) = bin.contents(project)
    assert item.entry.sentence.words[0].lemma == "owl"
    with pytest.raises(WorkbenchError, match="changed meanwhile"):
        bin.restore(project, stale)


def test_gaining_a_comment_or_losing_a_proposal_is_no_loss(project, bring):
    bring(FILE, Split.TRAIN)
    commented = project.entry(1)
    commented.sentence.set_comment("genre", "news")
    (raw,) = conllu.loads("1\tHi" + "\t_" * 8 + "\n\n")
    (id,) = project.extend("Import", [Entry(0, raw, Split.POOL, Status.RAW)]).ids
    from_folder(project, [commented, with_lemma(project.entry(id), "hi")])
    assert not bin.contents(project)


def test_a_deleted_duplicate_is_listed_but_not_one_that_came_again(project):
    (sentence,) = conllu.loads(tree("a", "So it goes"))
    entry = Entry(0, sentence, Split.TRAIN, Status.ACCEPTED)
    project.extend("Import", [entry, entry])
    project.commit("Delete", removed=[1])
    assert listed(project) == [(1, "deleted")]
    project.extend("Import", [entry])
    assert not bin.contents(project)


@pytest.mark.parametrize("order", [[1, 2], [2, 1]])
@pytest.mark.parametrize("together", [True, False])
def test_a_document_begins_once_at_its_first_sentence(project, bring, order, together):
    opening = "# newdoc id = d\n# newpar\n"
    bring(opening + FILE, Split.TRAIN)
    before = list(project.entries())
    for ids in [[1, 2]] if together else [[1], [2]]:
        project.commit("Delete", removed=ids)
    for id in order:
        bin.restore(project, [each for each in bin.contents(project) if each.sentence_id == id])
        written = "".join(each.text for each in project.scan())
        assert written.startswith(opening)
        assert written.count("# new") == 2
    assert list(project.entries()) == before
    assert not bin.contents(project)


@pytest.mark.parametrize("fate", ["deleted", "replaced", None])
def test_half_of_what_a_colleague_joined_does_not_come_back_doubled(project, bring, fate):
    bring(FILE, Split.TRAIN)
    first, second = project.entry(1), project.entry(2)
    joined = edits.merge_sentences(first.sentence, second.sentence)
    from_folder(project, [replace(first, sentence=joined)], removed=[2])
    bin.restore(project, [each for each in bin.contents(project) if fate in (each.fate, None)])
    assert texts(project) == (TEXTS[:1] + TEXTS[2:] if fate == "replaced" else TEXTS)


def test_a_sentence_that_a_colleague_split_comes_back_without_its_piece(project, bring):
    bring(FILE, Split.TRAIN)
    whole = project.entry(2)
    first, second = (replace(whole, sentence=s) for s in edits.split_sentence(whole.sentence, 3))
    from_folder(project, [first], added=[(2, second)])
    bin.restore(project, bin.contents(project))
    assert texts(project) == TEXTS


def test_accepted_work_outlasts_undoing_its_import(project, bring):
    bring(FILE, Split.POOL)
    project.commit("Accept", [replace(with_lemma(project.entry(2), "x"), status=Status.ACCEPTED)])
    accepted = project.entry(2)
    project.undo()
    project.undo()
    bring(tree("z", "Something else"), Split.POOL, name="other.conllu")
    project.close()
    with Project.open(project.path) as again:
        assert [item.entry for item in bin.contents(again)] == [accepted]
        bin.restore(again, bin.contents(again))
        assert again.entry(2) == accepted
        assert "Accept" in [each.label for each in again.history(2)]
        assert len(again.ids()) == 2
        again.undo()
        assert [item.entry for item in bin.contents(again)] == [accepted]


def test_a_plain_file_that_is_read_again_leaves_her_trees_in_the_bin(tmp_path):
    path = tmp_path / "plain.conllu"
    path.write_text(FILE)
    document = Document.open(path)
    document.project.commit("Set lemma", [with_lemma(document.project.entry(2), "mine")])
    document.save()
    document.close()
    path.write_text(path.read_text() + tree("s5", "One more"))
    document = Document.open(path)
    assert not bin.contents(document.project)
    document.close()
    path.write_text(FILE)
    Document.open(path).close()
    document = Document.open(path)
    bin.restore(document.project, bin.contents(document.project))
    document.save()
    document.close()
    assert path.read_text() == FILE.replace("\train\t", "\tmine\t")


@pytest.mark.parametrize("seed", range(8))
def test_no_gold_tree_is_lost_in_a_random_history(project, bring, seed):
    bring(FILE, Split.TRAIN)
    choose = random.Random(seed).choice
    owed = {(entry.id, entry.sentence.words[0].lemma) for entry in project.entries()}
    for turn in range(40):
        ids, items = project.ids(), bin.contents(project)
        act = choose(["replace", "remove", "delete", "restore", "restore", "undo", "redo"])
        if act == "replace" and ids:
            from_folder(project, [with_lemma(project.entry(id := choose(ids)), f"l{turn}")])
            owed.add((id, f"l{turn}"))
        elif act == "remove" and ids:
            from_folder(project, removed=[choose(ids)])
        elif act == "delete" and ids:
            project.commit("Delete", removed=[choose(ids)])
        elif act == "restore" and items:
            bin.restore(project, [choose(items)])
        elif act == "undo" and not (project.undo_label or "").startswith("Import"):
            project.undo()
        elif act == "redo":
            project.redo()
        held = [*project.entries(), *(item.entry for item in bin.contents(project))]
        assert sorted((each.id, each.sentence.words[0].lemma) for each in held) == sorted(owed)


@pytest.mark.parametrize("status", [Status.ACCEPTED, Status.IN_PROGRESS])
def test_her_tree_goes_to_the_bin_when_she_takes_a_colleagues(project, bring, status):
    bring(FILE, Split.TRAIN)
    project.commit("Set lemma", [replace(with_lemma(project.entry(1), "mine"), status=status)])
    hers = project.entry(1)
    returning.import_version(project, "Sana", conllu.loads(FILE.replace("\towls\t", "\ttheirs\t")))
    review = comparing.review(project, "Sana")
    settling.settle_all(project, review, review.differences, theirs=True)
    assert project.entry(1).sentence.words[0].lemma == "theirs"
    assert [item.entry for item in bin.contents(project)] == [hers]


@pytest.mark.parametrize("label", ["Take Sana's version", "Settle a doubt", "Put back 1 sentence"])
def test_an_edit_is_history_whatever_its_label_says(project, bring, label):
    bring(FILE, Split.TRAIN)
    project.commit(label, [with_lemma(project.entry(1), "mine")])
    assert bin.contents(project) == []


def test_a_missing_head_is_described_as_an_empty_cell(project, bring):
    bring(FILE, Split.TRAIN)
    whole = project.entry(1)
    begun = replace(whole, sentence=edits.detach(whole.sentence, 1), status=Status.IN_PROGRESS)
    project.commit("Detach", [replace(begun, note="look again")])
    from_folder(project, changed=[whole])
    (item,) = bin.contents(project)
    assert " to _, DEPREL of " in item.differences(whole)
