"""Untouched running text follows what the project learns, and nothing else changes."""

import random

import pytest

from tests.models.tokenizer.test_ends import QUICK, speech, tree
from workbench.annotation.correcting import Correction
from workbench.annotation.ends.doubts import end_doubts
from workbench.annotation.ends.redividing import divide_again, divide_if_due
from workbench.annotation.queue import Queue
from workbench.learning.evaluation import GoldSet, Start, project_start, score_model
from workbench.models.training import train
from workbench.progress import SILENT
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.stored import runs
from workbench.treebank.io.posts.layouts import Layout

STREETS = (
    "We met in Hauptstr. Nine today. It rained.\n\n"
    "They live in Hauptstr. Five now. He works in Hauptstr. Two still. That is all.\n"
)


def imported(project, text, layout=Layout.PARAGRAPHS):
    path = project.path.with_name(f"{len(project.ids())}.txt")
    path.write_text(text, "utf-8")
    return import_file(project, InputFile(path, layout=layout), Split.POOL).change.added


def pool(project):
    return [entry.sentence.text for entry in project.entries(Filter(Split.POOL))]


def teach(project, texts, split=Split.TRAIN):
    project.commit(
        "Import", added=[(None, Entry(0, tree(t), split, Status.ACCEPTED)) for t in texts]
    )


def test_one_merge_is_enough_for_the_rest_of_the_text_and_for_the_next_import(project):
    first = imported(project, STREETS)[0]
    assert len(pool(project)) == 8
    Correction(project, first).merge_with_next()
    account = divide_if_due(project, None, lambda: first, SILENT)
    assert "4 sentences became 2. A stop after “Hauptstr” no longer ends" in account
    assert pool(project) == [
        "We met in Hauptstr. Nine today.",
        "It rained.",
        "They live in Hauptstr. Five now.",
        "He works in Hauptstr. Two still.",
        "That is all.",
    ]
    sentences = [entry.sentence for entry in project.entries()]
    assert [n for n, each in enumerate(sentences) if "# newpar" in each.comments] == [0, 2]
    assert len({each.comment("sent_id") for each in sentences}) == 5
    assert len(imported(project, "Go to Hauptstr. One first.")) == 1
    project.check()


def test_undoing_the_merge_takes_back_its_lesson_and_undoing_the_import_empties_the_pool(project):
    first, before = imported(project, STREETS)[0], pool(project)
    Correction(project, first).merge_with_next()
    divide_again(project, None)
    assert project.undo_label == "Merge sentences"
    project.undo()
    divide_again(project, None)
    assert pool(project) == before
    project.undo()
    assert pool(project) == []
    project.redo()
    assert pool(project) == before
    project.check()


def test_one_split_is_enough_too(project):
    first, _ = imported(
        project, "we ate figs etc. then we left.\n\nbring pens etc. it starts soon."
    )
    correction = Correction(project, first)
    correction.split(correction.sentence.forms.index("then") + 1)
    divide_again(project, None)
    assert pool(project)[2:] == ["bring pens etc.", "it starts soon."]


def test_her_trees_divide_text_that_has_no_punctuation(project):
    said = speech(2, 60)
    imported(project, " ".join(said))
    assert pool(project) != said
    teach(project, speech(1, 30))
    divide_again(project, None)
    assert pool(project) == said


@pytest.mark.parametrize("split", [Split.DEV, Split.TEST])
def test_dev_and_test_teach_nothing(project, split):
    imported(project, " ".join(speech(2, 60)))
    teach(project, speech(1, 30), split)
    assert divide_again(project, None) == (0, 0)


def test_posts_are_never_divided(project):
    imported(project, " ".join(speech(2, 5)), Layout.LINES)
    teach(project, speech(1, 30))
    assert divide_again(project, None) == (0, 0)


@pytest.mark.parametrize("hold", ["open", "skipped", "flagged", "run", "none"])
def test_what_is_in_use_is_left_alone(project, hold):
    (id,) = imported(project, " ".join(speech(2, 5)))
    teach(project, speech(1, 30))
    if hold == "skipped":
        Correction(project, id).skip()
    elif hold == "flagged":
        Correction(project, id).flag("Ask Ana")
    elif hold == "run":
        runs.add_run(project, "Run", {}, {})
    divide_again(project, None, lambda: id if hold == "open" else None)
    assert len(pool(project)) == (5 if hold == "none" else 1)


