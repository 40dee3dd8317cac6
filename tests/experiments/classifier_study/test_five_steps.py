import csv

import pytest

from workbench.errors import WorkbenchError
from workbench.experiments.classifier_study.five_steps import FiveSteps, derive, paper_example
from workbench.models.parsers.best_first.settings import PAPER_SETTINGS
from workbench.models.parsers.transition.systems import MOVE_NAMES
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence, Word


def five_steps(trees, **settings):
    recipe = Recipe("best-first", PAPER_SETTINGS | settings)
    return FiveSteps(recipe, trees, [], Progress())


def test_the_cat_sat_on_the_mat_goes_as_in_the_paper():
    derivation = derive(paper_example())
    assert [row[1:] for row in derivation.table().rows] == [
        ("the cat sat on the mat", "", "SHIFT", ""),
        ("cat sat on the mat", "the", "LEFT-ARC", "cat > the"),
        ("cat sat on the mat", "", "SHIFT", ""),
        ("sat on the mat", "cat", "LEFT-ARC", "sat > cat"),
        ("sat on the mat", "", "SHIFT", ""),
        ("on the mat", "sat", "SHIFT", ""),
        ("the mat", "on sat", "SHIFT", ""),
        ("mat", "the on sat", "LEFT-ARC", "mat > the"),
        ("mat", "on sat", "RIGHT-ARC", "on > mat"),
        ("on", "sat", "RIGHT-ARC", "sat > on"),
        ("sat", "", "", ""),
    ]
    assert derivation.tree_at(4).heads == [2, 3, None, None, None, None]
    assert derivation.tree_at(10).heads == paper_example().heads and not derivation.lifted


def test_awkward_trees_in_the_stepper():
    crossing = Sentence([Word("w", head=head, deprel="dep") for head in (3, 0, 2, 2)])
    assert "moved up" in derive(crossing).explain(len(derive(crossing).configurations) - 1)
    assert "is its root" in derive(Sentence([Word("Hi", head=0, deprel="root")])).explain(0)
    with pytest.raises(WorkbenchError, match="whole tree"):
        derive(paper_example().unparsed())


def test_the_arff_file_is_the_papers(tmp_path):
    five_steps([paper_example()], features="words", queue=2, stack=2).save_arff(tmp_path / "a")
    lines = (tmp_path / "a").read_text().splitlines()
    assert lines[1] == "@attribute queue_word_1 {'cat','mat','on','sat','the'}"
    assert lines[5:11] == [
        "@attribute parse_action {'SHIFT','LEFT-ARC','RIGHT-ARC'}",
        "@data",
        "'the','cat','-','-','SHIFT'",
        "'cat','sat','the','-','LEFT-ARC'",
        "'cat','sat','-','-','SHIFT'",
        "'sat','on','cat','-','LEFT-ARC'",
    ]


def test_any_word_is_one_declared_value_of_the_arff_file():
    tree, forms = paper_example(), ["it's", "a\\", "%", "-", "{,}", "ہے"]
    for word, form in zip(tree.words, forms, strict=True):
        word.form = form
    lines = list(five_steps([tree], features="words+span", dependents=True).pairs.arff())
    data = lines.index("@data")

    def read(texts):
        return list(csv.reader(texts, quotechar="'", escapechar="\\"))

    declared = read(line[line.index("{") + 1 : -1] for line in lines[1:data])
    for row in read(lines[data + 1 :]):
        assert all(value in values for value, values in zip(row, declared, strict=True))
    assert {"it's", "a\\", "%", "(-)", "{,}"} < set(declared[0])


@pytest.mark.parametrize("classifier", ["decision-tree", "id3"])
def test_following_the_rules_gives_the_classifiers_actions(trees, classifier):
    made = five_steps(trees, classifier=classifier, features="words+pos+location")
    said = made.model.parser.action_probabilities(made.pairs.features).argmax(axis=1)

    def follow(state):
        depth = 0
        for line in made.rules[1:]:
            test, _, ending = line.replace("|   ", "").rpartition(": ")
            if not ending.endswith(")") or not test:
                test, ending = line.replace("|   ", ""), ""
            name, _, value = test.partition(" = ")
            if line.count("|   ") == depth and (name == "otherwise" or state[name] == value):
                if ending:
                    return ending.split()[0]
                depth += 1
        return None

    states = [dict(zip(made.pairs.headers, row, strict=True)) for row in made.pairs.rows()]
    assert list(map(follow, states)) == [MOVE_NAMES[action] for action in said]


def test_other_classifiers_are_imitated_and_typed_text_is_parsed(trees):
    cycle = Sentence([Word("w", head=head, deprel="dep") for head in (2, 3, 1, 1)])
    made = five_steps([cycle, *trees], classifier="naive-bayes")
    assert "imitates" in made.rules[0]
    assert 0 < sum(sum(row[1:]) for row in made.confusion.rows) < len(made.pairs) / 2
    assert "held back" in made.verdict
    assert sum(row[-1] for row in made.patterns.rows) == sum(len(t.words) - 1 for t in trees)
    assert made.derive_text("I love this song!").table().headers[-1] == "Recommended"
