import json

import pytest
from typer.testing import CliRunner

from workbench.annotation.correcting import moved_words, reparse
from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import FileFaults
from workbench.experiments.simulate import require_trees, simulate
from workbench.models.storage import save_model
from workbench.scoring.attachment import score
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


def test_gold_that_is_no_tree_is_refused_by_line(trees):
    with pytest.raises(FileFaults, match=f"gold, line {trees[1].line}: .* word 2 has no head"):
        require_trees([trees[0], edits.detach(trees[1], 2)], "gold")
