"""This package has every edit of a sentence, each as a function that returns an edited copy.

An edit that cannot be made raises WorkbenchError. Words are named by their IDs, from 1; a row that
may also be a multiword token or an empty node is named by the text of its ID.
"""

from workbench.treebank.edits.arcs import attach, confirm, detach, relabel, unlock, with_arcs
from workbench.treebank.edits.fields import set_comments, set_feature, set_field, toggle_space
from workbench.treebank.edits.nodes import add_edge, add_empty_node, delete_empty_node, remove_edge
from workbench.treebank.edits.noisy import mark_language, mark_space, mark_typo
from workbench.treebank.edits.sentences import merge_sentences, split_sentence
from workbench.treebank.edits.words import (
    delete_word,
    group_words,
    insert_word,
    merge_words,
    split_word,
    ungroup_words,
)
