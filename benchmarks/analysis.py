"""Error analysis: scores against other counts, the speed of breakdowns, and finding gold errors.

python -m benchmarks.analysis [SUITE ...]   (by default, all)
"""

import io
import random
import sys
from collections import Counter, defaultdict
from functools import partial

from udtools import udeval

from benchmarks.common import SUITES, load, repeated, report, seconds
from workbench.analysis.sheets.errors import breakdown_sheet
from workbench.annotation.suspects.finding import PARSER, find_suspects
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.progress import Progress
from workbench.scoring import groupings
from workbench.scoring.attachment import Conventions, Evaluation, score
from workbench.scoring.breakdown import Breakdown
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.tree import tree_fault

WORDS = 127_000
SHARE = 0.02
TOP = 50


def corrupted(trees: list[Sentence], seed: int) -> tuple[list[Sentence], set[tuple[int, int]]]:
    """Return copies with SHARE of the words wrong as a person might have them, and those words.

    Half get another relation that the treebank uses between the same two tags. The others go to a
    nearby head whose tag takes such words, with a relation that is usual there.
    """
    chance = random.Random(seed)
    usual: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    places = []
    for number, tree in enumerate(trees):
        for n, word in enumerate(tree.words, 1):
            if word.head:
                usual[word.upos, tree.words[word.head - 1].upos].append(word.deprel)
                places.append((number, n))
    chance.shuffle(places)
    copies = [tree.copy() for tree in trees]
    wanted = round(SHARE * sum(len(tree.words) for tree in trees))
    spoiled: set[tuple[int, int]] = set()
    for number, n in places:
        words = copies[number].words
        word, heads = words[n - 1], copies[number].heads
        if len(spoiled) % 2:
            candidates = [word.head]
        else:
            near = {words[word.head - 1].head, *range(max(n - 4, 1), min(n + 4, len(words)) + 1)}
            candidates = [
                head
                for head in sorted(near - {0, n, word.head})
                if not tree_fault([*heads[: n - 1], head, *heads[n:]])
            ]
        arcs = [
            (head, relation)
            for head in candidates
            for relation in usual[word.upos, words[head - 1].upos]
            if (head, relation) != (word.head, word.deprel)
        ]
        if arcs and len(spoiled) < wanted:
            word.head, word.deprel = chance.choice(arcs)
            spoiled.add((number, n))
    return copies, spoiled


def check_counts(suite: str, gold: list[Sentence], system: list[Sentence]) -> None:
    # UD's scorer cannot read what the English suite keeps in DEPS.
    for word in (word for tree in gold + system for word in tree.words):
        word.deps = EMPTY
    texts = [conllu.dumps(trees) for trees in (gold, system)]
    rows = [
        [cells[6:8] for line in text.split("\n") if (cells := line.split("\t"))[0].isdigit()]
        for text in texts
    ]
    right = Counter(ours[1] for ours, theirs in zip(*rows, strict=True) if ours == theirs)
    totals = [Counter(relation for _, relation in side) for side in rows]
    evaluation = Evaluation(gold, system)
    gap = abs(evaluation.scores.las - 100 * right.total() / len(rows[0]))
    report(f"{suite}: LAS against a count of the files' lines", gap, "points", "0")
    groups = Breakdown(evaluation, groupings.grouping("deprel")).groups
    differing = sum(
        (group.gold, group.system, group.right_arcs) != (totals[0][n], totals[1][n], right[n])
        for n, group in groups.items()
    )
    report(f"{suite}: relations whose counts differ from it", differing, "", "0")
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(t), "", {}) for t in texts))
    gap = abs(score(gold, system, Conventions(subtypes=False)).las - 100 * official["LAS"].f1)
    report(f"{suite}: LAS without subtypes against UD's scorer", gap, "points", "0")


def time_breakdowns() -> None:
    """Time each breakdown, from the trees in memory to the finished table."""
    gold = list(repeated("ur_udtb", WORDS))
    model = train(Recipe("arc-eager"), load("ur_udtb", "seed"))
    system = model.parse(gold, retag=True)

    def table(name: str) -> None:
        grouping = groupings.grouping(name, model.vocabulary)
        breakdown_sheet(Breakdown(Evaluation(gold, system), grouping))

    for name in groupings.TITLES:
        report(
            f"Breakdown of {WORDS:,} words by {name}", seconds(partial(table, name), 3), "s", "< 1"
        )


def suspects_found(gold: list[Sentence]) -> tuple[int, int]:
    """Return how many top suspects were corrupted on purpose, and how many words were in all."""
    trees, spoiled = corrupted(gold, 0)
    found = find_suspects(trees, Recipe(PARSER), Progress())[:TOP]
    return sum((each.number, each.word) in spoiled for each in found), len(spoiled)


def main() -> None:
    for suite in sys.argv[1:] or SUITES:
        seed, test = load(suite, "seed"), load(suite, "test")
        check_counts(suite, test, train(Recipe("arc-eager"), seed).parse(test))
        hits, spoiled = suspects_found(seed)
        measure = f"{suite}: of the top {TOP} suspects, among {spoiled} corrupted words"
        report(measure, hits, "", f">= {TOP // 2}")
    time_breakdowns()


if __name__ == "__main__":
    main()
