"""What another convention in borrowed trees costs: python -m benchmarks.conventions

A treebank of the suite's language is borrowed as it is, and then with one convention changed.
Treebanks of other languages are compared with borrowing nothing.
"""

import argparse
from collections.abc import Callable, Sequence

from benchmarks.common import TREEBANKS, load, report
from workbench.learning.borrowing import borrowed_model, read_borrowed
from workbench.learning.evaluation import Start, predict
from workbench.models.recipe import Recipe
from workbench.models.starter import starter_model
from workbench.models.training import train
from workbench.progress import SILENT
from workbench.scoring.attachment import Evaluation, percent
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank.repeats import unseen
from workbench.treebank.sentence import EMPTY, Sentence, pairs

#: So many words of each treebank are borrowed.
_WORDS = 10_000
#: Each suite has a treebank of its own language, and one of another.
LENDERS = {
    "ur_udtb": ("treebanks/ur_udtb/pool.conllu", "related/fa_perdt.conllu"),
    "it_twittiro": ("related/it_isdt.conllu", "related/en_ewt.conllu"),
}


def other_xpos(tree: Sentence) -> None:
    for word in tree.words:
        word.xpos = word.upos[:3].lower() + pairs(word.feats).get("Number", "")[:1]


def other_features(tree: Sentence) -> None:
    """Leave out Gender, give nouns a feature of their own, and call the plural otherwise."""
    for word in tree.words:
        features = {name: value for name, value in pairs(word.feats).items() if name != "Gender"}
        if word.upos in ("NOUN", "PROPN"):
            features["Animacy"] = "Anim" if word.upos == "PROPN" else "Inan"
        if features.get("Number") == "Plur":
            features["Number"] = "Grpl"
        word.feats = "|".join(map("=".join, sorted(features.items()))) or EMPTY


def other_subtypes(tree: Sentence) -> None:
    """Drop the subtypes that there are, and divide two relations by the dependent's tag."""
    for word in tree.words:
        word.deprel = word.deprel.partition(":")[0]
        if word.deprel in ("nmod", "obl"):
            word.deprel += ":gen" if word.upos == "NOUN" else ":name"


def other_lemmas(tree: Sentence) -> None:
    """Cite a verb by its stem, and leave a function word as it is."""
    for word in tree.words:
        if word.upos in ("VERB", "AUX"):
            word.lemma = word.lemma[:-2] or word.lemma
        elif word.upos in ("PRON", "DET", "ADP"):
            word.lemma = word.form.lower()


def other_words(tree: Sentence) -> None:
    """Make each multiword token one word, with the tags and the arc of its highest word."""
    for token in reversed(tree.multiword_tokens):
        ids = range(token.first, token.last + 1)
        kept = next(tree.words[id - 1] for id in ids if tree.words[id - 1].head not in ids)
        kept.form, kept.misc = token.row.form, token.row.misc
        tree.words[token.first - 1 : token.last] = [kept]
        for word in tree.words:
            if word.head and word.head > token.first:
                word.head = max(token.first, word.head - len(ids) + 1)
    tree.multiword_tokens = []


DIFFERENCES: dict[str, Callable[[Sentence], None]] = {
    "xpos": other_xpos,
    "features": other_features,
    "subtypes": other_subtypes,
    "lemmas": other_lemmas,
    "words": other_words,
}
CASES = ("nothing", "same", *DIFFERENCES, "language")


def lent(suite: str, case: str, gold: Sequence[Sentence]) -> list[Sentence]:
    if case == "nothing":
        return []
    file = TREEBANKS.parent / LENDERS[suite][case == "language"]
    trees, words = [], 0
    for tree in unseen(read_borrowed([file], print), gold):
        if words < _WORDS:
            words += len(tree.words)
            trees.append(tree.copy())
    if case in DIFFERENCES:
        for tree in trees:
            DIFFERENCES[case](tree)
    return trees


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--suites", nargs="+", choices=LENDERS, default=list(LENDERS))
    command.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    command.add_argument("--trees", nargs="+", type=int, default=[0, 30, 300])
    command.add_argument("--part", choices=("dev", "test"), default="test")
    options = command.parse_args()
    for suite in options.suites:
        seed, gold = load(suite, "seed"), load(suite, options.part)
        own_xpos = {word.xpos for tree in seed for word in tree.words} | {EMPTY}
        for case in options.cases:
            if case == "words" and not any(tree.multiword_tokens for tree in seed):
                continue
            theirs = lent(suite, case, load(suite, "dev") + load(suite, "test"))
            borrowed = borrowed_model(Recipe(), theirs, SILENT)
            for size in options.trees:
                model = starter_model()
                if size or borrowed:
                    model = train(Recipe(), seed[:size], borrowed=borrowed)
                parsed = predict(model, gold, Start.TEXT)
                name = f"{suite}, {size} trees, borrowing {case}"
                report(f"{name}: to fix", to_fix_per_100(Evaluation(gold, parsed)))
                tags = [word.xpos for tree in parsed for word in tree.words]
                if foreign := sum(tag not in own_xpos for tag in tags):
                    report(f"{name}: foreign XPOS", percent(foreign, len(tags)), "%")


if __name__ == "__main__":
    main()
