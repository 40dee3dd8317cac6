"""The switch that lets the encoder use a graphics card. It holds for all of a user's projects."""

from pathlib import Path

from platformdirs import user_config_path

from workbench.files import cannot_be, write_whole

_OFF = "The encoder keeps to the processor while this file is here.\n"


def is_allowed() -> bool:
    return not _switch().exists()


def allow(wanted: bool) -> None:
    with cannot_be("written", _switch()):
        if wanted:
            _switch().unlink(missing_ok=True)
        else:
            _switch().parent.mkdir(parents=True, exist_ok=True)
            write_whole(_switch(), [_OFF.encode()])


def _switch() -> Path:
    return user_config_path("treebank-workbench") / "no-gpu.txt"
