"""This tab measures how far two annotators agree, and settles their differences word by word."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from workbench.analysis.sheets.agreement import (
    agreement_remarks,
    agreement_table,
    differences_table,
)
from workbench.figures.tables import cell_text
from workbench.gui.analysis.review.tab import ReviewTab
from workbench.gui.analysis.tab import choice, fill
from workbench.gui.analysis.team.dealing import DealDialog
from workbench.gui.analysis.team.exchanging import RETURNED_FILES, collect
from workbench.gui.dialogs.base import Dialog
from workbench.gui.session import Session
from workbench.gui.widgets import (
    ResultTable,
    action,
    button,
    confirm,
    label,
    pick_file,
    pick_output,
    row,
)
from workbench.learning.keeping_aside import set_on_accepting
from workbench.project.exchange.team import accepting, comparing, returning, settling
from workbench.project.exchange.team.comparing import PairReview
from workbench.project.stored import returned
from workbench.wording import counted

#: The first spaces of this separator do not break, so that no line begins with the dot.
_BETWEEN_FIGURES = "\u00a0\u00a0\u00a0·   "


def _measures(review: PairReview) -> str:
    if not (review.agreement.sentences or review.split_otherwise):
        return "No sentence has been finished by both, so there is no agreement to measure."
    figures = [
        f"{name}: {cell_text(value)}"
        for name, value in agreement_table(review).rows
        if value is not None
    ]
    return "\n".join([_BETWEEN_FIGURES.join(figures), *agreement_remarks(review)])


class FilesDialog(Dialog):
    """This dialog compares two files, and keeps nothing of them."""

    def __init__(self, parent: QWidget, review: PairReview) -> None:
        super().__init__(parent, " and ".join(review.names), width=900)
        self.summary = label(_measures(review), wrap=True)
        self.table = ResultTable("Differences", stretch=5)
        self.table.setMinimumHeight(320)
        self.table.show_table(differences_table(review))
        self.body.add(self.summary, self.table, grow=self.table)


class AnnotatorsTab(ReviewTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Differences", widest_column=5, legend="")
        self.review: PairReview | None = None
        self.first, self.colleague = choice("First annotator"), choice("Second annotator")
        self.accept_button = button("", self.accept_theirs, icon="accept")
        self.accept_button.hide()
        more = QPushButton("More  ")
        more.setMenu(menu := QMenu(self))
        menu.addAction(action(self, "Compare two files…", self.compare_files))
        self._of_review = [
            action(self, "Save the agreement as a table…", self.save_agreement),
            action(self, "List the settled differences again", self.reopen),
            action(self, "Forget the second annotator's trees…", self.forget),
        ]
        menu.addActions(self._of_review)
        self.summary = label(wrap=True)
        self._pair = self.first, label("and"), self.colleague
        taking = button("Collect a returned file…", partial(collect, self, session), icon="import")
        self.column.insertLayout(0, row(*self._pair, self.accept_button, None, taking, more))
        self.column.insertWidget(1, self.summary)
        self._take = [
            self.add_command("Keep mine", partial(self.settle, theirs=False), "M", "accept"),
            self.add_command("Take theirs", partial(self.settle, theirs=True), "T", "import"),
        ]
        self.add_buttons(*self._take)
        for box in (self.first, self.colleague):
            box.currentIndexChanged.connect(self._pair_changed)
        session.team_changed.connect(self.invalidate)

    def _pair_changed(self) -> None:
        """Forget the review, so that no key can settle a difference of the previous pair."""
        self.review = None
        self.invalidate()

    def compare(self, first: str | None, second: str) -> None:
        fill(self.first, [(first or "Me", first or "")])
        fill(self.colleague, [(second, second)])
        self._pair_changed()

    def refresh(self) -> None:
        project = self.session.project
        names = returned.annotators(project)
        others = [(name, name) for name in names] if len(names) > 1 else []
        fill(self.first, [("Me", ""), *others])
        against = self.first.currentData() or None
        fill(self.colleague, [(name, name) for name in names if name != against])
        for each in (*self._pair, self.summary):
            each.setVisible(bool(names))
        for command in self._of_review:
            command.setEnabled(bool(names))
        if name := self.colleague.currentData():
            self.compute(
                "Comparing", lambda _: comparing.review(project, name, against), self._show
            )
            return
        self.work.cancel()
        self.review = None
        self.accept_button.hide()
        self.say(
            "Nothing has come back yet",
            "Once you collect a colleague's file, you can compare their trees with yours, or with "
            "another colleague's. Collecting changes none of your trees.",
            "Deal batches…",
            lambda: DealDialog(self, self.session).open(),
        )

    def _show(self, review: PairReview) -> None:
        self.review, name, against = review, review.name, review.against
        said = [_measures(review)]
        if review.waiting and not against:
            said.append(
                f"Waiting, since they go against your own changes: "
                f"{counted(len(review.waiting), 'tree')}. Each becomes gold with its last choice."
            )
        self.summary.setText("\n".join(said))
        self.accept_button.setText(f"Accept {counted(len(review.undisputed), 'undisputed tree')}…")
        self.accept_button.setVisible(bool(review.undisputed))
        above = f"{against}'s" if against else "your"
        self.legend.setText(
            f"Above the words: {above} tree. Below, dashed: where {name}'s differs."
        )
        verbs = f"Take {against}'s" if against else "Keep mine", f"Take {name}'s"
        for command, verb in zip(self._take, verbs, strict=True):
            command.setText(verb.replace("&", "&&"))
            command.setToolTip(f"Choose this version ({command.shortcut().toString()})")
        others = [each for each in review.disputed_by if each != against]
        if review.differences:
            places = [(each.entry.id, each.word) for each in review.differences]
            self.show_list(differences_table(review), places)
        elif review.waiting and against:
            self.say(
                f"You and {name} differ",
                "They have returned trees that go against your own changes.",
                "Compare them",
                partial(self.compare, None, name),
            )
        elif others:
            self.say(
                f"{others[0]} and {name} differ",
                "They have returned different trees of sentences that are not gold yet.",
                "Compare them",
                partial(self.compare, others[0], name),
            )
        elif review.undisputed and not against:
            self.say(
                "No difference to settle yet",
                f"{name} has done {counted(len(review.undisputed))} that you have not. Accept "
                "those trees, or annotate the sentences too and compare.",
                "Annotate them",
                lambda: self.session.edit(review.undisputed, title=f"Shared with {name}"),
            )
        else:
            self.say("No difference is left", "The agreement above is from before you settled any.")

    def show_row(self, place: int) -> None:
        if self.review:
            difference = self.review.differences[place]
            self.tree.show_tree(difference.entry.sentence, difference.other, [difference.word])

    def settle(self, theirs: bool) -> None:
        if (review := self.review) and (place := self.place) is not None:
            difference = review.differences[place]
            settling.settle(self.session.project, review, difference, theirs, set_on_accepting)
            # The next key must meet the next difference, without waiting for the new list.
            self.work.cancel()
            del review.differences[place]
            self._show(review)
            self.invalidate()

    def accept_theirs(self) -> None:
        if not (review := self.review):
            return
        question = f"Accept {review.name}'s trees of {counted(len(review.ready))} as gold?"
        plan = [*accepting.effects(review.ready), "You can undo this."]
        if confirm(self, question, "\n".join(plan), "Accept"):
            said = accepting.accept_theirs(
                self.session.project, review.name, review.undisputed, set_on_accepting
            )
            self.session.status(" ".join(said))

    def compare_files(self) -> None:
        if (first := pick_file(self, "The first annotator's file", RETURNED_FILES)) and (
            second := pick_file(self, "The second annotator's file", RETURNED_FILES)
        ):
            self.session.jobs.start(
                "Comparing the files",
                lambda _: returning.compare_files(first, second),
                lambda review: FilesDialog(self, review).open(),
            )

    def save_agreement(self) -> None:
        filters = "CSV (*.csv);;LaTeX (*.tex)"
        if self.review and (path := pick_output(self, "Save table", "Agreement.csv", filters)):
            agreement_table(self.review).save(path)

    def reopen(self) -> None:
        if self.review:
            settling.reopen(self.session.project, self.review.name, self.review.against)
            self.invalidate()

    def forget(self) -> None:
        name = self.colleague.currentData()
        question = f"Forget the trees and notes that {name} returned?"
        if confirm(self, question, "Your gold trees stay as they are.", "Forget"):
            returning.forget(self.session.project, name)
            self.session.team_changed.emit()
