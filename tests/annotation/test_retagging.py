import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.project.entry import Split
from workbench.project.exchange.importing import as_entry
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.sentence import Cell, Sentence, Word

NAME = ("Runs", "PROPN", "NNP", "Number=Sing")
VERB = ("run", "VERB", "VBZ", "Tense=Pres")


def tree(*first):
    return Sentence([Word(*first, 0, "root"), Word("fast", "fast", "ADV", "RB", "_", 1, "advmod")])


TREES = (
    [tree("Runs", *NAME)] * 3
    + [tree(f"{verb}s".title(), verb, *VERB[1:]) for verb in ("walk", "eat", "swim", "sing")]
    + [tree("Dog", "Dog", "NOUN", "NNP", "Number=Sing")]
)


@pytest.fixture(scope="module")
def model():
    return train(Recipe("arc-eager"), TREES)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.treebank") as made:
        made.extend("Import", [as_entry(each.copy(), Split.TRAIN) for each in TREES])
        yield made


def cells(sentence):
    word = sentence.words[0]
    return word.lemma, word.upos, word.xpos, word.feats


def typed(correction, model, **columns):
    for column, value in columns.items():
        correction.edit("Edit", edits.set_field(correction.sentence, 1, column, value), model)


def test_a_changed_upos_leaves_no_disagreeing_cell_as_gold(project, model):
    correction = Correction(project, project.ids()[0])
    typed(correction, model, UPOS="VERB")
    assert cells(correction.sentence) == VERB and correction.left_gold


def test_without_a_model_the_cells_are_marked_and_a_later_model_fills_them(project):
    correction = Correction(project, project.ids()[0])
    typed(correction, None, UPOS="VERB")
    assert correction.sentence.words[0].authors == "pppeepp" and correction.left_gold
    assert correction.wants_proposal


@pytest.mark.parametrize("columns", [{"UPOS": "NOUN"}, {"UPOS": "NEW"}])
def test_a_tree_whose_cells_still_fit_stays_gold(project, model, columns):
    correction = Correction(project, project.ids()[0])
    typed(correction, model, **columns)
    assert correction.is_gold and cells(correction.sentence)[2:] == NAME[2:]


def test_what_the_user_has_just_typed_is_kept(project, model):
    correction = Correction(project, project.ids()[0])
    typed(correction, model, LEMMA="mine", XPOS="ODD", FEATS="Tense=Pres", UPOS="VERB")
    assert correction.is_gold and cells(correction.sentence) == ("mine", "VERB", "ODD", VERB[3])


def test_a_retyped_word_gets_its_new_lemma(project, model):
    correction = Correction(project, project.ids()[3])
    typed(correction, model, FORM="Eats")
    assert cells(correction.sentence)[0] == "eat" and correction.left_gold


def test_tags_follow_even_when_arcs_are_not_parsed_again(project, model):
    (parsed,) = model.parse([TREES[0].unparsed(keep_tags=False)])
    (id,) = project.commit("Add", added=[(None, as_entry(parsed, Split.POOL))]).added
    correction = Correction(project, id)
    correction.parse_again(model)
    correction.edit("Edit", edits.set_field(correction.sentence, 1, "UPOS", "VERB"), None, model)
    assert cells(correction.sentence) == VERB


@pytest.mark.parametrize(
    ("feats", "upos", "author"),
    [("Gender=Fem|Number=Sing", "PROPN", "p"), ("Tense=Pres", "VERB", "m")],
)
def test_changed_features_keep_the_tag_unless_they_belong_to_another(project, feats, upos, author):
    feminine = tree("Cat", "Cat", "NOUN", "NNP", "Gender=Fem|Number=Sing")
    masculine = tree("Tom", "Tom", "PROPN", "NNP", "Gender=Masc|Number=Sing")
    model = train(Recipe("arc-eager"), [*TREES, feminine, masculine])
    post = Sentence([Word("Runs"), Word("fast")])
    (id,) = project.commit("Import", added=[(None, as_entry(post, Split.POOL))]).added
    correction = Correction(project, id)
    correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    assert correction.sentence.words[0].upos == "PROPN"
    typed(correction, model, FEATS=feats)
    word = correction.sentence.words[0]
    assert (word.upos, word.authors[Cell.UPOS]) == (upos, author)
