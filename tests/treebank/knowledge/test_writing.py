import random

import pytest

from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Knowledge, WritingChoice
from workbench.treebank.knowledge.survey import survey_text, survey_trees
from workbench.treebank.knowledge.writing import setting_of, writing_of
from workbench.treebank.sentence import Sentence, Word


def writing(language="", **choices):
    facts = [WritingChoice(name.replace("_", " "), value) for name, value in choices.items()]
    return writing_of(Knowledge(language=language).with_facts(facts))


def test_case_folds_as_the_language_or_the_user_says():
    assert writing("tr").lower("IŞIK KİTAP") == "ışık kitap"
    assert writing("tr").upper("ışık kitap") == "IŞIK KİTAP"
    assert writing("en").lower("IRIS İ") == "iris i"
    assert writing("tr", case="usual").lower("IRIS") == "iris"
    assert writing(case="distinct").key("Sa7") != writing(case="distinct").key("sa7")


def test_plain_gives_the_languages_own_letters():
    assert writing("ur").plain("ﮐﮭﺎ كيـا\u200f") == "کھا کیا"
    assert writing("ur").plain("بهی ركهنا زیاده هم") == "بھی رکھنا زیادہ ہم"
    assert writing("ar").plain("کی") == "كي"
    assert writing("fa").plain("مي\u200cروم") == "می\u200cروم"
    assert writing().plain("كي ﷺ") == "كي ﷺ"


@pytest.mark.parametrize(
    ("language", "one", "other", "same"),
    [
        ("ur", "کھا", "کہا", False),
        ("ur", "كي", "کی", True),
        ("ar", "على", "علي", False),
        ("ps", "کي", "کی", False),
        ("", "K’oy", "k'oy", True),
        ("ro", "Şi", "și", True),
    ],
)
def test_keys(language, one, other, same):
    assert (writing(language).key(one) == writing(language).key(other)) == same


def test_the_user_overrules_the_language():
    assert writing("ur", letter_ی="ي").plain("کی کي") == "کي کي"
    apart = writing("ur", letter_ي="ي")
    assert apart.key("کي") != apart.key("کی")
    assert apart.readings("کي") != apart.readings("کی")


def test_any_choices_of_letters_make_text_plain_in_one_go():
    draw = random.Random(0)
    for _ in range(300):
        choices = {f"letter_{draw.choice('abcd')}": draw.choice("abcd") for _ in range(4)}
        plain = writing(**choices).plain
        assert plain(plain("abcdABCD")) == plain("abcdABCD"), choices


@pytest.mark.parametrize(
    "fact", [("mark a", "inside"), ("mark :", "sometimes"), ("letter ab", "c"), ("case", "")]
)
def test_a_fact_that_makes_no_sense_states_nothing(fact):
    assert setting_of(WritingChoice(*fact)) is None


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("ka:m ti:k ma:l", {":": "inside"}),
        ("!gâi !nona !khē", {"!": "first"}),
        ("tak =i tak =eːb ti= na oː= na =t w= na", {"=": "first last"}),
        ("ha'e mbo'ehára ko'ápe", {"'": "inside"}),
        ("l'homme d'abord qu'il j'ai aujourd'hui", {}),
        ("don't Sam's we're O'Neil", {}),
        ("note:this so:that ok:fine said: one: two: three: :)", {}),
        ("ہے!اور کیا!تو نہیں!یہ", {}),
        ("约翰·史密斯", {}),
    ],
)
def test_what_a_text_shows(text, found):
    assert {each.subject: each.value for each in survey_text([text], writing())} == found


def test_trees_overrule_the_language_but_not_the_user():
    forms = [("talo", ":", "ssa"), ("EU", ":", "n"), ("USA", ":", "ta")]
    trees = [Sentence([Word(form, misc="SpaceAfter=No") for form in each]) for each in forms]
    assert [(each.subject, each.value) for each in survey_trees(trees, writing("fi"))] == [
        (":", "usual")
    ]
    assert not survey_trees(trees, writing("fi", **{"mark_:": "inside"}))


@pytest.mark.parametrize("suite", ["en_tweebank", "ga_twittirish", "it_twittiro", "zh_gsdsimp"])
def test_noisy_text_shows_no_mark_to_be_a_letter(shared, suite):
    trees = conllu.read(shared / "treebanks" / suite / "pool.conllu")
    assert not survey_text([tree.text for tree in trees], writing())