def test_the_queue_follows(project):
    first = imported(project, " ".join(speech(2, 3)) + "\n\n" + " ".join(speech(3, 4)))[0]
    queue = Queue(project, project.ids(), "Pool")
    project.listen(lambda c: c.redivided and queue.follow_division(c.ids, c.added))
    teach(project, speech(1, 30))
    divide_again(project, None, lambda: first)
    assert (queue.ids, len(queue.ids), queue.place) == (project.ids(Filter(Split.POOL)), 5, 0)


@pytest.mark.parametrize("seed", range(8))
def test_random_work_keeps_every_letter_in_order_and_every_touched_sentence(project, seed):
    rng = random.Random(seed)
    words = ["Ann", "saw", "Fig.", "Two", "etc.", "it.", "mi", "pinis", "No.", "so", "\n\n"]
    text = " ".join(rng.choices(words, k=150))
    imported(project, text)
    for _ in range(25):
        ids, action = project.ids(Filter(Split.POOL)), rng.randrange(6)
        correction = Correction(project, rng.choice(ids))
        if action == 0 and len(correction.sentence.words) > 1:
            correction.split(rng.randint(2, len(correction.sentence.words)))
        elif action == 1 and correction.entry.id != ids[-1]:
            correction.merge_with_next()
        elif action == 2 and not project.undo_label.startswith("Import"):
            project.undo()
        elif action == 3:
            project.redo()
        elif action == 4:
            correction.flag("Look")
        touched = {
            entry.id: entry
            for entry in project.entries(Filter(Split.POOL))
            if len(project.history(entry.id)) > 1
        }
        divide_again(project, None)
        assert {id: project.entry(id) for id in touched} == touched
        assert "".join("".join(pool(project)).split()) == "".join(text.split())
    names = [entry.sentence.comment("sent_id") for entry in project.entries()]
    assert len(set(names)) == len(names)
    project.check()


def test_doubts_name_the_place_and_end_once_she_has_decided(project):
    first, second, third = imported(project, 'It is in Vol. Two now. "Is it far?" Ana asked.')

    def doubts(id):
        entry = project.entry(id)
        return end_doubts(project, None, entry, entry.sentence)

    assert doubts(first).following.text == "Two now."
    assert doubts(second)[:2] == ([], None)
    (start,) = doubts(third).starts
    assert project.entry(third).sentence.forms[start - 1] == "Ana"
    Correction(project, third).split(start)
    assert doubts(third)[:2] == ([], None)
    Correction(project, first).merge_with_next()
    assert doubts(first)[:2] == ([], None)


def test_scores_start_from_running_text_when_the_pool_did(project):
    teach(project, speech(5, 20), Split.DEV)
    imported(project, "\n".join(speech(2, 5)), Layout.LINES)
    assert project_start(project) == Start.TEXT
    imported(project, "\n\n".join(speech(3, 20)))
    assert project_start(project) == GoldSet.of(project, Split.DEV).start == Start.RUNNING


def test_wrong_ends_lower_a_score_from_running_text(project):
    teach(project, speech(5, 20), Split.DEV)
    model = train(QUICK, [tree(text.replace(" pinis", " .")) for text in speech(1, 30)])
    split, running = (
        score_model(model, GoldSet.of(project, Split.DEV, start)).scores.las
        for start in (Start.TEXT, Start.RUNNING)
    )
    assert running < split - 20


def test_a_verb_that_ends_a_paragraph_is_no_abbreviation(project):
    text = "وہ آتے ہیں۔ ہم جاتے ہیں۔ بچے سوتے ہیں۔ سب کھاتے ہیں۔\n\nبارش ہوئی۔"
    Correction(project, imported(project, text)[0]).merge_with_next()
    assert divide_again(project, None) == (0, 0)


def test_without_capitals_an_end_that_one_merge_removed_stays_marked(project):
    first = imported(project, "وہ آیا تھا۔ ہم گئے۔ بچہ سویا تھا۔ بارش ہوئی۔")[0]
    Correction(project, first).merge_with_next()
    assert divide_again(project, None) == (2, 1)
    entry = project.entry(project.ids()[-1])
    assert end_doubts(project, None, entry, entry.sentence).starts == [5]


@pytest.mark.parametrize("text", ["See pp. 12.", "It was Sept. 3.", "Roe v. Wade won."])
def test_an_end_after_what_may_be_an_abbreviation_is_in_doubt(project, text):
    entry = project.entry(imported(project, text)[0])
    assert end_doubts(project, None, entry, entry.sentence).following
