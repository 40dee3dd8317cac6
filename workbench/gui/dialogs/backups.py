"""In this dialog the user chooses a backup to restore."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.figures.tables import Table
from workbench.gui.dialogs.base import Dialog
from workbench.gui.widgets import ResultTable, label
from workbench.project.backups import Backup, list_backups


class BackupsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        restore: Callable[[Backup], object],
        cause: str = "",
        offered: Backup | None = None,
    ) -> None:
        super().__init__(parent, f"Backups of {path.name}", "Restore as a new project")
        backups = list_backups(path)
        advice = "The backup is copied to a new project beside this one, which is left as it is."
        if cause:
            self.body.addWidget(label(cause, "danger", wrap=True))
        self.body.addWidget(label(advice if backups else "There are none yet.", wrap=True))
        self.table = ResultTable("Backups")
        rows = [
            (
                f"{each.time:%Y-%m-%d %H:%M:%S}",
                str(Path(*each.source.parts[-2:])),
                each.size / 1e6,
                "for good" if each.lasting else "",
            )
            for each in backups
        ]
        self.table.show_table(Table(["Made", "Of", "Megabytes", "Kept"], rows))
        self.table.selectRow(backups.index(offered) if offered in backups else 0)
        self.body.addWidget(self.table, 1)
        self.go.setEnabled(bool(backups))
        self.table.row_activated.connect(self.accept)
        self.accepted.connect(lambda: restore(backups[self.table.selected_row or 0]))
