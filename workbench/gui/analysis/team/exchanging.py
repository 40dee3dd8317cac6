"""These functions write the file that a colleague sends back, and take it in."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.name import NameDialog
from workbench.gui.session import Session
from workbench.gui.widgets import pick_file, pick_output
from workbench.gui.widgets.pickers import ANY, CONLLU
from workbench.project.exchange.team import dealing, returning
from workbench.project.file.identity import SUFFIX
from workbench.treebank.sentence import Sentence

RETURNED_FILES = f"Returned batches (*.conllu *.conllup *.conll *.conllx *{SUFFIX});;{ANY}"


def send_back(parent: QWidget, session: Session) -> None:
    name = f"{session.project.path.stem} returned.conllu"
    if path := pick_output(parent, "Send the batch back", name, CONLLU):
        session.jobs.start(
            "Writing the file to send",
            lambda _: returning.send_back(session.project, path),
            lambda said: Notice(parent, "The file is ready to send", [said]).open(),
        )


def collect(parent: QWidget, session: Session) -> None:
    """Take in a colleague's file, asking whose it is if it does not say."""
    if not (path := pick_file(parent, "What a colleague sent back", RETURNED_FILES)):
        return
    project = session.project

    def keep(sentences: Sequence[Sentence], name: str | None) -> None:
        session.jobs.start(
            "Collecting", lambda _: returning.collect(project, path, sentences, name)[1], kept
        )

    def kept(notes: list[str]) -> None:
        session.status(" ".join(notes))
        session.team_changed.emit()

    def read(sentences: Sequence[Sentence]) -> None:
        if returning.signature(sentences):
            keep(sentences, None)
            return
        offered = [returning.likely_sender(project, path, sentences), *dealing.colleagues(project)]
        text = f"{path.name} does not say. The trees are kept, compared and credited by this name."
        NameDialog(parent, "Whose trees are these?", text, offered, partial(keep, sentences)).open()

    session.jobs.start(f"Reading {path.name}", lambda _: returning.read_version(path), read)
