"""Given cells, lemmas, classes of token, spelling variants and borrowed taggers."""

import random
import re

import numpy as np
import pytest

from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.recipe import Recipe
from workbench.models.starter import starter_model
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.tagger.tagger import Tagger
from workbench.models.training import train
from workbench.treebank.io import conllu
from workbench.treebank.sentence import FIELDS, TAGS, Author, Cell, Sentence, Word
from workbench.treebank.text.tokens import token_class

NOTHING = Lexicon.learn([])
QUICK = Recipe("arc-eager")
POST = "@ali “ the dog sleeps ” … 😂 😂 #sad https://t.co/x"


def tagged(text):
    """Words written as form/lemma/UPOS/XPOS/FEATS/head/relation; the last may be left out."""
    words = [Word(*word.split("/")) if "://" not in word else Word(word) for word in text.split()]
    for word in words:
        word.head = None if word.head is None else int(word.head)
    return Sentence(words)


def cells(word):
    return word.lemma, word.upos, word.xpos, word.feats


def filled(tagger, text):
    sentence = tagged(text)
    tagger.fill([sentence])
    return sentence.words


@pytest.fixture(scope="module")
def saw():
    noun, verb = "saw/saw/NOUN/NN/Number=Sing", "saw/see/VERB/VBD/Tense=Past"
    return Tagger.fit([tagged(noun)] * 20 + [tagged(verb)] * 3, NOTHING)


@pytest.fixture(scope="module")
def news():
    line = "the/the/DET/D/_/2/det {0}/{0}/NOUN/N/_/3/nsubj {1}s/{1}/VERB/V/_/0/root"
    pairs = [(noun, verb) for noun in ("dog", "cat", "owl") for verb in ("sleep", "eat", "run")]
    return [tagged(line.format(*pair)) for pair in pairs * 2]


@pytest.mark.parametrize("cell", TAGS)
def test_any_given_cell_brings_the_others(saw, cell):
    verb, word = ("see", "VERB", "VBD", "Tense=Past"), Word("saw")
    assert filled(saw, "saw")[0].upos == "NOUN"
    setattr(word, FIELDS[cell], verb[cell - 1])
    word.credit([cell], Author.PERSON)
    saw.fill([Sentence([word])])
    assert cells(word) == verb
    assert word.authors[cell] == Author.PERSON and word.confidences[cell] is None


def test_the_likeliest_analyses_are_whole_and_keep_to_given_cells(saw):
    first, second = saw.analyses(tagged("saw"), 1, 2)
    assert first[:4] == ("saw", "NOUN", "NN", "Number=Sing")
    assert second[:4] == ("see", "VERB", "VBD", "Tense=Past")
    assert 1 > first.probability + second.probability > first.probability > second.probability
    assert [each.upos for each in saw.analyses(tagged("saw/_/_/VBD"), 1, 5)] == ["VERB"]


def test_predicted_cells_are_paired_as_in_the_trees_whatever_upos_is_given(model, trees):
    known = {cells(word)[1:] for tree in trees for word in tree.words}
    rng, tags = random.Random(0), sorted({upos for upos, _, _ in known})
    asked = [tree.unparsed(keep_tags=False) for tree in trees[:30]]
    for word in (rng.choice(sentence.words) for sentence in asked):
        word.upos = rng.choice(tags)
        word.credit([Cell.UPOS], Author.PERSON)
    words = [word for sentence in model.parse(asked) for word in sentence.words]
    assert {cells(word)[1:] for word in words if not token_class(word.form)} <= known


def test_the_tree_decides_what_the_words_cannot():
    lines = [
        "x/x/NOUN/_/Case=Nom/2/nsubj y/y/VERB/_/_/0/root",
        "x/x/NOUN/_/Case=Acc/2/obj y/y/VERB/_/_/0/root",
    ]
    trees = [tagged(line) for line in lines] * 20
    asked = [tagged(re.sub(r"/\w/[A-Z]+/_/[^/]+", "/_/_/_/_", line)) for line in lines]
    parsed = train(QUICK, trees).parse(asked, keep_heads=True)
    assert [sentence.words[0].feats for sentence in parsed] == ["Case=Nom", "Case=Acc"]


