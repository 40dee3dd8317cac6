from dataclasses import replace

import pytest

from workbench.errors import WorkbenchError
from workbench.project import privacy
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange import offered
from workbench.project.exchange.team import dealing, returning
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import DictionaryEntry, Misspelling, SavedRule

TEH, ADN = Misspelling("teh", "the"), Misspelling("adn", "and")
BOOK = DictionaryEntry("کتاب", "کتاب", "NOUN", "Gender=Fem")


@pytest.fixture
def project(tmp_path, trees):
    splits = [Split.TRAIN, Split.DEV, Split.TEST]
    entries = [Entry(0, t, s, Status.ACCEPTED) for t, s in zip(trees, splits, strict=False)]
    entries += [Entry(0, t.unparsed(keep_tags=False), Split.POOL, Status.RAW) for t in trees[3:5]]
    with Project.create(tmp_path / "lead.treebank") as made:
        made.commit("Import", added=[(None, entry) for entry in entries])
        yield made


def deal(project, *names, **options):
    plan = dealing.Deal(names, size=2, overlap=2, **options)
    return dealing.deal(project, plan, project.path.parent)


def send_back(project, path):
    with Project.open(path) as batch:
        returning.send_back(batch, returned := path.with_suffix(".conllu"))
    return returning.collect_files(project, [returned], None, "utf-8")[1]


def test_a_blind_batch_has_her_facts_but_no_answers(project, trees):
    rule = SavedRule("R", "search", "pattern { X [] }", examples=conllu.dumps(trees[:4]))
    project.commit("State", stated=[TEH, rule])
    project.commit("State", stated=[BOOK], prompted_by=4)
    (path,), notes = deal(project, "Sana")
    assert "Kept back, as stated from dealt sentences: 1 dictionary entry." in notes
    with Project.open(path) as batch:
        shown = rule._replace(examples=conllu.dumps(trees[:1]))
        assert set(batch.knowledge.current()) == {TEH, shown}
        assert batch.undo_label is None


def test_a_private_projects_batch_has_stand_ins_in_its_facts(project, trees):
    privacy.make_private(project)
    example = conllu.loads("1\t@sana_k\t@sana_k\tPROPN\t_\t_\t0\troot\t_\t_\n\n")
    pattern = r'pattern { X [form="@sana_k"]; Y [form=/www\.sana\.com\/a.*/]; Z [form=/@\w+/] }'
    rule = SavedRule("For @sana_k", "check", pattern, "", "sana@x.com", conllu.dumps(example))
    project.commit("State", stated=[DictionaryEntry("@sana_k", "sana_k", "PROPN"), rule])
    (path,), _ = deal(project, "Ben")
    assert b"sana" not in path.read_bytes()
    with Project.open(path) as batch:
        entry, hidden = batch.knowledge.current()
    assert f'"{entry.form}"' in hidden.pattern
    assert r"/@\w+/" in hidden.pattern


def test_what_a_colleague_added_comes_back_as_an_offer(project):
    project.commit("State", stated=[TEH, ADN])
    (path,), _ = deal(project, "Sana")
    theirs = Misspelling("teh", "ten")
    with Project.open(path) as batch:
        batch.commit("State", stated=[theirs], withdrawn=[TEH])
        batch.commit("State", stated=[BOOK], prompted_by=batch.ids()[1])
    assert "Sana offers 1 spelling and 1 dictionary entry" in send_back(project, path)[0]
    assert set(project.knowledge.current()) == {TEH, ADN}
    spelling, entry = offered.waiting(project)
    row = offered.offer_row(project.knowledge.current(), spelling)
    assert row == ["Sana", "replace a spelling", "teh is ten", "teh is the"]
    offered.decline(project, [spelling])
    offered.accept(project, [entry])
    assert project.knowledge.prompted_by(BOOK) == 5
    assert "Nothing has changed" in send_back(project, path)[0]
    assert not offered.waiting(project)
    project.undo()
    assert offered.waiting(project) == [entry]


def test_colleagues_who_disagree_are_not_both_accepted(project, trees):
    paths, _ = deal(project, "Sana", "Ben")
    for path, correct in zip(paths, ("the", "ten"), strict=True):
        with Project.open(path) as batch:
            entry = batch.entry(batch.ids()[0])
            tree = replace(trees[3].copy(), comments=entry.sentence.comments)
            accepted = replace(entry, sentence=tree, status=Status.ACCEPTED)
            batch.commit("Accept", [accepted], stated=[Misspelling("teh", correct)])
        send_back(project, path)
    with pytest.raises(WorkbenchError, match="disagree"):
        offered.accept(project, offered.waiting(project))
    offered.accept(project, offered.waiting(project, "sana"))
    assert list(project.knowledge.current()) == [TEH]
    assert not any("workbench_" in each.text for each in project.scan(Filter()))
    assert not project.query("SELECT 1 FROM returned_trees WHERE conllu LIKE '%_fact%'")


def test_faulty_offers_are_counted_and_left_out(project):
    (path,), _ = deal(project, "Sana")
    sentences = returning.read_version(path)
    faulty = ["[", "3", '["rules", "R", "check", "pattern {"]', '["spellings", 1, 2]', '["x"]']
    sentences[0].comments += [f"# workbench_fact = {each}" for each in faulty]
    assert returning.collect(project, path, sentences)[1] == [
        "Left out, being faulty: 5 of Sana's offers."
    ]
