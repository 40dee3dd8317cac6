"""Most of these tune a tiny BERT with random weights, which needs no download."""

import io
import json
import zipfile
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from workbench.annotation.retraining import is_best_due, retrain, train_best
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.driving.running import play
from workbench.experiments.bootstrap.loop.loop import Loop, RunCorpus
from workbench.experiments.bootstrap.loop.pool import Pool
from workbench.experiments.bootstrap.plan import make_plan
from workbench.models.encoder import cache, files, process
from workbench.models.encoder.tuning import tuned as tuned_module
from workbench.models.encoder.tuning.examples import UPOS
from workbench.models.encoder.vectors import Encoder
from workbench.models.recipe import Recipe
from workbench.models.steps.tuning import TuningStep, tune
from workbench.models.storage import model_bytes, model_from_bytes, public_bytes
from workbench.models.suggestions import Suggestions
from workbench.models.training import TrainingData, train
from workbench.progress import SILENT, Cancelled, Progress
from workbench.project.stored.runs import Basis
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, DictionaryEntry
from workbench.treebank.sentence import Sentence, Word

torch = pytest.importorskip("torch", reason="the encoder extra is not installed")
transformers = pytest.importorskip("transformers", reason="the encoder extra is not installed")

TREES = conllu.read(asset("sample_data/english/train.conllu"))[:24]


def partly(trees):
    partial = [tree.copy() for tree in trees]
    for tree in partial[::4]:
        for word in tree.words[::3]:
            word.head, word.deprel = None, "_"
    return partial


@pytest.fixture(scope="module")
def trained(recipe):
    return train(recipe, partly(TREES))


def test_the_tuned_network_alone_learns_tags_heads_and_relations(trained):
    labels, right = trained.tuned.labels, []
    upos = labels.columns[UPOS]
    for tree, read in zip(TREES, trained.tuned.read([t.forms for t in TREES]), strict=True):
        for n, word in enumerate(tree.words, 1):
            tag = labels.tags[upos[read.tags[n, upos].argmax()]][1]
            relation = labels.relations[read.relations[n, 0].argmax()]
            right.append(
                [tag == word.upos, read.candidates[n, 0] == word.head, relation == word.deprel]
            )
    assert (np.mean(right, axis=0) > 0.8).all()
    assert score(TREES, trained.parse(TREES, retag=True)).las > 85


def test_it_votes_in_the_tagger_and_the_parser(recipe, trained):
    """An encoder tuned on other conventions, and given the whole vote, imposes them."""
    odd = [tree.copy() for tree in TREES]
    for word in (word for tree in odd for word in tree.words):
        word.upos = {"NOUN": "VERB", "VERB": "NOUN"}.get(word.upos, word.upos)
        word.deprel = {"nsubj": "obj", "obj": "nsubj"}.get(word.deprel, word.deprel)
    tuned = tune(recipe, odd, [1.0] * len(odd))
    model = trained.with_step(
        TuningStep(replace(tuned, votes=tuned.votes._replace(tags=0.99, arcs=1.0)))
    )
    parsed = [word for tree in model.parse(TREES, retag=True) for word in tree.words]
    pairs = list(zip((word for tree in TREES for word in tree.words), parsed, strict=True))
    assert np.mean([new.upos == "VERB" for old, new in pairs if old.upos == "NOUN"]) > 0.6
    assert np.mean([new.deprel == "obj" for old, new in pairs if old.deprel == "nsubj"]) > 0.6


def test_the_dictionary_outranks_its_whole_vote(trained):
    tuned = trained.tuned
    model = trained.with_step(TuningStep(replace(tuned, votes=tuned.votes._replace(tags=0.99))))
    nouns = {word.form for tree in TREES for word in tree.words if word.upos == "NOUN"}
    entries = [DictionaryEntry(form, "x", "ADJ", "Polite=Form") for form in nouns]
    parsed = model.knowing(NO_KNOWLEDGE.with_facts(entries)).parse(TREES, retag=True)
    found = {(w.lemma, w.upos, w.feats) for tree in parsed for w in tree.words if w.form in nouns}
    assert found == {("x", "ADJ", "Polite=Form")}


def test_a_stored_model_parses_alike_and_holds_only_what_changed(trained, trees):
    expected = trained.parse(trees[-6:], retag=True)
    cache.clear_cache()
    process.stop()
    restored = model_from_bytes(model_bytes(trained), "model")
    assert restored.parse(trees[-6:], retag=True) == expected
    of_encoder = [name for name in restored.tuned.weights if name.startswith("model.")]
    assert {name.rpartition(".")[2] for name in of_encoder} == {"down", "up"}


