"""This card says whether the encoder is ready, and fetches what it needs when the user asks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench import extras
from workbench.gui.jobs import Latest
from workbench.gui.parsers.task import TaskBar
from workbench.gui.session import Session
from workbench.gui.widgets import button, column_in, confirm, label, pick_folder, row
from workbench.models.encoder import cache, files, gpu, process
from workbench.models.encoder.files import Readiness
from workbench.progress import Progress
from workbench.wording import sized


class EncoderCard(QWidget):
    """Call `show_encoder` with the value of the `encoder` setting."""

    #: The user picked a folder, which is to become the `encoder` setting.
    folder_chosen = Signal(str)
    #: `readiness` is new, or a download began or ended.
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._name = files.DEFAULT_ENCODER
        #: This is None until the encoder has been looked for.
        self.readiness: Readiness | None = None
        self._looking = Latest(self, session.jobs, "Looking for the encoder")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.task = TaskBar(session)
        self.download = button("Download…", self.fetch, icon="import")
        self.choose = button("Use a folder…", self._choose)
        self.clear = button("Clear cache", self._clear)
        self.gpu = QCheckBox("Use a graphics card, if one passes a short test")
        self.gpu.setChecked(gpu.is_allowed())
        self.gpu.clicked.connect(process.switch_gpu)
        controls = row(self.download, self.choose, self.clear, None)
        parts = self.message, self.task, self.gpu, controls
        column_in(self, *parts, spacing=8).setContentsMargins(0, 8, 0, 0)
        self.task.changed.connect(self._refresh)
        self._show("")

    def show_encoder(self, name: str) -> None:
        self._name = name.strip() or files.DEFAULT_ENCODER
        self.readiness = None
        self._refresh()

    def fetch(self, then: Callable[[], object] = lambda: None) -> None:
        """Ask, then install and download what is missing, and call `then` if all went well."""
        name = self._name

        def offer(text: str) -> None:
            stopped = self.task.job and self.task.job.cancelled
            if not stopped and confirm(self, "Download the encoder?", text, "Download"):
                work = partial(files.fetch, name)
                self.task.start("Getting the encoder", work, lambda _: then())

        self.task.start("Asking for the encoder's size", lambda _: files.offer(name), offer)

    def _refresh(self) -> None:
        name = self._name

        def look(_: Progress) -> tuple[Readiness, int, str]:
            readiness = files.readiness(name)
            cached = cache.describe_cache() if readiness is Readiness.READY else ""
            return readiness, files.usual_size(readiness), cached

        if self.task.job:
            self._looking.cancel()
            self._show("")
            self.changed.emit()
        else:
            # Even an offline look imports the hub's library, which would stall the window.
            self._looking.request(look, lambda found: self._found(*found))

    def _found(self, readiness: Readiness, to_download: int, cached: str) -> None:
        self.readiness = readiness
        is_default = self._name == files.DEFAULT_ENCODER
        size = f" of {sized(to_download)}" if is_default else ""
        needs = f"It needs one download{size}, and then works offline."
        if readiness is Readiness.READY:
            self._show(f"{self._name} is ready. {cached}", self.gpu, self.choose, self.clear)
        elif readiness is Readiness.MISSING:
            self.download.setText("Download…")
            self._show(needs, self.download, self.choose)
        elif reason := extras.obstacle():
            self._show(f"{files.NOT_INSTALLED} {reason}")
        else:
            self.download.setText("Install and download…")
            self._show(needs, self.download)
        self.changed.emit()

    def _show(self, text: str, *controls: object) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))
        for control in (self.download, self.gpu, self.choose, self.clear):
            control.setVisible(control in controls)

    def _choose(self) -> None:
        if folder := pick_folder(self, "Choose the folder of an encoder", is_others=True):
            files.locate(str(folder))
            self.folder_chosen.emit(str(folder))
            self.show_encoder(str(folder))

    def _clear(self) -> None:
        cache.clear_cache()
        self._refresh()
