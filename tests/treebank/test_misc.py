"""Edits keep MISC true, or leave a reminder; validation checks coreference as UD does."""

import pytest
from udtools.validator import Validator

from workbench.annotation.noisy import merged
from workbench.annotation.retyping import account_of_retyping, without_old_words
from workbench.progress import SILENT
from workbench.treebank import edits
from workbench.treebank.anonymise import anonymise
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.io import conllu
from workbench.treebank.repairs import may_be_repaired, repair_of
from workbench.treebank.sentence import Sentence, Word, pairs
from workbench.treebank.validation import UNIVERSAL, validate, validate_file

DECLARED = "# global.Entity = eid-etype-head-other"


def tree(text, *comments):
    """Read words written as `form/head/MISC`. A + in MISC joins the word to the next."""
    words = []
    for written in text.split():
        form, head, misc = [*written.split("/", 2), "_"][:3]
        relation = "root" if head == "0" else "dep"
        misc = misc.replace("+", "SpaceAfter=No")
        words.append(Word(form, form, "NOUN", head=int(head), deprel=relation, misc=misc))
    sentence = Sentence(words, list(comments))
    sentence.set_comment("text", sentence.spelled)
    return sentence


def values(sentence, key):
    """Return every word's value of one item, with _ for none."""
    found = (
        {i.partition("=")[0]: i.partition("=")[2] for i in w.misc.split("|")}
        for w in sentence.words
    )
    return " ".join(each.get(key, "_") for each in found)


def reminders(sentence):
    return [problem for problem in validate(sentence) if problem.code == "to-redo"]


WEB = "A/3/Entity=(e1-object-3 web/3/Entity=(e2-abstract-1)|+ site/4/Entity=e1) opened/0"
AUNT = "My/2/Entity=(e1-person-2(e2-person-1) aunt/3/Entity=e1) left/0"
APART = (
    "A/2/Entity=(e1[1/2]-person-2 man/3/Entity=e1[1/2]) came/0 alone/2/Entity=(e1[2/2]-person-2)"
)


@pytest.mark.parametrize(
    ("text", "edit", "arguments", "expected"),
    [
        (WEB, edits.merge_words, [2], "(e1-object-2 (e2-abstract-1)e1) _"),
        (
            "a/2/Entity=(e3-animal-3 a/3 fox/4/Entity=e3) ran/0",
            edits.delete_word,
            [1],
            "(e3-animal-2 e3) _",
        ),
        (
            "A/2/Entity=(e4-person-2 postman/3/Entity=e4) rang/0",
            edits.split_word,
            [2, ["post", "man"]],
            "(e4-person-2 _ e4) _",
        ),
        (
            "A/3 tea/3/Entity=(e5-object-2|+ pot/4/Entity=e5) broke/0",
            edits.merge_words,
            [2],
            "_ (e5-object-1) _",
        ),
        (AUNT, edits.insert_word, [1, "old"], "(e1-person-3(e2-person-1) _ e1) _"),
        (AUNT, edits.insert_word, [2, "then"], "(e1-person-2(e2-person-1) e1) _ _"),
        (AUNT, edits.split_word, [1, ["M", "y"]], "(e1-person-3(e2-person-1 e2) e1) _"),
        # A mention that loses its head takes its topmost word.
        (
            "very/2/Entity=(e1-animal-3 old/3 dogs/4/Entity=e1) nap/0",
            edits.delete_word,
            [3],
            "(e1-animal-2 e1) _",
        ),
        (APART, edits.delete_word, [1], "(e1[1/2]-person-1) _ (e1[2/2]-person-1)"),
        (APART, edits.delete_word, [3], "(e1-person-2 _ e1)"),
        (APART, edits.delete_word, [4], "(e1-person-2 e1) _"),
        # GUM's order of fields, its older order, and bare labels.
        (
            "cats/0/Entity=(6-animal-new-cf3-1,3-sgl and/3 dogs/1/Entity=6)",
            edits.insert_word,
            [2, "big"],
            "(6-animal-new-cf3-1,4-sgl _ _ 6)",
        ),
        (
            "NewYork/0/Entity=(place-12-NYC)",
            edits.split_word,
            [1, ["New", "York"]],
            "(place-12-NYC 12)",
        ),
        ("NewYork/0/Entity=(GPE)", edits.split_word, [1, ["New", "York"]], "(GPE GPE)"),
    ],
)
def test_a_mention_keeps_its_words_and_its_head(text, edit, arguments, expected):
    edited = edit(tree(text), *arguments)
    assert values(edited, "Entity") == expected
    assert not [p for p in validate(edited) if "entit" in p.code or "mention" in p.code]
    assert not reminders(edited)