def test_a_seed_gives_one_tuning(brief):
    def tuned(seed):
        return tune(replace(brief, seed=seed), TREES[:6], [1.0] * 6)

    assert tuned(1) == tuned(1) != tuned(2)


def test_reparsing_and_suggesting_do_not_run_the_network(trained, trees, monkeypatch):
    [first] = trained.parse([trees[-1]], retag=True)
    monkeypatch.setattr(process, "ask", None)
    sentence = trees[-1].unparsed(keep_tags=False)
    sentence.words[2].head, sentence.words[2].deprel = 1, "odd"
    sentence.words[0].upos = "X"
    [parsed] = trained.parse([sentence], keep_heads=True)
    assert parsed.is_tree
    assert (parsed.words[2].head, parsed.words[2].deprel, parsed.words[0].upos) == (1, "odd", "X")
    for head in range(2, len(first.words) + 1):
        assert sum(p for _, p in Suggestions(trained, first).relations(1, head)) == pytest.approx(1)
    # A tag is chosen by the sum of its analyses, so the likeliest single one may have another.
    tags = Counter()
    for each in trained.analyses(parsed, 2, 100):
        tags[each.upos] += each.probability
    assert tags.most_common(1)[0][0] == parsed.words[1].upos, tags


def test_short_long_and_odd_sentences_get_trees(trained):
    forms = [("a",), ("\u200c", "[SEP]", "two words", "😂"), ("the", "dog", "barks") * 60]
    for sentence in (Sentence([Word(form) for form in each]) for each in forms):
        [parsed] = trained.parse([sentence])
        assert parsed.is_tree
        assert all(0 <= word.confidence <= 1 for word in parsed.words)


def test_the_untuned_recipe_keeps_the_shared_settings():
    recipe = Recipe("fine-tuned", {"layers": 3, "tuned_layers": 4}, 5)
    assert recipe.untuned() == Recipe("encoder", {"layers": 3}, 5)
    assert Recipe("graph").untuned() == Recipe("graph")


def test_a_saved_model_names_no_user(brief):
    post = Sentence([Word("@zarqa", "USER", "X", head=0, deprel="root")])
    with zipfile.ZipFile(io.BytesIO(public_bytes(train(brief, [*TREES[:3], *[post] * 3])))) as file:
        assert b"zarqa" not in file.read("model.json")


def test_one_word_is_enough_to_tune_on(brief):
    model = train(brief, [Sentence([Word("hi", head=0, deprel="root")])])
    assert model.parse(TREES[:1], retag=True)[0].is_tree


def keeps_tuning(model, recipe, trees, borrowed=None, automatic=()):
    data = TrainingData(trees, automatic=automatic)
    return train(recipe, data, borrowed=borrowed, previous=model).tuned is model.tuned


def test_a_tuning_serves_until_it_is_outgrown_or_a_tree_leaves(brief, trees):
    model = train(brief, trees[:12])
    assert keeps_tuning(model, brief, trees[:14])
    assert not keeps_tuning(model, brief, trees[:15])
    assert not keeps_tuning(model, brief, trees[1:13])
    assert not keeps_tuning(model, replace(brief, seed=1), trees[:12])
    assert not keeps_tuning(model, brief, trees[:12], replace(model, digest="other"))
    changed = [tree.copy() for tree in trees[:12]]
    for count, tree in enumerate(changed[:3], 1):
        tree.words[0].upos = "X"
        assert keeps_tuning(model, brief, changed) == (count < 3)


def test_labels_that_are_newer_than_the_tuning_are_learnt(recipe, trained):
    verb = Word("sleeps", upos="VERB", head=0, deprel="root")
    new = Sentence([Word("zork", upos="NEW", head=2, deprel="novel"), verb])
    model = train(recipe, [*partly(TREES), new, new], previous=trained)
    assert model.tuned == trained.tuned
    word = model.parse([new], retag=True)[0].words[0]
    assert (word.upos, word.deprel) == ("NEW", "novel")


def test_a_tuning_on_automatic_trees_never_serves_without_them(brief):
    model = train(brief, TrainingData(TREES[:6], automatic=TREES[6:8]))
    assert model.tuned != train(brief, TREES[:6]).tuned
    assert not keeps_tuning(model, brief, TREES[:6])


def test_going_on_from_other_trees_takes_a_third_of_the_steps(brief, trees):
    def tuned_in_steps(base):
        steps, recipe = [], replace(brief, settings=brief.settings | {"tuning_epochs": 2})
        progress = Progress(lambda done, _: done and steps.append(done))
        return tune(recipe, trees[:1], [1.0], start=base, progress=progress), len(steps)

    base, afresh = tuned_in_steps(None)
    assert afresh == 3 * tuned_in_steps(base)[1] == 6


