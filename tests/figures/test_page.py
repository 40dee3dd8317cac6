"""What the Editor's page shows, and that it holds still."""

import itertools
import random

import pytest

from workbench.figures.trees.annotated import annotated
from workbench.figures.trees.drawing import Extent, Ink
from workbench.figures.trees.page import Room, plan_page
from workbench.treebank import edits
from workbench.treebank.descriptions import FEATURES
from workbench.treebank.features import compact
from workbench.treebank.sentence import Cell, Sentence, Word

LAPTOP = Room(1240, 360)
ANALYSES = [
    ("NOUN", "Case=Acc|Gender=Masc|Number=Sing|Person=3"),
    ("AUX", "Mood=Ind|Number=Plur|Tense=Pres|VerbForm=Fin"),
    ("ADP", "AdpType=Post"),
    ("PUNCT", "_"),
]


def measure(text, style):
    return Extent(6 * len(text), 11, 4)


def post(dice, size):
    words = []
    for n in range(size):
        form, (upos, feats) = "ب" * dice.randint(1, 7), dice.choice(ANALYSES)
        head = max(n - dice.randint(0, 3), min(n, 1))
        words.append(Word(form, form, upos, feats=feats, head=head, deprel="nmod" if n else "root"))
    return Sentence(words)


def texts(content, name):
    return [span.text for line in content.columns[name] for span in line]


def test_no_short_feature_stands_for_two():
    known = [f"{name}={value}" for name, each in FEATURES.items() for value in each.values]
    features = [*known, "Case=Acc,Nom", "Number[psor]=Sing", "Sing=Yes", "Sing", "Case=Poss"]
    assert len(set(compact("|".join(features)))) == len(features)
    assert compact("Case=Acc|Mood=Ind|Person=1|Poss=Yes") == ["Acc", "Mood=Ind", "1", "Poss"]


def test_a_word_shows_its_annotated_columns_and_its_marks():
    misc = "CorrectForm=cats|CorrectSpaceAfter=Yes|Lang=en|SpaceAfter=No"
    word = Word("kats", "cat", "NOUN", "NNS", "Number=Plur|Typo=Yes", misc=misc)
    content = annotated(Sentence([word, Word("sit")]), marks=False)
    spelling = ["1", "kats", "→", "cats", "[en]", "+space"]
    assert texts(content, "1") == [*spelling, "cat", "NOUN", "NNS", "Plur", "Typo"]
    assert content.joined == {"1"}
    assert texts(annotated(Sentence([word]), cells=[Cell.UPOS]), "1") == [*spelling, "NOUN"]


def test_only_what_changed_or_is_doubted_is_marked():
    before = Word("a", "a", "NOUN", feats="Case=Nom|Number=Sing")
    after = Word("a", "a", "NOUN", feats="Case=Acc|Number=Sing", authors="m" * len(Cell))
    after.confidences = (1, 0.4, 1, 1, 1, None, 1)
    lines = annotated(Sentence([after]), earlier={1: before}).columns["1"]
    spans = [span for line in lines for span in line]
    assert [span.text for span in spans if span.changed] == ["Acc"]
    assert [span.text for span in spans if span.ink is Ink.DOUBT] == ["a?"]


@pytest.mark.parametrize("seed", range(6))
def test_a_post_fits_a_laptop_and_its_words_stay_put_when_it_is_edited(seed):
    dice = random.Random(seed)
    sentence = post(dice, dice.choice([5, 18, 30]))
    page, first = plan_page([annotated(sentence)], measure, LAPTOP)
    assert first.width * page.scale < 1241 and first.height * page.scale < 361
    for _ in range(8):
        word, head = dice.sample(range(2, len(sentence.words) + 1), 2)
        sentence = edits.attach(sentence, word, head, dice.choice(["cc", "compound", "acl:relcl"]))
        row = sentence.words[word - 1]
        row.upos, row.feats = dice.choice(ANALYSES)
        drawing = page.draw(annotated(sentence), measure)
        for name, box in drawing.words.items():
            assert box.centre[0] == pytest.approx(first.words[name].centre[0], abs=6)
            assert box.y == first.words[name].y


def test_a_wrapped_tree_uses_the_width():
    page, drawing = plan_page([annotated(post(random.Random(0), 30))], measure, LAPTOP)
    lines = [list(line) for _, line in itertools.groupby(drawing.words.values(), lambda b: b.y)]
    assert len(lines) == 2
    for line in lines:
        assert max(b.x + b.width for b in line) - min(b.x for b in line) > 0.9 * page.width


@pytest.mark.parametrize("seed", range(6))
def test_words_that_come_and_go_never_overlap_or_leave_the_page(seed):
    dice = random.Random(seed)
    sentence = post(dice, 24)
    page, _ = plan_page([annotated(sentence)], measure, LAPTOP)
    for step in range(12):
        word = dice.randint(2, len(sentence.words) - 1)
        if dice.random() < 0.3:
            sentence = edits.merge_words(sentence, word)
        else:
            sentence = edits.insert_word(sentence, word, "ن" * dice.randint(1, 12))
        if (drawing := page.draw(annotated(sentence), measure)) is None:
            assert step > 1, "a line has room for a new word or two"
            break
        boxes = sorted(drawing.words.values(), key=lambda box: (box.y, box.x))
        assert len(boxes) == len(sentence.words)
        assert all(a.y < b.y or a.x + a.width <= b.x for a, b in itertools.pairwise(boxes))
        assert all(-0.01 <= box.x <= page.width - box.width + 0.01 for box in boxes)
