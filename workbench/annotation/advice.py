"""What to offer first when the user chooses a head, a relation or a tag."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from workbench.progress import Progress
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank import descriptions
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.values import items
from workbench.treebank.knowledge.respelling import respelt
from workbench.treebank.passing import as_given
from workbench.treebank.sentence import EMPTY, ROOT, Author, Cell, Sentence, Word
from workbench.treebank.validation import Rules

if TYPE_CHECKING:
    from workbench.models.model import Model

#: The user's habits are counted in at most this many accepted trees.
_SAMPLE = 1000
#: A word's other arcs are sought among this many heads, each with this many relations.
_HEADS, _RELATIONS = 6, 6
#: Where a parser's first choice is wrong, it has underrated the other heads. So their probabilities
#: are raised to this power, which was chosen on the suites' dev trees.
_EVENING = 0.55


class WholeArc(NamedTuple):
    head: int
    relation: str


class ArcAdvice:
    """The model's ranking for one word, as if its own arc were not locked."""

    def __init__(
        self, model: "Model | None", sentence: Sentence, word: int, allowed: Collection[str] = ()
    ) -> None:
        """If the project lists its relations, only those `allowed` are ranked."""
        self._allowed = allowed
        self.model, self.sentence, self.word = model, sentence, word
        self._suggestions = None
        if model:
            from workbench.models.suggestions import Suggestions

            # Heads are named by their IDs, so the right spellings serve only if none is a join.
            given = as_given(sentence)
            read = respelt(given)
            has_same_ids = len(read.words) == len(sentence.words)
            self._suggestions = Suggestions(model, read if has_same_ids else given)
        #: This holds the model's probability of each head, best first. The root is 0.
        self.probabilities = dict(self._suggestions.heads(word)) if self._suggestions else {}

    def heads(self) -> list[int]:
        """Return every possible head, with the model's choices first and then the nearest."""
        rest = sorted(range(len(self.sentence.words) + 1), key=lambda head: abs(head - self.word))
        return [head for head in dict.fromkeys([*self.probabilities, *rest]) if head != self.word]

    @cached_property
    def other_arcs(self) -> dict[WholeArc, float]:
        """These are the likeliest arcs but the present one, best first, with their probabilities.

        If the user has chosen the head and left the relation to the model, all have that head.
        """
        row = self.sentence.words[self.word - 1]
        heads = {head: p**_EVENING for head, p in self.probabilities.items() if head != self.word}
        if row.head is not None and row.authors[Cell.HEAD] == Author.PERSON and not row.checked:
            heads = {row.head: 1}
        arcs = {
            WholeArc(head, relation): heads[head] / sum(heads.values()) * probability
            for head in islice(heads, _HEADS)
            for relation, probability in islice(self.relations(head).items(), _RELATIONS)
            if (head, relation) != (row.head, row.deprel)
        }
        return dict(sorted(arcs.items(), key=lambda each: -each[1]))

    def relations(self, head: int) -> dict[str, float]:
        if head == ROOT:
            return {root_relation(self.sentence): 1}
        ranked = self._suggestions.relations(self.word, head) if self._suggestions else []
        return {name: p for name, p in ranked if not self._allowed or name in self._allowed}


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
