import io
import zipfile
from dataclasses import replace
from pathlib import Path

from workbench.assets import asset
from workbench.models.learnt import Learnt
from workbench.models.recipe import Recipe
from workbench.models.storage import load_model, model_bytes, model_from_bytes, public_bytes
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import train
from workbench.treebank.io import conllu
from workbench.treebank.sentence import MultiwordToken, Sentence, Word

PRIVATE = [
    *("@Zqx_sana", "zqx_sana", "https://t.co/Zqx1", "zqx@mail.org", "pic.twitter.com/zqx"),
    *("@zqxali", "03001234567"),
]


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
    model = train(recipe, trees, borrowed=train(recipe, trees[:15], lent=True))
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