def test_an_empty_node_counts_inside_a_mention_and_leaves_no_bracket_when_dropped():
    before = tree("the/2/Entity=(e1-person-2 tall/0/Entity=e1)")
    edited = edits.add_empty_node(before, 1)
    assert values(edited, "Entity") == "(e1-person-3 e1)"
    edited.words[0].misc, edited.empty_nodes[0].row.misc = "_", "Entity=(e1-person-2"
    drop_enhanced_graph(edited)
    assert [word.misc for word in edited.words] == ["_", "Entity=(e1-person-1)"]


def test_links_move_with_the_first_word_of_their_mention():
    before = tree(
        "the/2/Bridge=e1<e2:part|Entity=(e2-object-2|SplitAnte=e3<e2,e4<e2 lids/0/Entity=e2)"
    )
    edited = edits.delete_word(before, 1)
    assert pairs(edited.words[0].misc) == {
        "Entity": "(e2-object-1)",
        "Bridge": "e1<e2:part",
        "SplitAnte": "e3<e2,e4<e2",
    }


def test_a_mention_that_cannot_stay_is_kept_in_a_reminder():
    for edited in (edits.delete_word(tree(AUNT), 1), edits.merge_words(tree(AUNT), 1)):
        assert values(edited, "Entity") == "(e1-person-1) _"
        (reminder,) = reminders(edited)
        assert (reminder.word_id, reminder.is_error) == (1, False)
        assert "(e2-person-1)" in reminder.message


def test_a_mention_across_a_new_sentence_end_stays_with_its_head():
    first, second = edits.split_sentence(tree(AUNT), 2)
    assert values(first, "Entity") == "(e2-person-1)" and not reminders(first)
    assert values(second, "Entity") == "(e1-person-1) _" and reminders(second)


def test_brackets_that_were_broken_already_are_not_lost():
    before = tree("a/3/Entity=(ORG b/3/Entity=(PER)|+ c/0")
    assert values(edits.merge_words(before, 2), "Entity") == "(ORG (PER)"
    assert values(edits.delete_word(before, 1), "EntityToRedo") == "(ORG _"
    assert [p.word_id for p in validate(before) if p.code == "unpaired-bracket"] == [1]


@pytest.mark.parametrize(
    ("labels", "edit", "arguments", "expected"),
    [
        ("B-PER I-PER O", edits.delete_word, [1], "B-PER O"),
        ("B-PER I-PER O", edits.insert_word, [1, "x"], "B-PER I-PER I-PER O"),
        ("B-PER B-PER O", edits.insert_word, [1, "x"], "B-PER O B-PER O"),
        ("B-PER O O", edits.split_word, [1, ["a", "b"]], "B-PER I-PER O O"),
        ("O B-LOC I-LOC", edits.merge_words, [1], "B-LOC I-LOC"),
        ("S-PER O O", edits.split_word, [1, ["a", "b"]], "B-PER E-PER O O"),
        ("B-PER L-PER O", edits.merge_words, [1], "U-PER O"),
        ("I-PER O I-PER", edits.delete_word, [2], "I-PER B-PER"),
        ("_ B-PER _", edits.split_word, [1, ["a", "b"]], "_ _ B-PER _"),
    ],
)
def test_labels_of_named_entities_stay_well_formed(labels, edit, arguments, expected):
    before = tree("ab/0 cd/1 ef/1")
    for word, label in zip(before.words, labels.split(), strict=True):
        word.misc = "_" if label == "_" else f"ner={label}"
    assert values(edit(before, *arguments), "ner") == expected


def test_a_label_that_a_merge_overrules_is_kept_in_a_reminder():
    edited = edits.merge_words(tree("a/2/NE=B-PER b/0/NE=B-LOC"), 1)
    assert (values(edited, "NE"), values(edited, "NEToRedo")) == ("B-LOC", "PER")


SENT = (
    "Andso/2 sent/0/Cxn=Ditransitive|CxnElt=2:Ditransitive.V "
    "us/2/CxnElt=2:Ditransitive.Rec jam/2/CxnElt=2:Ditransitive.Theme|MentionSpan=3-4"
)


