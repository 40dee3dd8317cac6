"""How often the right analysis is among the first offers: python -m benchmarks.offers [dev]

A project has the first trees of a suite's `seed`, and a model trained on them. The model parses
the start of `test` from gold words. Each word with a wrong lemma, UPOS or FEATS is then looked up,
with nothing corrected. The project does not annotate XPOS, which some suites give to few words.
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import SUITES, load, report
from workbench.annotation.words.offers import offers
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.project.columns import set_unannotated
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.sentence import Cell, Sentence, Word

SIZES = (30, 100, 300)
#: The held-out trees have about this many words.
WORDS = 1500
FORM = "first 3, her trees have this form with this analysis"
BUNDLE = "first 3, her trees have this UPOS and FEATS"
TIME = "CPU ms for one list"


def analysis(word: Word) -> WordAnalysis:
    return WordAnalysis.of(word).without([Cell.XPOS])


def held_out(suite: str, part: str) -> list[Sentence]:
    trees: list[Sentence] = []
    for tree in load(suite, part):
        if sum(len(each.words) for each in trees) >= WORDS:
            break
        trees.append(tree)
    return trees


def measure(project: Project, trees: list[Sentence], gold: list[Sentence]) -> dict[str, float]:
    set_unannotated(project, [Cell.XPOS])
    accepted = [(None, Entry(0, tree, Split.TRAIN, Status.ACCEPTED)) for tree in trees]
    project.commit("Import", added=accepted)
    model = train(Recipe(), trees).knowing(project.knowledge.current())
    readings = {(word.form.casefold(), analysis(word)) for tree in trees for word in tree.words}
    bundles = {each[1:] for _, each in readings}
    proposals = model.parse([tree.unparsed(keep_tags=False) for tree in gold])
    found: defaultdict[str, list[float]] = defaultdict(list)
    for tree, proposal in zip(gold, proposals, strict=True):
        for word, (row, shown) in enumerate(zip(tree.words, proposal.words, strict=True), 1):
            right = analysis(row)
            if right == analysis(shown):
                continue
            start = time.process_time()
            offered = [each.analysis for each in offers(project, 0, model, proposal, word)]
            found[TIME].append(1000 * (time.process_time() - start))
            if (row.form.casefold(), right) in readings:
                found[FORM].append(100 * (right in offered[:3]))
            if right[1:] in bundles:
                found[BUNDLE].append(100 * (right in offered[:3]))
                has_tags = any(each[1:] == right[1:] for each in offered[:3])
                found["the same, whatever the offers' lemmas"].append(100 * has_tags)
            found["first, of all wrong words"].append(100 * (right in offered[:1]))
            found["offered at all, of all wrong words"].append(100 * (right in offered))
    return {name: statistics.mean(values) for name, values in found.items()}


def main(part: str = "test") -> None:
    for size in SIZES:
        results: defaultdict[str, list[float]] = defaultdict(list)
        for suite in (*SUITES, "zh_gsdsimp", "he_iahltwiki"):
            with (
                tempfile.TemporaryDirectory() as folder,
                Project.create(Path(folder) / "offers.treebank") as project,
            ):
                result = measure(project, load(suite, "seed")[:size], held_out(suite, part))
            for name, value in result.items():
                results[name].append(value)
                if name in (FORM, BUNDLE):
                    report(f"{suite}, {size}: {name}", value, "%")
        for name, values in results.items():
            report(f"Mean, {size}: {name}", statistics.mean(values), "" if name == TIME else "%")


if __name__ == "__main__":
    main(*sys.argv[1:2])