def test_lemmas_follow_the_treebanks_endings_capitals_and_placeholders():
    words = "Dogs/dog/NOUN Cats/cat/NOUN Owls/owl/NOUN Hens/hen/NOUN Paris/Paris/PROPN"
    words += " Rome/Rome/PROPN went/go/VERB 12/NUMBER/NUM URL1/URL/X"
    tagger = Tagger.fit([tagged(words)], NOTHING)
    asked = [Word(*pair) for pair in [("Birds", "_", "NOUN"), ("Athens", "_", "PROPN")]]
    asked += [Word("WENT", upos="VERB"), Word("1,500", upos="NUM"), Word("URL77", upos="X")]
    for word in asked:
        word.credit([Cell.UPOS], Author.PERSON)
    tagger.fill([Sentence(asked)])
    assert [word.lemma for word in asked] == ["bird", "Athens", "go", "NUMBER", "URL"]


def test_vowel_points_are_added_by_the_pattern_of_the_word():
    rng = random.Random(0)
    roots = [rng.sample("بتجدرسفقكلمن", 3) for _ in range(80)]
    words = [(f"ال{a}ا{b}{c}", f"{a}َا{b}ِ{c}") for a, b, c in roots]
    tagger = Tagger.fit([tagged(f"{form}/{lemma}/NOUN") for form, lemma in words[:70]], NOTHING)
    assert [filled(tagger, form)[0].lemma for form, _ in words[70:]] == [w[1] for w in words[70:]]


def test_a_variant_is_the_same_word_and_keeps_its_spelling_in_the_lemma():
    trees = [tagged("مےں/مےں/ADP"), tagged("لےتا/لےنا/VERB"), tagged("گھر/گھر/NOUN")] * 3
    tagger = Tagger.fit(trees, NOTHING)
    found = [cells(filled(tagger, form)[0])[:2] for form in ("میں", "مےں", "لیتا")]
    assert found == [("میں", "ADP"), ("مےں", "ADP"), ("لینا", "VERB")]


def test_respelling_changes_no_tag_and_no_arc(shared):
    folder = shared / "treebanks" / "ur_udtb"
    model = train(QUICK, conllu.read(folder / "seed.conllu")[:60])
    usual = [tree.unparsed(keep_tags=False) for tree in conllu.read(folder / "dev.conllu")]
    respelt = [sentence.copy() for sentence in usual]
    for word in (word for sentence in respelt for word in sentence.words):
        word.form = re.sub(r"ے(?=[^\W_])", "ی", word.form)
    assert respelt != usual
    one, other = (
        [(w.upos, w.feats, w.head, w.deprel) for s in model.parse(each) for w in s.words]
        for each in (usual, respelt)
    )
    assert np.mean([a == b for a, b in zip(one, other, strict=True)]) > 0.995


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("punctuation", "… ؟ ۔ “ !!! ، -- 。"),
        ("emoji", "😂 😂😂 👍🏽 ❤️ 🇵🇰 👨‍👩‍👧 1️⃣"),
        ("emoticon", ":) :-( :D <3 ^_^"),
        ("link", "https://t.co/x www.a.org a@b.org bit.ly/x"),
        ("mention", "@ali @علی"),
        ("hashtag", "#sad #پاکستان_زندہ_باد"),
        ("number", "12 ۲۰۲۴ 1,500.5 12:30"),
        ("symbol", "% $ + & ©"),
        ("", "dog 3rd don't اُردو e.g."),
    ],
)
def test_classes_show_in_the_form(name, forms):
    assert {token_class(form) for form in forms.split()} == {name}


def test_classes_get_uds_conventions_before_any_example(news):
    model = model_from_bytes(model_bytes(train(QUICK, news)), "model")
    (parsed,) = model.parse([tagged(POST)])
    assert [(w.upos, w.deprel) for w in parsed.words if token_class(w.form)] == [
        ("PROPN", "vocative"),
        *[("PUNCT", "punct")] * 3,
        *[("SYM", "discourse")] * 2,
        ("X", "parataxis"),
        ("SYM", "parataxis"),
    ]
    assert parsed.is_tree and {word.head for word in parsed.words[-4:]} == {
        parsed.heads.index(0) + 1
    }


