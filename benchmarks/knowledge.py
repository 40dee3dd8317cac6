"""What the user knows: how much 10,000 entries and 100 rules add to an edit in the window.

The entries are the Urdu suite's forms, filled up with pairs of them run together. The rules are
made by example, as in the Editor, from where the model's proposals for the pool differ from gold.
So they match real proposals, and often change them.

With --cpu, edits are timed by the processor's time, for a computer that is busy with other work.
"""

import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import load, report
from benchmarks.editor import URDU, latencies
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.treebank.knowledge.facts import (
    DictionaryEntry,
    Fact,
    Knowledge,
    Misspelling,
    SavedRule,
)
from workbench.treebank.knowledge.rules import avoided
from workbench.treebank.knowledge.rules.book import AVOID, CHECK, REWRITE, SEARCH, rules_for
from workbench.treebank.knowledge.rules.generalising import generalise
from workbench.treebank.knowledge.rules.problems import guidelines_for, rule_problems
from workbench.treebank.knowledge.rules.rewriting import rewrite_proposal
from workbench.treebank.sentence import Sentence

ENTRIES, SPELLINGS, RULES = 9000, 1000, 100
_USES = (REWRITE, REWRITE, AVOID, CHECK, SEARCH)


def entries(trees: list[Sentence]) -> list[Fact]:
    words = [word for tree in trees for word in tree.words]
    found = dict.fromkeys(DictionaryEntry(w.form, w.lemma, w.upos, w.feats) for w in words)
    draw = random.Random(0)
    while len(found) < ENTRIES:
        start, word = draw.choice(words).form, draw.choice(words)
        found[DictionaryEntry(start + word.form, start + word.lemma, word.upos, word.feats)] = None
    forms = [form for form in dict.fromkeys(entry.form for entry in found) if len(form) > 3]
    misspelt = [Misspelling(form + form[-1], form) for form in forms[:SPELLINGS]]
    return [*itertools.islice(found, ENTRIES), *misspelt]


def corrections(model: Model, gold: list[Sentence]) -> Iterator[tuple[str, str]]:
    """Give the pattern and the changes that one correction in each tree suggests."""
    draw = random.Random(0)
    proposals = model.parse([tree.unparsed(keep_tags=False) for tree in gold])
    for proposal, tree in zip(proposals, gold, strict=True):
        if found := generalise(proposal, tree, [draw.randint(1, len(tree.words))]):
            yield found.pattern(found.suggested), "\n".join(part.commands for part in found.parts)


def rules(model: Model, gold: list[Sentence], uses: tuple[str, ...]) -> list[SavedRule]:
    made = list(dict(corrections(model, gold)).items())[:RULES]
    assert len(made) == RULES
    return [
        SavedRule(f"Rule {number}", use, pattern, changes if use == REWRITE else "", "A note.")
        for number, ((pattern, changes), use) in enumerate(zip(made, itertools.cycle(uses)))
    ]


def milliseconds(work: Callable[[Sentence], object], trees: list[Sentence]) -> float:
    """Return the mean processor time of the work on one tree, once its caches are filled."""
    work(trees[0].copy())
    times = []
    for tree in map(Sentence.copy, trees):
        start = time.thread_time()
        work(tree)
        times.append(time.thread_time() - start)
    return 1000 * statistics.mean(times)


def rules_alone(model: Model, gold: list[Sentence]) -> None:
    long = [tree for tree in load(URDU, "test") if 38 <= len(tree.words) <= 44]
    proposals = list(model.parse([tree.unparsed(keep_tags=False) for tree in long]))
    rewriting, avoiding, mixed = (
        Knowledge().with_facts(rules(model, gold, uses)) for uses in ((REWRITE,), (AVOID,), _USES)
    )
    compiled = rules_for(rewriting, REWRITE)
    changed = statistics.mean(rewrite_proposal(compiled, tree.copy()) for tree in proposals)
    report("Proposals of 40 words that the 100 rewrites change", 100 * changed, "%")
    works: dict[str, Callable[[Sentence], object]] = {
        "100 rewrites": lambda tree: rewrite_proposal(compiled, tree),
        "Finding the matches of 100 rules to avoid": lambda tree: avoided(avoiding, tree),
        "Problems and guidelines of 100 rules": lambda tree: (
            rule_problems(mixed, tree),
            guidelines_for(mixed, tree),
        ),
    }
    for title, work in works.items():
        report(f"{title}, 40 words", milliseconds(work, proposals), "ms")


def main() -> None:
    clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
    model, pool = train(Recipe(), load(URDU, "seed")), load(URDU, "pool")
    rules_alone(model, pool[:600])
    facts = [*entries(pool), *rules(model, pool[:600], _USES)]
    for title, known in (("With no knowledge", []), ("With 10,000 entries and 100 rules", facts)):
        print(f"{title}:")
        with tempfile.TemporaryDirectory() as folder:
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
            os.environ["XDG_CONFIG_HOME"] = folder
            latencies(model, Path(folder), known, clock)


if __name__ == "__main__":
    main()