def test_word_numbers_follow_their_words():
    edited = edits.split_word(tree(SENT), 1, ["And", "so"])
    assert values(edited, "CxnElt") == (
        "_ _ 3:Ditransitive.V 3:Ditransitive.Rec 3:Ditransitive.Theme"
    )
    assert values(edited, "MentionSpan") == "_ _ _ _ 4-5"
    both = edits.merge_sentences(tree(SENT), tree(SENT))
    assert [each[0] for each in values(both, "CxnElt").split()] == list("_222_666")
    assert values(edits.split_sentence(both, 5)[1], "CxnElt") == values(tree(SENT), "CxnElt")
    fused = edits.merge_words(tree(SENT), 2)
    assert values(fused, "CxnElt").split()[1] == "2:Ditransitive.V,2:Ditransitive.Rec"


def test_an_element_whose_construction_is_gone_points_at_no_other_word():
    for edited in (edits.delete_word(tree(SENT), 2), edits.split_sentence(tree(SENT), 3)[1]):
        assert set(values(edited, "CxnElt").split()) == {"_"}
        assert values(edited, "CxnEltToRedo").endswith("Ditransitive.Rec Ditransitive.Theme")
    by_hand = edits.set_field(tree(SENT), 3, "MISC", "CxnElt=1:Ditransitive.Rec")
    assert [p.word_id for p in validate(by_hand) if "construction" in p.code] == [3]


def test_a_transliteration_is_divided_and_a_gloss_is_left_to_redo():
    before = tree("Мы/2/Translit=My незнали/0/Gloss=not.knew|LTranslit=neznatʹ|Translit=neznali")
    before.words[1].lemma = "незнать"
    edited = edits.split_word(before, 2, ["не", "знали"])
    assert values(edited, "Translit") == "My ne znali"
    assert values(edited, "Gloss") == values(edited, "LTranslit") == "_ _ _"
    assert [p.word_id for p in reminders(edited)] == [2, 3]
    assert all("not.knew" in p.message and "neznatʹ" in p.message for p in reminders(edited))
    assert "Gloss, LTranslit" in account_of_retyping(before, edited)[-1]

    typed = edits.set_field(edited, 2, "MISC", f"{edited.words[1].misc}|Gloss=not")
    assert values(typed, "GlossToRedo") == "_ _ not.knew"
    first = reminders(typed)[0]
    assert not may_be_repaired(first)
    assert [p.word_id for p in reminders(repair_of(typed, first).sentence)] == [3]


@pytest.mark.parametrize(
    ("word", "parts", "key", "expected"),
    [
        ("щука/0/Translit=shchuka", "щу ка", "Translit", "_ _"),
        ("щука!/0/Translit=shchuka!", "щука !", "Translit", "shchuka !"),
        ("evde/0/MSeg=ev-de|MGloss=house-LOC", "ev de", "MGloss", "house LOC"),
        ("evde/0/MSeg=ev-de|MGloss=house-LOC", "e vde", "MGloss", "_ _"),
        ("evde/0/MSeg=ev-DA|Gloss=house-LOC", "ev de", "MSeg", "ev DA"),
        (
            "evlerde/0/MSeg=ev-ler-de|MGloss=house-PL-LOC|Gloss=house",
            "evler de",
            "Gloss",
            "house LOC",
        ),
        ("ev=im/0/Gloss=house=1SG", "ev =im", "Gloss", "house =1SG"),
        ("«ev/0/Gloss=house", "« ev", "Gloss", "_ house"),
        ("goodday/0/Lang=en", "good day", "Lang", "en en"),
    ],
)
def test_a_split_divides_only_what_it_can_know(word, parts, key, expected):
    edited = edits.split_word(tree(word), 1, parts.split())
    assert values(edited, key) == expected
    assert (f"{key}ToRedo" in edited.words[0].misc) == (expected == "_ _")


def test_a_merge_joins_morphemes_and_drops_no_value():
    edited = edits.merge_words(
        tree("evler/0/MSeg=ev-ler|MGloss=house-PL|Translit=evler|Note=a|+ de/1/Gloss=LOC|Note=b"), 1
    )
    assert pairs(edited.words[0].misc) == {
        "MSeg": "ev-ler-de",
        "MGloss": "house-PL-LOC",
        "Translit": "evlerde",
        "GlossToRedo": "… + LOC",
        "Note": "a",
        "NoteToRedo": "b",
    }


