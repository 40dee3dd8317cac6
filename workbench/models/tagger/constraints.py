"""What is known of a word before it is tagged, expressed as penalties on its analyses.

From the strongest to the weakest, that is a cell that was given, the user's dictionary, the
convention for its class of token, and what its exact spelling has meant. A penalty is taken off a
log probability.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored_rows
from workbench.models.kernels.tagging import ABSENT
from workbench.models.spelling import Spelling
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.keys import KeyTable, hashed
from workbench.models.tagger.text import EncodedText
from workbench.treebank.knowledge.dictionary import without_typo_marks
from workbench.treebank.sentence import EMPTY
from workbench.treebank.text.folding import fold

#: This is the penalty for each given XPOS or FEATS that an analysis lacks.
_AGAINST_GIVEN = 100
#: This is added for each feature that has another value than the given one.
_AGAINST_FEATURE = 3
#: This is the penalty for an analysis that a class or an exact spelling never had.
_AGAINST_EXAMPLES = 30
#: After n examples, about one token in n + this many has an analysis that none of them had.
_EXCEPTIONS = 10
#: A word in the dictionary has one of its listed tags about this often.
_LISTED_TRUST = 0.99


class Given(NamedTuple):
    """The cells of a word that the others must agree with. An open cell is None."""

    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None


NOTHING_GIVEN = Given(None, None, None, None)


class Allowed(NamedTuple):
    """The analyses that some kind of token may have, and how many examples showed them."""

    analyses: list[int]
    examples: int


class BoundWords(NamedTuple):
    """What the user's dictionary says of the words of one text."""

    #: [word] This counts the `penalties` from 1, and is 0 for a word that has no entries.
    rows: Array
    #: Each of these is [analysis].
    penalties: list[Array]


class Constraints(NamedTuple):
    """What is known of the words of one text. Words of which the same is known share a row."""

    #: [word] This is the tag that was given, or ABSENT.
    tags: Array
    #: [word] This is each word's row of `penalties`.
    rows: Array
    #: [row, analysis]
    penalties: Array
    #: [word] This is the probability that the word is no exception to the examples of its kind.
    trust: Array


