"""The meter counts what each accepted tree cost, and gives no figure that would mislead."""

import json
import time
from datetime import date, timedelta

import pytest
from typer.testing import CliRunner

from workbench.annotation.correcting import Correction
from workbench.annotation.meter import CHANGED, KEYS, MINUTES, Meter
from workbench.annotation.stopwatch import IDLE_SECONDS, Stopwatch
from workbench.cli.main import app
from workbench.project.entry import Entry, Split, Status
from workbench.treebank import edits
from workbench.treebank.sentence import Author, Cell, Sentence, Word


def proposal(name):
    """Make a model's tree of ten words, each of which hangs from the one before."""
    words = [
        Word(f"{name}w{n}", "lemma", "NOUN", head=n, deprel="nmod" if n else "root")
        for n in range(10)
    ]
    for word in words:
        word.credit(Cell, Author.MODEL)
    return Sentence(words)


class Linguist:
    """She works on a pool of proposals, by a clock that only she moves."""

    def __init__(self, project):
        self.project, self.now = project, 0.0
        self.watch = Stopwatch(project, lambda: self.now)
        project.listen(self.watch.follow)
        pool = [(None, Entry(0, proposal(n), Split.POOL, Status.AUTOMATIC)) for n in range(40)]
        self.ids = project.commit("Import", added=pool).added

    def open(self, id):
        self.correction = Correction(self.project, id)
        self.watch.turn_to(id, is_gold=self.correction.is_gold)
        self.watch.note()
        return self.correction

    def press(self, keys, seconds_each=1):
        for _ in range(keys):
            self.now += seconds_each
            self.watch.note(keys=1)

    def change(self, word, column="LEMMA", value="mine"):
        self.correction.edit("Edit", edits.set_field(self.correction.sentence, word, column, value))

    def finish(self, id, keys=30, changed=2):
        self.open(id)
        self.press(keys)
        for word in range(1, changed + 1):
            self.change(word)
        self.correction.accept()

    def meter(self, today=None):
        self.watch.save()
        return Meter.of(self.project, today)

    def keys(self):
        return {tree.id: tree.labour and tree.labour.keys for tree in self.meter().trees}


@pytest.fixture
def user(project):
    return Linguist(project)


def test_a_word_counts_once_whichever_columns_were_changed(user):
    correction = user.open(1)
    user.change(1, "LEMMA")
    user.change(2, "UPOS", "VERB")
    user.change(3, "FEATS", "Number=Plur")
    user.change(3, "XPOS")
    user.change(4, "MISC", "Lang=en")
    correction.edit("Relabel", edits.relabel(correction.sentence, 5, "obj"))
    correction.edit("Confirm", edits.confirm(correction.sentence, [6]))
    user.change(7)
    user.project.undo()
    correction.refresh()
    correction.accept()
    assert user.meter().trends[CHANGED].recent == 50


def test_sittings_add_up_without_idle_time_or_time_elsewhere(user):
    user.open(1)
    user.press(10, seconds_each=3)
    user.press(1, seconds_each=IDLE_SECONDS + 1)
    user.now += 5
    user.watch.pause()
    user.now += 60
    user.watch.note(clicks=1)
    user.watch.save()
    user.open(2)
    user.press(7)
    user.watch.save()
    user.watch = Stopwatch(user.project, lambda: user.now)  # It is another day.
    user.finish(1, keys=25)
    (tree,) = user.meter().trees
    assert (tree.labour.keys, tree.labour.clicks, tree.labour.seconds) == (36, 1, 60)


def test_reading_a_gold_tree_costs_nothing_but_correcting_it_does(user):
    user.finish(1)
    user.open(1)
    user.press(50)
    assert user.keys() == {1: 30}
    user.open(1)
    user.press(4)
    user.watch.save()
    user.change(9)
    assert user.keys() == {1: 34}
    assert user.meter().trees[0].changed == 3


def test_an_undone_tree_leaves_the_meter_and_comes_back_with_all_its_keys(user):
    user.finish(1)
    user.project.undo()
    assert user.meter().lines() == []
    user.finish(1, keys=5)
    assert user.keys() == {1: 35}


