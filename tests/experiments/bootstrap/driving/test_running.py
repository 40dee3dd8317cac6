"""Runs as the window and the command line drive them, on the English sample."""

import random
from dataclasses import replace

import pytest

from workbench.annotation import retraining
from workbench.annotation.correcting import Correction
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.experiments import silver
from workbench.experiments.bootstrap import advice, views
from workbench.experiments.bootstrap.driving import handover
from workbench.experiments.bootstrap.driving.running import carry_on, go_back
from workbench.experiments.bootstrap.driving.seeds import repeat_over_seeds
from workbench.experiments.bootstrap.driving.starting import repeat_run, start_run, unfinished_like
from workbench.experiments.bootstrap.plan import make_plan
from workbench.experiments.bootstrap.strategies import STRATEGIES, Strategy
from workbench.experiments.forecast import forecast
from workbench.learning.adoption import Decision, decide
from workbench.learning.training import choose_recipe, train_for_use, train_model
from workbench.models.recipe import PARSERS, Recipe
from workbench.progress import Cancelled, Progress
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange import exporting, importing
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, State
from workbench.treebank.gold import mark
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EmptyNode, Word

QUICK = Recipe("arc-eager", {"epochs": 3})
SEED = 12


def sample(name):
    return conllu.read(asset(f"sample_data/english/{name}.conllu"))


def scrambled(trees):
    """The same words under other, well-formed, trees."""
    for tree in trees:
        for number, word in enumerate(tree.words):
            word.head, word.deprel, word.deps = number, "dep" if number else "root", f"{number}:dep"
    return trees


@pytest.fixture
def gold(tmp_path):
    conllu.write(tmp_path / "gold.conllu", sample("train")[SEED:])
    return tmp_path / "gold.conllu"


@pytest.fixture
def new_project(tmp_path):
    made = []

    def create(**changed):
        sets = {"train": sample("train")[:SEED], "dev": sample("dev"), "test": sample("test")}
        sets["pool"] = [tree.unparsed() for tree in sample("train")[SEED:]]
        made.append(Project.create(tmp_path / f"{len(made)}.treebank"))
        for name, trees in (sets | changed).items():
            made[-1].extend("Import", (importing.as_entry(tree, Split(name)) for tree in trees))
        return made[-1]

    yield create
    for each in made:
        each.close()


def plan_for(strategy, answers="", student=QUICK, **values):
    sizes = {"iterations": 2, "batch": 8}
    if strategy in ("supervised", "active"):
        sizes["correct"] = 3
    if strategy == "teacher":
        values = {"teacher": "graph"} | values
    if strategy in ("teacher", "noisy-student"):
        sizes["voters"] = 2
    plan = make_plan(strategy, student, sizes | values)
    return replace(plan, answers=str(answers))


def run(project, strategy, answers="", **values):
    return carry_on(project, start_run(project, plan_for(strategy, answers, **values)), Progress())


def exported(project, name):
    return list(exporting.set_sentences(project, name))


def arcs(tree):
    return [(word.head, word.deprel) for word in tree.words]


def test_the_presets_are_the_papers():
    own, two, corrected = (make_plan(name, QUICK, {}) for name in ("self", "co", "supervised"))
    for plan in (own, two):
        method = plan.method
        assert (method.iterations, method.batch, method.selection) == (6, 250, "random")
        assert (method.weight, method.agreement, method.patience) == (1, "none", 0)
    assert len({recipe.parser for recipe in two.learners}) == 2
    method = corrected.method
    assert (method.iterations, method.batch, method.correct) == (4, 300, 75)


@pytest.mark.parametrize(
    ("strategy", "values", "cause"),
    [
        ("magic", {}, "no strategy"),
        ("self", {"batch": 0}, "batch"),
        ("self", {"teacher": "graph"}, "no use"),
        ("self", {"partner.epochs": 2}, "begin with: parser.$"),
        ("co", {"partner.system": "link2"}, "no setting 'system'"),
        ("co", {"agreement": "arcs", "disagreement": True}, "both agree and disagree"),
        ("self", {"min_words": 9, "max_words": 3}, "shortest"),
    ],
)
def test_senseless_settings_are_refused(strategy, values, cause):
    with pytest.raises(WorkbenchError, match=cause):
        make_plan(strategy, QUICK, values)


