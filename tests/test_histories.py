"""Random histories of a project, judged by an oracle that shares none of the product's rules.

After every step: each acknowledged edit is in the file, all gold was accepted by a person, and no
score includes a sentence that its model learnt. `HISTORIES=100` plays that many seeds.
"""

import os
import random
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.analysis.sources import judge, stored_sources
from workbench.annotation.correcting import Correction, why_unfinished
from workbench.assets import asset
from workbench.cli.commands.models import parse
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.driving import handover
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.bootstrap.driving.starting import start_run
from workbench.experiments.bootstrap.plan import make_plan
from workbench.learning import evaluation, training
from workbench.models import training as fitting
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import OWN_SETS, Filter, Split, Status
from workbench.project.exchange import exporting
from workbench.project.exchange.exporting import ExportOptions, Format
from workbench.project.exchange.importing import InputFile, Shares, import_file
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.scoring.attachment import STANDARD
from workbench.treebank import edits
from workbench.treebank.io import conllu

SAMPLE = asset("sample_data/english")
RECIPE = Recipe("arc-eager", {"epochs": 2})
SUFFIXES = {Format.CONLLU: "conllu", Format.CONLLX: "conll", Format.TEXT: "txt"}
STEPS = (
    "train train move move edit edit split_word split_sentence accept accept undo undo redo "
    "run run export export export reparse score score rename copy kill"
)
NOTHING_TO_SCORE = "no tree to score on|no accepted trees|parsed none|no sentences"
WRITER = """
import sys
from pathlib import Path
from workbench.project.project import Project
project = Project.open(Path(sys.argv[1]))
entry = project.entry(int(sys.argv[2]))
for number in range(1, 1000):
    entry.note = f"{sys.argv[3]} {number}"
    project.commit("Note", [entry])
    print(number, flush=True)
"""


@contextmanager
def refusal(expected):
    try:
        yield
    except WorkbenchError as error:
        if not re.search(expected, str(error)):
            raise


def letters(sentence):
    return "".join(filter(str.isalpha, "".join(sentence.forms))).lower()


def tree_of(sentence):
    return tuple((word.form, word.upos, word.head, word.deprel) for word in sentence.words)


def state_of(entry):
    """A run may put its proposal on a sentence that nobody has begun, so that is left out."""
    if entry.status in (Status.RAW, Status.AUTOMATIC):
        return entry.split, "not begun", tuple(entry.sentence.forms), entry.note
    return entry.split, entry.status, conllu.dump(entry.sentence), entry.note