def test_automatic_trees_do_not_put_off_the_next_tuning(brief, trees):
    model = train(brief, TrainingData(trees[:8], automatic=trees[12:30]))
    assert keeps_tuning(model, brief, trees[:9], automatic=trees[12:30])
    assert not keeps_tuning(model, brief, trees[:10], automatic=trees[12:30])


def test_automatic_retraining_keeps_the_tuning(brief, trees, tmp_path):
    from workbench.learning.training import choose_recipe
    from workbench.project.entry import Split
    from workbench.project.exchange.importing import InputFile, import_file
    from workbench.project.project import Project

    with Project.create(tmp_path / "p.treebank") as project:
        choose_recipe(project, brief)
        models = []
        for some in (trees[:12], trees[12:13], trees[13:20]):
            conllu.write(path := tmp_path / f"{len(models)}.conllu", some)
            import_file(project, InputFile(path), Split.TRAIN)
            retrain(project, SILENT)
            if is_best_due(project):
                train_best(project, SILENT)
            models.append(project.models.load(project.models.current_id))
    assert [model.trained_on for model in models] == [12, 13, 20]
    assert models[0].tuned == models[1].tuned != models[2].tuned


def test_it_goes_on_from_a_borrowed_model_in_the_users_labels(brief, trained):
    own = [tree.copy() for tree in TREES[:4]]
    for word in (word for tree in own for word in tree.words):
        word.deprel = "nsubj:own" if word.deprel == "nsubj" else word.deprel
    model = model_from_bytes(model_bytes(train(brief, own, borrowed=trained)), "model")
    heads = [each.candidates[1:, 0] for each in model.tuned.read([t.forms for t in TREES[4:]])]
    assert np.mean(np.concatenate(heads) == [h for tree in TREES[4:] for h in tree.heads]) > 0.7
    used = {word.deprel for tree in model.parse(TREES, retag=True) for word in tree.words}
    assert "nsubj:own" in used
    assert "nsubj" not in used


def test_it_learns_to_split_only_where_the_rules_cannot(recipe, trained):
    random, words = np.random.default_rng(0), ["ab", "cde", "f", "ghij", "kl"]

    def unspaced(count):
        forms = random.choice(words, count).tolist()
        return Sentence(
            [
                Word(form, upos="X", head=n, deprel="dep" if n else "root", misc="SpaceAfter=No")
                for n, form in enumerate(forms)
            ]
        )

    model, new = train(recipe, [unspaced(5) for _ in range(20)]), unspaced(8)
    assert model.tuned.splits
    assert not trained.tuned.splits
    [odds] = model.tuned.cuts([new.spelled])
    ends = np.cumsum([len(form) for form in new.forms])[:-1] - 1
    assert np.flatnonzero(odds[:-1] > 0).tolist() == ends.tolist()
    assert model.tokenize([new.spelled])[0].forms == new.forms


def test_tuning_reports_and_can_be_cancelled(recipe):
    reports = []
    progress = Progress(
        lambda *report: reports.append(report) or (report[0] > 0.1 and progress.cancel())
    )
    with pytest.raises(Cancelled):
        train(recipe, TREES, progress=progress)
    assert "Tuning the encoder" in [activity for _, activity in reports]
    assert len(reports) > 3
    assert reports[-1][0] < 0.2


def test_a_damaged_tuning_is_refused(trained, trees):
    def damaged(change):
        data, out = zipfile.ZipFile(io.BytesIO(model_bytes(trained))), io.BytesIO()
        contents = json.loads(data.read("model.json"))
        change(contents["steps"]["tuning"])
        with zipfile.ZipFile(out, "w") as archive:
            for name in data.namelist():
                archive.writestr(name, json.dumps(contents) if "json" in name else data.read(name))
        return model_from_bytes(out.getvalue(), "model")

    with pytest.raises(WorkbenchError, match="damaged"):
        damaged(lambda tuned: tuned["relations"].pop())
    with pytest.raises(WorkbenchError, match="damaged"):
        damaged(lambda tuned: tuned["weights"].pop("mean")).parse(trees[-2:])