@pytest.mark.parametrize(
    ("missing", "cause"), [("train", "no trees to learn from"), ("dev", "dev"), ("pool", "pool")]
)
def test_a_run_says_which_set_it_lacks(new_project, missing, cause):
    project = new_project(**{missing: []})
    with pytest.raises(WorkbenchError, match=cause):
        start_run(project, plan_for("self"))
    assert not runs.list_runs(project)


def test_self_training_adds_its_batches_and_leaves_the_corpus_alone(new_project):
    project = new_project()
    revision = project.revision
    done = run(project, "self")
    assert [each.sentences for each in done.iterations] == [SEED, SEED + 8, SEED + 16]
    assert all(each.dev["low"] <= each.dev["LAS"] <= each.dev["high"] for each in done.iterations)
    assert (done.state, done.iterations[-1].words_checked) == (State.FINISHED, 0)
    assert project.revision == revision
    assert [tree.comment("workbench_status") for tree in exported(project, "silver")] == [
        "automatic"
    ] * len(datasets.pool_ids(project))


def test_in_co_training_each_parser_learns_the_others_trees(new_project):
    project = new_project()
    done = run(project, "co", iterations=1)
    alone = run(project, "self", iterations=1)
    students, partners, own = (
        runs.run_trees(project, each.id, role, 1)
        for each, role in (
            (done, Role.FOR_STUDENT),
            (done, Role.FOR_PARTNER),
            (alone, Role.FOR_STUDENT),
        )
    )
    assert partners == own != students
    assert len(views.curves_of([done])) == 2


@pytest.mark.parametrize("strategy", ["self", "co", "tri", "teacher", "noisy-student"])
def test_the_pools_hidden_trees_change_nothing(new_project, strategy):
    pools = (sample("train")[SEED:], scrambled(sample("train")[SEED:]))
    projects = [new_project(pool=pool) for pool in pools]
    one, other = (run(project, strategy, iterations=1) for project in projects)
    assert (one.iterations, one.outcome) == (other.iterations, other.outcome)
    assert exported(projects[0], "silver") == exported(projects[1], "silver")


def test_a_noisy_students_model_gives_way_to_one_that_has_learnt_corrections(new_project):
    project = new_project(dev=sample("dev")[:3])
    done = run(project, "noisy-student", iterations=1, batch=100)
    assert done.iterations[1].sentences == len(sample("train"))
    project.models.adopt(done.outcome.model)
    corrected = zip(project.entries(Filter(Split.POOL)), sample("train")[SEED:][:4], strict=False)
    accepted = {"split": Split.TRAIN, "status": Status.ACCEPTED}
    project.commit("Accept", [replace(e, sentence=tree, **accepted) for e, tree in corrected])
    assert decide(project, train_model(project, QUICK, Progress())).takes_over


@pytest.fixture
def taught(new_project, monkeypatch):
    """A project whose model in use has learnt the pool, and in which any new model takes over."""
    monkeypatch.setattr(retraining, "decide", lambda *_, **__: Decision(True, ""))
    project = new_project()
    project.models.adopt(run(project, "teacher", iterations=1, batch=100).outcome.model)
    return project


def retrained(project):
    """The message, and how many pool sentences the new model has learnt."""
    message = retraining.retrain(project, Progress()).message
    model = project.models.load(project.models.current_id)
    return message, sum(model.has_learnt(e.sentence) for e in project.entries(Filter(Split.POOL)))


def test_retraining_goes_on_learning_a_runs_trees_until_the_user_trains_afresh(taught):
    pool = list(taught.entries(Filter(Split.POOL)))
    for done in (1, 2):
        tree, accepted = sample("train")[SEED + done - 1], Status.ACCEPTED
        corrected = replace(pool[done - 1], sentence=tree, split=Split.TRAIN, status=accepted)
        taught.commit("Accept", [corrected])
        message, learnt = retrained(taught)
        assert learnt == len(pool) - done
        assert f"{SEED + done} trees, after {learnt} automatic trees of run 1" in message
    taught.models.adopt(train_for_use(taught, QUICK, Progress())[0])
    assert retrained(taught)[1] == 0


def test_retraining_drops_the_automatic_tree_of_a_sentence_that_is_held_out(taught):
    first, second, *rest = taught.entries(Filter(Split.POOL))
    moved, repeated = sample("train")[SEED : SEED + 2]
    taught.commit("Move", [replace(first, sentence=moved, split=Split.DEV, status=Status.ACCEPTED)])
    taught.extend("Import", [importing.as_entry(repeated, Split.TEST)])
    assert retrained(taught)[1] == len(rest)
    model = taught.models.load(taught.models.current_id)
    assert not model.has_learnt(moved) and not model.has_learnt(second.sentence)


