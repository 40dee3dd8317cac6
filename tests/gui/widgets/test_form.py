from dataclasses import dataclass

from workbench.gui.widgets import SettingsForm
from workbench.settings import make, setting


def test_the_form_gives_back_settings_that_pass_their_own_check():
    @dataclass(frozen=True)
    class Settings:
        epochs: int = setting(3, "Epochs", "", low=1, high=9)
        rate: float = setting(0.00025, "Rate", "", low=0, high=1)
        order: str = setting("left", "Order", "", choices=("left", "right"))
        shuffle: bool = setting(True, "Shuffle", "")

    form = SettingsForm(Settings, {"order": "right"})
    form.fields["epochs"].set(99)
    assert make(Settings, form.values()) == Settings(epochs=9, order="right")
    assert form.changed_values() == {"epochs": 9, "order": "right"}
