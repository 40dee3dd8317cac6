"""Agreement with a colleague, and settling the differences word by word."""

from PySide6.QtWidgets import QMenu, QPushButton

from workbench.analysis.sheets.agreement import agreement_table, differences_table
from workbench.figures.tables import cell_text
from workbench.gui.analysis.review.batch import BatchDialog
from workbench.gui.analysis.review.tab import ReviewTab
from workbench.gui.analysis.scores.tab import TREE_FILES
from workbench.gui.analysis.tab import choice, fill
from workbench.gui.session import Session
from workbench.gui.widgets import action, button, confirm, label, pick_file, pick_output, row
from workbench.learning.files import read_trees
from workbench.progress import Progress
from workbench.project.exchange import annotators
from workbench.wording import counted


class AnnotatorsTab(ReviewTab):
    def __init__(self, session: Session) -> None:
        legend = "Above the words: your tree. Below, dashed: where your colleague's differs."
        super().__init__(session, "Differences", 5, legend)
        self.review: annotators.Review | None = None
        self.colleague = choice("Colleague's version", letters=18)
        self.colleague.currentIndexChanged.connect(self.invalidate)
        self.accept_button = button("", self.accept_theirs, icon="accept")
        self.accept_button.hide()
        self.more = QPushButton("More  ")
        self.more.setMenu(menu := QMenu(self))
        menu.addAction(action(self, "Save the agreement as a table…", self.save_agreement))
        menu.addAction(action(self, "List again where I kept mine", self.reopen))
        menu.addAction(action(self, "Forget this version…", self.forget))
        self.summary = label(wrap=True)
        controls = (
            button("Export a batch…", self.export_batch, icon="export"),
            button("Import a colleague's version…", self.import_version, icon="import"),
            None, self.accept_button, self.colleague, self.more,
        )  # fmt: skip
        self.column.insertLayout(0, row(*controls))
        self.column.insertWidget(1, self.summary)
        self.add_buttons(
            self.add_command("Keep mine", self.keep_mine, "M", "accept"),
            self.add_command("Take theirs", self.take_theirs, "T", "import"),
        )

    def refresh(self) -> None:
        project = self.session.project
        names = annotators.colleagues(project)
        fill(self.colleague, [(name, name) for name in names])
        for each in (self.colleague, self.more, self.summary):
            each.setVisible(bool(names))
        if name := self.colleague.currentData():
            self.compute("Comparing", lambda _: annotators.review(project, name), self._show)
            return
        self.work.cancel()
        self.review = None
        self.accept_button.hide()
        self.say(
            "Annotate with a colleague",
            "Export a batch and send the file. Your colleague opens it in the workbench, or any "
            "CoNLL-U editor, and sends it back. Importing it changes none of your trees.",
            "Export a batch…",
            self.export_batch,
        )

    def _show(self, review: annotators.Review) -> None:
        self.review = review
        measures = (
            f"{name}: {cell_text(value) or '–'}" for name, value in agreement_table(review).rows
        )
        self.summary.setText("   ·   ".join(measures))
        self.accept_button.setText(f"Accept {len(review.only_theirs):,} that only they annotated…")
        self.accept_button.setVisible(bool(review.only_theirs))
        if review.differences:
            places = [(each.entry.id, each.word) for each in review.differences]
            self.show_list(differences_table(review), places)
        elif review.only_theirs:
            self.say(
                "No difference to settle yet",
                f"Your colleague has done {counted(len(review.only_theirs))} that you have not. "
                "Annotate them too, and the two versions are compared here.",
                "Annotate them",
                lambda: self.session.edit(review.only_theirs, title=f"Shared with {review.name}"),
            )
        else:
            self.say("No difference is left", "The agreement above is from before you settled any.")

    def show_row(self, place: int) -> None:
        assert self.review
        difference = self.review.differences[place]
        self.tree.show_tree(difference.entry.sentence, difference.other, [difference.word])

    def export_batch(self) -> None:
        BatchDialog(self, self.session).open()

    def import_version(self) -> None:
        path, project = pick_file(self, "A colleague's version", TREE_FILES), self.session.project
        if not path:
            return
        name = annotators.name_of(path.stem)

        def work(_: Progress) -> list[str]:
            return annotators.import_version(project, name, read_trees(path))

        def imported(notes: list[str]) -> None:
            self.session.status(" ".join(notes))
            fill(self.colleague, [(name, name)])
            self.invalidate()

        self.session.jobs.start("Importing the version", work, imported)

    def keep_mine(self) -> None:
        if self.review and self.place is not None:
            difference = self.review.differences[self.place]
            annotators.keep_mine(self.session.project, self.review.name, difference)
            self._settled()

    def take_theirs(self) -> None:
        if self.review and self.place is not None:
            difference = self.review.differences[self.place]
            annotators.take_theirs(self.session.project, self.review.name, difference)
            self._settled()

    def _settled(self) -> None:
        """The next key must meet the next difference, without waiting for the new list."""
        assert self.review and self.place is not None
        self.work.cancel()
        del self.review.differences[self.place]
        self._show(self.review)
        self.invalidate()

    def accept_theirs(self) -> None:
        if (review := self.review) and confirm(
            self,
            f"Accept {review.name}'s trees of {counted(len(review.only_theirs))} as gold?",
            "They replace whatever you have begun in those sentences. You can undo this.",
            "Accept",
        ):
            annotators.accept_theirs(self.session.project, review.name, review.only_theirs)

    def save_agreement(self) -> None:
        filters = "CSV (*.csv);;LaTeX (*.tex)"
        if self.review and (path := pick_output(self, "Save table", "Agreement.csv", filters)):
            agreement_table(self.review).save(path)

    def reopen(self) -> None:
        annotators.reopen(self.session.project, self.colleague.currentData())
        self.invalidate()

    def forget(self) -> None:
        name = self.colleague.currentData()
        if confirm(self, f"Forget {name}'s version?", "Your own trees stay as they are.", "Forget"):
            annotators.forget(self.session.project, name)
            self.invalidate()