def test_retraining_drops_all_the_trees_of_a_teacher_that_learnt_a_test_tree(taught):
    first = next(taught.entries(Filter(Split.TRAIN)))
    taught.commit("Move", [replace(first, split=Split.TEST)])
    message, learnt = retrained(taught)
    assert learnt == 0 and "automatic" not in message


@pytest.mark.parametrize("strategy", ["teacher", "noisy-student"])
def test_a_staged_run_goes_on_from_borrowed_trees(new_project, strategy):
    project = new_project(borrowed=conllu.read(asset("sample_data/urdu/train.conllu"))[:15])
    model = project.models.load(run(project, strategy, iterations=1).outcome.model)
    assert (model.borrowed.trained_on, model.trained_on) == (15, SEED)


def test_the_advice_follows_the_project(new_project, monkeypatch):
    project = new_project()
    assert advice.recommend(project).strategy == "supervised"
    monkeypatch.setattr(advice, "FEW_TREES", SEED)
    assert "too small" in advice.recommend(new_project(pool=sample("train")[-3:])).reason
    monkeypatch.setattr(advice, "strongest_parser", lambda: "encoder")
    assert advice.recommend(project).strategy == "teacher"
    monkeypatch.setattr(advice, "strongest_parser", lambda: "committee")
    assert advice.recommend(project).strategy == "noisy-student"
    choose_recipe(project, QUICK)
    assert advice.recommend(project).strategy == "teacher"
    run(project, "teacher", iterations=1, teacher="committee", voters=1)
    assert advice.recommend(project).strategy == "supervised"


def test_the_test_trees_change_only_the_test_score(new_project):
    projects = [new_project(), new_project(test=scrambled(sample("test")))]
    one, other = (run(project, "tri") for project in projects)
    assert one.iterations == other.iterations
    assert replace(one.outcome, test=None, verdict="") == replace(
        other.outcome, test=None, verdict=""
    )
    assert exported(projects[0], "silver") == exported(projects[1], "silver")
    assert one.outcome.test["after"]["LAS"] > other.outcome.test["after"]["LAS"]


def test_a_pool_sentence_that_repeats_dev_or_test_is_never_learnt(new_project):
    project = new_project(pool=sample("dev") + sample("test") + sample("train")[SEED : SEED + 3])
    done = run(project, "self", batch=50)
    assert [each.sentences for each in done.iterations] == [SEED, SEED + 3]
    assert "pool had run out" in views.ending(done)


def test_answers_grow_the_gold_trees(new_project, gold):
    project = new_project()
    done = run(project, "supervised", gold)
    added = exported(project, "train")[SEED:]
    right = {tree.forms: arcs(tree) for tree in conllu.read(gold)}
    assert len(added) == 6
    assert all(arcs(tree) == right[tree.forms] for tree in added)
    last = done.iterations[-1]
    assert last.words_checked == sum(len(tree.words) for tree in added)
    assert 0 < last.corrections < last.words_checked


def test_active_learns_only_the_words_it_asked_about(new_project, gold, tmp_path):
    project = new_project()
    done = run(project, "active", gold, iterations=1)
    checked = {t.forms: t for t in runs.run_trees(project, done.id, Role.CHECKED, 1).values()}
    shown = sum(head is not None for tree in checked.values() for head in tree.heads)
    assert shown == done.iterations[1].words_checked < sum(map(len, checked)) / 2
    assert len(exported(project, "train")) == SEED + sum(t.is_tree for t in checked.values())

    # Spoiling every relation that was not asked about changes nothing.
    spoilt = conllu.read(gold)
    for tree in spoilt:
        asked = checked.get(tree.forms, tree.unparsed())
        for word, head in zip(tree.words, asked.heads, strict=True):
            if head is None:
                word.deprel, word.upos = "dep", "X"
    conllu.write(tmp_path / "spoilt.conllu", spoilt)
    again = run(new_project(), "active", tmp_path / "spoilt.conllu", iterations=1)
    assert (again.iterations, again.outcome) == (done.iterations, done.outcome)


