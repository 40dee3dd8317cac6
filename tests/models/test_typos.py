"""Spelling entries and the marks in training trees, through a model's own interface."""

import random
from itertools import combinations, pairwise

import pytest

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.models.recipe import Recipe
from workbench.models.starter import starter_model
from workbench.models.storage import model_bytes, model_from_bytes, public_bytes
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import train, train_borrowed
from workbench.treebank import edits, gold, provenance
from workbench.treebank.edits.alignment import aligned, edit_distance
from workbench.treebank.edits.typos import correct_form, has_typo
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge, Misspelling
from workbench.treebank.knowledge.marked import commonest_spellings
from workbench.treebank.knowledge.spellings import checked_misspelling
from workbench.treebank.sentence import Author, MultiwordToken, Word
from workbench.treebank.validation import validate

QUICK = Recipe("arc-eager")


def knowing(model, *pairs):
    return model.knowing(Knowledge().with_facts(Misspelling(*pair) for pair in pairs))


def parsed(model, text):
    return model.parse(model.tokenize([text]))[0]


def marks(sentence):
    return [(word.form, correct_form(word)) for word in sentence.words if has_typo(word)]


def analyses(sentence):
    return [(word.lemma, word.upos, word.head, word.deprel) for word in sentence.words]


def tree(text, word=None, spelling=""):
    """A whole tree, in which one word may be marked as a typo."""
    sentence = tokenize(text)
    for number, row in enumerate(sentence.words):
        row.lemma, row.upos, row.head, row.deprel = row.form, "NOUN", number, "dep"
    sentence.words[0].deprel = "root"
    if word and spelling:
        sentence = edits.mark_typo(sentence, word, spelling)
    elif word:
        sentence = edits.mark_space(sentence, word, word)
    provenance.vouch(sentence)
    return sentence


@pytest.fixture(scope="module")
def few():
    return conllu.read(asset("sample_data/english/train.conllu"))[:8]


def test_a_typo_is_annotated_as_its_right_spelling_and_keeps_its_form(model):
    found = parsed(knowing(model, ("teh", "the"), ("boks", "books")), "She reads teh boks .")
    assert analyses(found) == analyses(parsed(model, "She reads the books ."))
    assert marks(found) == [("teh", "the"), ("boks", "books")]
    assert found.text == found.spelled == "She reads teh boks ."
    assert provenance.has_open_split(found)
    assert not any(Author.PERSON in word.authors for word in found.words)


def test_words_that_were_run_together_are_split_with_all_their_marks():
    found = parsed(knowing(starter_model(), ("کیلیے", "کے لیے")), "آپ کیلیے ہے")
    assert (found.forms, found.spelled) == (("آپ", "کی", "لیے", "ہے"), "آپ کیلیے ہے")
    assert marks(found) == [("کی", "کے")]
    assert {"SpaceAfter=No", "CorrectSpaceAfter=Yes"} < set(found.words[1].misc.split("|"))
    assert provenance.has_open_split(found)


def test_pieces_are_joined(model):
    found = parsed(knowing(model, ("bo oks", "books")), "She reads the bo oks .")
    assert analyses(found)[3:5] == [
        analyses(parsed(model, "She reads the books ."))[3],
        ("_", "X", 4, "goeswith"),
    ]
    assert marks(found) == [("bo", None)]
    assert not [problem for problem in validate(found) if "goeswith" in problem.code]


def test_given_words_are_marked_and_never_split_again(model):
    given = conllu.loads(conllu.dumps([tokenize("Teh cat eats alot")]))
    (found,) = knowing(model, ("alot", "a lot"), ("teh", "the")).parse(given)
    assert found.forms == given[0].forms
    assert marks(found) == [("Teh", "The"), ("alot", "a lot")]


def test_presentation_forms_match_and_the_right_word_does_not():
    model = knowing(starter_model(), ("ھے", "ہے"), ("هے", "ہے"))
    assert marks(parsed(model, "ہے ﮬﮯ ﮨﮯ پڑھے")) == [("ﮬﮯ", "ہے")]


def test_a_missing_space_does_not_make_typos_of_presentation_forms():
    found = parsed(knowing(starter_model(), ("کردو", "کر دو")), "بند ﮐﺮﺩﻭ")
    assert found.forms == ("بند", "ﮐﺮ", "ﺩﻭ") and marks(found) == []


def test_a_typo_that_a_tree_marks_in_presentation_forms_is_learnt_in_ordinary_letters():
    (learnt,) = commonest_spellings([tree("ﮐﺘﺎﭖ لاؤ", 1, "کتاب")])
    assert (learnt.form, learnt.correct) == ("کتاپ", "کتاب")


def test_the_longer_entry_wins_and_a_form_may_be_declared_right(model):
    bound = knowing(model, ("to", "too"), ("to school", "to school"))
    assert marks(parsed(bound, "I go to school to")) == [("to", "too")]


def test_a_word_that_is_not_written_or_doubtfully_cut_is_left_alone(model):
    bound = knowing(model, ("a", "à"), ("ill", "il"))
    contracted = tokenize("a il mare")
    contracted.multiword_tokens = [MultiwordToken(1, 2, Word("al"))]
    doubted = tokenize("B ill")
    doubted.words[0].misc = "SpaceAfter=No"
    doubted.words[1].confidences = (0.55, *doubted.words[1].confidences[1:])
    assert [marks(each) for each in bound.parse([contracted, doubted])] == [[], []]


