"""No model is scored on what it has learnt, and the right model is in use."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from workbench.analysis.sources import judge, stored_sources
from workbench.annotation.correcting import Correction
from workbench.annotation.retraining import retrain
from workbench.assets import asset
from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.experiments import silver
from workbench.learning import keeping_aside, training
from workbench.learning.adoption import decide
from workbench.learning.evaluation import GoldSet, Start, project_start, score_model, unlikeness
from workbench.models.learnt import Learnt
from workbench.models.recipe import Recipe
from workbench.models.storage import load_model, model_bytes, model_from_bytes, save_model
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import TrainingData, train, train_borrowed
from workbench.progress import Progress
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.scoring.attachment import STANDARD
from workbench.treebank import edits, repeats
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

QUICK = Recipe("arc-eager", {"jackknife": False})


def train_and_store(project):
    model = training.train_model(project, QUICK, Progress())
    return training.store_model(project, model, "Quick", Progress())


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "mine.treebank") as made:
        yield made


@pytest.fixture
def urdu():
    return conllu.read(asset("sample_data/urdu/train.conllu"))


@pytest.fixture
def tweets(shared):
    return conllu.read(shared / "treebanks/en_tweebank/seed.conllu")


def add(project, trees, split=Split.TRAIN, status=Status.ACCEPTED):
    return project.extend("Import", [Entry(0, tree, split, status) for tree in trees]).ids


def add_raw(project, trees):
    return add(project, [tokenize(tree.text) for tree in trees], Split.POOL, Status.RAW)


def move(project, ids, split):
    project.commit("Move", [replace(project.entry(id), split=split) for id in ids])


def use(project, model):
    project.models.adopt(project.models.add(model, "Imported", {}))


def analysed(project):
    sources = stored_sources(project, Split.DEV)[:1]
    return judge(project, Split.DEV, sources, None, STANDARD, Progress())


def run(*words):
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


def test_a_model_knows_what_it_and_its_teachers_learnt(trees):
    first, second = train(QUICK, trees[:5]), train_borrowed(QUICK, trees[5:10])
    data = TrainingData(trees[10:15], raw=trees[15:])
    third = train(QUICK, data, tagger_from=first, borrowed=second)
    third = model_from_bytes(model_bytes(third), "third")
    assert [third.has_learnt(tree) for tree in trees[:20]] == [True] * 15 + [False] * 5
    assert third.has_learnt(tokenize(f"RT @someone: {trees[0].text}"))


def test_a_format_1_model_may_have_learnt_any_sentence_of_its_words(request):
    model = load_model(request.config.rootpath / "tests/project/format1/default.model")
    known = " ".join(sorted(form for form in model.vocabulary if form.isalpha())[:6])
    model = model_from_bytes(model_bytes(model), "saved again")
    assert model.has_learnt(tokenize(known)) and not model.has_learnt(tokenize(f"{known} zzyzx"))
    assert model.has_learnt(tokenize(f"RT @zzyzx: {known} https://t.co/zzyzx"))


def test_trees_moved_to_dev_after_training_are_left_out(project, trees):
    ids = add(project, trees[:30])
    add(project, trees[30:], Split.DEV)
    id = train_and_store(project)
    before = training.current_scores(project)[id]
    move(project, ids[:12], Split.DEV)
    assert not training.current_scores(project)
    after = training.rescore(project)[id]
    assert (after["LAS"], after["left_out"]) == (before["LAS"], 12)
    judged = analysed(project)
    assert (judged.systems[0].evaluation.scores.las, judged.gold.left_out) == (before["LAS"], 12)


def test_a_dev_set_that_was_all_learnt_gives_no_score(project, trees):
    ids = add(project, trees)
    id = train_and_store(project)
    move(project, ids[:10], Split.DEV)
    assert "LAS" not in training.rescore(project)[id]
    with pytest.raises(WorkbenchError, match="all 10 of the dev set were learnt"):
        analysed(project)


def test_editing_a_learnt_tree_does_not_hide_it(project, trees):
    respelt, split, first, second = add(project, trees[:4])
    model = train(QUICK, trees[:3])

    def rewritten(id, tree):
        return replace(project.entry(id), sentence=tree)

    project.commit("Respell", [rewritten(respelt, trees[10])])
    halves = [rewritten(split, tree) for tree in trees[11:13]]
    project.commit("Split", halves[:1], [(split, halves[1])])
    project.commit("Merge", [rewritten(second, trees[13])], removed=[first])
    add(project, trees[14:16])
    move(project, project.ids(), Split.DEV)
    scored = score_model(model, GoldSet.of(project, Split.DEV)).gold
    assert [tree.forms for tree in scored.trees] == [tree.forms for tree in trees[14:16]]
    assert scored.left_out == 4


def test_scores_start_where_the_pool_does(project, trees):
    assert project_start(project) == Start.TAGS
    ids = add_raw(project, trees[:10])
    accepted = [
        Entry(id, tree, Split.POOL, Status.ACCEPTED) for id, tree in zip(ids, trees, strict=False)
    ]
    project.commit("Accept", accepted)
    assert project_start(project) == Start.TEXT
    words = [tokenize(f"{tree.text} so on") for tree in trees[10:25]]
    for sentence in words:
        sentence.words[-2].misc = "SpaceAfter=No"
    add(project, conllu.loads(conllu.dumps(words)), Split.POOL, Status.RAW)
    assert project_start(project) == Start.WORDS
    add(project, [tree.unparsed() for tree in trees], Split.POOL, Status.RAW)
    assert project_start(project) == Start.TAGS


def test_silver_is_judged_from_raw_text_by_dev_as_it_is(project, shared):
    seed, dev = (conllu.read(shared / f"treebanks/ar_pud/{n}.conllu") for n in ("seed", "dev"))
    ids = add(project, seed[:40])
    judges = add(project, dev[:20], Split.DEV)
    add_raw(project, seed[40:60])
    model = project.models.load(train_and_store(project))
    move(project, ids[:5], Split.DEV)

    def estimate():
        return silver.estimate(silver.source(project), silver.confidences(project), 0)

    silver.build(project, None, 0, Progress())
    text, words = (score_model(model, GoldSet(dev[:20], s)) for s in (Start.TEXT, Start.WORDS))
    assert estimate().las == pytest.approx(text.scores.las)
    assert text.scores.las < words.scores.las - 1
    assert "from raw text" in str(estimate()) and "5 trees" in estimate().notes
    move(project, judges[:8], Split.TRAIN)
    assert estimate().dev_trees == 12
    move(project, judges[8:], Split.TRAIN)
    assert estimate().las is None and "again" in str(estimate())


@pytest.mark.parametrize(
    ("suite", "edited"),
    [("en_tweebank", "en_ewt"), ("ga_twittirish", "ga_idt"), ("it_twittiro", "it_isdt")],
)
def test_edited_text_is_unlike_tweets_and_tweets_are_not(shared, suite, edited):
    dev, pool = (conllu.read(shared / f"treebanks/{suite}/{n}.conllu") for n in ("dev", "pool"))
    others = conllu.read(shared / f"related/{edited}.conllu")[::7][:100]
    assert "unlike the pool" in unlikeness(others, "dev", pool[::5])
    assert not unlikeness(dev, "dev", pool[::5])


def test_the_only_model_is_used(project, model, tmp_path):
    save_model(model, tmp_path / "given.model")
    first, _ = training.import_model(project, tmp_path / "given.model", Progress())
    second, _ = training.import_model(project, tmp_path / "given.model", Progress())
    assert project.models.current_id == first
    project.models.remove(first)
    assert project.models.current_id == second


@pytest.mark.parametrize(("own", "dev"), [(16, 0), (40, 0), (16, 30)])
def test_a_much_weaker_model_never_takes_over(project, tweets, own, dev):
    use(project, train(QUICK, tweets[70:]))
    add(project, tweets[:own])
    add(project, tweets[40 : 40 + dev], Split.DEV)
    assert not retrain(project, Progress()).adopted
    assert not training.train_for_use(project, QUICK, Progress())[1].takes_over
    assert project.models.current.name == "Imported"


def test_her_newest_trees_can_show_a_small_model_to_be_better(project, tweets, urdu):
    use(project, train(QUICK, tweets))
    add(project, urdu[:24])
    outcome = retrain(project, Progress())
    assert outcome.adopted and "newest trees" in outcome.message


def test_a_loss_within_chance_stops_only_a_model_that_has_learnt_no_more(project, tweets):
    dev = tweets[200:]
    models = [train(replace(QUICK, seed=seed), tweets[:150]) for seed in range(2)]
    worse, better = sorted(models, key=lambda each: score_model(each, GoldSet(dev)).scores.las)
    add(project, tweets[:151])
    add(project, dev, Split.DEV)
    use(project, better)
    assert not decide(project, worse).takes_over
    keys = worse.learnt.keys | repeats.keys(tweets[150])
    one_more = replace(worse, trained_on=151, learnt=replace(worse.learnt, keys=keys))
    decision = decide(project, one_more)
    assert decision.takes_over and "may be chance" in decision.reason


def test_trees_are_kept_aside_once_she_agrees(project, urdu):
    ids = add(project, urdu[:50], Split.POOL, Status.AUTOMATIC)

    def accept(some):
        for id in some:
            Correction(project, id).accept()
        return project.ids(Filter(Split.DEV))

    assert not accept(ids[:29]) and not keeping_aside.offer(project)
    use(project, train(QUICK, urdu[:22]))
    assert not accept(ids[29:30]) and keeping_aside.offer(project)
    keeping_aside.start(project)
    kept = accept([])
    assert len(kept) == 6 and set(kept) <= set(ids[22:]) and not keeping_aside.offer(project)
    assert accept(ids[30:40]) == [*kept, ids[34], ids[39]]
    project.undo()
    assert project.entry(ids[39]).split == Split.POOL
    keeping_aside.stop(project)
    assert accept(ids[39:]) == [*kept, ids[34]] and not keeping_aside.offer(project)


def test_the_command_line_offers_to_keep_trees_aside(tmp_path, urdu):
    with Project.create(path := tmp_path / "mine.treebank") as project:
        add(project, urdu[:40])
    assert "keep-aside" in run("info", path).stderr
    run("keep-aside", path)
    assert json.loads(run("info", path, "--json").stdout)["dev"]["accepted"] == 8
    assert "keep-aside" not in run("info", path).stderr


def test_commands_leave_out_what_the_model_learnt(tmp_path, trees):
    model, mixed, new, parsed = (tmp_path / n for n in ("m", "a.conllu", "b.conllu", "c.conllu"))
    save_model(train(QUICK, trees[:20]), model)
    conllu.write(mixed, trees[10:30])
    conllu.write(new, trees[20:30])

    def scores(gold):
        run("parse", model, gold, "-o", parsed)
        commands = [("evaluate", gold, parsed), ("simulate", model, gold)]
        commands += [("analyse", gold, system) for system in (model, parsed)]
        return [json.loads(run(*command, "--json").stdout) for command in commands]

    for honest, found in zip(scores(new), scores(mixed), strict=True):
        assert found == honest | {"left_out": 10}
    everything = json.loads(run("evaluate", mixed, parsed, "--with-learnt", "--json").stdout)
    assert everything["words"] == sum(len(tree.words) for tree in trees[10:30])


def test_a_half_of_a_learnt_sentence_is_known_without_its_history(tmp_path, trees):
    save_model(train(QUICK, trees[:5]), tmp_path / "model")
    model = load_model(tmp_path / "model")
    halves = [half for tree in (trees[0], trees[6]) for half in edits.split_sentence(tree, 4)]
    assert list(map(model.has_learnt, halves)) == [True, True, False, False]


def test_middle_pieces_and_merged_sentences_are_known_without_their_history():
    def said(*parts):
        return Sentence([Word(form) for part in parts for form in part])

    long = [[f"{letter}{number}" for number in range(10)] for letter in "abcd"]
    (one, two, new, other), short = long, [("Thank", "you"), ("See", "you", "soon")]
    record = Learnt.restore(Learnt.of(map(said, [one, two, *short])).state())
    learnt = [[one[2:-3]], [one, two], [new, one], [one, new], [new, two, other], short]
    honest = [[new], [new[2:-3]], [new, other], [short[0], new], [one[:4], new]]
    assert all(said(*parts) in record for parts in learnt)
    assert not any(said(*parts) in record for parts in honest)
