"""The table has optional columns, which the user chooses in a menu."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from workbench.annotation.resuming import recall, remember
from workbench.gui import theme
from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.project.metadata import Credit, Metadata, comment_keys
from workbench.project.reviews import TreeReview
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.frozen import fold

SENT_ID, DOCUMENT, ANNOTATOR, COMMENTS = "ID", "Document", "Annotator", "Comments"
#: This column says how many words of an accepted tree differ from its proposal.
CHANGED = "Words changed"
#: The column of a comment is named by this prefix and the comment's key.
_COMMENT = "# "
_MOST_KEYS = 30
_CHOSEN = "corpus columns"


def detail(column: str, sentence: Sentence, credit: Credit, review: TreeReview | None) -> str:
    """Return what a sentence shows in an optional column."""
    if column == CHANGED:
        return str(review or "")
    if column in (DOCUMENT, ANNOTATOR):
        return credit.document if column == DOCUMENT else credit.annotator
    found = []
    wanted = "sent_id" if column == SENT_ID else column.removeprefix(_COMMENT)
    for line in sentence.comments:
        key, _, value = line[1:].partition("=")
        if column == COMMENTS and key.strip() not in ("sent_id", "text"):
            found.append(line[1:].strip())
        elif fold(key.strip()) == wanted:
            found.append(value.strip())
    return " · ".join(found)


class ColumnMenu(QMenu):
    """Until the user says otherwise, ID, document and annotator show if the project has any."""

    changed = Signal()

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__("Columns", parent, icon=theme.icon("table"))
        self._project = session.project
        self._chosen: dict[str, bool] = recall(session.project, _CHOSEN, {})
        self._usual = dict.fromkeys((SENT_ID, DOCUMENT, ANNOTATOR, CHANGED, COMMENTS), False)
        self._listing = Latest(self, session.jobs, "Listing the comments")
        self.aboutToShow.connect(self._list)

    @property
    def shown(self) -> list[str]:
        return [column for column, on in (self._usual | self._chosen).items() if on]

    def suit(self, found: Metadata) -> None:
        self._usual[SENT_ID], self._usual[DOCUMENT] = found.has_ids, found.has_documents
        self._usual[ANNOTATOR] = bool(found.annotators)

    def _list(self) -> None:
        self.clear()
        self._offer(list(self._usual))
        self.addSeparator()
        self._offer([column for column in self.shown if column not in self._usual])
        self._listing.request(
            partial(comment_keys, self._project),
            lambda keys: self._offer([_COMMENT + key for key in keys[:_MOST_KEYS]]),
        )

    def _offer(self, columns: Sequence[str]) -> None:
        offered = {item.data() for item in self.actions()}
        for column in columns:
            if column not in offered:
                item = self.addAction(column[:60].replace("&", "&&"))
                item.setData(column)
                item.setCheckable(True)
                item.setChecked(column in self.shown)
                item.toggled.connect(partial(self._choose, column))

    def _choose(self, column: str, on: bool) -> None:
        self._chosen[column] = on
        remember(self._project, _CHOSEN, self._chosen)
        self.changed.emit()
