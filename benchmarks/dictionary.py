"""What a dictionary is worth beside 30 trees: python -m benchmarks.dictionary [dev]"""

import sys
from collections import Counter
from collections.abc import Sequence
from statistics import mean

from benchmarks.common import SUITES, load, report
from benchmarks.tagger import accuracy
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.training import TrainingData, train
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, DictionaryEntry
from workbench.treebank.sentence import Sentence

TREES = 30
FORMS = 1000


def commonest_entries(trees: Sequence[Sentence], forms: int = FORMS) -> list[DictionaryEntry]:
    """Return every analysis of the commonest forms, the commonest analyses first."""
    words = [word for tree in trees for word in tree.words]
    common = {form for form, _ in Counter(word.form for word in words).most_common(forms)}
    entries = Counter(
        DictionaryEntry(form=word.form, lemma=word.lemma, upos=word.upos, feats=word.feats)
        for word in words
        if word.form in common
    )
    return [entry for entry, _ in entries.most_common()]


def scores(model: Model, gold: list[Sentence]) -> tuple[float, float]:
    """Return the percentage of words with a wrong lemma, UPOS or FEATS, and the LAS."""
    parsed = model.parse([tree.unparsed(keep_tags=False) for tree in gold])
    wrong = 100 - accuracy(gold, parsed, "lemma", "upos", "feats")
    return wrong, accuracy(gold, parsed, "head", "deprel")


def main(part: str = "test") -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    for suite in (*SUITES, "zh_gsdsimp", "he_iahltwiki"):
        trees, gold = load(suite, "seed")[:TREES], load(suite, part)
        entries = commonest_entries(load(suite, "pool"))
        # The order of a form's entries tells something, so the main figure is without that help.
        knowledge = NO_KNOWLEDGE.with_facts(sorted(entries))
        ordered = NO_KNOWLEDGE.with_facts(entries)
        plain = train(Recipe(), trees)
        models = {
            "no dictionary": plain,
            "dictionary, not retrained": plain.knowing(knowledge),
            "dictionary, retrained": train(Recipe(), TrainingData(trees, knowledge=knowledge)),
            "commonest reading first": train(Recipe(), TrainingData(trees, knowledge=ordered)),
        }
        for name, model in models.items():
            results.setdefault(name, []).append(scores(model, gold))
            report(f"{suite}, {name}: wrong words", results[name][-1][0], "per 100")
    wrong = {name: mean(each for each, _ in found) for name, found in results.items()}
    for name, found in results.items():
        report(f"Mean, {name}: wrong words", wrong[name], "per 100")
        report(f"Mean, {name}: LAS", mean(las for _, las in found), "%")
    for name in list(results)[1:]:
        saved = 100 * (1 - wrong[name] / wrong["no dictionary"])
        report(f"Fewer wrong words, {name}", saved, "%", "" if "not retrained" in name else "30")


if __name__ == "__main__":
    main(*sys.argv[1:])
