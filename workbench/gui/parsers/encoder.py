"""Says whether the pretrained encoder is ready, and downloads it when the user asks."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal

from workbench.gui.jobs import Job, Latest
from workbench.gui.session import Session
from workbench.gui.widgets import Card, ProgressBar, button, confirm, label, pick_folder, row
from workbench.models.encoder import cache, files
from workbench.progress import Progress


class EncoderCard(Card):
    """Call `show_encoder` with the value of the `encoder` setting."""

    #: The user picked a folder, which is to become the `encoder` setting.
    folder_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__("Pretrained encoder")
        self._session = session
        self._name = files.DEFAULT_ENCODER
        self._job: Job | None = None
        self._looking = Latest(self, session.jobs, "Looking for the encoder")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = ProgressBar("Download progress")
        self.download = button("Download…", self._ask_size)
        self.choose = button("Use a folder…", self._choose)
        self.clear = button("Clear cache", self._clear)
        self.cancel = button("Cancel", self._cancel)
        self.body.add(self.message, self.bar)
        self.body.addLayout(row(self.download, self.choose, self.clear, self.cancel, None))
        self._show("")

    def show_encoder(self, name: str) -> None:
        self._name = name.strip() or files.DEFAULT_ENCODER
        self._refresh()

    def _refresh(self) -> None:
        name = self._name

        def found(readiness: files.Readiness) -> None:
            if self._job:
                return
            if readiness is files.Readiness.NOT_INSTALLED:
                self._show(files.HOW_TO_INSTALL)
            elif readiness is files.Readiness.MISSING:
                size = f" ({files.DEFAULT_SIZE})" if name == files.DEFAULT_ENCODER else ""
                text = f"{name} is not here yet. Download it once{size}; it then works offline."
                self._show(text, self.download, self.choose)
            else:
                self._show(f"{name} is ready. {cache.describe_cache()}", self.choose, self.clear)

        # Even an offline look imports the hub's library, which would stall the window.
        self._looking.request(lambda _: files.readiness(name), found)

    def _show(self, text: str, *controls: object) -> None:
        self.message.setText(text)
        for control in (self.bar, self.download, self.choose, self.clear, self.cancel):
            control.setVisible(control in controls)

    def _ask_size(self) -> None:
        name = self._name

        def offer(size: int) -> None:
            explanation = (
                f"This takes {files.sized(size)} from huggingface.co. None of your text is sent."
            )
            if confirm(self, f"Download {name}?", explanation, "Download"):
                self._run("Downloading the encoder", lambda step: files.download(name, step))

        self._run("Asking for the encoder's size", lambda _: files.download_size(name), offer)

    def _run(
        self, title: str, work: Callable[[Progress], Any], then: Callable[[Any], None] | None = None
    ) -> None:
        def finished() -> None:
            if self._job is job:
                self._job = None
                self._refresh()

        def done(result: object) -> None:
            if then and not job.cancelled:
                then(result)

        job = self._job = self._session.jobs.start(title, work, done)
        job.progressed.connect(self._progressed)
        job.finished.connect(finished)
        self.bar.setValue(0)
        self._show(f"{title}…", self.bar, self.cancel)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _progressed(self, done: float, message: str) -> None:
        self.bar.show_fraction(done)
        self.message.setText(message)

    def _choose(self) -> None:
        if folder := pick_folder(self, "Choose the folder of an encoder"):
            files.locate(str(folder))
            self.folder_chosen.emit(str(folder))
            self.show_encoder(str(folder))

    def _clear(self) -> None:
        cache.clear_cache()
        self._refresh()
