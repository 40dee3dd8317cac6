"""The user's dictionary binds and teaches the tagger, which proposes no unfit feature."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.recipe import Recipe
from workbench.models.starter import starter_model
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.tagger import known
from workbench.models.tagger.lessons import lead_of_first_entries
from workbench.models.tagger.tagger import Tagger
from workbench.models.training import TrainingData, train
from workbench.treebank.knowledge.dictionary import dictionary_of
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, DictionaryEntry, Knowledge
from workbench.treebank.sentence import Author, Cell, Sentence, Word

NOTHING = Lexicon.learn([])
NOUNS = ("dog", "cat", "owl", "pig", "hen", "cow")


def tagged(text):
    """Words written as form/lemma/UPOS/XPOS/FEATS; the last may be left out."""
    return Sentence([Word(*word.split("/")) for word in text.split()])


def knowing(*entries):
    """Entries written as form/lemma/UPOS/FEATS."""
    return NO_KNOWLEDGE.with_facts(DictionaryEntry(*entry.split("/")) for entry in entries)


def analyses(tagger, text, *entries):
    sentence = tagged(text) if isinstance(text, str) else text
    (tagger.knowing(knowing(*entries)) if entries else tagger).fill([sentence])
    return [f"{word.lemma}/{word.upos}/{word.feats}" for word in sentence.words]


def given(text, place, **cells):
    sentence = tagged(text)
    for name, value in cells.items():
        setattr(sentence.words[place], name, value)
        sentence.words[place].credit([Cell[name.upper()]], Author.PERSON)
    return sentence


@pytest.fixture(scope="module")
def farm():
    lines = [
        "the/the/DET/D/_ {0}/{0}/NOUN/N/Gender=Masc|Number=Sing {1}s/{1}/VERB/V/Tense=Pres",
        "we/we/PRON/P/Person=1 {1}/{1}/VERB/V/Tense=Pres {0}s/{0}/NOUN/N/Gender=Masc|Number=Plur",
    ]
    verbs = ("eat", "see", "run")
    return [tagged(line.format(noun, verb)) for line in lines for noun in NOUNS for verb in verbs]


@pytest.fixture(scope="module")
def tagger(farm):
    return Tagger.fit(farm, NOTHING)


def test_context_chooses_among_the_entries_of_a_form(tagger):
    entries = "zug/zog/VERB/", "zug/zig/NOUN/"
    assert analyses(tagger, "the zug eats", *entries)[1] == "zig/NOUN/Gender=Masc|Number=Sing"
    assert analyses(tagger, "we zug cats", *entries)[1] == "zog/VERB/Tense=Pres"


@pytest.mark.parametrize("entry", ["/dog/NOUN/Gender=Fem", "/dog//Gender=Fem"])
def test_a_lemmas_gender_binds_every_form_and_leaves_the_number_to_the_model(tagger, entry):
    assert analyses(tagger, "the dog eats", entry)[1] == "dog/NOUN/Gender=Fem|Number=Sing"
    assert analyses(tagger, "we see dogs", entry)[2] == "dog/NOUN/Gender=Fem|Number=Plur"
    assert analyses(tagger, "we see cats", entry)[2] == "cat/NOUN/Gender=Masc|Number=Plur"


def test_a_lemma_that_no_tree_has_binds_its_forms(tagger):
    entry = "/yak/NOUN/Gender=Fem"
    assert analyses(tagger, "we see yaks", entry)[2] == "yak/NOUN/Gender=Fem|Number=Plur"
    assert analyses(tagger, "we see news", "/news/ADV/")[2] == "news/ADV/_"
    found = analyses(tagger, "we see oxen", "oxen/ox//", "/ox/NOUN/Gender=Fem")
    assert found[2].startswith("ox/NOUN/Gender=Fem|Number=")


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ("dog/hound/INTJ/Polite=Form", "hound/INTJ/Polite=Form"),
        ("dog//NOUN/_", "dog/NOUN/_"),
        ("dog/dog/NOUN/Gender=Fem", "dog/NOUN/Gender=Fem|Number=Sing"),
        ("dog/dog/NOUN/Case=Erg|Number=Dual", "dog/NOUN/Case=Erg|Number=Dual"),
        ("dog///Animacy=Anim", "dog/NOUN/Animacy=Anim|Gender=Masc|Number=Sing"),
        ("dog/hound//", "hound/NOUN/Gender=Masc|Number=Sing"),
        ("Dog//PROPN/", "dog/NOUN/Gender=Masc|Number=Sing"),
        ("dog/dog/NOUN/Gender=Masc|Number=Sing|Typo=Yes", "dog/NOUN/Gender=Masc|Number=Sing"),
    ],
)
def test_an_entry_may_say_little_or_name_what_the_model_never_saw(tagger, entry, wanted):
    assert analyses(tagger, "the dog eats", entry)[1] == wanted


def test_an_entry_binds_capitals_other_keyboards_and_classes_of_token(tagger):
    found = analyses(tagger, "Zug كيا 😂", "zug//ADV/", "کیا//PART/", "😂//INTJ/")
    assert [each.split("/")[1] for each in found] == ["ADV", "PART", "INTJ"]


def test_her_own_cells_outrank_the_dictionary_and_choose_among_it(tagger):
    entries = "zug/zig/NOUN/Gender=Fem", "zug/zog/ADP/Case=Acc"
    text = "the zug eats"
    assert analyses(tagger, given(text, 1, upos="VERB"), *entries)[1] == "zug/VERB/Tense=Pres"
    assert analyses(tagger, given(text, 1, upos="ADP"), *entries)[1] == "zog/ADP/Case=Acc"
    assert analyses(tagger, given(text, 1, lemma="zog"), *entries)[1] == "zog/ADP/Case=Acc"
    assert analyses(tagger, given(text, 1, feats="Case=Acc"), *entries)[1] == "zog/ADP/Case=Acc"
    assert analyses(tagger, given(text, 1, feats="Case=Voc"), entries[0])[1] == "zig/NOUN/Case=Voc"


def test_the_offers_are_the_entries(tagger):
    entries = "dog/dog/NOUN/Gender=Fem|Number=Sing", "dog/dog/INTJ/_", "dog/do/DET/_"
    offers = tagger.knowing(knowing(*entries)).analyses(tagged("the dog eats"), 2, 9)
    found = [f"dog/{each.lemma}/{each.upos}/{each.feats}" for each in offers]
    assert found[0] == entries[0] and sorted(found) == sorted(entries)


def test_the_starter_follows_the_dictionary_and_forgets_a_withdrawn_entry():
    model = starter_model().knowing(knowing("dogs/dog/NOUN/Number=Plur", "/bark/VERB/"))
    (tree,) = model.parse([tagged("Dogs bark !")])
    found = [(word.lemma, word.upos, word.head) for word in tree.words]
    assert found == [("dog", "NOUN", 2), ("bark", "VERB", 0), ("!", "PUNCT", 2)]
    assert tree.words[0].authors[Cell.UPOS] == Author.MODEL
    assert [each.feats for each in model.analyses(tree, 1, 9)] == ["Number=Plur"]
    assert starter_model().tag([tree])[0].words[0].upos == "_"


def stored_model(name):
    path = Path(__file__).parents[2] / "project" / name / "default.model"
    return model_from_bytes(path.read_bytes(), name)


@pytest.mark.parametrize("name", ["new", "format1", "format2"])
def test_no_proposal_or_offer_goes_against_a_random_dictionary(model, trees, name):
    model = model if name == "new" else stored_model(name)
    rng, words = random.Random(0), [word for tree in trees[:30] for word in tree.words]
    entries = []
    for word in rng.sample(words, 120):
        other = rng.choice(words)
        form, lemma = rng.choice([(word.form, ""), (word.form, other.lemma), ("", word.lemma)])
        upos = rng.choice(["", word.upos, other.upos, "NEW"])
        feats = rng.choice(["", "_", word.feats, other.feats, "Gender=Fem"])
        entries.append(DictionaryEntry(form, lemma, upos, feats))
    knowledge = NO_KNOWLEDGE.with_facts(entries)
    bound, dictionary = model.knowing(knowledge), dictionary_of(knowledge)
    raw = [tree.unparsed(keep_tags=False) for tree in trees[:30]]
    assert any(dictionary.broken_by(word) for tree in model.parse(raw) for word in tree.words)
    parsed = bound.parse(raw)
    for tree in [*parsed, *bound.tag(raw)]:
        assert [word for word in tree.words if dictionary.broken_by(word)] == []
    for tree in parsed[:5]:
        for word_id, word in enumerate(tree.words, 1):
            for offer in bound.analyses(tree, word_id, 9):
                assert not dictionary.broken_by(Word(word.form, *offer[:4]))


def test_entries_teach_endings_tags_and_lemmas_of_other_words(farm, tagger):
    stems = ["bal", "mor", "tik", "sun", "lep", "fod", "gam", "riv", "nux", "pel", "dob", "kir"]
    entries = [f"{stem}ette/{stem}a/NOUN/Gender=Fem|Number=Sing" for stem in stems]
    entries += [f"{stem}oly/{stem}oly/ADV/_" for stem in stems]
    taught = Tagger.fit(farm, NOTHING, entries=list(knowing(*entries).dictionary))
    wanted = [
        "the/DET/_",
        "wuga/NOUN/Gender=Fem|Number=Sing",
        "eat/VERB/Tense=Pres",
        "wugoly/ADV/_",
    ]
    assert analyses(taught, "the wugette eats wugoly") == wanted
    assert analyses(tagger, "the wugette eats wugoly") != wanted


def test_the_first_entry_leads_only_if_the_trees_bear_that_out():
    words = [Word(f"w{n}", upos="NOUN") for n in range(20)]
    entries = [DictionaryEntry(word.form, upos=upos) for word in words for upos in ("NOUN", "X")]
    assert lead_of_first_entries(entries, words) > 1
    assert lead_of_first_entries(entries[::-1], words) == 0
    assert lead_of_first_entries(entries[:4], words) == 0


def test_a_model_that_learnt_a_dictionary_is_stored_whole(trees):
    entries = [DictionaryEntry(w.form, w.lemma, w.upos, w.feats) for t in trees for w in t.words]
    data = TrainingData(trees[:12], knowledge=NO_KNOWLEDGE.with_facts(entries[:600]))
    model = train(Recipe("arc-eager"), data)
    raw = [tree.unparsed(keep_tags=False) for tree in trees]
    restored = model_from_bytes(model_bytes(model), "model").knowing(model.knowledge)
    assert restored.parse(raw) == model.parse(raw)


def test_typo_is_neither_learnt_nor_proposed_by_a_model_that_did_learn_it(farm, monkeypatch):
    trees = [*farm, *[tagged("teh/the/DET/D/Typo=Yes dog/dog/NOUN/N/Number=Sing|Typo=Yes")] * 30]
    new = Tagger.fit(trees, NOTHING)
    monkeypatch.setattr(known, "without_typo_marks", str)
    old = Tagger.fit(trees, NOTHING)
    learnt = ["Typo" in str(each.parts.inventory.analyses) for each in (new, old)]
    assert learnt == [False, True]
    for each in (new, old):
        assert analyses(each, "teh dog") == ["the/DET/_", "dog/NOUN/Number=Sing"]
        assert "Typo" not in str(each.analyses(tagged("teh dog"), 2, 9))


def test_a_form_seen_exactly_keeps_its_features_beside_a_common_look_alike():
    said = tagged("نے/نے/ADP/P/_ کہا/کہنا/VERB/V/Aspect=Perf")
    others = [
        tagged(f"نے/نے/ADP/P/_ {form}/{form}/VERB/V/Aspect=Perf") for form in ("رکھا", "لکھا")
    ]
    tagger = Tagger.fit([said, *others] * 20 + [tagged("کھا/کھانا/VERB/V/_")], NOTHING)
    assert analyses(tagger, "نے کھا")[1] == "کھانا/VERB/_"


@pytest.mark.parametrize("borrows", [False, True])
def test_one_vocative_makes_no_other_noun_vocative(borrows):
    def nouns(case, forms):
        return [tagged(f"oh/oh/INTJ/I/_ {form}/{form}/NOUN/N/Case={case}") for form in forms]

    borrowed = Tagger.fit(nouns("Nom", NOUNS), NOTHING) if borrows else None
    own = [tagged("ox/ox/NOUN/N/Case=Nom bee/bee/NOUN/N/Case=Nom"), *nouns("Voc", ["pal"] * 3)]
    tagger = Tagger.fit(own, NOTHING, borrowed=borrowed)
    assert analyses(tagger, "oh pal")[1] == "pal/NOUN/Case=Voc"
    assert analyses(tagger, "oh gal")[1] == "gal/NOUN/Case=Nom"


def test_a_word_retagged_as_an_adverb_gets_no_features_that_adverbs_seldom_have(farm):
    plain = [tagged(f"{form}/{form}/ADV/R/_") for form in ("soon", "now", "well", "here")]
    rare = [tagged(f"the/the/DET/D/_ {form}/{form}/ADV/S/Case=Nom") for form in ("fog", "log")]
    tagger = Tagger.fit([*farm, *plain, *rare * 5], NOTHING)
    assert analyses(tagger, given("the dog", 1, upos="ADV"))[1] == "dog/ADV/_"
    assert analyses(tagger, given("the fog", 1, upos="ADV"))[1] == "fog/ADV/Case=Nom"
    assert "Number=Sing" in analyses(tagger, given("the eat", 1, upos="NOUN"))[1]


def test_a_borrowed_feature_must_fit_the_tag_unless_her_trees_have_the_pair():
    theirs = "now/now/ADV/R/Degree=Pos|Gender=Fem soon/soon/ADV/R/Degree=Pos|Gender=Fem|Person=1"
    borrowed = Tagger.fit([tagged(theirs)] * 5, NOTHING)
    english = Knowledge(language="en")
    alone = Tagger.fit([], NOTHING, borrowed=borrowed)
    assert "Gender=Fem" in analyses(alone, "now soon")[1]
    assert analyses(alone.knowing(english), "now soon")[1] == "soon/ADV/Degree=Pos"
    assert "Person" in analyses(alone.knowing(replace(english, scheme="sud")), "now soon")[1]
    own = Tagger.fit([tagged("now/now/ADV/R/Degree=Pos|Gender=Fem")], NOTHING, borrowed=borrowed)
    for each in (own, Tagger.restore(own.state(), NOTHING)):
        assert analyses(each.knowing(english), "now soon")[1] == "soon/ADV/Degree=Pos|Gender=Fem"
