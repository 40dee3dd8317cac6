"""Noisy text, timings and comments through edits, repairs, and SUD."""

import pytest

from workbench.annotation.noisy import merged, sentence_starts
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import Progress
from workbench.treebank import edits
from workbench.treebank.edits.comments import undivided
from workbench.treebank.io import conllu
from workbench.treebank.repairs import repair_of
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.validation import Rules, validate, validate_file

POST = """\
# text = This spel ling isbad .
1 This this DET _ PronType=Dem 3 det 3:det _
2 spel spel NOUN _ _ 3 compound 3:compound _
3 ling ling NOUN _ Number=Sing 4 nsubj 4:nsubj _
4 isbad isbad ADJ _ _ 0 root 0:root _
5 . . PUNCT _ _ 4 punct 4:punct _
"""
TALK = """\
# parallel_id = demo/s1
# speaker_id = A
# sent_timecode = 0, 900
# text = il pleut rentrons
# text[deu] = es regnet, gehen wir heim
# gloss = it rains go.home
1 il il PRON _ _ 2 nsubj _ AlignBegin=0|AlignEnd=100
2 pleut pleuvoir VERB _ _ 0 root _ AlignBegin=100|AlignEnd=400|SpacesAfter=\\n
3 rentrons rentrer VERB _ _ 2 parataxis _ AlignBegin=500|AlignEnd=900
"""


def read(text):
    lines = [line if line[0] == "#" else line.replace(" ", "\t") for line in text.splitlines()]
    return conllu.loads("\n".join(lines))[0]


def cells(word):
    return word.lemma, word.upos, word.feats, word.head, word.deprel, word.deps


def test_a_stray_space_becomes_goeswith_with_the_first_piece_as_head():
    post = read(POST)
    edited = edits.mark_space(post, 2, 2)
    assert cells(edited.words[1]) == (
        "spelling",
        "NOUN",
        "Number=Sing|Typo=Yes",
        4,
        "nsubj",
        "4:nsubj",
    )
    assert cells(edited.words[2]) == ("_", "X", "_", 2, "goeswith", "2:goeswith")
    assert (edited.text, edited.heads[0], validate(edited, Rules("en"))) == (post.text, 2, [])
    assert merged(post, 2, 3, Rules("en")) == edited
    assert merged(tokenize("pay 10 000"), 2, 3, Rules()).forms == ("pay", "10 000")


def test_other_wrong_spaces_are_marked_in_misc():
    post = read(POST)
    stray = edits.mark_space(post, 4, 4)
    assert (stray.words[3].misc, stray.heads) == ("CorrectSpaceAfter=No", post.heads)
    assert edits.mark_space(stray, 4, 4).words[3].misc == "_"
    missing = edits.mark_typo(post, 4, "is bad")
    assert (missing.forms[3:5], missing.text) == (("is", "bad"), post.text)
    assert missing.words[3].misc == "SpaceAfter=No|CorrectSpaceAfter=Yes"


def test_a_typo_keeps_its_spelling_and_can_be_unmarked():
    edited = edits.mark_typo(read(POST), 2, "spell")
    word = edited.words[1]
    assert (word.form, word.lemma, word.feats) == ("spel", "spell", "Typo=Yes")
    assert word.misc == "CorrectForm=spell"
    word = edits.mark_typo(edited, 2, "").words[1]
    assert (word.feats, word.misc) == ("_", "_")


def test_a_list_that_lacks_typo_fails_a_file_but_not_the_tree(tmp_path):
    edited = edits.mark_space(read(POST), 2, 2)
    edited.set_comment("sent_id", "1")
    edited.drop_enhanced()
    conllu.write(tmp_path / "a.conllu", [edited])
    (problem,) = validate(edited, Rules("ur"))
    (in_file,) = validate_file(tmp_path / "a.conllu", Rules("ur"), "utf-8", Progress())
    assert (problem.is_error, in_file.is_error) == (False, True)
    assert "rightly has Typo=Yes" in problem.message


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("It rains. We go home! Bye", [4, 8]),
        ("آج بارش ہوئی۔ مزہ آیا", [5]),
        ("It rains. 😂 #rain http://a.b/c", []),
    ],
)
def test_a_post_is_offered_its_sentences(text, starts):
    assert sentence_starts(tokenize(text)) == starts


