import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from workbench.assets import asset
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import Progress
from workbench.treebank import descriptions
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.validation import Rules, validate, validate_file


def tree(word=1, **changes):
    words = [
        Word("Cats", "cat", "NOUN", head=3, deprel="nsubj"),
        Word("will", "will", "AUX", head=3, deprel="aux"),
        Word("sleep", "sleep", "VERB", head=0, deprel="root"),
        Word("here", "here", "ADV", head=3, deprel="advmod"),
    ]
    for column, value in changes.items():
        setattr(words[word - 1], column, value)
    return Sentence(words, ["# sent_id = 1", "# text = Cats will sleep here"])


def faults(sentence, **rules):
    return [(problem.word_id, problem.code) for problem in validate(sentence, Rules(**rules))]


@pytest.mark.parametrize(
    ("word", "changes", "code", "words"),
    [
        (1, {"upos": "NN"}, "unknown-upos", "“Cats” has the tag NN"),
        (1, {"upos": "_"}, "no-tag", "“Cats” has no tag yet"),
        (2, {"upos": "_"}, "no-tag", "“will” has no tag yet"),
        (4, {"deprel": "_"}, "no-relation", "“here” has no relation yet"),
        (4, {"head": None}, "no-head", "“here” has no head yet"),
        (4, {"head": 0}, "multiple-roots", "“here” is a second root"),
        (2, {"upos": "VERB"}, "rel-upos-aux", "must be tagged AUX, not VERB"),
        (1, {"deprel": "conj"}, "right-to-left-conj", "conj always goes"),
        (1, {"feats": "Number=Plur|Case=Nom"}, "unsorted-features", "alphabetical"),
    ],
)
def test_a_problem_is_explained_and_points_at_its_word(word, changes, code, words):
    (problem,) = validate(tree(word, **changes))
    assert (problem.word_id, problem.code) == (word, code)
    assert words in problem.message


def test_a_cycle_is_blamed_on_one_of_its_words():
    sentence = tree(3, head=4)
    assert faults(sentence) == [(3, "non-tree")]


def test_a_sentence_that_the_validator_cannot_finish_does_not_pass():
    sentence = tree()
    sentence.comments.append("# json_a = {")
    assert faults(sentence) == [(None, "unchecked")]


def test_a_raw_sentence_has_one_problem():
    assert faults(tokenize("Cats will sleep")) == [(None, "no-tree")]


def test_a_language_adds_its_rules_only_if_it_is_listed():
    sentence = tree(2, lemma="shall-not")
    assert faults(sentence, language="en") == [(2, "aux-lemma")]
    assert faults(sentence, language="qqq") == faults(sentence) == []


def test_a_project_may_use_its_own_sets():
    sentence = tree()
    for word, tag, relation in zip(
        sentence.words, "NAVR", ("k1", "aux", "MAIN", "k7"), strict=True
    ):
        word.upos, word.deprel = tag, relation
    relations = ("k1", "aux", "MAIN", "k7")
    assert faults(sentence)
    assert faults(sentence, tags=tuple("NAVR"), relations=relations) == []
    assert faults(sentence, tags=tuple("NAV"), relations=relations[1:]) == [
        (1, "unlisted-relation"),
        (4, "unlisted-tag"),
    ]


def test_threads_do_not_mix_their_findings():
    cases = [(tree(2, lemma="x"), Rules("en")), (tree(1, upos="NN"), Rules())] * 100
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda case: validate(*case), cases))
    assert found == [validate(*case) for case in cases[:2]] * 100


def test_a_deep_tree_is_checked():
    words = [Word("w", "w", "NOUN", head=n, deprel="nmod" if n else "root") for n in range(1000)]
    assert validate(Sentence(words)) == []


def test_a_file_is_checked_by_line_and_across_sentences(tmp_path):
    path = tmp_path / "trees.conllu"
    path.write_text(conllu.dumps([tree(), tree(2, upos="VERB")]) + "1\tbroken\n", encoding="utf-8")
    problems = validate_file(path, Rules(), "utf-8", Progress())
    assert [(problem.line, problem.word_id, problem.code) for problem in problems] == [
        (10, None, "non-unique-sent-id"),
        (11, 2, "rel-upos-aux"),
        (15, None, "unreadable"),
    ]


def test_every_universal_tag_and_relation_is_described():
    from udtools.data import Data

    data = Data()
    assert set(descriptions.TAGS) == data.upos
    assert {name.partition(":")[0] for name in descriptions.RELATIONS} == data.udeprel
    assert descriptions.describe_relation("obl:mine") == descriptions.RELATIONS["obl"]


@pytest.mark.parametrize(("name", "language"), [("urdu", "ur"), ("english", "en")])
def test_the_samples_are_valid_marked_and_distinct(name, language):
    folder = asset(f"sample_data/{name}")
    texts = (folder / "raw.txt").read_text(encoding="utf-8").splitlines()
    for part in ("train", "dev", "test"):
        assert validate_file(folder / f"{part}.conllu", Rules(language), "utf-8", Progress()) == []
        for sentence in conllu.read(folder / f"{part}.conllu"):
            assert sentence.comment("annotation") == "model-labelled"
            assert tokenize(sentence.text).forms == sentence.forms
            texts.append(sentence.text)
    assert len(set(texts)) == len(texts)


def test_no_annotation_makes_the_validator_fail():
    rng = random.Random(0)
    odd = {
        "form": ["a b", " ", "_", "#", "{x}", "e\u0301", "\u2028"],
        "lemma": ["_", "a  b"],
        "upos": ["_", "x", "PUNCT", "AUX"],
        "feats": ["x", "A=", "=B", "A=B=C", "|", "Typo=Yes", "ExtPos=ADP"],
        "head": [None, 0, 1, 2, 3, 4],
        "deprel": ["_", ":", "A", "goeswith", "fixed", "punct", "orphan", "root", "flat:foreign"],
        "deps": ["x", "1", "9:a", "0:root", "3:_", "1.1:a", "2:", ":", "0.0:a", "1-2:a"],
        "misc": ["|", "=", "Lang=xx", "Lang", "SpaceAfter=No", "SpaceAfter", "Translit"],
    }
    comments = ["#", "# text =", "# sent_id =", "# newdoc", "# newpar id", "# json_a = {"]
    for _ in range(1500):
        sentence = tree()
        sentence.comments += rng.sample(comments, rng.choice([0, 0, 1]))
        for column in rng.sample(sorted(odd), rng.randint(1, 4)):
            setattr(rng.choice(sentence.words), column, rng.choice(odd[column]))
        for problem in validate(sentence, Rules(rng.choice(["", "en"]))):
            assert problem.message
            assert problem.word_id in (None, 1, 2, 3, 4)
