"""State-action pairs in words, and as ARFF, the format of Weka."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from workbench.models.parsers.batch import Batch, code
from workbench.models.parsers.best_first.agenda import ACTIONS
from workbench.models.parsers.best_first.parser import SYSTEM, state_action_pairs
from workbench.models.parsers.best_first.settings import BestFirstSettings
from workbench.models.parsers.transition.systems import MOVE_NAMES
from workbench.models.parsers.transition.walks import Walks
from workbench.models.spelling import normalise

#: The paper writes this for an item that the queue or the stack does not have.
ABSENT = "-"
ACTION = "parse_action"

_ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
)


class Pairs:
    """The states of forced parsing, sentence by sentence, each with its action."""

    def __init__(self, batch: Batch, settings: BestFirstSettings) -> None:
        features, actions, sentences = state_action_pairs(batch, settings)
        order = np.argsort(sentences, kind="stable")
        #: These are [state, feature] and [state].
        self.features, self.actions = features[order], actions[order]
        self._batch, self._columns = batch, settings.columns
        self.headers = [*(column.name for column in self._columns), ACTION]
        # The extractor scales every value alike, and the first word's position is 1.
        self._scale = int(Walks(SYSTEM, batch).features("b0.position", np.zeros(1, int))[0, 0])

    def __len__(self) -> int:
        return len(self.actions)

    @cached_property
    def _texts(self) -> dict[int, str]:
        words = [word for sentence in self._batch.sentences for word in sentence.words]
        pairs = {(tag.upper(), normalise(w.form)) for w in words for tag in (w.upos, w.xpos)}
        texts = {text for tag, form in pairs for text in (tag, form, f"{tag} {form}")}
        return {code(text): f"({text})" if text == ABSENT else text for text in texts}

    def text(self, column: int, value: int) -> str:
        """What a number in that column of `features` stands for."""
        if not value:
            return ABSENT
        if self._columns[column].attribute in ("form", "upos", "key"):
            return self._texts[value // self._scale]
        return str(value // self._scale)

    def rows(self) -> Iterator[list[str]]:
        for state, action in zip(self.features, self.actions, strict=True):
            yield [*(self.text(*each) for each in enumerate(state.tolist())), MOVE_NAMES[action]]

    def arff(self) -> Iterator[str]:
        """The lines of an ARFF file. Every attribute is nominal, as Weka's Id3 requires."""
        yield "@relation states"
        for column, name in enumerate(self.headers[:-1]):
            values = np.unique(self.features[:, column]).tolist()
            listed = _quoted(sorted({self.text(column, value) for value in values}))
            yield f"@attribute {name} {{{listed}}}"
        yield f"@attribute {ACTION} {{{_quoted([MOVE_NAMES[action] for action in ACTIONS])}}}"
        yield "@data"
        yield from map(_quoted, self.rows())


def _quoted(texts: list[str]) -> str:
    return ",".join(f"'{text.translate(_ESCAPES)}'" for text in texts)
