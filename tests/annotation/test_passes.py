import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.annotation.passes.checking import check_layer
from workbench.annotation.queue import Queue
from workbench.annotation.retraining import retrain, what_is_due
from workbench.errors import WorkbenchError
from workbench.models.starter import starter_model
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import SILENT
from workbench.project import datasets, reviews
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.exporting import outgoing
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.exchange.sync.ownership import own_work
from workbench.project.exchange.sync.reconciling import reconcile
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.edits.analyses import WordAnalysis, set_tags
from workbench.treebank.io import conllu
from workbench.treebank.layers import Layer, checked_layers

WORDS, TAGS, ARCS = Layer
POSTS = ["I really love this new phone.", "She reads a book.", "We saw the dog run."]


def add(project, sentences, split=Split.POOL):
    entries = [(None, Entry(0, each, split, Status.RAW)) for each in sentences]
    return project.commit("Import", added=entries).added


def opened(project, id, model):
    correction = Correction(project, id, in_pass=True)
    if correction.wants_proposal:
        correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    return correction


def layers_of(project, id):
    return checked_layers(project.entry(id).sentence)


@pytest.fixture
def ids(project):
    return add(project, map(tokenize, POSTS))


@pytest.mark.parametrize("order", [(WORDS, TAGS, ARCS), (ARCS, TAGS, WORDS), (TAGS, WORDS, ARCS)])
def test_a_sentence_is_gold_only_with_its_last_layer(project, ids, model, order):
    for done, layer in enumerate(order):
        assert set(layers_of(project, ids[0])) == set(order[:done])
        assert project.entry(ids[0]).status != Status.ACCEPTED
        check_layer(opened(project, ids[0], model), layer)
    entry = project.entry(ids[0])
    assert (entry.status, entry.split) == (Status.ACCEPTED, Split.TRAIN)
    assert entry.sentence.is_tree
    project.undo()
    assert set(layers_of(project, ids[0])) == set(order[:2])


def test_only_the_checked_layer_is_learnt_and_never_from_dev(project, ids, model):
    (dev,) = add(project, [tokenize("They sing well.")], Split.DEV)
    (repeat,) = add(project, [tokenize("They sing well.")])
    check_layer(opened(project, ids[0], model), WORDS)
    for id in (ids[1], dev, repeat):
        check_layer(opened(project, id, model), TAGS)
    words, tags = (entry.sentence for entry in datasets.entries_without_arcs(project))
    assert {word.upos for word in words.words} == {"_"}
    assert "_" not in {word.upos for word in tags.words}
    assert set(words.heads + tags.heads) == {None}
    assert checked_layers(tags) == [TAGS]


def test_tags_cannot_be_checked_while_a_word_has_none(project, ids):
    with pytest.raises(WorkbenchError, match="word 1 has no tag"):
        check_layer(opened(project, ids[0], starter_model()), TAGS)
    assert project.entry(ids[0]).status == Status.RAW


def test_words_and_tags_are_learnt_before_there_is_any_arc(project, trees):
    (id,) = add(project, [tokenize("we gonna go.")])
    correction = opened(project, id, starter_model())
    correction.edit("Split", edits.split_word(correction.sentence, 2, ["gon", "na"]))
    assert what_is_due(project) is None
    check_layer(correction, WORDS)
    assert what_is_due(project)
    assert retrain(project, SILENT).adopted
    assert what_is_due(project) is None
    model = project.models.load(project.models.current_id)
    (tree,) = model.parse(model.tokenize(["they gonna run."]))
    assert tree.forms == ("they", "gon", "na", "run", ".")
    assert (tree.words[-1].upos, tree.is_tree) == ("PUNCT", True)

    gold = trees[:8]
    for id, tree in zip(
        add(project, [t.unparsed(keep_tags=False) for t in gold]), gold, strict=True
    ):
        correction = opened(project, id, model)
        edited = correction.sentence
        for number, word in enumerate(tree.words, 1):
            edited = set_tags(edited, number, WordAnalysis.of(word).cells())
        correction.edit("Tag", edited)
        check_layer(correction, TAGS)
    assert what_is_due(project)
    assert "checked words or tags of 9 sentences" in retrain(project, SILENT).message
    model = project.models.load(project.models.current_id)
    (tagged,) = model.parse([gold[0].unparsed(keep_tags=False)])
    assert [word.upos for word in tagged.words] == [word.upos for word in gold[0].words]


