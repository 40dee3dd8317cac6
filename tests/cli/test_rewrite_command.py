import pytest

from workbench.annotation.warmup import starter
from workbench.assets import asset
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Knowledge, SavedRule

TREES = asset("sample_data/english/train.conllu")
RULE = "rule objects { pattern { e: V -[obj]-> O } commands { e.label = comp:obj } }"


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.txt").write_text(RULE)
    return "rules.txt"


def test_a_file_goes_to_standard_output_or_to_another_file(run, rules, tmp_path):
    original = TREES.read_text(encoding="utf-8")
    expected = original.replace("\tobj\t", "\tcomp:obj\t")
    printed = run("rewrite", TREES, rules)
    assert printed.out == expected
    assert f"objects: {original.count(chr(9) + 'obj' + chr(9))} places." in printed.err
    run("rewrite", TREES, rules, "-o", "out.conllu")
    assert (tmp_path / "out.conllu").read_text(encoding="utf-8") == expected
    assert run("rewrite", TREES, rules, "--dry-run").out == ""
    refused = run("rewrite", "out.conllu", rules, "-o", "out.conllu", succeeds=False)
    assert "also an input" in refused.err


def test_a_project_is_changed_as_one_step(run, rules, tmp_path):
    def count():
        return int(run("search", "p.treebank", "pattern { V -[obj]-> O }", "--count").out)

    run("new", "p.treebank", "--sample", "english")
    before = count()
    assert "Would change" in run("rewrite", "p.treebank", rules, "--dry-run").err
    assert count() == before > 0
    run("rewrite", "p.treebank", rules)
    assert count() == 0
    with Project.open(tmp_path / "p.treebank") as project:
        assert project.undo().label.startswith("Rewrite")
    assert count() == before


def test_rules_without_a_rewrite_are_refused(run, tmp_path):
    (tmp_path / "rules.txt").write_text("rule verbs { pattern { V [upos=VERB] } }")
    assert "has no rewrite" in run("rewrite", TREES, "rules.txt", succeeds=False).err


def test_validate_reports_her_checks(run, tmp_path):
    run("new", "p.treebank", "--sample", "english")
    run("validate", "p.treebank")
    with Project.open(tmp_path / "p.treebank") as project:
        project.commit("Add", stated=[SavedRule("No objects", "check", "pattern { V -[obj]-> O }")])
    printed = run("validate", "p.treebank", succeeds=False).out
    assert "error: Your rule “No objects” is broken by" in printed


def test_rewrites_bind_any_model_without_training(model):
    rule = SavedRule("r", "rewrite", "pattern { V -[root]-> R }", "R.Mood = Jus")
    bare = [tree.unparsed(keep_tags=False) for tree in conllu.read(TREES)[:5]]
    for each in (model, starter()):
        for tree in each.knowing(Knowledge().with_facts([rule])).parse(bare):
            assert [w.features.get("Mood") == "Jus" for w in tree.words] == [
                not h for h in tree.heads
            ]
