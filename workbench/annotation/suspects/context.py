"""How likely an arc is, given all the other arcs of its tree.

A parser sees only the words, so it doubts every hard construction. A slip also clashes with the
arcs around it: a second subject, an object with a preposition, an arc that crosses others. Two
cross-validated log-linear models weigh that: one chooses the relation, and one chooses among the
heads that the parser finds likeliest.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression

from workbench.treebank.sentence import EMPTY, Sentence, Word
from workbench.treebank.tree import dependents

#: For each word, this has the probabilities of the parser's likeliest heads and the annotated one.
HeadProbabilities = list[dict[int, float]]

#: This is added to an annotation's probability, so that the odds against it stay bounded.
_FLOOR = 0.005
_EDGE = Word("", upos="EDGE")
_MARKERS = ("ADP", "SCONJ", "CCONJ", "PART")
_HASHER = FeatureHasher(2**20, input_type="string", alternate_sign=False)
#: The head model is fitted to single arcs, and is too sure when they compete. So its scores are
#: multiplied by this before they become probabilities.
_SOFTENING = 0.8


@dataclass(frozen=True)
class Opinion:
    word: int
    #: This is the probability of the word's annotated head and relation.
    own: float
    #: The odds of the best head against the annotated one are added to the same odds for relations.
    odds: float
    #: The models expect this head and relation.
    head: int
    relation: str


class Choices:
    """The arcs that each attached word of a tree could have, as rows of features."""

    def __init__(self, tree: Sentence, probabilities: HeadProbabilities) -> None:
        self.tree = tree
        self._words = [_EDGE, *tree.words, _EDGE]
        self._below = dependents(tree.heads)
        #: Each word has a run of rows, one for each possible head. The first is its annotated arc.
        self.spans: dict[int, slice] = {}
        # This is the head that each row stands for.
        self.heads: list[int] = []
        rows: list[list[str]] = []
        shares = []
        for n, word in enumerate(tree.words, 1):
            if word.head and word.deprel != EMPTY:
                barred = {0, word.head, *self._subtree(n)}
                heads = [word.head, *(head for head in probabilities[n - 1] if head not in barred)]
                self.spans[n] = slice(len(rows), len(rows) + len(heads))
                self.heads += heads
                rows += [self._features(n, head) for head in heads]
                found = np.array([probabilities[n - 1].get(head, 0) for head in heads]) + 1e-12
                shares += list(np.log(found / found.sum() + 1e-3))
        #: The hashed features are a sparse matrix, shaped (rows, 2**20).
        self.features = _HASHER.transform(rows or [[""]])
        #: The parser's log probability of each row's head is shaped (rows,).
        self.parser_scores = np.array(shares)

    def _subtree(self, word: int) -> set[int]:
        found, waiting = set(), [word]
        while waiting:
            found.add(word := waiting.pop())
            waiting += [each for each in self._below[word] if each not in found]
        return found

    def _features(self, n: int, h: int) -> list[str]:
        """Return the features of an arc from head `h` to word `n`."""
        words = self._words
        word, head = words[n], words[h]
        low, high = sorted((n, h))
        side = h < n
        # Lengths from 4 to 7 count as 4, and all longer ones as 5.
        length = 5 if high - low > 7 else min(high - low, 4)
        arc, form = f"{word.upos} {head.upos} {side}", word.form.lower()
        below = [words[each] for each in self._below[n]]
        marker = [each.form.lower() for each in below if each.upos in _MARKERS]
        frame = sorted({each.deprel for each in below})
        siblings = [each for each in self._below[h] if each != n]
        inner = [words[each].deprel for each in siblings if low < each < high]
        crossing = sum(
            not low <= (words[k].head or 0) <= high
            or any(not low <= each <= high for each in self._below[k])
            for k in range(low + 1, high)
        )
        return [
            f"tag {word.upos}",
            f"head {head.upos}",
            f"side {word.upos} {side}",
            f"arc {arc}",
            f"length {length} {side}",
            f"length {length} {arc}",
            f"form {form}",
            f"form {form} {side} {head.upos}",
            f"form {form} {side} {length}",
            f"initial {form[0]} {side} {head.upos}",
            f"xpos {word.xpos} {head.xpos} {side}",
            f"lemma {word.lemma}",
            f"lemmas {word.lemma} {head.lemma}",
            f"head lemma {head.lemma} {side} {word.upos}",
            f"before {words[n - 1].upos} {arc}",
            f"after {words[n + 1].upos} {arc}",
            f"role {head.deprel}",
            f"role {head.deprel} {word.upos}",
            f"role {head.deprel} {arc}",
            f"marker {marker}",
            f"marker {marker} {arc}",
            f"frame {frame}",
            f"frame {frame} {arc}",
            f"nearest {inner[-1:] if side else inner[:1]} {arc}",
            f"crossing {min(crossing, 2)}",
            f"crossing {crossing > 0} {word.upos}",
            *(f"has {relation} {context}" for relation in frame for context in ("", arc)),
            *{f"beside {words[each].deprel} {word.upos} {side}" for each in siblings},
            *(f"feature {each} {side} {head.upos}" for each in word.feats.split("|")),
            *(f"head feature {each} {side} {word.upos}" for each in head.feats.split("|")),
        ]


def _with_blank(rows: sparse.csr_matrix) -> sparse.csr_matrix:
    """Add an empty row to stand for a second class, since a classifier needs at least two."""
    return sparse.vstack([rows, sparse.csr_matrix((1, rows.shape[1]))], format="csr")


class ContextModel:
    def __init__(self, examples: Sequence[Choices]) -> None:
        examples = [each for each in examples if each.spans]
        features = sparse.vstack([each.features for each in examples], format="csr")
        own = np.array(
            [
                row == span.start
                for each in examples
                for span in each.spans.values()
                for row in range(span.start, span.stop)
            ]
        )
        relations = [each.tree.words[n - 1].deprel for each in examples for n in each.spans]
        scores = np.concatenate([each.parser_scores for each in examples])
        # Most features are seen only once and teach nothing, so they are dropped.
        self._head_columns = np.flatnonzero(features.getnnz(axis=0) > 1)
        self._relation_columns = np.flatnonzero(features[own].getnnz(axis=0) > 1)
        self._heads = LogisticRegression(C=0.3, solver="liblinear", random_state=0)
        self._relations = LogisticRegression(max_iter=30)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._heads.fit(_with_blank(self._head_rows(features, scores)), [*own, False])
            arcs = features[own][:, self._relation_columns]
            self._relations.fit(_with_blank(arcs), [*relations, EMPTY])

    def _head_rows(self, features: sparse.csr_matrix, scores: np.ndarray) -> sparse.csr_matrix:
        """Return the head model's input: the kept features, and the parser's score."""
        return sparse.hstack([features[:, self._head_columns], scores[:, None]], format="csr")

    def opinions(self, choices: Choices) -> Iterator[Opinion]:
        if not choices.spans:
            return
        scores = self._heads.decision_function(
            self._head_rows(choices.features, choices.parser_scores)
        )
        labels = self._relations.predict_proba(choices.features[:, self._relation_columns])
        names = self._relations.classes_
        for word, span in choices.spans.items():
            heads, relations = softmax(_SOFTENING * scores[span]), labels[span.start]
            own = relations[names == choices.tree.words[word - 1].deprel].sum()
            head_odds = heads.max() / (heads[0] + _FLOOR)
            relation_odds = relations.max() / (own + _FLOOR)
            row = span.start
            if head_odds > 2 or head_odds > relation_odds:
                row += heads.argmax()
            relation = str(names[labels[row].argmax()])
            odds = float(head_odds + relation_odds)
            yield Opinion(
                word=word,
                own=float(heads[0] * own),
                odds=odds,
                head=choices.heads[row],
                relation=relation,
            )