def test_a_borrowed_parser_serves_until_an_arc_is_checked(project, ids, trees):
    borrowed = [(None, Entry(0, tree, Split.BORROWED, Status.ACCEPTED)) for tree in trees[:15]]
    project.commit("Borrow", added=borrowed)
    retrain(project, SILENT)
    correction = opened(project, ids[1], project.models.load(project.models.current_id))
    correction.edit("Tag", edits.set_field(correction.sentence, 4, "UPOS", "INTJ"))
    check_layer(correction, TAGS)
    assert retrain(project, SILENT).adopted
    (tree,) = project.models.load(project.models.current_id).parse([tokenize(POSTS[1])])
    assert (tree.words[3].upos, tree.is_tree) == ("INTJ", True)


def test_checked_layers_survive_an_export_and_a_new_model(project, ids, model, tmp_path):
    correction = opened(project, ids[0], model)
    correction.edit("Split", edits.split_word(correction.sentence, 2, ["real", "ly"]), model)
    check_layer(correction, WORDS)
    correction = opened(project, ids[0], model)
    correction.edit("Tag", edits.set_field(correction.sentence, 1, "UPOS", "X"), model)
    check_layer(correction, TAGS)
    check_layer(opened(project, ids[1], model), WORDS)
    checked = project.entry(ids[0]).sentence
    conllu.write(tmp_path / "out.conllu", outgoing(project, Filter(Split.POOL)))
    with Project.create(tmp_path / "other.treebank") as other:
        import_file(other, InputFile(tmp_path / "out.conllu"), Split.POOL, SILENT)
        assert [layers_of(other, id) for id in other.ids()] == [[WORDS, TAGS], [WORDS], []]
        assert len(list(datasets.entries_without_arcs(other))) == 2
        shown = opened(other, other.ids()[0], starter_model()).sentence
    assert (shown.forms, shown.is_tree) == (checked.forms, True)
    assert list(map(WordAnalysis.of, shown.words)) == list(map(WordAnalysis.of, checked.words))


@pytest.mark.parametrize("layers", [[WORDS], [WORDS, TAGS]])
def test_checked_layers_survive_a_change_in_the_synced_file(project, ids, model, layers):
    (base,) = conllu.loads(conllu.dumps([project.entry(ids[1]).sentence]))
    for layer in layers:
        check_layer(opened(project, ids[1], model), layer)
    theirs = base.copy()
    theirs.set_comment("genre", "tweet")
    own = own_work(project, [ids[1]], for_import=False)[ids[1]]
    entry, clashes = reconcile(project.entry(ids[1]), base, theirs, own)
    assert (entry.sentence.comment("genre"), clashes) == ("tweet", [])
    assert (checked_layers(entry.sentence), entry.status) == (layers, Status.IN_PROGRESS)


def test_a_better_proposal_for_a_later_layer_is_no_correction(project, ids, model):
    check_layer(opened(project, ids[1], starter_model()), WORDS)
    for layer in (TAGS, ARCS):
        check_layer(opened(project, ids[1], model), layer)
    assert reviews.reviews(project, ids)[ids[1]].is_unchanged


def test_a_pass_begins_where_the_last_layer_is_ready(project, ids, model):
    queue = Queue(project, ids, "", place=1)
    assert queue.begin_pass(WORDS) == 1
    check_layer(opened(project, ids[2], model), WORDS)
    assert (queue.progress(), queue.next_unfinished()) == ((1, 3), None)
    assert (queue.begin_pass(TAGS), queue.progress()) == (2, (0, 3))


def test_a_check_that_was_learnt_and_then_undone_makes_training_due(project, ids, model):
    for id in ids[:2]:
        check_layer(opened(project, id, model), TAGS)
    assert retrain(project, SILENT).adopted and what_is_due(project) is None
    project.undo()
    assert what_is_due(project)
    assert retrain(project, SILENT).adopted and what_is_due(project) is None
