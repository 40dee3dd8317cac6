"""How typos are marked, and what that gains and costs: python -m benchmarks.spellings [dev]

Misspellings are planted in each suite, so that every wrong word is known. The Irish tweets have
real ones, whose right spellings their annotators gave.
"""

import random
import sys
import time
from collections import Counter

from benchmarks.common import SUITES, TREEBANKS, load, report
from workbench.annotation.spellings.likely import Speller, WordCounts
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.treebank.edits.typos import correct_form, has_typo, set_typo
from workbench.treebank.edits.values import set_misc, take_misc
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Knowledge, Misspelling
from workbench.treebank.knowledge.respelling import respelt
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.sentence import CORRECT_FORM, SPELLING_MARKS, Sentence

TREES, MISSPELT_WORDS, SHARE_MISSPELT = 30, 12, 0.4
PART = sys.argv[1] if len(sys.argv) > 1 else "test"


def main() -> None:
    for suite in SUITES:
        planted_typos(suite)
    real_typos()
    suggestions()
    speed()


def unmarked(trees: list[Sentence]) -> list[Sentence]:
    copies = [tree.copy() for tree in trees]
    for tree in copies:
        for word in tree.words:
            take_misc(word, SPELLING_MARKS)
            set_typo(word, typo=False)
    return copies


def words_only(trees: list[Sentence]) -> list[Sentence]:
    return [tree.unparsed(keep_tags=False) for tree in unmarked(trees)]


def misspelt(trees: list[Sentence], typos: dict[str, str], seed: int) -> list[Sentence]:
    """Copies in which some occurrences of these right words are misspelt, and marked."""
    chance, copies = random.Random(seed), unmarked(trees)
    for tree in copies:
        for word in tree.tokens:
            if word.form in typos and word.head is not None and chance.random() < SHARE_MISSPELT:
                set_misc(word, CORRECT_FORM, word.form)
                set_typo(word, typo=True)
                word.form = typos[word.form]
        tree.set_comment("text", tree.spelled)
    return copies


def planted_typos(suite: str) -> None:
    """Double the last letter of the commonest words. One is also written as another right word."""
    seed, test = load(suite, "seed")[:TREES], load(suite, PART)
    counts = Counter(row.form for tree in seed for row in tree.tokens if row.form.isalpha())
    common = [form for form, _ in counts.most_common(MISSPELT_WORDS + 2)]
    real = {form for tree in (*seed, *test) for form in tree.forms}
    typos = {form: form + form[-1] for form in common[2:] if form + form[-1] not in real}
    trees = misspelt(seed, typos | {common[1]: common[0]}, seed=1)
    known = {word.form for tree in trees for word in tree.words if has_typo(word)} - real
    gold, model = misspelt(test, typos, seed=2), train(Recipe(), trees)
    expected = Counter(
        (word.form, correct_form(word))
        for tree in gold
        for word in tree.words
        if word.form in known
    )
    inputs = {"words": words_only(gold), "text": model.tokenize([tree.text for tree in gold])}
    for start, given in inputs.items():
        parsed = model.parse(given)
        marked = Counter(
            (word.form, correct_form(word))
            for tree in parsed
            for word in tree.words
            if has_typo(word)
        )
        name = f"{suite}, from {start}"
        report(f"{name}: correct words marked", (marked - expected).total(), target="0")
        missed = (expected - marked).total()
        report(f"{name}: missed, of {expected.total()} known typos", missed, target="0")


def real_typos() -> None:
    seed, test = load("ga_twittirish", "seed"), load("ga_twittirish", PART)
    for size in (TREES, len(seed)):
        for name, trees in (("with", seed[:size]), ("without", unmarked(seed[:size]))):
            parsed = train(Recipe(), trees).parse(words_only(test))
            pairs = [
                pair
                for tree, gold in zip(parsed, test, strict=True)
                for pair in zip(tree.words, gold.words, strict=True)
            ]
            title = f"ga_twittirish, {size} trees {name} their CorrectForm"
            wrong = sum(
                (a.lemma, a.upos, a.feats, a.head, a.deprel)
                != (b.lemma, b.upos, b.feats, b.head, b.deprel)
                for a, b in pairs
            )
            report(f"{title}: words to fix per 100", 100 * wrong / len(pairs))
            if name == "with":
                given = [(correct_form(a), correct_form(b)) for a, b in pairs if correct_form(a)]
                report(f"{title}: words respelt", len(given))
                report(f"{title}: respelt as in the gold", sum(a == b for a, b in given))


def suggestions() -> None:
    """Suggest spellings for the Irish tweets' unknown forms, with the Irish news trees borrowed."""
    file = TREEBANKS.parent / "related" / "ga_idt.conllu"
    if not file.exists():
        print(f"Skipped: {file} is absent.")
        return
    tweets = load("ga_twittirish", PART)
    right, pool = WordCounts(), WordCounts()
    for tree in conllu.read(file):
        right.add(list(respelt(tree).forms))
    for tree in (*load("ga_twittirish", "pool"), *tweets):
        pool.add(list(tree.forms))
    speller = Speller(right, pool, writing_of(Knowledge(language="ga")))
    known = {word.lower() for word in right.words}
    unknown = {
        word.form: (correct_form(word) or word.form).lower()
        for tree in tweets
        for word in tree.words
        if word.form.isalpha() and word.form.lower() not in known
    }
    likely = {form: [each.lower() for each in speller.suggestions(form)] for form in unknown}
    wrong = [form for form, correct in unknown.items() if correct != form.lower()]
    findable = [form for form in wrong if unknown[form] in known]
    title = f"ga_twittirish, {len(findable)} unknown misspellings of borrowed words"
    for name, count in (("first", 1), ("among three", 3)):
        found = sum(unknown[form] in likely[form][:count] for form in findable)
        report(f"{title}: right spelling {name}", 100 * found / len(findable), "%")
    sound = [form for form in unknown if form not in wrong]
    doubted = sum(bool(likely[form]) for form in sound)
    report(f"{len(sound)} unknown right forms: given a suggestion", 100 * doubted / len(sound), "%")


def speed() -> None:
    """Time one sentence at a time, as the Editor parses. Every tenth word has an entry."""
    model = train(Recipe(), load("ur_udtb", "seed")[:TREES])
    sentences = words_only(load("ur_udtb", PART)[:200])
    forms = sorted({form for sentence in sentences for form in sentence.forms})
    entries = [Misspelling(form, form + form[-1]) for form in forms[::10]]
    entries += [
        Misspelling(f"{forms[n % len(forms)]}{n}", "x") for n in range(10_000 - len(entries))
    ]
    bound = model.knowing(model.knowledge.with_facts(entries))

    def milliseconds(each: Model) -> float:
        start = time.process_time()
        for sentence in sentences:
            each.parse([sentence])
        return 1000 * (time.process_time() - start) / len(sentences)

    without, with_entries = (min(milliseconds(each) for _ in range(3)) for each in (model, bound))
    report("10,000 entries add to a sentence's parse", with_entries - without, "CPU ms", "3")


if __name__ == "__main__":
    main()