def test_marks_go_with_their_entry_even_after_a_trip_through_a_file(model):
    bound = knowing(model, ("teh", "the"), ("bo oks", "books"))
    found = gold.mark_parsed(parsed(bound, "She reads teh bo oks ."))
    (read,) = conllu.loads(conllu.dumps([found]))
    gold.read_marks(read)
    (again,) = model.parse([read])
    assert marks(again) == [] and "Correct" not in conllu.dumps([again])
    assert analyses(again) == analyses(parsed(model, "She reads teh bo oks ."))


def test_a_files_own_marks_and_tags_stand(model):
    spelt, tagged = tokenize("teh boks"), tree("teh cat")
    spelt.words[1].misc = "CorrectForm=box"
    found = knowing(model, ("teh", "the"), ("boks", "books")).parse([spelt, tagged])
    assert [marks(each) for each in found] == [[("teh", "the"), ("boks", "box")], []]
    assert marks(model.parse(found)[0]) == [("boks", "box")]


def test_marks_in_trees_are_entries_but_right_words_are_never_marked(few):
    trees = [
        tree("cats sleep hre", 3, "here"),
        tree("cats sleep to", 3, "too"),
        tree("cats go to bed"),
        tree("cats eat alot", 3, "a lot"),
        tree("cats sle ep", 2),
        tree("any one sleeps", 1),
        tree("not any one cat"),
    ]
    model = model_from_bytes(model_bytes(train(QUICK, few + trees)), "")
    found = parsed(model, "any one sle ep hre to alot , a cat sleep here")
    assert marks(found) == [("sle", None), ("hre", "here")]
    assert found.forms[6:8] == ("a", "lot") and "CorrectSpaceAfter" in found.words[6].misc
    assert "goeswith" not in model.relations
    for right in (Misspelling("hre", "hre"), DictionaryEntry(form="hre", upos="NOUN")):
        assert not marks(parsed(model.knowing(Knowledge().with_facts([right])), "cats hre"))


def test_borrowed_trees_teach_typos_and_protect_their_right_words(few):
    theirs = [
        *few,
        tree("fill the form"),
        tree("cats sleep hre", 3, "here"),
        tree("a tent", 2, "x"),
    ]
    borrowed = model_from_bytes(model_bytes(train_borrowed(QUICK, theirs)), "")
    own = [tree("come form home", 2, "from"), tree("my tent"), tree("teh cat", 1, "the")]
    found = parsed(train(QUICK, own, borrowed=borrowed), "teh form tent hre")
    assert marks(found) == [("teh", "the"), ("hre", "here")]


def test_a_lemma_is_a_right_word_and_a_sign_is_no_misspelling(few):
    plural = edits.set_field(tree("two zorgs"), 2, "LEMMA", "zorg")
    trees = [plural, tree("many zorg", 2, "zorgs"), tree("cats ~ dogs", 2, "and")]
    assert not marks(parsed(train(QUICK, few + trees), "one zorg ~"))


def test_proposed_marks_teach_nothing(model, few):
    proposal = parsed(knowing(model, ("hre", "here"), ("alot", "a lot")), "cats sleep hre alot")
    begun = gold.usable(edits.confirm(proposal, [1]), gold.Use.LEARN, accepted=False)
    assert "Correct" not in conllu.dumps([parsed(train(QUICK, [*few, begun]), "dogs hre")])


def test_a_treebank_without_the_feature_gets_only_the_right_spelling(few):
    marked = tree("cats sleep hre")
    marked.words[2].misc = "CorrectForm=here"
    word = parsed(train(QUICK, [*few, marked]), "dogs hre").words[1]
    assert (correct_form(word), has_typo(word)) == ("here", False)


def test_a_learnt_spelling_keeps_no_private_word(few):
    model = train(QUICK, [*few, tree("ask @zqxsan", 2, "@zqxsana")])
    assert marks(parsed(model, "hi @zqxsan")) == [("@zqxsan", "@zqxsana")]
    assert not marks(parsed(model_from_bytes(public_bytes(model), ""), "hi @zqxsan"))


@pytest.mark.parametrize("pair", [("", "a"), ("a", " "), ("a", "b|c"), ("a" * 61, "b")])
def test_an_entry_that_cannot_be_applied_is_refused(pair):
    with pytest.raises(WorkbenchError):
        checked_misspelling(*pair)


def random_text(chance, most):
    words = range(chance.randint(1, most))
    return " ".join("".join(chance.choices("ab", k=chance.randint(1, 3))) for _ in words)


def test_letters_are_shared_out_as_cheaply_as_any_way_allows():
    chance = random.Random(0)
    for _ in range(200):
        written, right = "".join(chance.choices("abc", k=6)), random_text(chance, 3).split()
        found = aligned(written, " ".join(right))
        least = min(
            sum(
                edit_distance(written[start:end], word)
                for (start, end), word in zip(pairwise((0, *cuts, 6)), right, strict=True)
            )
            for cuts in combinations(range(1, 6), len(right) - 1)
        )
        assert sum(edit_distance(each.pieces[0], each.correct) for each in found) == least


def test_any_entries_keep_the_text_give_a_tree_and_can_be_withdrawn(model):
    chance = random.Random(1)
    for _ in range(60):
        pairs = [(random_text(chance, 2), random_text(chance, 3)) for _ in range(6)]
        bound, text = knowing(model, *pairs), random_text(chance, 9)
        for given in (bound.tokenize([text]), conllu.loads(conllu.dumps([tokenize(text)]))):
            (found,) = bound.parse(given)
            assert found.is_tree and (found.spelled, found.forms) == (text, given[0].forms)
            assert not [problem for problem in validate(found) if "goeswith" in problem.code]
            assert marks(bound.parse([found])[0]) == marks(found)
            assert analyses(model.parse([found])[0]) == analyses(model.parse(given)[0])
