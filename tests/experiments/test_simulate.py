import json

import pytest
from typer.testing import CliRunner

from workbench.annotation.correcting import Correction, moved_words, reparse
from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import FileFaults
from workbench.experiments.simulate import Fixing, require_trees, simulate, simulate_from_text
from workbench.learning.evaluation import Start, predict
from workbench.models.storage import save_model
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.scoring.attachment import Evaluation, score
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank import edits
from workbench.treebank.io import conllu

DEV = asset("sample_data/english/dev.conllu")


def test_it_counts_what_the_editors_own_edits_would_take(model):
    gold, corrections = conllu.read(DEV), 0
    for tree in gold:
        (shown,) = reparse(model, [tree.unparsed()])
        for word, right in enumerate(tree.words, 1):
            if word in moved_words(shown, tree):
                corrections += 1
                shown = edits.confirm(shown, range(1, word))
                (shown,) = reparse(model, [edits.attach(shown, word, right.head, right.deprel)])
        assert not moved_words(shown, tree)
    assert simulate(model, gold).corrections == corrections > 0


@pytest.mark.parametrize("retag", [False, True])
def test_without_reparsing_the_cost_is_100_less_las(model, tmp_path, retag):
    save_model(model, path := tmp_path / "model")
    arguments = ["simulate", str(path), str(DEV), "--json", *["--retag"] * retag]
    result = json.loads(CliRunner().invoke(app, arguments).stdout)
    gold = conllu.read(DEV)
    las = score(gold, model.parse(gold, retag=retag)).las
    assert result["without_reparse"] == pytest.approx(100 - las)
    assert 0 < result["corrections_per_100"] < 100


def test_from_text_it_counts_what_the_editor_itself_would_take(model, tmp_path):
    gold, touched = conllu.read(DEV), 0
    with Project.create(tmp_path / "p.treebank") as project:
        for tree, proposal in zip(gold, predict(model, gold, Start.TEXT), strict=True):
            entry = Entry(0, proposal, Split.POOL, Status.AUTOMATIC)
            correction = Correction(project, project.commit("Add", added=[(None, entry)]).ids[0])
            fixing = Fixing(tree, correction.sentence)
            while edited := fixing.next_edit():
                correction.edit("Fix", edited, model)
                fixing.shown = correction.sentence
            assert to_fix_per_100(Evaluation([tree], [correction.sentence])) == 0
            touched += len(fixing.touched)
    assert simulate_from_text(model, gold).corrections == touched > 0


def test_without_learning_the_cost_is_the_words_to_fix_from_text(model, tmp_path):
    # The tokenizer cannot know that these two words are one token.
    gold = [edits.group_words(tree, 1, 2, "xyz") for tree in conllu.read(DEV)]
    conllu.write(tmp_path / "gold.conllu", gold)
    save_model(model, path := tmp_path / "model")
    arguments = ["simulate", str(path), str(tmp_path / "gold.conllu"), "--from-text", "--json"]
    result = json.loads(CliRunner().invoke(app, arguments).stdout)
    first = to_fix_per_100(Evaluation(gold, predict(model, gold, Start.TEXT)))
    assert result["without_learning"] == pytest.approx(first)
    assert 100 * 2 * len(gold) / result["words"] <= result["to_fix_per_100"] < first


def test_gold_that_is_no_tree_is_refused_by_line(trees):
    with pytest.raises(FileFaults, match=f"gold, line {trees[1].line}: .* word 2 has no head"):
        require_trees([trees[0], edits.detach(trees[1], 2)], "gold")
