"""What to offer first when the user chooses a head, a relation or a tag."""

from collections import Counter, defaultdict
from itertools import islice
from typing import TYPE_CHECKING

from workbench.progress import Progress
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank import descriptions
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.values import items
from workbench.treebank.knowledge.respelling import respelt
from workbench.treebank.sentence import EMPTY, Sentence, Word
from workbench.treebank.validation import Rules

if TYPE_CHECKING:
    from workbench.models.model import Model

#: The user's habits are counted in at most this many accepted trees.
_SAMPLE = 1000


class ArcAdvice:
    """The model's ranking for one word, as if its own arc were not locked."""

    def __init__(self, model: "Model | None", sentence: Sentence, word: int) -> None:
        self.sentence, self.word = sentence, word
        self._suggestions = None
        if model:
            from workbench.models.suggestions import Suggestions

            # Heads are named by their IDs, so the right spellings serve only if none is a join.
            read = respelt(sentence)
            has_same_ids = len(read.words) == len(sentence.words)
            self._suggestions = Suggestions(model, read if has_same_ids else sentence)
        #: This holds the model's probability of each head, best first. The root is 0.
        self.probabilities = dict(self._suggestions.heads(word)) if self._suggestions else {}

    def heads(self) -> list[int]:
        """Return every possible head, with the model's choices first and then the nearest."""
        rest = sorted(range(len(self.sentence.words) + 1), key=lambda head: abs(head - self.word))
        return [head for head in dict.fromkeys([*self.probabilities, *rest]) if head != self.word]

    def alternatives(self) -> list[int]:
        """Return the three likeliest heads other than the present one."""
        present = self.sentence.words[self.word - 1].head
        return [head for head in self.probabilities if head not in (present, self.word)][:3]

    def relations(self, head: int) -> dict[str, float]:
        return dict(self._suggestions.relations(self.word, head)) if self._suggestions else {}


class Habits:
    """The tags, relations and features of the accepted trees, with how often each is used."""

    def __init__(self) -> None:
        self._counts: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)

    @classmethod
    def of(cls, project: Project, progress: Progress) -> "Habits":
        habits = cls()
        for entry in islice(project.entries(Filter(status=Status.ACCEPTED)), _SAMPLE):
            progress.check()
            habits.learn(entry.sentence)
        return habits

    def learn(self, sentence: Sentence) -> None:
        for word in sentence.words:
            for column in ("UPOS", "XPOS", "DEPREL", "FEATS"):
                value = getattr(word, column.lower())
                for key in self._keys(column, word):
                    self._counts[key].update(items(value) if column == "FEATS" else [value])

    def values(self, column: str, word: Word) -> list[str]:
        """Return the values used with this form, then with its tag, then anywhere.

        Within each of these, the commonest come first.
        """
        counts = (self._counts.get(key, Counter()) for key in self._keys(column, word))
        ranked = (value for count in counts for value, _ in count.most_common())
        return [value for value in dict.fromkeys(ranked) if value != EMPTY]

    @staticmethod
    def _keys(column: str, word: Word) -> list[tuple[str, ...]]:
        return [(column, "form", word.form.casefold()), (column, "tag", word.upos), (column,)]


def known_values(column: str, row: Word, habits: Habits, rules: Rules) -> dict[str, str]:
    """Return what a column may hold, the likeliest first, each with its description."""
    used = habits.values(column, row)
    if column == "UPOS":
        allowed = rules.tags or [*used, *descriptions.TAGS]
        return {v: descriptions.TAGS.get(v, "") for v in [*used, *allowed] if v in allowed}
    if column == "DEPREL":
        allowed = rules.relations or [*used, *rules.scheme_relations]
        return {v: descriptions.describe_relation(v) for v in [*used, *allowed] if v in allowed}
    known = dict.fromkeys(used, "")
    if column == "FEATS":
        for name, feature in descriptions.FEATURES.items():
            known |= {f"{name}={value}": help for value, help in feature.values.items()}
    return known


def ranked_relations(
    advice: ArcAdvice, head: int, habits: Habits, rules: Rules
) -> list[tuple[str, float | None, str]]:
    """Return the word's possible relations to `head`, best first.

    Each comes with its probability and its description.
    """
    known = known_values("DEPREL", advice.sentence.words[advice.word - 1], habits, rules)
    probabilities = advice.relations(head)
    ranked = [name for name in probabilities if name in known or not rules.relations]
    # Only the root may have the root's relation. But if this tree's root is mislabelled with an
    # ordinary relation, other words must still be offered that one.
    barred = root_relation(advice.sentence) if head else ""
    if barred in rules.scheme_relations:
        barred = "root"
    names = [name for name in dict.fromkeys([*ranked, *known]) if name != barred]
    return [(name, probabilities.get(name), known.get(name, "")) for name in names]
