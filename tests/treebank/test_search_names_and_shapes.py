"""Items that are named like columns, the shapes of trees, and the spellings of plain words."""

import pytest

from workbench.progress import SILENT
from workbench.treebank.io import conllu
from workbench.treebank.search.keys import read_keys
from workbench.treebank.search.query import compile_query, search
from workbench.treebank.search.replace import Replacement
from workbench.treebank.sentence import Sentence, Word

NAMES = ["Form", "Lemma", "Upos", "Xpos", "Deprel", "Head", "Split", "Feats", "Misc"]


def matches(text, sentences, by=""):
    query = compile_query(text)
    return [match for _, match in search(query, sentences, read_keys(query, by), SILENT)]


def one_word(**cells):
    return Sentence([Word("bhean", "bean", "NOUN", "Noun", head=0, deprel="root", **cells)])


@pytest.mark.parametrize("name", NAMES)
def test_a_feature_named_like_a_column_is_found_and_counted_by(name):
    trees = [one_word(feats=f"{name}=Len"), one_word()]
    for clauses in (f"X [{name}=Len]", f"X [upos, !{name}]", f"X []; X.{name} = Len"):
        assert len(matches(f"pattern {{ {clauses} }}", trees)) == 1
    counted = matches("pattern { X [upos] }", trees, f"{name}, X.{name}/upos")
    assert [match.values for match in counted] == [("Len", "Len"), ("_", "NOUN")]


@pytest.mark.parametrize("name", [*NAMES, *map(str.lower, NAMES), *map(str.upper, NAMES)])
@pytest.mark.parametrize("column", ["feats", "misc"])
def test_an_item_whose_column_is_named_never_changes_another_column(name, column):
    change = Replacement.of(compile_query("bhean"), "word", f"{column.upper()}.{name}", "Len")
    edited, _ = change.apply(one_word(), [(1,)])
    assert conllu.dump(edited) == conllu.dump(one_word(**{column: f"{name}=Len"}))
    assert len(matches(f"pattern {{ X [__MISC__{name}=Len] }}", [edited])) == (column == "misc")


@pytest.mark.parametrize("name", NAMES)
def test_changing_a_feature_named_like_a_column_leaves_the_column(name):
    change = Replacement.of(compile_query("bhean"), "word", name, "Ecl")
    edited, _ = change.apply(one_word(feats=f"{name}=Len"), [(1,)])
    assert conllu.dump(edited) == conllu.dump(one_word(feats=f"{name}=Ecl"))


@pytest.mark.parametrize(("name", "form"), [("form", "x"), ("FORM", "x"), ("Form", "bhean")])
def test_a_column_is_named_in_small_letters_or_in_capitals(name, form):
    edited, _ = Replacement.of(compile_query("bhean"), "word", name, "x").apply(one_word(), [(1,)])
    assert edited.forms == (form,)


def test_enhanced_edges_are_no_part_of_a_shape():
    tree = Sentence(
        [
            Word("a", head=2, deprel="dep", deps="2:dep|3:dep"),
            Word("b", head=0, deprel="root", deps="0:root|3:dep"),
            Word("c", head=2, deprel="dep", deps="2:dep"),
        ]
    )
    assert len(matches("global { is_tree; is_forest; is_not_cyclic; is_projective }", [tree])) == 1


@pytest.mark.parametrize(
    ("typed", "forms", "words"),
    [
        ("sinh viên", ["sinh viên", "học"], (1,)),
        ("SINH  VIÊN học", ["sinh viên", "học"], (1, 2)),
        ("sinh viên", ["sinh", "viên"], (1, 2)),
        ("các sinh v*", ["các", "sinh viên"], (1, 2)),
        ("10 000", ["10\u00a0000"], (1,)),
        ("viên học", ["sinh viên", "học"], None),
        ("ışık", ["Işık"], (1,)),
        ("ışık", ["IŞIK"], (1,)),
        ("IŞIK", ["ışık"], (1,)),
        ("ış*", ["IŞIK"], (1,)),
        ("geldi", ["GELDİ"], (1,)),
        ("GELDİ", ["geldi"], (1,)),
        ("ılıktı", ["ILIK", "TI"], (1, 2)),
        ("it is", ["IT", "Is"], (1, 2)),
        ("kır", ["kir"], None),
        ("kır", ["KİR"], None),
    ],
)
def test_plain_words_with_spaces_and_in_turkish_capitals(typed, forms, words):
    found = matches(typed, [Sentence([Word(form) for form in forms])])
    assert [match.words for match in found] == ([words] if words else [])


#: What Grew 1.20 counts, in its `ud` configuration.
GREW = {
    "ga_idt": {"pattern { X [Form=Len] }": 2125, "pattern { X [upos=NOUN, !Form] }": 3686},
    "en_ewt": {
        "global { is_not_projective }": 57,
        "global { is_not_tree }": 5,
        "global { is_cyclic }": 0,
        "pattern { X [] }": 54325,
        "pattern { X []; X.form <> X.textform }": 1432,
        "pattern { X -> Y }": 102868,
        "pattern { X -[^punct]-> Y }": 96742,
        "pattern { X -[1=obl, !2]-> Y }": 2142,
        'pattern { X -[re"n.*"]-> Y }': 7150,
        "pattern { X [upos=VERB]; Y$ [upos=VERB]; X ->> Y$ }": 9380,
        "pattern { e: A -[obl]-> B; f: C -> D; e >< f }": 109,
        "pattern { X -[amod]-> A } with { X -[amod]-> B }": 424,
    },
}


@pytest.mark.parametrize("name", GREW)
def test_real_treebanks_give_grews_counts(shared, name):
    trees = conllu.read(shared / "related" / f"{name}.conllu")
    assert {text: len(matches(text, trees)) for text in GREW[name]} == GREW[name]
