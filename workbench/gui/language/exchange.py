"""These functions are behind the Import and Export buttons of the Language panel's tabs."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.errors import FileFaults, WrongEncoding
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.encoding import EncodingDialog
from workbench.gui.session import Session
from workbench.gui.widgets.pickers import ANY, pick_file, pick_output
from workbench.project.exchange import facts

_TITLES = {
    "writing": "choices about writing",
    "spellings": "spellings",
    "dictionary": "a dictionary",
    "rules": "rules",
}
_TABLES = "*.tsv *.csv *.xlsx *.txt *.docx"
_READ = {"dictionary": f"Tables and LIFT ({_TABLES} *.lift)", "rules": "Rules (*.grs *.txt)"}
_WRITTEN_TABLES = "Tab-separated text (*.tsv);;Excel workbook (*.xlsx);;CSV (*.csv)"


def import_facts(parent: QWidget, session: Session, kind: str) -> None:
    """Ask for a file of this kind of fact, which is a key of `KINDS`, and add what it holds."""
    filters = _READ.get(kind, f"Tables ({_TABLES})")
    if path := pick_file(parent, f"Import {_TITLES[kind]}", f"{filters};;{ANY}"):
        import_file(parent, session, kind, path)


def import_file(
    parent: QWidget, session: Session, kind: str, path: Path, encoding: str = "utf-8"
) -> None:
    def failed(error: Exception) -> None:
        if isinstance(error, WrongEncoding):
            EncodingDialog(parent, error, partial(import_file, parent, session, kind, path)).open()
        elif isinstance(error, FileFaults):
            faults = [f"Line {fault.line}: {fault.cause}." for fault in error.faults]
            Notice(parent, f"Nothing was imported from {path.name}", ["\n".join(faults)]).open()
        else:
            session.show_error(error)

    session.jobs.start(
        f"Importing {path.name}",
        lambda _: facts.import_facts(session.project, path, kind, encoding),
        partial(_tell, parent, session),
        failed,
    )


def export_facts(parent: QWidget, session: Session, kind: str) -> None:
    """Ask where to write all the facts of this kind. A private project's get stand-ins."""
    title = f"Export {_TITLES[kind]}"
    if kind == "rules":
        path = pick_output(parent, title, "rules.grs", "Rules (*.grs)")
    else:
        path = pick_output(parent, title, f"{kind}.tsv", _WRITTEN_TABLES)
    if path:
        anonymise = session.uses_stand_ins
        session.jobs.start(
            "Exporting",
            lambda _: facts.export_facts(session.project, kind, path, anonymise),
            partial(_tell, parent, session),
        )


def _tell(parent: QWidget, session: Session, report: facts.FactsReport) -> None:
    session.status(report.summary)
    if report.notes:
        Notice(parent, report.summary.rstrip("."), report.notes).open()