def test_such_tokens_are_never_the_root_while_there_is_a_word(news):
    rng, forms = random.Random(0), POST.split()
    posts = [tagged(" ".join(rng.choices(forms, k=rng.randint(1, 9)))) for _ in range(200)]
    for model in (train(QUICK, news), starter_model()):
        for parsed in model.parse(posts):
            assert parsed.is_tree
            root = parsed.words[parsed.heads.index(0)]
            assert not token_class(root.form) or all(map(token_class, parsed.forms))
            assert {word.upos for word in parsed.words if word.form == "😂"} <= {"SYM"}


def test_one_example_sets_the_convention_of_its_class(news):
    own = tagged("owl/owl/NOUN/N/_/0/root 🙏/EMOJI/INTJ/E/_/1/dep:emo #Fun/fun/PROPN/H/_/1/list")
    (parsed,) = train(QUICK, [*news, own]).parse([tagged("the cat eats 😂 #Sad")])
    assert [(*cells(word)[:3], word.deprel) for word in parsed.words[3:]] == [
        ("EMOJI", "INTJ", "E", "dep:emo"),
        ("sad", "PROPN", "H", "list"),
    ]


def test_trees_with_xpos_alone_train_a_tagger(news):
    trees = [tree.copy() for tree in news]
    for word in (word for tree in trees for word in tree.words):
        word.upos = "_"
    (parsed,) = train(QUICK, trees).parse([tagged("the cat sleeps")])
    assert [(*cells(word)[:3], word.head) for word in parsed.words] == [
        ("the", "_", "D", 2),
        ("cat", "_", "N", 3),
        ("sleep", "_", "V", 0),
    ]


def test_a_borrowed_tagger_teaches_words_and_the_users_conventions_win():
    theirs = "my/my/PRON/P/Poss=Yes mice/mouse/NOUN/N/Number=Plur ran/run/VERB/V/Tense=Past"
    base = Tagger.fit([tagged(theirs), tagged("لےتا/لےنا/VERB/V/_")] * 10, NOTHING)
    tagger = Tagger.fit(
        [tagged("my/my/DET dog/dog/NOUN sat/sit/VERB")] * 8, Lexicon.learn([]), borrowed=base
    )
    for each in (tagger, Tagger.restore(tagger.state(base), NOTHING, base)):
        assert [cells(word) for word in filled(each, "my mice ran")] == [
            ("my", "DET", "_", "_"),
            ("mouse", "NOUN", "_", "_"),
            ("run", "VERB", "_", "_"),
        ]
    assert filled(Tagger.fit([], NOTHING, borrowed=base), "لیا لیتا")[1].lemma == "لینا"


def test_a_template_that_names_no_attribute_is_refused(saw):
    state = saw.state()
    state["first"]["templates"] = ["nonsense@1"]
    with pytest.raises(KeyError):
        Tagger.restore(state, NOTHING)


def test_held_out_words_are_right_about_as_often_as_it_says(shared):
    folder = shared / "treebanks" / "it_twittiro"
    dev = conllu.read(folder / "dev.conllu")
    parsed = train(QUICK, conllu.read(folder / "seed.conllu")).parse(dev, retag=True)
    pairs = list(zip(*([w for s in side for w in s.words] for side in (dev, parsed)), strict=True))
    for cell in TAGS:
        right = np.array([getattr(a, FIELDS[cell]) == getattr(b, FIELDS[cell]) for a, b in pairs])
        sure = np.array([word.confidences[cell] for _, word in pairs])
        assert right.mean() > 0.88 and abs(sure.mean() - right.mean()) < 0.03
        assert right[sure < 0.6].mean() < 0.7 < 0.96 < right[sure > 0.9].mean()


def test_one_correction_outweighs_a_borrowed_taggers_habit():
    theirs = [
        tagged(f"we/we/PRON left/leave/VERB {noun}/{noun}/NOUN") for noun in ("today", "town")
    ]
    base = Tagger.fit(theirs * 40, NOTHING)
    own = [tagged("today/today/ADV we/we/PRON left/leave/VERB"), *theirs[1:] * 5]
    state = Tagger.fit(own, NOTHING, borrowed=base).state()
    tagger = Tagger.restore(state, NOTHING)
    assert [filled(tagger, f"we left {word}")[2].upos for word in ("today", "town")] == [
        "ADV",
        "NOUN",
    ]