class History:
    def __init__(self, seed, folder, monkeypatch):
        self.random, self.folder, self.files = random.Random(seed), folder, 0
        self.project = Project.create(self.new_path("treebank"))
        #: What the file must hold, after each step that can be undone or redone.
        self.done, self.undone = [{}], []
        #: The trees that a person gave or accepted.
        self.accepted = set()
        #: By a model's vocabulary, the sentences that were passed to its training.
        self.learnt = defaultdict(set)
        #: The sentences that each half was cut from.
        self.wholes = defaultdict(set)
        self.scored = 0
        self.run_id = None
        self.watch(monkeypatch)

    def watch(self, monkeypatch):
        train, predict = fitting.train, evaluation.predict

        def watched_train(recipe, trees, **options):
            model = train(recipe, trees, **options)
            trees = getattr(trees, "trees", trees)
            self.learnt[model.vocabulary] |= set(map(letters, trees))
            return model

        def watched_predict(model, gold, *more):
            self.check_score(model, gold)
            return predict(model, gold, *more)

        for name, module in list(sys.modules.items()):
            if name.startswith("workbench.") and vars(module).get("train") is train:
                monkeypatch.setattr(module, "train", watched_train)
        monkeypatch.setattr(evaluation, "predict", watched_predict)

    def check_score(self, model, gold):
        assert model.vocabulary in self.learnt
        for tree in gold:
            wordings = {letters(tree), *self.wholes[letters(tree)]} - {""}
            assert not wordings & self.learnt[model.vocabulary], "a learnt sentence was scored"
            assert tree_of(tree) in self.accepted, "unaccepted gold was scored against"
            self.scored += 1

    def check_file(self):
        with Project.open(shutil.copy(self.project.path, self.new_path("treebank"))) as copy:
            entries = list(copy.entries())
            gold = [tree for split in Split for tree in datasets.gold_trees(copy, split)]
        copy.path.unlink()
        assert {e.id: state_of(e) for e in entries} == self.done[-1], "an edit is not in the file"
        gold += [entry.sentence for entry in entries if entry.status == Status.ACCEPTED]
        assert not set(map(tree_of, gold)) - self.accepted, "nobody accepted this gold"

    def acknowledge(self, change):
        """Only the sentences that a change names may differ from now on."""
        if change and change.ids:
            entries = self.project.entries(Filter(ids=change.ids))
            self.done.append(self.done[-1] | {entry.id: state_of(entry) for entry in entries})
            self.undone.clear()

    def new_path(self, suffix):
        self.files += 1
        return self.folder / f"{self.files}.{suffix}"

    @property
    def model(self):
        current = self.project.models.current_id
        return current and self.project.models.load(current)

    def open_any(self):
        """As often a gold tree as not."""
        ids = self.project.ids(Filter(status=self.random.choice(list(Status)[:4])))
        return Correction(self.project, self.random.choice(ids or self.project.ids()))

    def bring_in(self, path, into=None):
        into = into or self.random.choice([*OWN_SETS, Shares()])
        with refusal("no sentences|too few finished trees"):
            self.acknowledge(import_file(self.project, InputFile(path), into).change)

    def begin(self):
        for name in ("train", "dev", "test"):
            self.accepted |= set(map(tree_of, conllu.read(SAMPLE / f"{name}.conllu")))
            self.bring_in(SAMPLE / f"{name}.conllu", Split(name))
        posts = (SAMPLE / "raw.txt").read_text(encoding="utf-8").splitlines()
        retweets = [f"RT @ali: {tree.text}" for tree in conllu.read(SAMPLE / "dev.conllu")[:3]]
        raw = self.new_path("txt")
        raw.write_text("\n".join(self.random.sample(posts, 20) + retweets), encoding="utf-8")
        self.bring_in(raw, Split.POOL)
        self.train()

    def train(self):
        if datasets.training_trees(self.project):
            training.train_for_use(self.project, RECIPE, Progress())

    def move(self):
        ids, split = self.random.sample(self.project.ids(), 8), self.random.choice(OWN_SETS)
        moved = [replace(entry, split=split) for entry in self.project.entries(Filter(ids=ids))]
        self.acknowledge(self.project.commit("Move", moved))
        assert split == Split.POOL or {self.done[-1][id][0] for id in ids} == {split}

    def edit(self):
        opened = self.open_any()
        word = self.random.randrange(len(opened.sentence.words))
        tag = self.random.choice(["NOUN", "VERB", "X"])
        if opened.is_gold:
            tree = list(tree_of(opened.sentence))
            tree[word] = (tree[word][0], tag, *tree[word][2:])
            self.accepted.add(tuple(tree))
        edited = edits.set_field(opened.sentence, word + 1, "UPOS", tag)
        self.acknowledge(opened.edit("Tag", edited, self.random.choice([self.model, None])))
        assert self.project.entry(opened.entry.id).sentence.words[word].upos == tag

    def split_word(self):
        opened = self.open_any()
        word, form = max(enumerate(opened.sentence.forms, 1), key=lambda each: len(each[1]))
        if len(form) > 1:
            edited = edits.split_word(opened.sentence, word, [form[:1], form[1:]])
            self.acknowledge(opened.edit("Split", edited, self.random.choice([self.model, None])))

    def split_sentence(self):
        opened = self.open_any()
        whole, cut = opened.sentence, len(opened.sentence.words) // 2
        if cut < 2:
            return
        if opened.is_gold:
            # A half is still the person's only if every one of its arcs is.
            tree = tree_of(whole)
            second = [(form, tag, head and head - cut, rel) for form, tag, head, rel in tree[cut:]]
            self.accepted |= {tree[:cut], tuple(second)}
        change = opened.split(cut + 1, self.random.choice([self.model, None]))
        self.acknowledge(change)
        for half in self.project.entries(Filter(ids=change.ids)):
            self.wholes[letters(half.sentence)] |= {letters(whole), *self.wholes[letters(whole)]}

    def accept(self, opened=None):
        opened = opened or self.open_any()
        if not opened.is_gold and why_unfinished(opened.sentence):
            self.acknowledge(opened.parse_again(self.model))
        if not opened.is_gold and not why_unfinished(opened.sentence):
            self.accepted.add(tree_of(opened.sentence))
            self.acknowledge(opened.accept())
            assert self.done[-1][opened.entry.id][1] == Status.ACCEPTED

    def undo(self):
        if len(self.done) > 4:  # The first three imports stay.
            assert self.project.undo()
            self.undone.append(self.done.pop())

    def redo(self):
        assert bool(self.project.redo()) == bool(self.undone)
        if self.undone:
            self.done.append(self.undone.pop())

    def run(self):
        """Begin a run, or correct the batch of the one that waits and let it go on."""
        if not datasets.training_trees(self.project):
            return
        if self.run_id:
            batch = runs.load_run(self.project, self.run_id).batch
            for id in handover.remaining(self.project, batch):
                self.accept(Correction(self.project, id))
        elif datasets.pool_ids(self.project) and datasets.gold_trees(self.project, Split.DEV):
            name, more = self.random.choice([("self", {}), ("supervised", {"correct": 2})])
            plan = make_plan(name, RECIPE, {"iterations": 1, "batch": 5} | more)
            self.run_id = start_run(self.project, plan)
        run_id, self.run_id = self.run_id, None
        with refusal("no trees to learn from"):  # All that it began with is now held out.
            if run_id and carry_on(self.project, run_id, Progress()).batch:
                self.run_id = run_id
        if not self.project.redo_label:
            self.undone.clear()

    def exported(self, format):
        path = self.new_path(SUFFIXES[format])
        has_silver = self.project.query("SELECT 1 FROM silver")
        name = self.random.choice([*OWN_SETS, exporting.SILVER if has_silver else None, None])
        if name:
            exporting.export_set(self.project, name, path, style=ExportOptions(format))
        else:
            some = Filter(ids=self.random.sample(self.project.ids(), 20))
            exporting.export_entries(self.project, some, path, style=ExportOptions(format))
        return path

    def export(self):
        self.bring_in(self.exported(self.random.choice(list(Format))))

    def parsed(self, source):
        model, output = self.new_path("model"), self.new_path(source.suffix[1:])
        training.export_model(self.project, self.project.models.current_id, model)
        parse(model, source, output, retag=self.random.random() < 0.5)
        return output

    def reparse(self):
        path = self.exported(self.random.choice([Format.CONLLU, Format.CONLLX]))
        if path.stat().st_size:
            self.bring_in(self.parsed(path))

    def score(self):
        split = self.random.choice([Split.DEV, Split.TEST])
        training.rescore(self.project)
        source = self.random.choice(stored_sources(self.project, split))
        with refusal(NOTHING_TO_SCORE):
            judge(self.project, split, [source], None, STANDARD, Progress())
        exporting.export_set(self.project, split, gold := self.new_path("conllu"))
        with refusal(NOTHING_TO_SCORE):
            found = judge(self.project, split, [self.parsed(gold)], None, STANDARD, Progress())
            self.check_score(self.model, found.systems[0].evaluation.gold.sentences)

    def rename(self):
        path = self.new_path("treebank")
        if sys.platform == "win32":  # There, only a closed project can be renamed.
            self.project.close()
            self.project = Project.open(self.project.path.rename(path))
        else:
            self.project.path.rename(path)
        self.edit()
        assert self.project.ids() and self.project.path == path

    def copy(self):
        """Go on in a copy that was made of the open project."""
        path = shutil.copy(self.project.path, self.new_path("treebank"))
        self.project.close()
        self.project = Project.open(path)

    def kill(self):
        id, path, name = self.random.choice(self.project.ids()), self.project.path, self.files
        self.project.close()
        command = [sys.executable, "-c", WRITER, path, str(id), str(name)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]
        ) as child:
            told = [child.stdout.readline() for _ in range(self.random.randint(1, 3))]
            child.kill()
            told += child.stdout.readlines()
        self.project = Project.open(path)
        stored = int(self.project.entry(id).note.removeprefix(f"{name} ") or 0)
        assert int(told[-1]) <= stored <= int(told[-1]) + 1, "an edit is not in the file"
        before = self.done[-1]
        self.done += [before | {id: (*before[id][:3], f"{name} {n + 1}")} for n in range(stored)]
        self.undone.clear()


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 3))))
def test_no_lost_edit_no_false_gold_and_no_false_score(seed, tmp_path, monkeypatch):
    history = History(seed, tmp_path, monkeypatch)
    try:
        history.begin()
        for step in history.random.sample(STEPS.split() * 2, 2 * len(STEPS.split())):
            print(step)
            getattr(history, step)()
            history.check_file()
    finally:
        history.project.close()
    assert history.scored