def test_merging_a_clitic_with_its_host_makes_one_word_and_no_typo():
    before = tree("miːt/0/Gloss=bone|RX=[N] =oːk/1/Gloss==POSS.2SG|RX==[PRO]")
    before.words[1].upos, before.words[1].feats = "PRON", "Person=2|Poss=Yes"
    edited = merged(before, 1, 2, UNIVERSAL)
    (word,) = edited.words
    assert (word.form, word.lemma, word.feats, edited.text) == ("miːt=oːk", "miːt", "_", "miːt=oːk")
    assert (values(edited, "Gloss"), values(edited, "RX")) == ("bone=POSS.2SG", "[N]=[PRO]")
    assert "PRON Person=2 Poss=Yes" in reminders(edited)[0].message
    assert not reminders(edits.set_feature(edited, 1, "Person[psor]", "2"))
    # Where there is no gloss, a hyphen is no sign of an affix.
    assert merged(tree("pre-/0 war/1"), 1, 2, UNIVERSAL).words[1].deprel == "goeswith"


def test_a_multiword_token_leaves_its_misc_to_its_words():
    edited = edits.split_word(tree("да/0/Translit=da"), 1, ["д", "ъа"])
    assert edited.multiword_tokens[0].row.misc == "Translit=da"
    assert edits.merge_words(edited, 1).words[0].misc == "Translit=da"


def test_comments_that_go_word_by_word_follow_or_are_left_to_redo():
    before = tree("a/0 b/1 c/1", "# gloss = A B C", "# text_en = Some words.")
    assert edits.delete_word(before, 2).comment("gloss") == "A C"
    assert edits.insert_word(before, 2, "x").comment("to_redo") == "gloss"
    first, second = edits.split_sentence(before, 2)
    assert all("text_en" in reminders(half)[0].message for half in (first, second))
    lines = "\n".join([*second.comments, "text_en = words."])
    assert not reminders(edits.set_comments(second, lines))


def test_a_corrected_form_leaves_its_transliteration_to_redo_and_a_redacted_one_leaves_nothing():
    before = tree("Ивон/0/Translit=Ivon")
    corrected = without_old_words(before, edits.set_field(before, 1, "FORM", "Иван"))
    assert "Ivon" in reminders(corrected)[0].message
    redacted = without_old_words(corrected, edits.set_field(corrected, 1, "FORM", "NAME"))
    assert redacted.words[0].misc == "_"


def test_a_hidden_name_keeps_its_brackets_but_not_its_identity():
    hidden = anonymise(
        tree("@sana/0/Entity=(e1-person-1-Sana_Khan|Gloss=Sana herself/1/Entity=e1)")
    )
    assert [word.misc for word in hidden.words] == ["Entity=(e1-person-1", "Entity=e1)"]


BROKEN = [
    "a/0/Entity=e1)",
    "a/0/Entity=(e2-person-2)",
    "a/0/Entity=(e2-place-1)(e3-thing-1)",
    "a/0/Entity=(e4[2/2]-person-1) b/1/Bridge=e1<e2",
    "a/0/Entity=(e5-person-1|SplitAnte=e2<e5 b/1",
]


def written(tmp_path, texts, *comments):
    trees = [tree(text, f"# sent_id = s{n}") for n, text in enumerate(texts)]
    trees[0].comments[:0] = comments
    conllu.write(tmp_path / "in.conllu", trees)
    return tmp_path / "in.conllu"


@pytest.mark.parametrize("comments", [("# newdoc", DECLARED), ()])
def test_a_files_coreference_gets_uds_own_results(tmp_path, comments):
    path = written(tmp_path, [AUNT.replace("e2", "e9"), *BROKEN], *comments)
    state = Validator(lang="ud", level=3, check_coref=True, output=None).validate_files([str(path)])
    theirs = sorted((each.lineno, each.testid, each.message) for each in state.error_tracker)
    problems = validate_file(path, UNIVERSAL, "utf-8", SILENT)
    assert sorted((p.line, p.code, p.detail or p.message) for p in problems) == theirs
    assert len(theirs) > 6


def test_other_formats_of_entity_are_valid_unless_the_check_is_asked_for(tmp_path):
    gum = ["a/0/Entity=(1-person-new-1)"], "# global.Entity = GRP-etype-infstat-minspan"
    for texts, *comments in (gum, [["a/0/Entity=(ORG)"]]):
        path = written(tmp_path, texts, *comments)
        assert validate_file(path, UNIVERSAL, "utf-8", SILENT) == []
        assert validate_file(path, UNIVERSAL, "utf-8", SILENT, coreference=True)


def test_one_tree_is_checked_without_its_files_declaration():
    assert validate(tree(APART)) == []
    (problem,) = validate(tree("a/0 b/1/Entity=(e2-person-2)"))
    assert (problem.word_id, problem.code) == (2, "mention-head-out-of-range")