LOOK_ALIKES = [
    ("کہا/کہنا/VERB/VM/Aspect=Perf", "کھا/کھانا/VERB/VM/Voice=Act"),
    ("все/весь/DET/_/Number=Plur", "всё/всё/PRON/_/Number=Sing"),
    ("узнаем/узнать/VERB/_/Aspect=Perf", "узнаём/узнавать/VERB/_/Aspect=Imp"),
    ("أن/أن/SCONJ/IN/_", "إن/إن/PART/RP/_"),
    ("کل/کل/NOUN/NN/Case=Nom", "کُل/کُل/ADJ/JJ/_"),
]


@pytest.mark.parametrize(("common", "rare"), LOOK_ALIKES + [pair[::-1] for pair in LOOK_ALIKES])
def test_a_form_seen_exactly_wins_over_a_far_commoner_look_alike(common, rare):
    trees = [tagged(f"{common}/0/root x/x/X/_/_/1/dep")] * 60
    trees.append(tagged(f"{rare}/0/root x/x/X/_/_/1/dep"))
    model = model_from_bytes(model_bytes(train(QUICK, trees)), "model")
    for form, *expected in (each.split("/") for each in (common, rare)):
        (parsed,) = model.parse([tagged(f"{form} x")])
        assert list(cells(parsed.words[0])) == expected
    assert parsed.words[0].confidences[Cell.UPOS] < 0.95


def test_an_exact_spelling_wins_in_any_case_and_yields_to_a_given_cell():
    common, rare = LOOK_ALIKES[2]
    trees = [tagged(common), tagged("У" + common[1:])] * 30 + [tagged(rare)]
    tagger = Tagger.fit(trees, NOTHING)
    assert cells(filled(tagger, "Узнаём")[0]) == ("узнавать", "VERB", "_", "Aspect=Imp")
    assert filled(tagger, "узнаём/_/_/_/Aspect=Perf")[0].feats == "Aspect=Perf"


def test_urdu_eat_is_not_said(shared):
    tagger = Tagger.fit(conllu.read(shared / "treebanks" / "ur_udtb" / "seed.conllu"), NOTHING)
    eat, said = filled(tagger, "وہ کھانا کھا رہا ہے")[2], filled(tagger, "اس نے کہا")[2]
    assert eat.lemma.startswith("کھا") and said.lemma.startswith("کہ")
    assert eat.feats != said.feats


@pytest.mark.parametrize("link", ["dawn.com", "express.pk", "bbc.co.uk", "bit.ly/x", "a@b.org"])
def test_every_link_is_tagged_as_links_are(news, link):
    example = Sentence([Word("https://t.co/x", "URL", "X", "ADD")])
    for trees, expected in ((news, (link, "SYM")), ([*news, example], ("URL", "X"))):
        sentence = Sentence([Word("the"), Word("dog"), Word(link)])
        Tagger.fit(trees, NOTHING).fill([sentence])
        assert cells(sentence.words[2])[:2] == expected


def test_tags_written_without_confidences_are_the_same(shared):
    folder = shared / "treebanks" / "it_twittiro"
    model = train(QUICK, conllu.read(folder / "seed.conllu")[:40])
    dev = conllu.read(folder / "dev.conllu")
    raw = [tree.unparsed(keep_tags=False) for tree in dev]
    first_pass, rated = model.tag(raw), model.parse(raw)
    unrated = list(model.parse_in_place(raw, rated=False))
    first_pass, rated, unrated = (
        [cells(word) for tree in trees for word in tree.words]
        for trees in (first_pass, rated, unrated)
    )
    assert unrated == rated != first_pass


def test_tagging_keeps_the_author_and_confidence_of_a_models_split(saw):
    word = Word("saw")
    word.credit([Cell.SPLIT], Author.MODEL)
    word.confidences = (0.5, *word.confidences[1:])
    saw.fill([Sentence([word])])
    assert (word.upos, word.authors, word.confidences[Cell.SPLIT]) == ("NOUN", "mmmmmtt", 0.5)
    assert all(word.confidences[cell] for cell in TAGS)
