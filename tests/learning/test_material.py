from workbench.learning.training import material_summary
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project


def test_the_summary_accounts_for_every_tree_that_the_corpus_counts(tmp_path, trees, model):
    sets = [(Split.TRAIN, trees[:4]), (Split.DEV, trees[3:5]), (Split.TEST, trees[5:8])]
    with Project.create(tmp_path / "p.treebank") as project:
        entries = [Entry(0, tree, split, Status.ACCEPTED) for split, some in sets for tree in some]
        project.extend("Import", entries)
        project.models.add(model, "Earlier", {})
        text, _ = material_summary(project)
    for part in ("learn from: 3", "score on: 2", "repeating dev or test: 1", "for the test: 3"):
        assert part in text
    assert text.endswith(f"trained earlier, on {model.trained_on}")
