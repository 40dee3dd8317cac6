"""The offer to keep some accepted trees aside as dev, and the command that turns it on and off."""

from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import Card, action, button, label, row
from workbench.learning import keeping_aside


class AsideOffer(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Measure your models?")
        self._session = session
        self._asking = Latest(self, session.jobs, "Looking at the dev set", 0)
        self.text = label(wrap=True)
        self.agree = button("Keep some aside", lambda: self._turn(True))
        self.decline = button("No, thanks", lambda: self._turn(False))
        self.switch = action(
            self, "Keep some accepted trees aside", lambda: self._turn(self.switch.isChecked())
        )
        self.switch.setCheckable(True)
        self.body.add(self.text, row(self.agree, self.decline, None))
        self.hide()

    def refresh(self) -> None:
        project = self._session.project
        self.switch.setChecked(keeping_aside.is_on(project))
        self._asking.request(lambda _: keeping_aside.offer(project), self._show)

    def _show(self, offer: str) -> None:
        self.text.setText(offer)
        self.setVisible(bool(offer))

    def _turn(self, on: bool) -> None:
        session = self._session
        self.hide()
        if on:
            job = session.jobs.start(
                "Keeping trees aside",
                lambda _: keeping_aside.start(session.project),
                session.status,
            )
            job.finished.connect(self.refresh)
        else:
            keeping_aside.stop(session.project)
            self.refresh()
