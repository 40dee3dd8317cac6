"""This tab lists the likely errors in the gold trees, for the user to review."""

from functools import partial

from workbench.annotation.passes.questions.errors import error_questions
from workbench.annotation.suspects import queue
from workbench.annotation.suspects.finding import PARSER, suspects_table
from workbench.gui.analysis.review.tab import ReviewTab
from workbench.gui.analysis.tab import choice
from workbench.gui.session import Session
from workbench.gui.widgets import button, label, row
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.entry import Split

_HELD_OUT = "Correct a tree only if it is wrong: siding with the parser here inflates its scores."


class SuspectsTab(ReviewTab):
    def __init__(self, session: Session) -> None:
        legend = "Above the words: your tree. Below, dashed: the parser's arc."
        super().__init__(session, "Likely errors", widest_column=5, legend=legend)
        self.listed: queue.Listed = []
        sets = (Split.TRAIN, Split.DEV, Split.TEST)
        self.split = choice("Set", [(f"the {split} set", str(split)) for split in sets], letters=12)
        self.split.currentIndexChanged.connect(self.invalidate)
        self.search_button = button("Look for errors", self.search, primary=True, icon="search")
        self.caution = label(role="warning")
        self.count = label(role="muted")
        self.reason = label(wrap=True)
        self.reason.setContentsMargins(10, 6, 10, 0)
        self.card.body.insertWidget(0, self.reason)
        controls = label("In"), self.split, self.search_button, self.caution, None, self.count
        self.column.insertLayout(0, row(*controls))
        self.add_buttons(
            self.add_command("Ask one by one…", self.ask, "A"),
            self.add_command("It is right: dismiss", self.dismiss, "D", "accept"),
            self.add_command("Take back a dismissal", self.restore, "Shift+D", "undo"),
        )

    def refresh(self) -> None:
        project, split = self.session.project, Split(self.split.currentData())
        self.caution.setText("" if split == Split.TRAIN else _HELD_OUT)
        self.compute("Listing", lambda _: queue.waiting(project, split), self._show)

    def _show(self, listed: queue.Listed | None) -> None:
        self.listed = listed or []
        self.count.setText(f"{len(self.listed):,} to review" if listed else "")
        if listed:
            self.show_list(suspects_table(listed), [(s.number, s.word) for s, _ in listed])
        elif not self.search_button.isEnabled():
            self.say("Looking for errors…", "You can go on working meanwhile.")
        else:
            self.say(
                "Find slips in your trees" if listed is None else "Nothing left to review",
                "Parsers that have not seen a tree give a second opinion of it, and the same words "
                "are compared across the treebank. Nothing changes unless you edit it.",
            )

    def show_row(self, place: int) -> None:
        suspect, tree = self.listed[place]
        self.reason.setText(" ".join(suspect.reasons))
        self.tree.show_tree(tree, suspect.proposal(tree), [suspect.word])

    def search(self) -> None:
        project, split = self.session.project, Split(self.split.currentData())

        def work(progress: Progress) -> None:
            found = queue.search(project, split, Recipe(PARSER), progress)
            queue.keep(project, split, found)

        # The focus moves first, since a disabled button would pass it out of the panel, where the
        # panel's keys do not work.
        self.pages.setFocus()
        self.search_button.setEnabled(False)
        self.session.jobs.start("Looking for errors", work).finished.connect(self._searched)
        self.invalidate()

    def _searched(self) -> None:
        self.search_button.setEnabled(True)
        self.invalidate()

    def ask(self) -> None:
        if self.listed:
            project, split = self.session.project, Split(self.split.currentData())
            self.session.questions_requested.emit(partial(error_questions, project, split))

    def dismiss(self) -> None:
        if (place := self.place) is not None:
            self.work.cancel()
            queue.dismiss(self.session.project, *self.listed[place])
            self._show(self.listed[:place] + self.listed[place + 1 :])

    def restore(self) -> None:
        if not queue.restore_last(self.session.project):
            self.session.status("Nothing has been dismissed.")
        self.invalidate()