def test_comments_are_divided_and_come_together_again():
    talk = read(TALK)
    first, second = edits.split_sentence(talk, 3)
    keys = ("parallel_id", "speaker_id", "sent_timecode", "gloss")
    assert list(map(first.comment, keys)) == ["demo/s1/part1", "A", "0, 400", "it rains"]
    assert list(map(second.comment, keys)) == ["demo/s1/part2", "A", "500, 900", "go.home"]
    assert undivided(talk, first) == ["text[deu]"]
    assert edits.merge_sentences(first, second).comments == talk.comments


def test_merged_sentences_double_no_comment(shared):
    both = edits.merge_sentences(*conllu.read(shared / "cases/failing/edit_merge_sentences.conllu"))
    keys = [line.partition("=")[0] for line in both.comments]
    assert len(set(keys)) == len(keys)
    assert both.comment("text[deu]") == "es regnet wir gehen heim"
    assert (both.comment("sent_timecode"), both.words[2].misc) == ("0, 2000", "NewPar=Yes")
    assert edits.split_sentence(both, 3)[1].comments[0] == "# newpar"


def test_timings_and_spaces_stay_at_the_edges_of_words():
    split = edits.split_word(read(TALK), 2, ["ple", "ut"])
    assert split.words[1].misc == "AlignBegin=100|SpaceAfter=No"
    assert split.words[2].misc == "AlignEnd=400|SpacesAfter=\\n"
    assert edits.merge_words(read(TALK), 2).words[1].misc == "AlignBegin=100|AlignEnd=900"


def test_typed_values_are_sorted():
    assert edits.set_field(read(POST), 2, "FEATS", "Case=Nom,Acc").words[1].feats == "Case=Acc,Nom"


@pytest.mark.parametrize(
    ("word", "column", "value"),
    [
        (2, "deprel", "compuond"),
        (2, "upos", "noun"),
        (3, "feats", "Number=Sing|Case=Nom,Acc"),
        (4, "deprel", "parataxis"),
        (5, "deprel", "dep"),
        (5, "upos", "NOUN"),
        (5, "head", 2),
        (4, "deps", "_"),
        (1, "misc", "A=B||A=B"),
    ],
)
def test_an_obvious_repair_makes_the_tree_valid(word, column, value):
    post = read(POST)
    setattr(post.words[word - 1], column, value)
    repair = next(filter(None, (repair_of(post, problem) for problem in validate(post))))
    assert validate(repair.sentence) == []


def test_explanations_name_the_piece_and_the_feature():
    post = edits.attach(edits.mark_space(read(POST), 2, 2), 1, 3)
    (problem,) = validate(post)
    assert (problem.word_id, repair_of(post, problem).sentence.heads[0]) == (1, 2)
    assert problem.message.startswith("“This” depends on “ling”, a later piece")
    (problem,) = validate(edits.set_feature(read(POST), 4, "Tense", "Past"), Rules("en"))
    assert "Tense=Past" in problem.message


def test_sud_is_checked_by_its_own_relations():
    sud = read(
        "1 She she PRON _ PronType=Prs|Shared=Yes 2 subj _ _\n2 is be AUX _ _ 0 root _ _\n"
        "3 at at ADP _ _ 2 comp:pred@x _ _\n4 home home NOUN _ _ 3 comp:obj _ _"
    )
    assert validate(sud, Rules("en", scheme="sud")) == []
    assert all("SUD" in p.message and not repair_of(sud, p) for p in validate(sud))
    wrong = validate(edits.relabel(sud, 1, "nsubj"), Rules(scheme="sud"))
    assert [(p.word_id, p.code) for p in wrong] == [(1, "unknown-sud-relation")]


def test_a_right_spelling_goes_when_its_word_is_split_merged_or_put_right():
    marked = edits.mark_typo(tokenize("two kats sleep"), 2, "cats")
    for edited in (
        edits.split_word(marked, 2, ["ka", "ts"]),
        edits.merge_words(marked, 1),
        edits.set_field(marked, 2, "FORM", "cats"),
    ):
        assert not any("Correct" in row.misc or "Typo" in row.feats for row in edited.words)


def test_a_rejected_auxiliary_lists_the_allowed_ones_nearest_first():
    words = [Word("cud", "coud", "AUX", head=2, deprel="aux"), Word("go", "go", "VERB", head=0)]
    words[1].deprel = "root"
    (problem,) = [p for p in validate(Sentence(words), Rules("en")) if p.code == "aux-lemma"]
    allowed = problem.message.partition("UD allows: ")[2].split(" · ")
    assert allowed[0] == "could" and "be" in allowed