@dataclass(frozen=True, kw_only=True)
class Restrictions:
    """Keeps some kinds of token to the analyses that their examples had."""

    inventory: Inventory
    #: These are the conventions for punctuation, links and the like, by the name of the class.
    classes: dict[str, Allowed]
    #: These are the spellings that a look-alike would outvote, by the key of the folded form.
    spellings: dict[int, Allowed]

    def constraints(
        self,
        text: EncodedText,
        given: Mapping[int, Given],
        lemma_fit: Callable[[str, str], Array],
        bound: BoundWords | None = None,
    ) -> Constraints:
        """Return the constraints on a text. `given` has the settled cells of words, by place.

        `lemma_fit` takes a form and a lemma, and says how well each analysis goes with them.
        """
        # Row 0 is for ordinary words. The rows of the classes follow, and then any others.
        kinds = list(self.classes.values())
        class_rows = 1 + self._class_names.find(text.of_forms["class"])
        form_rows = class_rows.copy()
        if self.spellings:
            for form, key in enumerate(hashed(map(fold, text.forms)).tolist()):
                if key in self.spellings:
                    kinds.append(self.spellings[key])
                    form_rows[form] = len(kinds)
        penalties = [np.zeros(len(self.inventory.analyses), np.float32)]
        penalties += map(self._against_others, kinds)
        trust = np.array([1, *(1 - 1 / (kind.examples + _EXCEPTIONS) for kind in kinds)])

        kind_rows = form_rows[text.words]
        for place, cells in given.items():
            if any(cells):
                # She may well mean the look-alike, so a given cell frees the word of its spelling.
                kind_rows[place] = class_rows[text.words[place]]

        if bound:
            kind_rows = np.where(bound.rows > 0, len(kinds) + bound.rows, kind_rows)
            penalties += bound.penalties
            trust = np.append(trust, np.full(len(bound.penalties), _LISTED_TRUST))

        rows, tags = kind_rows.copy(), np.full(len(text), ABSENT, np.int32)
        made: dict[tuple[int, str, Given], int] = {}
        for place, cells in given.items():
            if cells.upos and cells.upos != EMPTY:
                tags[place] = self.inventory.tags.get(cells.upos, ABSENT)
            if cells.feats:
                cells = cells._replace(feats=without_typo_marks(cells.feats))
            if cells.lemma == EMPTY or (cells.upos and cells.feats):
                # The lemma could tell nothing more, and asking the lemmatiser is slow.
                cells = cells._replace(lemma=None)
            if not (cells.lemma or cells.xpos or cells.feats):
                continue
            row = int(kind_rows[place])
            spelt = text.forms[text.words[place]] if cells.lemma else ""
            if (row, spelt, cells) not in made:
                own = penalties[row] + self._against_cells(cells)
                if cells.lemma:
                    own -= np.log(lemma_fit(spelt, cells.lemma))
                made[row, spelt, cells] = len(penalties)
                penalties.append(own)
            rows[place] = made[row, spelt, cells]
        return Constraints(
            tags=tags, rows=rows, penalties=np.array(penalties, np.float32), trust=trust[kind_rows]
        )

    @functools.cached_property
    def _class_names(self) -> KeyTable:
        return KeyTable(hashed(self.classes))

    def _against_others(self, allowed: Allowed) -> Array:
        penalties = np.full(len(self.inventory.analyses), _AGAINST_EXAMPLES, np.float32)
        penalties[allowed.analyses] = 0
        return penalties

    def _against_cells(self, given: Given) -> Array:
        """Return penalties [analysis] that favour those nearest to the given XPOS and FEATS."""
        cells, features = self.inventory.differences(given.xpos, given.feats)
        return np.float32(_AGAINST_GIVEN) * (cells - cells.min()) + _AGAINST_FEATURE * features

    def state(self) -> State:
        return {
            "conventions": [[name, *allowed] for name, allowed in self.classes.items()],
            "exact_spellings": [[key, *allowed] for key, allowed in self.spellings.items()],
        }

    @classmethod
    def restore(cls, state: State, inventory: Inventory) -> Self:
        classes = stored_rows(state, "conventions", str, list, int)
        spellings = stored_rows(state, "exact_spellings", int, list, int)
        known = range(len(inventory.analyses))
        for _, analyses, examples in classes + spellings:
            require(examples >= 0 and all(number in known for number in analyses))
        require(all(name for name, _, _ in classes))
        return cls(
            inventory=inventory,
            classes={name: Allowed(*rest) for name, *rest in classes},
            spellings={key: Allowed(*rest) for key, *rest in spellings},
        )


def outvoted_spellings(text: EncodedText, gold: Array, spelling: Spelling) -> dict[int, Allowed]:
    """Find the spellings that never had the commonest analysis of their look-alikes.

    The features take look-alikes such as Russian "всё" and "все" for one word, so they would give
    the rarer one the analysis of the commoner. Urdu کھا and کہا share so many features that the
    same holds. Forms that differ only in capitals, or by keyboard, are one spelling.

    `gold` [word] has the analyses, or ABSENT.
    """
    known = gold != ABSENT
    counts = Counter(zip(text.words[known].tolist(), gold[known].tolist(), strict=True))
    groups: defaultdict[str, defaultdict[str, Counter[int]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for (number, analysis), count in counts.items():
        form = text.forms[number]
        if not spelling.token_class(form):
            groups[spelling.loose(spelling.cased(form.lower()))][fold(form)][analysis] += count
    found = {}
    for group in groups.values():
        if len(group) == 1:
            continue
        together = sum(group.values(), Counter[int]())
        for exact, own in group.items():
            ((rival, _),) = (together - own).most_common(1)
            if rival not in own:
                found[exact] = Allowed(analyses=sorted(own), examples=own.total())
    return dict(zip(hashed(found).tolist(), found.values(), strict=True))
