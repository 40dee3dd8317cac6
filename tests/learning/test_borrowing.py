from dataclasses import replace

import pytest

from workbench.annotation.moving import move_sentences
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.bootstrap.driving.starting import start_run
from workbench.experiments.bootstrap.plan import make_plan
from workbench.learning import borrowing
from workbench.learning.training import import_model, train_for_use, train_model
from workbench.models import training
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.storage import model_bytes, model_from_bytes, save_model
from workbench.models.suggestions import Suggestions
from workbench.models.training import train, train_borrowed
from workbench.progress import SILENT
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.exporting import export_entries
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu

QUICK = Recipe("arc-eager")
LENT = asset("sample_data/english/train.conllu")
DEV = asset("sample_data/english/dev.conllu")
TEST = asset("sample_data/english/test.conllu")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.workbench") as project:
        import_file(project, InputFile(DEV), Split.TRAIN)
        import_file(project, InputFile(LENT), Split.BORROWED)
        yield project


@pytest.fixture
def borrowed_sizes(monkeypatch, tmp_path):
    """The sizes of the borrowed models that are learnt, starting from an empty cache."""
    sizes = []

    def counting(recipe, trees, progress):
        sizes.append(len(trees))
        return train_borrowed(recipe, trees, progress)

    monkeypatch.setattr(training, "train_borrowed", counting)
    monkeypatch.setattr(borrowing, "cache_folder", lambda: tmp_path / "cache")
    return sizes


def arcs(model, trees):
    return [[(w.head, w.deprel) for w in tree.words] for tree in model.parse(trees)]


def renamed(trees, name):
    copies = [tree.copy() for tree in trees]
    for tree in copies:
        for word in tree.words:
            word.deprel = name(word.deprel)
    return copies


@pytest.mark.parametrize("parser", sorted(set(PARSERS) - {"encoder", "fine-tuned"}))
def test_every_parser_gains_from_a_borrowed_model_and_is_stored_with_it(parser, trees):
    recipe, own, test = Recipe(parser), conllu.read(DEV)[:2], conllu.read(TEST)
    borrowed = borrowing.borrowed_model(recipe, trees, SILENT)
    model = train(recipe, own, borrowed=borrowed)
    assert score(test, model.parse(test)).las > score(test, train(recipe, own).parse(test)).las
    assert model.trained_on == 2 and model.has_learnt(trees[0]) and not model.has_learnt(test[0])
    again = model_from_bytes(model_bytes(model), "")
    assert arcs(again, test) == arcs(model, test)
    assert arcs(train(recipe, own, borrowed=again.borrowed), test) == arcs(model, test)


def test_a_borrowed_model_needs_no_own_trees(trees):
    borrowed, test = borrowing.borrowed_model(QUICK, trees, SILENT), conllu.read(TEST)
    model = model_from_bytes(model_bytes(train(QUICK, [], borrowed=borrowed)), "")
    assert model.trained_on == 0 and arcs(model, test) == arcs(borrowed, test)


@pytest.mark.parametrize("name", [str.upper, lambda name: name.replace("nsubj", "subj")])
def test_the_users_relations_take_the_place_of_borrowed_ones(trees, name):
    own, test = renamed(conllu.read(DEV), name), renamed(conllu.read(TEST), name)
    model = train(Recipe(), own, borrowed=borrowing.borrowed_model(Recipe(), trees, SILENT))
    assert "nsubj" not in model.relations
    # On so few words, the two may tie.
    alone = score(test, train(Recipe(), own).parse(test)).las
    assert score(test, model.parse(test)).las >= alone
    offers = Suggestions(model, test[0]).relations(1, 2)
    assert len(dict(offers)) == len(offers)
    assert sum(dict(offers).values()) == pytest.approx(1, abs=1e-3)