def test_work_follows_a_split_and_a_merge_and_their_undoing(user):
    correction = user.open(1)
    user.press(20)
    (second,) = correction.split(4).added
    user.finish(1, keys=1)
    user.finish(second, keys=2)
    assert user.keys() == {1: 7, second: 16}
    user.finish(2, keys=11)
    user.finish(3, keys=13)
    user.open(2).merge_with_next()
    user.correction.accept()
    assert user.keys() == {1: 7, second: 16, 2: 24}
    while 3 not in user.project.ids():
        user.project.undo()
    assert user.keys() == {1: 7, second: 16, 2: 11, 3: 13}


@pytest.mark.parametrize("is_merge", [False, True])
def test_only_real_changes_outlast_a_split_or_a_merge(user, is_merge):
    correction = user.open(1)
    user.press(30)
    user.change(2)
    correction.edit("Retype", edits.set_field(correction.sentence, 9, "FORM", "other"))
    correction.edit("Confirm", edits.confirm(correction.sentence, range(1, 11)))
    ids = [1, *(correction.merge_with_next() if is_merge else correction.split(6)).added]
    for id in ids:
        user.open(id).accept()
    assert sum(tree.changed for tree in user.meter().trees) == 2


def test_imported_gold_is_not_counted_even_once_corrected(user, tree):
    (id,) = user.project.commit(
        "Import", added=[(None, Entry(0, tree, Split.TRAIN, Status.ACCEPTED))]
    ).added
    user.open(id)
    user.press(9)
    user.change(1)
    assert user.meter().trees == []


def test_work_from_before_there_was_a_meter_is_unknown_and_not_free(user):
    user.correction = Correction(user.project, 1)
    user.change(1)
    user.correction.accept()
    user.correction = Correction(user.project, 2)
    user.change(1)
    user.finish(2, keys=1)
    user.finish(3)
    assert user.keys() == {1: None, 2: None, 3: 30}
    meter = user.meter()
    assert (meter.trends[KEYS].recent, meter.trends[CHANGED].recent_trees) == (300, 3)
    assert meter.left_out == "With no keys or time known: 2 trees."


def test_an_unchanged_tree_counts_only_if_there_was_time_to_read_it(user):
    user.finish(1, keys=30, changed=4)
    user.finish(2, keys=10, changed=0)
    for id in range(3, 20):
        user.finish(id, keys=1, changed=0)
    meter = user.meter()
    assert (meter.trends[CHANGED].recent, meter.trends[KEYS].recent) == (20, 200)
    assert meter.forecast.hours is None
    assert "no sign of a check: 17 trees" in meter.left_out


def test_the_trend_and_the_forecast_wait_for_enough_trees(user, monkeypatch):
    start = time.time()
    for count, id in enumerate(user.ids[:20], 1):
        monkeypatch.setattr(time, "time", lambda count=count: start + 86400 * ((count - 1) // 5))
        user.finish(id, keys=60 if count <= 10 else 30, changed=1)
        meter = user.meter(date.fromtimestamp(time.time()))
        assert (meter.forecast.hours is not None) == (count >= 10)
        assert (meter.forecast.done_on is not None) == (count > 10)
        assert (meter.trends[KEYS].at_first is not None) == (count == 20)
    assert (meter.trends[KEYS].at_first, meter.trends[KEYS].recent) == (600, 300)
    assert meter.trends[MINUTES].running[-1] == (20, 5)
    assert meter.forecast.hours == pytest.approx(20 * 30 / 3600)
    assert meter.forecast.done_on == date.fromtimestamp(time.time()) + timedelta(days=4)
    user.open(user.ids[20])
    user.press(20)
    assert user.meter().forecast.hours == pytest.approx((20 * 30 - 20) / 3600)
    assert user.meter(date.today() + timedelta(days=60)).forecast.done_on is None


def test_info_gives_the_same_figures(user):
    user.finish(1)
    meter = user.meter()
    said = CliRunner().invoke(app, ["info", str(user.project.path)]).stdout
    assert "Words changed per 100 words: 20 in 1 tree.\nKeys and clicks per 100 words: 300" in said
    listed = json.loads(CliRunner().invoke(app, ["info", str(user.project.path), "--json"]).stdout)
    assert listed["meter"] == meter.as_json()
    assert listed["meter"]["trees"][0]["minutes"] == 0.5
    assert listed["train"]["accepted"] == 1
