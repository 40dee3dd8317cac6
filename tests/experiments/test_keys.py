"""The simulated linguist must reach any gold tree, however its text is divided."""

import json
import random
from pathlib import Path

import pytest
from typer.testing import CliRunner

from workbench.assets import asset
from workbench.cli.main import app
from workbench.experiments.keys.building import count_keys
from workbench.experiments.keys.desk import Work
from workbench.experiments.keys.entering import pick, retype
from workbench.treebank.io import conllu
from workbench.treebank.sentence import MultiwordToken, Sentence, Word


def random_tree(rng):
    def form():
        return "".join(rng.choices("abé中ب.-1", k=rng.randint(1, 3)))

    words, tokens = [], []
    for _ in range(rng.randint(1, 4)):
        forms = [form() for _ in range(rng.choice([1, 1, 2, 3]))]
        if rng.random() < 0.2:
            forms[0] += f" {form()}"
        misc = rng.choice(["_", "SpaceAfter=No"])
        if len(forms) > 1:
            row = Word(rng.choice(["".join(forms), form()]), misc=misc)
            tokens.append(MultiwordToken(len(words) + 1, len(words) + len(forms), row))
        words += [Word(each, misc="_" if len(forms) > 1 else misc) for each in forms]
    order = rng.sample(range(1, len(words) + 1), len(words))
    for place, id in enumerate(order):
        word = words[id - 1]
        word.lemma = rng.choice(["_", word.form, form()])
        word.upos = rng.choice(["NOUN", "X", "Own"])
        word.feats = rng.choice(["_", "Case=Nom", "Own=1|Typo=Yes"])
        word.head = rng.choice(order[:place]) if place else 0
        word.deprel = rng.choice(["obj", "k1", "goeswith", "dep"] if place else ["root", "main"])
    return Sentence(words, multiword_tokens=tokens)


def annotation(tree):
    words = [(w.form, w.lemma, w.upos, w.feats, w.head, w.deprel) for w in tree.words]
    return words, [(t.first, t.last, t.row.form) for t in tree.multiword_tokens], tree.spelled


def test_she_reaches_any_tree():
    rng = random.Random(1)
    gold = [random_tree(rng) for _ in range(12)]
    built = count_keys(gold, training=lambda project: None).built
    assert [annotation(each.tree) for each in built] == list(map(annotation, gold))


def test_a_digit_picks_only_a_row_in_sight():
    values = [*"abcdefghij", "nmod", "nmod:poss"]
    assert pick(values, "i") == ["9"]
    assert pick(values, "j") == ["j", "Return"]
    assert pick(values, "nmod:poss") == ["n", "2"]


def test_a_lemma_is_edited_where_that_is_shorter_than_typing_it():
    assert retype("walked", "walk", is_selected=True) == ["End", "Backspace", "Backspace", "Return"]
    assert retype("was", "be", is_selected=True) == ["b", "e", "Return"]


def test_the_command_counts_the_keys_of_the_first_trees():
    gold = str(asset("sample_data/english/dev.conllu"))
    result = CliRunner().invoke(app, ["simulate", gold, "--keys", "--trees", "2", "--json"])
    figures = json.loads(result.stdout)
    assert figures["words"] == sum(len(tree.words) for tree in conllu.read(Path(gold))[:2])
    assert figures["keys_per_100"] == pytest.approx(sum(figures[f"{w}_per_100"] for w in Work))
    assert figures["keys_per_100"] > figures["changed_per_100"] > 0
    assert CliRunner().invoke(app, ["simulate", gold]).exit_code == 2