def test_a_supervised_run_waits_across_a_restart(new_project, gold):
    project = new_project()
    waiting = run(project, "supervised", iterations=1)
    assert (waiting.state, len(waiting.batch)) == (State.WAITING, 3)
    assert all(project.entry(entry).sentence.is_tree for entry in waiting.batch)
    project.close()
    right = {tree.forms: tree for tree in conllu.read(gold)}
    with Project.open(project.path) as project:
        assert unfinished_like(project, plan_for("supervised", iterations=1)) == waiting
        skipped, *others = project.entries(Filter(ids=waiting.batch))
        accepted = [
            replace(each, sentence=right[each.sentence.forms], status=Status.ACCEPTED)
            for each in others
        ]
        project.commit("Accept", accepted)
        assert carry_on(project, waiting.id, Progress()) == waiting
        assert handover.remaining(project, waiting.batch) == [skipped.id]
        project.commit("Skip", [replace(skipped, status=Status.SKIPPED)])
        done = carry_on(project, waiting.id, Progress())
        assert [each.sentences for each in done.iterations] == [SEED, SEED + 2]
        repeated = carry_on(project, repeat_run(project, done.id), Progress())
        assert (repeated.iterations, repeated.outcome.test) == (done.iterations, done.outcome.test)


def test_a_batch_does_not_overwrite_imported_trees(new_project):
    project = new_project(pool=scrambled(sample("train")[SEED:]))
    before = list(project.entries())
    assert run(project, "active").state == State.WAITING
    assert list(project.entries()) == before


@pytest.mark.parametrize(
    ("strategy", "values"),
    [
        ("tri", {"tagger": True, "tags": "automatic", "selection": "disagreement"}),
        ("teacher", {"selection": "confidence", "sure": 0.5}),
        ("teacher", {"teacher": "arc-eager"}),
        ("noisy-student", {"relabel": True}),
        ("active", {"mixed": 5}),
    ],
)
def test_a_run_stopped_at_any_moment_ends_as_an_unbroken_one(new_project, gold, strategy, values):
    answers = gold if strategy == "active" else ""
    whole = run(new_project(), strategy, answers, **values)
    project = new_project()
    number = start_run(project, plan_for(strategy, answers, **values))
    rng = random.Random(1)
    for moment in (rng.uniform(0.35, 0.6), rng.uniform(0.65, 0.9)):
        progress = Progress(lambda done, _, at=moment: done > at and progress.cancel())  # noqa: B023
        with pytest.raises(Cancelled):
            carry_on(project, number, progress)
        assert runs.load_run(project, number).state == State.OPEN
    resumed = carry_on(project, number, Progress())
    assert (resumed.iterations, resumed.outcome) == (whole.iterations, whole.outcome)


def test_seeds_side_by_side_match_single_runs_and_change_nothing(new_project, gold):
    project = new_project()
    revision = project.revision
    first, second = repeat_over_seeds(project, plan_for("supervised", gold), 2, None, Progress())
    assert (project.revision, project.models.list()) == (revision, [])
    assert first.iterations != second.iterations
    assert second.iterations == run(project, "supervised", gold, seed=1).iterations
    assert views.summary([first, second]).startswith("Over 2 runs")


def test_a_stalled_run_stops_and_a_worse_model_is_not_adopted(new_project, model):
    project = new_project()
    project.models.adopt(strong := project.models.add(model, "Strong", {}))
    done = run(project, "self", iterations=20, batch=1, sure=1.0, patience=2)
    assert len(done.iterations) < 21
    assert "stopped early" in views.ending(done)
    assert (project.models.current_id, done.outcome.adopted) == (strong, False)


def test_going_back_gives_that_iterations_model(new_project, gold):
    project = new_project()
    done = run(project, "supervised", gold)
    number = go_back(project, done.id, 1, Progress())
    stored = next(each for each in project.models.list() if each.id == number)
    assert (stored.trees, stored.scores["LAS"]) == (SEED + 3, done.iterations[1].dev["LAS"])


@pytest.mark.parametrize(
    ("parser", "strategy"),
    [
        (parser, list(STRATEGIES)[n % 3])
        for n, parser in enumerate(PARSERS)
        if parser not in ("encoder", "fine-tuned")
    ],
)
def test_every_parser_learns_in_the_loop(new_project, gold, parser, strategy):
    answers = "" if strategy == "tri" else gold
    done = run(new_project(), strategy, answers, student=Recipe(parser), iterations=1)
    assert done.iterations[1].sentences > SEED
    assert done.iterations[1].dev["UAS"] > 25