def test_another_kind_of_encoder_is_refused_by_name(tiny, tmp_path):
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path)
    config = transformers.DistilBertConfig(vocab_size=500, n_layers=1, dim=24, hidden_dim=8)
    transformers.DistilBertModel(config).save_pretrained(tmp_path)
    with pytest.raises(WorkbenchError, match="can be tuned"):
        train(Recipe("fine-tuned", {"encoder": str(tmp_path)}), TREES)


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize(("rounded", "tolerance"), [(False, 0.02), (True, 0.12)])
def test_the_layers_give_what_the_library_transformers_gives(tiny, real, rounded, tolerance):
    if real and files.readiness() is not files.Readiness.READY:
        pytest.skip("needs `workbench encoder download`")
    encoder = Encoder.open(files.DEFAULT_ENCODER if real else str(tiny), 2)
    encoder = replace(encoder, rounded=rounded)
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder.folder, add_prefix_space=True)
    model = transformers.AutoModel.from_pretrained(encoder.folder, num_hidden_layers=2)
    sentences, expected = [tree.forms for tree in TREES[:3]], []
    for forms in sentences:
        inputs = tokenizer(list(forms), is_split_into_words=True, return_tensors="pt")
        with torch.no_grad():
            states = torch.cat(model(**inputs, output_hidden_states=True).hidden_states[1:], 2)[0]
        owners = np.array([-1 if word is None else word for word in inputs.word_ids()])
        expected += [states[owners == word].mean(0).numpy() for word in range(len(forms))]
    error = encoder.vectors(sentences, SILENT) - expected
    assert np.abs(error).mean() < tolerance * np.abs(expected - np.mean(expected, 0)).mean()


def test_a_rounded_layer_passes_back_nearly_the_true_gradient():
    from workbench.models.encoder.running import dense, hardware

    if not hardware.multiplies_bytes():
        pytest.skip("this processor does not round the weights")
    random = torch.Generator().manual_seed(0)
    weight, rows, back = (torch.randn(n, 64, generator=random) for n in (64, 48, 48))
    rows[:, 0] += 100
    layer = dense.RoundedDense(weight, weight[0], rows)
    assert (layer(rows) - rows @ weight.T - weight[0]).std() < 0.03 * 8
    layer(rows.requires_grad_()).backward(back)
    assert (rows.grad - back @ weight).std() < 0.03 * 8


def test_an_encoder_of_another_kind_is_read_by_the_library(tiny, tmp_path):
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path)
    config = transformers.DistilBertConfig(vocab_size=500, n_layers=1, dim=24, hidden_dim=8)
    transformers.DistilBertModel(config).save_pretrained(tmp_path)
    vectors = Encoder.open(str(tmp_path), 1).vectors([("the", "dog"), ("a",)], SILENT)
    assert vectors.shape == (3, 48)
    assert len(np.unique(vectors, axis=0)) == 3


@pytest.mark.parametrize("size", [1e-13, 1.0, 1e4])
def test_an_update_is_nearly_orthogonal(size):
    from workbench.models.encoder.running.muon import orthogonalised

    random = torch.Generator().manual_seed(0)
    matrices = size * torch.randn(3, 8, 50, generator=random) * torch.logspace(0, -1, 8)[:, None]
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = torch.diagonal(left.mT @ orthogonalised(matrices) @ right.mT, dim1=1, dim2=2)
    assert ((values > 0.6) & (values < 1.3)).all()
    for of_rank_one in (matrices[:, :1] * matrices[:, :, :1], 0 * matrices):
        assert torch.linalg.matrix_norm(orthogonalised(of_rank_one), 2).max() < 1.3


@pytest.mark.parametrize("strategy", ["teacher", "noisy-student"])
def test_it_teaches_and_is_taught_in_a_run(brief, trees, strategy):
    if strategy == "teacher":
        own = {f"teacher.{name}": value for name, value in brief.settings.items()}
        plan = make_plan(strategy, Recipe("arc-eager"), {"teacher": "fine-tuned", **own})
    else:
        plan = make_plan(strategy, brief, {})
    copies = 1 if strategy == "teacher" else 2
    assert [voter.parser for voter in plan.voters] == ["fine-tuned"] * copies
    seed, dev = dict(enumerate(trees[:6])), dict(enumerate(trees[6:10], 6))
    pool = Pool((n, tree.unparsed(keep_tags=False)) for n, tree in enumerate(trees[10:20], 10))
    loop = Loop(plan, RunCorpus(seed, pool, dev, {}, Basis("words")))
    play(loop, {}, SILENT)
    (before,), (after,) = (loop.models(number, SILENT) for number in (0, 1))
    assert after.has_learnt(pool[10]) and not before.has_learnt(pool[10])
    if strategy == "noisy-student":
        assert (len(before.tuned.trees), len(after.tuned.trees)) == (6, 16)


def test_an_encoder_with_random_weights_knows_no_language_and_so_letters_are_read(trained, recipe):
    assert any(name.startswith("letters") for name in trained.tuned.weights)
    assert trained.tuned.votes == tuned_module.FOREIGN_VOTES
    known = tune(replace(recipe, settings=recipe.settings | {"tuning_epochs": 1}), TREES, [1] * 24)
    assert not any(name.startswith("letters") for name in known.weights)
