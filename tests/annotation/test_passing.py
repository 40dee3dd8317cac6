import random

from tests.annotation.test_correcting import add, new_root, proposed
from workbench.annotation.correcting import Correction, freely_parsed, proposal_for
from workbench.models.starter import starter_model
from workbench.project.datasets import training_trees
from workbench.project.entry import Split
from workbench.treebank import edits
from workbench.treebank.passing import Passing, passed_words
from workbench.treebank.sentence import EMPTY, FIELDS, Author


def cells(word):
    return [getattr(word, name) for name in FIELDS]


def begun(project, tree, model):
    (id,) = add(project, [tree.unparsed(keep_tags=False)], Split.POOL)
    return proposed(project, id, model)


def test_no_edit_moves_a_passed_word_unless_it_must_make_way(project, trees, model):
    chance, held_back = random.Random(1), 0
    for tree in [tree for tree in trees if len(tree.words) > 5][:12]:
        correction = begun(project, tree, model)
        for word in sorted(chance.sample(range(2, len(tree.words) + 1), 3)):
            before = correction.sentence
            head = chance.choice([n for n in range(len(tree.words) + 1) if n != word])
            edited = chance.choice(
                [edits.attach(before, word, head), edits.set_field(before, word, "UPOS", "VERB")]
            )
            correction.edit("Edit", edited, model, passed=Passing(range(1, word + 1)))
            correction = Correction(project, correction.entry.id)
            after, free = correction.sentence, freely_parsed(project, model, correction.sentence)
            assert after.is_tree
            for place in range(word - 1):
                if Author.EDIT not in edited.words[place].authors:
                    assert after.words[place] == edited.words[place]
                    held_back += cells(after.words[place]) != cells(free.words[place])
    assert held_back


def test_a_passed_word_is_not_learnt(project, tree, model):
    correction, last = begun(project, tree, model), len(tree.words)
    confirmed = edits.confirm(correction.sentence, [last])
    correction.edit("Confirm", confirmed, model, passed=Passing(range(1, last + 1)))
    (learnt,) = training_trees(project)
    assert [word.head is not None for word in learnt.words] == [False] * (last - 1) + [True]
    assert {word.upos for word in learnt.words} == {EMPTY}


def test_a_new_model_leaves_the_passed_words_of_a_mere_proposal(project, tree, model):
    correction, other = begun(project, tree, model), starter_model()
    shown, revision = correction.sentence, project.revision
    made_too_early = proposal_for(project, other, shown)
    correction.pass_words(Passing([1, 2, 3]))
    assert not correction.propose(shown, made_too_early)
    assert correction.propose(shown, proposal_for(project, other, shown))
    assert correction.sentence.words[:3] == shown.words[:3] != made_too_early.words[:3]
    assert project.revision == revision


def test_undo_unlocking_and_accepting_end_the_passing(project, tree, model):
    correction = begun(project, tree, model)
    word, edited = new_root(correction.sentence)
    correction.edit("Attach", edited, model, passed=Passing([word]))
    correction.edit(
        "Confirm", edits.confirm(correction.sentence, [5]), model, passed=Passing([3, 4, 5])
    )
    correction.edit("Unlock", edits.unlock(correction.sentence, [3]), model)
    assert passed_words(correction.sentence) == [word, 4, 5]
    project.undo()
    project.undo()
    correction.refresh()
    assert passed_words(correction.sentence) == [word]
    correction.accept()
    assert passed_words(correction.sentence) == []


def test_the_rest_of_a_passed_word_follows_its_new_tag(project, tree, model):
    correction = begun(project, tree, model)
    word = next(n for n, row in enumerate(correction.sentence.words, 1) if row.upos == "VERB")
    correction.pass_words(Passing([word]))
    before = correction.sentence.words[word - 1]
    edited = edits.set_field(correction.sentence, word, "UPOS", "NOUN")
    correction.edit("Tag", edited, model, passed=Passing([word]))
    after = correction.sentence.words[word - 1]
    assert after.passed
    assert after.feats != before.feats