def test_a_models_trees_are_no_answers(new_project, gold):
    trees = conllu.read(gold)
    for tree in trees:
        mark(tree)
    conllu.write(gold, trees)
    with pytest.raises(WorkbenchError, match="no gold tree"):
        run(new_project(), "supervised", gold)


@pytest.mark.parametrize("strategy", ["supervised", "active"])
def test_answered_words_enter_the_corpus_with_the_tags_of_the_answers(new_project, gold, strategy):
    right = {tree.forms: tree for tree in conllu.read(gold)}
    pool = [tree.unparsed() for tree in right.values()]
    for word in (word for tree in pool for word in tree.words):
        word.upos = "X"
    project = new_project(pool=pool)
    run(project, strategy, gold)
    tags = [
        (word.upos, said.upos)
        for entry in project.entries()
        if entry.sentence.forms in right
        for word, said in zip(entry.sentence.words, right[entry.sentence.forms].words, strict=True)
        if word.checked
    ]
    assert tags and all(stored == said for stored, said in tags)


def enhanced_pool():
    pool = sample("train")[SEED:]
    for tree in pool:
        tree.empty_nodes = [EmptyNode(1, 1, Word("is", deps="1:conj"))]
        for word in tree.words:
            word.deps = f"{word.head}:{word.deprel}"
    return pool


def test_a_confirmed_tree_keeps_its_enhanced_graph(new_project, gold):
    pool = enhanced_pool()
    project = new_project(pool=enhanced_pool())
    run(project, "supervised", gold)
    added = exported(project, "train")[SEED:]
    assert len(added) == 6
    assert set(map(conllu.dump, added)) <= set(map(conllu.dump, pool))


def test_silver_holds_nothing_of_hidden_trees_nor_later_test_sentences(new_project):
    project = new_project(pool=enhanced_pool())
    run(project, "self", iterations=0)
    first, *rest = exported(project, "silver")
    assert not any(tree.empty_nodes for tree in rest)
    assert {word.deps for tree in rest for word in tree.words} == {"_"}
    project.extend("Import", [importing.as_entry(first, Split.TEST)])
    assert exported(project, "silver") == rest


def test_an_accepted_silver_tree_no_longer_says_that_it_is_automatic(new_project):
    project = new_project()
    run(project, "self", iterations=0)
    first = exported(project, "silver")[0]
    (added,) = project.extend("Import", [importing.as_entry(first, Split.POOL)]).ids
    Correction(project, added).accept()
    assert exported(project, "train")[-1].comments == sample("train")[SEED].comments


def test_silver_trees_are_marked_filtered_and_judged_on_dev(new_project, model):
    project = new_project()
    posts = importing.InputFile(asset("sample_data/english/raw.txt"))
    with pytest.raises(WorkbenchError, match="no model"):
        silver.build(project, posts, 0, Progress())
    project.models.adopt(project.models.add(model, "Small", {}))
    made = silver.build(project, posts, 0, Progress())
    every = exported(project, "silver")
    assert all(tree.is_tree and "Small" in tree.comment("origin") for tree in every)
    sure = sorted(float(tree.comment("confidence")) for tree in every)
    middle = sure[len(sure) // 2]
    silver.keep_above(project, middle)
    kept = exported(project, "silver")
    assert kept == [tree for tree in every if float(tree.comment("confidence")) >= middle]
    assert silver.estimate(made, sure, middle).trees == len(kept) < len(every)
    assert silver.estimate(made, sure, 0).dev_trees == len(sample("dev"))
    run(project, "self", iterations=0)
    assert exported(project, "silver") == kept


def test_the_learning_curve_promises_a_gain(new_project):
    project = new_project(train=sample("train"))
    found = forecast(project, Progress())
    assert found.trees[-1] == len(sample("train"))
    assert 0 < found.gain < 100 - found.at(found.trees[-1])


def test_a_new_strategy_needs_only_its_entry(new_project, monkeypatch):
    added = Strategy("Cautious", "Only sure arcs.", {"selection": "confidence"}, partners=1)
    monkeypatch.setitem(STRATEGIES, "cautious", added)
    done = run(new_project(), "cautious", iterations=1)
    same = run(new_project(), "co", iterations=1, selection="confidence")
    assert done.name.startswith("Cautious") and len(done.iterations[1].scores) == 2
    assert done.iterations == same.iterations
