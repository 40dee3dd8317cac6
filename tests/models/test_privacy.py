import io
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.assets import asset
from workbench.models import storage
from workbench.models.learnt import Learnt
from workbench.models.pipeline import STEPS
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.storage import load_model, model_bytes, model_from_bytes, public_bytes
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import TrainingData, train, train_borrowed
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge, Misspelling, SavedRule
from workbench.treebank.sentence import MultiwordToken, Sentence, Word

PRIVATE = [
    *("@Zqx_sana", "zqx_sana", "https://t.co/Zqx1", "zqx@mail.org", "pic.twitter.com/zqx"),
    *("@zqxali", "03001234567", "cell03001234567", "0300_1234567", "35202-1234567-1"),
    *("PK36SCBL0001234567456702", "zqxkhan.it", "zqx@gmail,com", "نمبر03001234567ہے"),
]
RAW = [Sentence([Word(form) for form in PRIVATE])] * 5
KNOWN = Knowledge().with_facts(
    [
        *(DictionaryEntry(form, form, "PROPN") for form in PRIVATE),
        Misspelling("@zqxaly", "@zqxali"),
        SavedRule("Of @zqxali", "check", 'pattern { X [form="@zqxali"] }', note="zqx@mail.org"),
    ]
)


def readable(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read("model.json").decode().lower()


def test_an_exported_model_holds_nothing_private_and_parses_alike():
    trees = conllu.read(asset("sample_data") / "english/train.conllu")
    nouns = [word for tree in trees for word in tree.words if word.upos == "NOUN"]
    for place, word in enumerate(nouns[:28]):
        word.form = PRIVATE[place % len(PRIVATE)]
        word.lemma = word.form.lstrip("@").lower()
    for tree in trees:
        tree.set_comment("text", tree.spelled)
    recipe = Recipe("arc-eager")
    model = train(recipe, trees, borrowed=train_borrowed(recipe, trees[:15]))
    model.notes.append("Left out: zqx_sana_12, by @zqxali.")
    assert "zqx" in readable(model_bytes(model))
    for corpus in ((), trees):
        data = public_bytes(model, corpus)
        assert "zqx" not in readable(data) and "1234567" not in readable(data)
    exported = model_from_bytes(data, "")
    dev = [
        each.unparsed(False) for each in conllu.read(asset("sample_data") / "english/dev.conllu")
    ]
    assert [s.heads for s in exported.parse(dev)] == [s.heads for s in model.parse(dev)]
    assert all(map(exported.has_learnt, trees))


def test_a_model_of_format_1_still_knows_what_it_learnt():
    model = load_model(Path(__file__).parents[1] / "project/format1/default.model")
    post = tokenize("@zqx_sana call zqx_sana on 03001234567")
    forms = model.vocabulary | set(post.forms)
    data = public_bytes(replace(model, vocabulary=forms, learnt=Learnt(unrecorded=forms)))
    assert "zqx" not in readable(data) and "1234567" not in readable(data)
    assert model_from_bytes(data, "").has_learnt(post)


def test_a_model_that_rewrites_tokens_can_be_exported():
    words = [Word("di", head=2, deprel="case"), Word("la", head=0, deprel="root")]
    tree = Sentence(words, multiword_tokens=[MultiwordToken(1, 2, Word("della"))])
    exported = model_from_bytes(public_bytes(train(Recipe("arc-eager"), [tree] * 3)), "")
    assert exported.tokenize(["della"])[0].forms == ("di", "la")


def planted_trees():
    """Private words as forms, lemmas, spellings and glosses, cut up, and in rewritten tokens."""
    trees = conllu.read(asset("sample_data") / "english/train.conllu")[:25]
    nouns = [word for tree in trees for word in tree.words if word.upos in ("NOUN", "VERB")]
    for place, word in enumerate(nouns):
        word.form = PRIVATE[place % len(PRIVATE)]
        word.lemma = word.form.lstrip("@").lower()
        word.misc = f"CorrectForm={word.form}|Gloss={word.form}"

    def pair(first, second, token=""):
        words = [
            Word(first, first, "PROPN", head=0, deprel="root"),
            Word(second, second, "PART", head=1, deprel="dep"),
        ]
        tokens = [MultiwordToken(1, 2, Word(token))] if token else []
        return Sentence(words, multiword_tokens=tokens)

    for _ in range(3):
        trees += [pair("@zqxmwt", "'s", "@zqxmwts"), pair("to", "@zqxhidden", "toher")]
        trees.append(pair("0300", "1234567"))
        trees.append(pair("@zqxaly", "'s"))
        trees[-1].words[0].feats, trees[-1].words[0].misc = "Typo=Yes", "CorrectForm=@zqxali"
        trees.append(pair("go", "@zqxali"))
        trees[-1].words[1].upos, trees[-1].words[1].deprel = "AUX", "aux"
    for tree in trees:
        tree.set_comment("text", tree.spelled)
    return trees


def planted_in(data):
    """What any part of the file spells, forwards or backwards, in text or in an array."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        whole = b"".join(map(archive.read, archive.namelist())).lower()
    # Three letters alone would occur among the weights by chance.
    marks = ["zqx_", "zqx1", "zqx@", "/zqx", "zqxal", "zqxkh", "zqxmw", "zqxhi", "1234567"]
    return [
        mark
        for mark in (*marks, *(mark[::-1] for mark in marks))
        if any(mark.encode(code) in whole for code in ("utf-8", "utf-16-le", "utf-32-le"))
    ]


# The two that are left out need a downloaded encoder. Their lists of words are the committee's.
@pytest.mark.parametrize("parser", sorted(PARSERS.keys() - {"encoder", "fine-tuned"}))
def test_no_part_of_any_kind_of_model_keeps_a_private_word(parser):
    trees = planted_trees()
    model = train(Recipe(parser), TrainingData(trees, raw=RAW, knowledge=KNOWN))
    assert planted_in(model_bytes(model))
    assert planted_in(public_bytes(model, trees)) == planted_in(public_bytes(model)) == []


@pytest.fixture(scope="module")
def planted():
    return train(Recipe("arc-eager"), TrainingData(planted_trees(), raw=RAW, knowledge=KNOWN))


def test_a_step_that_did_not_declare_its_words_would_be_noticed(planted, monkeypatch):
    for step in map(type, planted.steps):
        if step.stored_words:
            with monkeypatch.context() as patch:
                patch.setattr(step, "stored_words", {})
                assert planted_in(public_bytes(planted, planted_trees())), (
                    f"Plant a private word where the step {step.name!r} learns it."
                )


@pytest.mark.parametrize(
    ("step", "key"), [("tokenizer", "rewrites"), ("tokenizer", "endings"), ("tagger", "examples")]
)
def test_one_undeclared_key_of_a_step_would_be_noticed(planted, step, key, monkeypatch):
    monkeypatch.delitem(next(each for each in STEPS if each.name == step).stored_words, key)
    assert planted_in(public_bytes(planted, planted_trees()))


def test_an_undeclared_vocabulary_would_be_noticed(planted, monkeypatch):
    monkeypatch.delitem(storage.STORED_WORDS, "vocabulary")
    assert planted_in(public_bytes(planted, planted_trees()))