def test_borrowed_trees_are_not_the_users(project, tmp_path, trees):
    own, borrowed = conllu.read(DEV), project.ids(Filter(Split.BORROWED))
    assert len(borrowed) == len(trees)
    assert len(project.ids()) == len(project.ids(Filter(status=Status.ACCEPTED))) == len(own)
    assert len(datasets.training_trees(project)) == len(own)
    assert datasets.gold_trees(project, Split.BORROWED) == []
    out = tmp_path / "out.conllu"
    assert export_entries(project, Filter(ids=project.ids() + borrowed), out).count == len(own)
    with pytest.raises(WorkbenchError, match="never exported"):
        export_entries(project, Filter(Split.BORROWED), out)
    assert not move_sentences(project, borrowed, Split.TRAIN, SILENT).ids
    with pytest.raises(WorkbenchError, match="cannot be changed"):
        project.commit("Move", [replace(project.entry(borrowed[0]), split=Split.DEV)])
    with pytest.raises(WorkbenchError, match="borrowed already"):
        import_file(project, InputFile(LENT), Split.BORROWED)


def test_the_borrowed_model_is_learnt_again_only_when_its_trees_change(
    project, borrowed_sizes, tmp_path, trees
):
    train_for_use(project, QUICK, SILENT)
    for file in borrowing.cache_folder().iterdir():
        file.unlink()
    import_file(project, InputFile(TEST), Split.TEST)
    assert train_model(project, QUICK, SILENT).has_learnt(trees[0])
    assert borrowed_sizes == [len(trees)]
    conllu.write(tmp_path / "twin.conllu", trees[:1])
    import_file(project, InputFile(tmp_path / "twin.conllu"), Split.DEV)
    assert not train_model(project, QUICK, SILENT).has_learnt(trees[0])
    assert borrowed_sizes == [len(trees), len(trees) - 1]
    project.commit("Delete", removed=project.ids(Filter(Split.BORROWED)))
    assert train_model(project, QUICK, SILENT).borrowed is None


def test_a_cached_borrowed_model_is_reused_unless_damaged(borrowed_sizes, trees):
    first = borrowing.borrowed_model(QUICK, trees, SILENT)
    assert arcs(borrowing.borrowed_model(QUICK, trees, SILENT), trees) == arcs(first, trees)
    assert len(borrowed_sizes) == 1
    (file,) = borrowing.cache_folder().iterdir()
    file.write_bytes(b"damaged")
    assert arcs(borrowing.borrowed_model(QUICK, trees, SILENT), trees) == arcs(first, trees)
    assert len(borrowed_sizes) == 2


def test_an_imported_model_is_retrained_from_the_borrowed_model_in_its_file(
    project, tmp_path, trees
):
    save_model(train_model(project, QUICK, SILENT), tmp_path / "m.model")
    with Project.create(tmp_path / "other.workbench") as other:
        import_file(other, InputFile(TEST), Split.TRAIN)
        import_model(other, tmp_path / "m.model", SILENT)
        model = train_model(other, QUICK, SILENT)
    assert model.has_learnt(trees[0]) and not model.has_learnt(conllu.read(DEV)[0])


def test_a_folder_lends_only_its_finished_trees(tmp_path, trees):
    folder = tmp_path / "UD"
    (folder / "not-to-release").mkdir(parents=True)
    (folder / "README.txt").write_text("About")
    with pytest.raises(WorkbenchError, match="no CoNLL-U files"):
        borrowing.read_borrowed([folder], print)
    conllu.write(folder / "not-to-release/draft.conllu", trees[5:])
    conllu.write(folder / "a.CONLLU", [*trees[:3], trees[3].unparsed()])
    notes = []
    assert len(borrowing.read_borrowed([folder], notes.append)) == 3 and len(notes) == 1
    with Project.create(tmp_path / "p.workbench") as project:
        assert import_file(project, InputFile(folder), Split.BORROWED).counts == {"borrowed": 3}
        with pytest.raises(WorkbenchError, match="raw text"):
            import_file(project, InputFile(folder / "README.txt"), Split.BORROWED)


def test_a_run_keeps_the_borrowed_trees_that_it_began_with(project, trees):
    import_file(project, InputFile(TEST), Split.DEV)
    import_file(project, InputFile(asset("sample_data/english/raw.txt")), Split.POOL)
    run = start_run(project, make_plan("self", QUICK, {"iterations": 1, "batch": 5}))
    project.commit("Delete", removed=project.ids(Filter(Split.BORROWED)))
    model = project.models.load(carry_on(project, run, SILENT).outcome.model)
    assert model.borrowed.trained_on == len(trees)
