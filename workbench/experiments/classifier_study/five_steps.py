"""The paper's five steps from trees to a parser, each made visible."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.files import write_whole
from workbench.learning.evaluation import GoldSet, left_out_note
from workbench.learning.training import trees_to_learn
from workbench.learning.unchecked import checked_entries
from workbench.models.kernels.columns import TAG
from workbench.models.kernels.transition import moves
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.model import Model
from workbench.models.parsers.batch import Codebook
from workbench.models.parsers.best_first.agenda import ACTIONS
from workbench.models.parsers.best_first.pairs import Pairs
from workbench.models.parsers.best_first.parser import BestFirstParser, force, state_action_pairs
from workbench.models.parsers.best_first.patterns import FIXED
from workbench.models.parsers.best_first.rules import rules
from workbench.models.parsers.transition.systems import MOVE_NAMES
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.progress import Progress
from workbench.project import privacy
from workbench.project.datasets import gold_entries
from workbench.project.entry import Split
from workbench.project.project import Project
from workbench.treebank.gold import has_sound_arcs
from workbench.treebank.repeats import unseen
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.text.direction import is_rtl, isolate
from workbench.treebank.tree import tree_fault

#: A preview has at most this many pairs or lines.
PREVIEW = 1000
#: With no dev trees, the classifier is tested on one training tree in this many.
_HELD_BACK = 5

#: At most this many words of the queue or the stack are listed.
_LISTED = 8
_RIGHT_TO_LEFT = "\u200f"
_MEANINGS = {
    "SHIFT": "“{front}” moves from the queue to the stack.",
    "LEFT-ARC": "“{front}” becomes the head of “{top}”, which leaves the stack.",
    "RIGHT-ARC": "“{top}” becomes the head of “{front}”, and takes its place in the queue.",
}


def paper_example() -> Sentence:
    forms = "the cat sat on the mat"
    tags = "DET NOUN VERB ADP DET NOUN"
    relations = "det subj root prep det pobj"
    rows = zip(forms.split(), tags.split(), (2, 3, 0, 3, 6, 4), relations.split(), strict=True)
    return Sentence([Word(form, upos=t, head=h, deprel=r) for form, t, h, r in rows])


@dataclass(frozen=True)
class Configuration:
    """A state of forced parsing. Words are given by ID, and both lists start at their front."""

    queue: list[int]
    stack: list[int]
    #: This is the head that each word has so far, or 0.
    heads: list[int]
    #: These are the action that the tree calls for, and the one that the classifier recommends.
    #: Both are "" in the last state.
    action: str = ""
    recommended: str = ""


@dataclass(frozen=True)
class Derivation:
    tree: Sentence
    configurations: list[Configuration]

    @property
    def lifted(self) -> bool:
        """Return whether crossing arcs, which these actions cannot build, were moved up."""
        return self.configurations[-1].heads != self.tree.heads

    def tree_at(self, place: int) -> Sentence:
        """Return the sentence with the arcs made before that state."""
        partial, last = self.tree.unparsed(), place == len(self.configurations) - 1
        words = zip(partial.words, self.tree.words, self.configurations[place].heads, strict=True)
        for word, given, head in words:
            if head or last:
                word.head, word.deprel = head, given.deprel
        return partial

    def explain(self, place: int, on_screen: bool = False) -> str:
        state = self.configurations[place]
        front = self._forms(state.queue[:1], on_screen)
        if not state.action:
            said = f"The tree is whole, and “{front}” is its root."
            if self.lifted:
                said += " Crossing arcs, which these actions cannot build, were moved up."
            return said
        top = self._forms(state.stack[:1], on_screen)
        return f"{state.action}: " + _MEANINGS[state.action].format(front=front, top=top)

    def table(self, on_screen: bool = False) -> Table:
        rows = []
        for number, state in enumerate(self.configurations, 1):
            pair = state.queue[:1] + state.stack[:1]
            linked = {"LEFT-ARC": pair, "RIGHT-ARC": pair[::-1]}.get(state.action, [])
            queue, stack = (self._forms(ids, on_screen) for ids in (state.queue, state.stack))
            arc = self._forms(linked, on_screen, " > ")
            rows.append((number, queue, stack, state.action, arc, state.recommended))
        width = 6 if self.configurations[0].recommended else 5
        headers = ["Step", "Queue", "Stack", "Action", "Arc", "Recommended"]
        return Table(headers[:width], [row[:width] for row in rows])

    def _forms(self, ids: list[int], on_screen: bool, between: str = " ") -> str:
        """On screen, a list runs in the sentence's direction, whatever its words' scripts."""
        forms = [self.tree.words[id - 1].form for id in ids[:_LISTED]]
        if len(ids) > _LISTED:
            forms.append("…")
        if not on_screen:
            return between.join(forms)
        mark = _RIGHT_TO_LEFT if is_rtl(self.tree) else ""
        return isolate(mark + between.join(map(isolate, forms)))


def derive(tree: Sentence, model: Model | None = None) -> Derivation:
    """Do step 1 for one tree. A best-first `model` adds what it recommends in each state."""
    if None in tree.heads or tree_fault(tree.heads):
        raise WorkbenchError("Forced parsing needs a whole tree, and this sentence has none.")
    codebook = model.codebook if model else Codebook.learn([tree], Lexicon.learn([]))
    configurations = []
    for walks, which, actions in force(codebook.encode(model.tag([tree]) if model else [tree])):
        recommended = ""
        if model:
            parser = cast(BestFirstParser, model.parser)
            features = walks.features(parser.settings.feature_text, which)
            recommended = MOVE_NAMES[parser.action_probabilities(features).argmax()]
        configurations.append(_step(walks.states, MOVE_NAMES[actions[0]], recommended))
    # A sentence of one word needs no action, so its first state is also its last.
    last = _step(walks.states) if configurations else Configuration(queue=[1], stack=[], heads=[0])
    return Derivation(tree, [*configurations, last])


def _step(state: np.ndarray, action: str = "", recommended: str = "") -> Configuration:
    """Read one sentence's state, which has a row for the root and for each word.

    Its columns are those that `moves` names. The root's row holds the sizes of the queue and the
    stack.
    """
    queue, stack = (
        state[state[0, moves.SIZES + pile] : 0 : -1, pile].tolist()
        for pile in (moves.BUFFER, moves.STACK)
    )
    return Configuration(queue, stack, state[1:, moves.HEAD].tolist(), action, recommended)


def _judge(
    model: Model, trees: Sequence[Sentence], dev: Sequence[Sentence], progress: Progress
) -> tuple[np.ndarray, np.ndarray, str]:
    """Test the classifier on trees that it has not learnt.

    The results are the right actions and the recommended ones, both shaped (states,), and a
    sentence that says how often they agree.
    """
    gold, name = GoldSet(dev).unlearnt(model), "the dev trees"
    held = trees[_HELD_BACK - 1 :: _HELD_BACK]
    if not gold.trees and held and (rest := unseen(trees, held)):
        model = train(model.recipe, rest, progress=progress)
        gold = GoldSet(held).unlearnt(model)
        name = "training trees held back from a second training"
    if not gold.trees:
        return np.zeros(0), np.zeros(0), "There are too few trees to test the classifier on."
    parser = cast(BestFirstParser, model.parser)
    batch = model.codebook.encode(model.tag(gold.trees))
    features, right, _ = state_action_pairs(batch, parser.settings)
    said = parser.action_probabilities(features).argmax(axis=1)
    verdict = (
        f"The classifier recommends the right action in {np.mean(said == right):.1%} of the "
        f"{len(right):,} states of {name}. {left_out_note(gold.left_out)}"
    )
    return right, said, verdict.strip()


class FiveSteps:
    """Steps 2 to 5 for a treebank. The classifier is judged on trees that it has not learnt."""

    def __init__(
        self, recipe: Recipe, trees: Sequence[Sentence], dev: Sequence[Sentence], progress: Progress
    ) -> None:
        trees, dev = (list(filter(has_sound_arcs, each)) for each in (trees, dev))
        trees = unseen(trees, dev)
        self.model = train(recipe, trees, progress=progress.part(0, 0.7))
        self._parser = parser = cast(BestFirstParser, self.model.parser)
        self._batch = self.model.codebook.encode(self.model.tag(trees))
        self.pairs = Pairs(self._batch, parser.settings)
        progress.step(0.7, "Writing the rules")
        self.rules = list(rules(parser.classifier, self.pairs, progress.part(0.7, 1)))
        right, said, self.verdict = _judge(self.model, trees, dev, progress.quiet())
        names = [MOVE_NAMES[action] for action in ACTIONS]
        self.confusion = Table(
            ["Right action", *(f"Recommended {name}" for name in names)],
            [
                [name, *(int(np.sum((right == action) & (said == other))) for other in ACTIONS)]
                for name, action in zip(names, ACTIONS, strict=True)
            ],
        )
        # The action goes first, where a wide table cannot hide it.
        headers, *rows = (
            row[-1:] + row[:-1]
            for row in (self.pairs.headers, *itertools.islice(self.pairs.rows(), PREVIEW))
        )
        self.first_pairs = Table(headers, rows)
        self.arff_preview, self.rules_preview = _preview(self.pairs.arff()), _preview(self.rules)
        self.patterns = self._pattern_table()

    def _pattern_table(self) -> Table:
        """Tabulate the pattern labeller's patterns, commonest first."""
        batch, known = self._batch, self._parser.patterns
        names = (word.upos for sentence in batch.sentences for word in sentence.words)
        tags = dict(zip(batch.words[batch.positions > 0, TAG].tolist(), names, strict=True))
        rows = []
        for place in np.argsort(-known.counts, kind="stable"):
            pattern = known.patterns[place].tolist()
            daughter, before, parent = pattern[:FIXED]
            between = " ".join(tags[tag] for tag in pattern[FIXED:-1] if tag)
            side, label = "before" if before else "after", batch.relations[pattern[-1]]
            rows.append(
                [tags[parent], between, tags[daughter], side, label, int(known.counts[place])]
            )
        return Table(
            ["Parent", "Between", "Daughter", "Daughter is", "Relation", "Frequency"], rows
        )

    def derive_text(self, text: str) -> Derivation:
        """Return the actions by which the parser itself builds a tree for a typed sentence."""
        return derive(self.model.parse(self.model.tokenize([text]))[0], self.model)

    def save_arff(self, path: Path) -> None:
        _write(path, self.pairs.arff())

    def save_rules(self, path: Path) -> None:
        _write(path, self.rules)


def _preview(lines: Iterable[str]) -> list[str]:
    first = list(itertools.islice(lines, PREVIEW + 1))
    shown = [f"{line[:200]}…" if len(line) > 200 else line for line in first[:PREVIEW]]
    if len(first) > PREVIEW:
        shown.append("… the saved file has the rest")
    return shown


def _write(path: Path, lines: Iterable[str]) -> None:
    write_whole(path, (f"{line}\n".encode() for line in lines))


def five_steps_of(
    project: Project, recipe: Recipe, progress: Progress, *, anonymise: bool
) -> FiveSteps:
    """Run the steps on a project's training trees, and judge them on its checked dev trees."""
    checked, _ = checked_entries(project, gold_entries(project, Split.DEV))
    dev = [entry.sentence for entry in checked]
    trees = trees_to_learn(project)
    # The saved pairs and rules spell out the words that they were made from.
    if anonymise:
        hide = privacy.hider(project)
        trees, dev = list(map(hide, trees)), list(map(hide, dev))
    return FiveSteps(recipe, trees, dev, progress)
