import pytest
from conllu import parse

from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.release.folder import Release, write_release
from workbench.treebank.io import conllu


def flat(text):
    """A tree in which every word hangs from the first."""
    rows = [
        f"{n}\t{form}\t_\tX\t_\t_\t{int(n > 1)}\t{'dep' if n > 1 else 'root'}\t_\t_\n"
        for n, form in enumerate(text.split(), 1)
    ]
    return conllu.loads("".join(rows))[0]


def accepted(id, text, split):
    return Entry(id, flat(text), split, Status.ACCEPTED)


@pytest.fixture
def twins(project, bring):
    bring([flat("one two three four"), flat("five six")], Split.TEST)
    bring([flat("one two three four"), flat("five six"), flat("seven"), flat("eight")], Split.TRAIN)
    assert datasets.repeat_ids(project) == {3, 4}
    return project


@pytest.mark.parametrize(("id", "split"), [(1, Split.TEST), (3, Split.TRAIN)])
def test_correcting_one_twin_does_not_free_it_or_the_other(twins, id, split):
    for text in ("one too three four", "won too three four"):
        twins.commit("Retype", [accepted(id, text, split)])
    assert [tree.text for tree in datasets.training_trees(twins)] == ["seven", "eight"]


def test_merging_test_sentences_frees_no_twin(twins):
    twins.commit("Merge", [accepted(1, "one two three four five six", Split.TEST)], removed=[2])
    assert datasets.repeat_ids(twins) == {3, 4}


def test_the_halves_of_a_twin_and_what_it_is_merged_into_are_repeats(twins):
    half = accepted(0, "three four", Split.TRAIN)
    (added,) = twins.commit("Split", [accepted(3, "one two", Split.TRAIN)], [(3, half)]).added
    twins.commit("Merge", [accepted(5, "five six seven", Split.TRAIN)], removed=[4])
    assert datasets.repeat_ids(twins) == {3, added, 5}
    twins.undo()
    twins.undo()
    assert datasets.repeat_ids(twins) == {3, 4}


def test_deleting_or_moving_the_test_sentence_frees_its_twin(twins):
    twins.commit("Delete", removed=[1])
    twins.commit("Move", [accepted(2, "five six", Split.TRAIN)])
    assert datasets.repeat_ids(twins) == set()


@pytest.mark.parametrize("cut_is_held", [True, False])
def test_a_cut_off_retweet_repeats_the_whole_post(project, bring, cut_is_held):
    opening = "we drove all the way to the coast last weekend and never"
    whole, cut = flat(f"{opening} saw the sea"), flat(f"RT @ann : {opening} sa …")
    held, other = (cut, whole) if cut_is_held else (whole, cut)
    bring([held], Split.DEV)
    bring([other, flat(f"{opening} came back")], Split.TRAIN)
    assert datasets.repeat_ids(project) == ({2, 3} if cut_is_held else {2})
    assert datasets.held_out(project)(other)


def test_anonymising_a_release_puts_no_test_sentence_in_train(project, bring, tmp_path):
    bring([flat("@ali well done"), flat("t.co/a 😂")], Split.TEST)
    bring([flat("@sana well done"), flat("t.co/b 😂"), flat("good night")], Split.TRAIN)
    write_release(project, Release("en", "T", True, True), tmp_path / "out", Progress())
    train = conllu.read(tmp_path / "out" / "en_t-ud-train.conllu")
    assert [tree.text for tree in train] == ["good night"]
    released = [parse(path.read_text("utf-8")) for path in sorted(tmp_path.glob("out/*.conllu"))]
    assert [len(trees) for trees in released] == [2, 1]
