"""Lemmas follow the language's writing, and take nothing from words that are not theirs."""

import random

import pytest

from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes, public_bytes
from workbench.models.training import train
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Knowledge, WritingChoice
from workbench.treebank.sentence import Author, Cell, Sentence, Word

QUICK = Recipe("arc-eager", {"jackknife": False})


def tree(text):
    """Words are written as form/lemma/UPOS/XPOS, and depend on the first."""
    words = [Word(*word.split("/"), head=1, deprel="dep") for word in text.split()]
    words[0].head, words[0].deprel = 0, "root"
    return Sentence(words)


def trained(text):
    """Each word is a tree. The model has been through a file."""
    return model_from_bytes(model_bytes(train(QUICK, list(map(tree, text.split())))), "model")


def tagged(model, text):
    return [model.tag([Sentence([Word(form)])])[0].words[0] for form in text.split()]


def lemmas(model, text):
    return " ".join(word.lemma for word in tagged(model, text))


def nouns(lemmas, ending=""):
    return " ".join(f"{lemma}{ending}/{lemma}/NOUN" for lemma in lemmas.split())


@pytest.fixture(scope="module")
def urdu():
    return trained(nouns("کتاب لڑکی کرسی کہانی بکری کمرہ مہینہ کھڑکی ہاتھ شہر راستہ"))


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("كرسي", "کرسی"),
        ("\ufb90\ufe98\ufe8e\ufe8f", "کتاب"),
        ("کتـــاب", "کتاب"),
        ("شھر", "شہر"),
        ("هاته", "ہاتھ"),
        # These were never seen.
        ("ھڈی", "ہڈی"),
        ("تكيه", "تکیہ"),
        ("\ufee7\ufe8e\ufee1", "نام"),
    ],
)
def test_a_lemma_has_the_usual_letters_even_when_no_language_is_given(urdu, form, lemma):
    assert lemmas(urdu, form) == lemma
    assert lemmas(urdu.knowing(Knowledge(language="ur")), form) == lemma


def test_arabic_keeps_its_own_letters():
    model = trained(nouns("كبير كريم ملك سمك كيس بيت طريق كلب"))
    assert lemmas(model, "کبیر حکیم مستشفى") == "كبير حكيم مستشفى"


def test_a_letter_that_she_names_binds_lemmas_with_no_training():
    model = trained(nouns("kuş yol baş at"))
    choice = WritingChoice("letter ş", "š")
    assert lemmas(model.knowing(Knowledge().with_facts([choice])), "kuş taş") == "kuš taš"
    assert lemmas(model, "kuş taş") == "kuş taş"


def test_the_trees_show_that_i_is_the_capital_of_a_dotless_one():
    plurals = nouns("kapı yol at kuş adam ışık", "lar")
    capitals = "Kapılar/kapı/NOUN Yollar/yol/NOUN Atlar/at/NOUN Işıklar/ışık/NOUN"
    model = trained(f"{plurals} {capitals}")
    assert lemmas(model, "KAYIKLAR KİTAPLAR IŞIKLAR Irmaklar") == "kayık kitap ışık ırmak"


def test_the_language_says_so_where_the_trees_do_not():
    model = trained(nouns("yol at kuş", "lar") + " Yollar/yol/NOUN Atlar/at/NOUN Kuşlar/kuş/NOUN")
    assert lemmas(model, "Irmaklar İnsanlar") == "irmak insan"
    assert lemmas(model.knowing(Knowledge(language="tr")), "Irmaklar") == "ırmak"


@pytest.mark.parametrize("rest", ["belle", "Vale@example.org"])
def test_the_lemma_of_a_word_in_pieces_is_not_that_of_its_first_piece(rest):
    pieces = tree(f"Anna/Anna{rest}/PROPN {rest}/_/X")
    pieces.words[1].deprel = "goeswith"
    trees = [pieces, *(tree(f"{name}/{name}/PROPN") for name in ("Omar", "Ida", "Sana"))]
    model = train(QUICK, trees)
    for each in (model, model_from_bytes(public_bytes(model, trees), "model")):
        assert lemmas(each, "Anna Joanna") == "Anna Joanna"


def test_a_stand_in_is_the_lemma_of_no_other_word():
    trees = [tree(each) for each in ("Sana/@sana_k/PROPN", "Ida/Ida/PROPN", "@ali/@USER7/PROPN")]
    model = model_from_bytes(public_bytes(train(QUICK, trees), trees), "model")
    assert lemmas(model, "Sana @omar @USER7") == "Sana @omar @USER7"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("dotted_i", {"KAYIKLAR": "kayık", "KİTAPLAR": "kitap"}), ("goeswith", {"Marta": "Marta"})],
)
def test_reported_inputs(shared, name, expected):
    trees = conllu.read(shared / "faults" / f"lemma_{name}_train.conllu")
    model = model_from_bytes(public_bytes(train(QUICK, trees), trees), "model")
    assert lemmas(model, " ".join(expected)) == " ".join(expected.values())


@pytest.mark.parametrize("sign", "+-")
def test_lemma_and_xpos_list_equally_many_morphemes(sign):
    rng = random.Random(0)

    def word():
        stem = "".join(rng.choices("bdfgmnprs", k=rng.randint(3, 5)))
        endings = [each for each in (("ul", "PL"), ("a", "CASE")) if rng.random() < 0.5]
        parts, tags = zip((stem, "N"), *endings, strict=True)
        return "".join(parts), sign.join(parts), "NOUN", sign.join(tags)

    model = trained(" ".join("/".join(word()) for _ in range(60)))
    forms = ["".join(rng.choices("bdula", k=rng.randint(1, 7))) for _ in range(150)]
    found = tagged(model, " ".join(forms))
    assert [each.lemma.count(sign) for each in found] == [each.xpos.count(sign) for each in found]
    assert lemmas(model, "bdfgula") == sign.join(["bdfg", "ul", "a"])

    # Either cell, once she has set it, brings the other.
    for cell, given in (
        (Cell.XPOS, Word("bdfgula", xpos=f"N{sign}CASE")),
        (Cell.LEMMA, Word("bdfgula", lemma=f"bdfgul{sign}a")),
    ):
        given.credit([cell], Author.PERSON)
        (filled,) = model.tag([Sentence([given])])[0].words
        assert (filled.lemma.count(sign), filled.xpos.count(sign)) == (1, 1)
