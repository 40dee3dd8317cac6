"""This card offers to keep some accepted trees aside as dev, and turns that on and off."""

from PySide6.QtWidgets import QCheckBox

from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import Card, action, button, label, row
from workbench.learning import keeping_aside


class AsideOffer(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Measure your models?")
        self._session = session
        self._asking = Latest(self, session.jobs, "Looking at the dev set", delay=0)
        self.text = label(wrap=True)
        self.agree = button("Keep some aside", lambda: self._turn(on=True))
        self.decline = button("No, thanks", lambda: self._turn(on=False))
        self.switch = action(
            self, "Keep some accepted trees aside", lambda: self._turn(self.switch.isChecked())
        )
        self.switch.setCheckable(True)
        self.unaided_switch = action(
            self, "Annotate dev and test without the proposal", self._choose_unaided
        )
        self.unaided_switch.setCheckable(True)
        self.unaided = QCheckBox("Let me annotate new dev trees without the proposal")
        self.unaided.setToolTip("It is slower, but no proposal can then flatter the scores.")
        self.unaided.clicked.connect(self.unaided_switch.trigger)
        self.unaided_switch.toggled.connect(self.unaided.setChecked)
        self.body.add(self.text, self.unaided, row(self.agree, self.decline, None))
        self.hide()

    def refresh(self) -> None:
        project = self._session.project
        self.switch.setChecked(keeping_aside.is_on(project))
        self.unaided_switch.setChecked(keeping_aside.is_unaided(project))
        self._asking.request(lambda _: keeping_aside.offer(project), self._show)

    def _show(self, offer: str) -> None:
        self.text.setText(offer)
        self.setVisible(bool(offer))

    def _choose_unaided(self) -> None:
        on = self.unaided_switch.isChecked()
        self._session.status(keeping_aside.set_unaided(self._session.project, on))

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
