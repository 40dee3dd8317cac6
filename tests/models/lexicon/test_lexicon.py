import random

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.lexicon.vectors import read_vectors
from workbench.models.tagger.tagger import Tagger
from workbench.treebank.sentence import Sentence, Word

RNG = random.Random(0)
WORDS = ["".join(RNG.sample("abcdefghijklmnop", 6)) for _ in range(600)]
NOUNS, VERBS = WORDS[:300], WORDS[300:]


def accuracy_on_new_words(lexicon):
    """Neither spelling nor context tells these nouns from these verbs; only the lexicon can."""
    pairs = [(noun, "NOUN") for noun in NOUNS] + [(verb, "VERB") for verb in VERBS]
    trees = [Sentence([Word(form, upos=upos)]) for form, upos in pairs]
    asked = [tree.unparsed(keep_tags=False) for tree in trees[1::2]]
    Tagger.fit(trees[::2], lexicon).fill(asked)
    answers = zip(asked, trees[1::2], strict=True)
    return np.mean([a.words[0].upos == b.words[0].upos for a, b in answers])


def test_raw_text_teaches_the_tagger_new_words():
    texts = [("the", noun, "will", verb) for noun, verb in zip(NOUNS, VERBS, strict=True)] * 3
    lexicon = Lexicon.learn(texts)
    assert lexicon.classes(NOUNS[0].upper()) == lexicon.classes(NOUNS[0]) != (0, 0)
    assert lexicon.classes("unheard") == (0, 0)
    assert accuracy_on_new_words(Lexicon.learn([])) < 0.7
    assert accuracy_on_new_words(lexicon) > 0.95


def test_word_vectors_teach_the_tagger_new_words(tmp_path):
    points = np.random.default_rng(0).normal(size=(600, 10))
    points[:300, :4] += 4
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, points, strict=True)]
    (tmp_path / "words.vec").write_text("\n".join(["600 10", *lines]))
    assert accuracy_on_new_words(Lexicon.learn([], tmp_path / "words.vec")) > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "2 2\nDog 1 2\ncat 3 4\n",
        "dog 1 2\ncat 3 4",
        "\ufeff2 2\r\n\r\ndog 1 2 \r\nDOG 9 9 \r\ncat 3e0 4.0 \r\n",
        "dog\t1\t2\ncat\t3\t4\n",
        "  dog  1  2\n  cat  3  4\n",
    ],
)
def test_vector_files_as_they_are_saved(tmp_path, text):
    (tmp_path / "words.vec").write_bytes(text.encode())
    words, vectors = read_vectors(tmp_path / "words.vec")
    assert (words, vectors.tolist()) == (["dog", "cat"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "line 1: there are no word vectors"),
        (b"dog 1 2\ncat 3\n", "line 2: expected a word and 2 numbers"),
        (b"dog 1 2\ncat 3 4 5\n", "line 2: expected a word and 2 numbers"),
        (b"dog 1 2\ncat 3 nan\n", "line 2: expected"),
        (b"dog 1,5 2\n", "line 1: expected"),
        (b"1 5000\ndog 1\n", "limit of 1,024"),
        (b"1 2\ndog \xff\xfe\x80\n", "not UTF-8"),
    ],
)
def test_bad_vector_files_are_refused_by_line(tmp_path, data, message):
    (tmp_path / "words.vec").write_bytes(data)
    with pytest.raises(WorkbenchError, match=message):
        read_vectors(tmp_path / "words.vec")
