import itertools

import pytest

from workbench.errors import WorkbenchError
from workbench.treebank import edits
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Author, Cell, Sentence, Word
from workbench.treebank.tree import tree_fault

TEXT = """\
# sent_id = s1
# text = She won't go, he will.
1 She she PRON _ _ 4 nsubj 4:nsubj _
2-3 won't _ _ _ _ _ _ _ _
2 wo will AUX _ _ 4 aux 4:aux _
3 n't not PART _ _ 4 advmod 4:advmod _
4 go go VERB _ _ 0 root 0:root SpaceAfter=No
5 , , PUNCT _ _ 7 punct 7.1:punct _
6 he he PRON _ _ 7 nsubj 7.1:nsubj _
7 will will AUX _ _ 4 conj 7.1:aux SpaceAfter=No
7.1 go go VERB _ _ _ _ 4:conj:and CopyOf=4
8 . . PUNCT _ _ 4 punct 4:punct _
"""


@pytest.fixture
def tree():
    lines = [line if line[0] == "#" else line.replace(" ", "\t") for line in TEXT.splitlines()]
    return conllu.loads("\n".join(lines))[0]


def with_heads(heads):
    return Sentence([Word("w", head=head, deprel="x" if head else "root") for head in heads])


def arcs(sentence):
    return [(word.head, word.deprel) for word in sentence.words]


def test_any_attachment_in_any_tree_of_four_words_gives_a_tree():
    trees = [s for s in map(with_heads, itertools.product(range(5), repeat=4)) if s.is_tree]
    assert len(trees) == 64
    for sentence, word, head in itertools.product(trees, range(1, 5), range(5)):
        if word != head:
            edited = edits.attach(sentence, word, head)
            assert edited.is_tree
            assert edited.heads[word - 1] == head
            assert [w.deprel == "root" for w in edited.words] == [h == 0 for h in edited.heads]
            own = [
                n for n, w in enumerate(edited.words, 1) if w.authors[Cell.HEAD] == Author.PERSON
            ]
            assert own == [word]


def test_any_broken_tree_can_be_repaired_word_by_word():
    for heads in itertools.product([None, *range(5)], repeat=4):
        sentence = with_heads(heads)
        for word, head in enumerate([0, 1, 2, 2], 1):
            sentence = edits.attach(sentence, word, head)
        assert sentence.heads == [0, 1, 2, 2]
        assert tree_fault(sentence.heads) is None


def test_a_head_from_below_takes_the_words_place(tree):
    edited = edits.attach(tree, 7, 6, "cop")
    assert arcs(edited)[5:7] == [(4, "conj"), (6, "cop")]


def test_the_enhanced_copy_of_an_arc_follows_it(tree):
    assert edits.attach(tree, 1, 7, "obj").words[0].deps == "7:obj"
    assert edits.attach(tree, 6, 4).words[5].deps == "7.1:nsubj"


def test_inserting_renumbers_heads_deps_ranges_and_copies(tree):
    edited = edits.insert_word(tree, 1, "really")
    assert edited.text == "She really won't go, he will."
    assert edited.heads == [5, 1, 5, 5, 0, 8, 8, 5, 5]
    assert edited.words[6].deps == "8.1:nsubj"
    assert (edited.multiword_tokens[0].first, edited.multiword_tokens[0].last) == (3, 4)
    node = edited.empty_nodes[0]
    assert (node.after, node.row.deps, node.row.misc) == (8, "5:conj:and", "CopyOf=5")


def test_spaces_stay_right_around_punctuation(tree):
    assert edits.insert_word(tree, 4, "home").text == "She won't go home, he will."
    assert edits.delete_word(tree, 5).text == "She won't go he will."
    assert edits.toggle_space(tree, 3).text == "She won'tgo, he will."
    assert edits.set_field(tree, "2-3", "FORM", "wont").text == "She wont go, he will."


def test_splitting_then_merging_gives_the_sentence_back(tree):
    split = edits.split_word(tree, 7, ["wi", "ll"])
    assert (split.forms[6:8], split.text) == (("wi", "ll"), tree.text)
    assert conllu.dump(edits.merge_words(split, 7)) == conllu.dump(tree)


def test_parts_that_do_not_spell_the_word_become_a_multiword_token(tree):
    edited = edits.split_word(tree, 4, ["going", "to", "x"])
    token = edited.multiword_tokens[1]
    assert (token.first, token.last, token.row.form) == (4, 6, "go")
    assert edited.text == edited.spelled == tree.text


def test_merging_keeps_the_arc_of_the_word_nearer_the_root(tree):
    merged = edits.merge_words(tree, 6).words[5]
    assert (merged.form, merged.upos, merged.head, merged.deprel) == ("he will", "AUX", 4, "conj")


def test_a_multiword_token_of_one_word_is_dissolved(tree):
    edited = edits.merge_words(tree, 2)
    assert (edited.multiword_tokens, edited.forms[1], edited.text) == ([], "won't", tree.text)


def test_deleting_the_root_leaves_a_tree(tree):
    assert edits.delete_word(tree, 4).is_tree


def test_a_sentence_splits_into_two_trees_and_merges_again(tree):
    first, second = edits.split_sentence(tree, 6)
    assert (first.text, second.text) == ("She won't go,", "he will.")
    assert arcs(second) == [(2, "nsubj"), (0, "root"), (2, "punct")]
    assert (first.is_tree, second.comment("sent_id")) == (True, "s1-6")
    merged = edits.merge_sentences(first, second)
    assert (merged.comments, arcs(merged)[6]) == (tree.comments, (4, "parataxis"))


def test_the_first_enhanced_edge_starts_from_the_basic_tree():
    edited = edits.add_edge(with_heads([2, 0, 2]), 1, 3, "nsubj")
    assert [word.deps for word in edited.words] == ["2:x|3:nsubj", "0:root", "2:x"]
    assert edits.remove_edge(edited, 1, 2).words[0].deps == "3:nsubj"


def test_deleting_an_empty_node_passes_its_dependents_up(tree):
    assert edits.delete_empty_node(tree, "7.1").words[5].deps == "4:nsubj"


def test_features_are_kept_in_order(tree):
    edited = edits.set_feature(edits.set_feature(tree, 1, "NumType", "Card"), 1, "Number", "Sing")
    assert edited.words[0].feats == "Number=Sing|NumType=Card"
    assert edits.set_feature(edited, 1, "Number", None).words[0].feats == "NumType=Card"


def test_pasted_breaks_become_spaces_and_comments_get_their_mark(tree):
    assert edits.set_field(tree, 1, "FORM", " a\tb\r\n\u2068c\u2069 ").forms[0] == "a b c"
    typed = "note\n\n# global.columns = ID FORM\n1\tx"
    assert edits.set_comments(tree, typed).comments == ["# note", "# 1 x"]


@pytest.mark.parametrize(
    ("row", "column", "text"),
    [
        (1, "FORM", " "),
        (1, "UPOS", "A B"),
        (1, "HEAD", "1"),
        (1, "HEAD", "9"),
        (1, "HEAD", "x"),
        (1, "DEPS", "9:x"),
        (1, "DEPS", "2"),
        (1, "FEATS", "Plural"),
        (1, "ID", "2"),
        (1, "MISC", "x" * 6000),
        ("2-3", "HEAD", "1"),
        ("7.1", "DEPREL", "conj"),
    ],
)
def test_what_conllu_cannot_hold_is_refused(tree, row, column, text):
    with pytest.raises(WorkbenchError):
        edits.set_field(tree, row, column, text)
