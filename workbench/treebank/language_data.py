"""This module keeps UD's lists of what each language allows, if the user loads newer ones."""

import shutil
import tempfile
from datetime import date
from pathlib import Path

from platformdirs import user_data_path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.in_use import move

_FILES = [
    f"{name}.json"
    for name in ("upos", "udeprels", "feats", "deprels", "edeprels", "data", "tospace")
]
WHERE = "the data folder of github.com/UniversalDependencies/tools"


def home() -> Path:
    return user_data_path("treebank-workbench") / "ud-data"


def loaded_folder() -> Path | None:
    """Return the folder with the user's copy of newer lists, if there is one."""
    return home() if all((home() / name).is_file() for name in _FILES) else None


def origin() -> str:
    if folder := loaded_folder():
        return f"UD's language data as loaded on {date.fromtimestamp(folder.stat().st_mtime)}"
    return "the language data that comes with UD's validator"


def store(source: Path | None) -> None:
    """Keep a copy of the lists in UD's `tools` or its `data` folder. None drops the copy."""
    kept = home()
    with cannot_be("written", kept):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as around:
            new = Path(around, "new")
            if source:
                _copy(source / "data" if (source / "data").is_dir() else source, new)
            if kept.exists():
                move(kept, Path(around, "old"))
            if source:
                move(new, kept)


def _copy(source: Path, target: Path) -> None:
    from udtools.data import Data

    if missing := [name for name in _FILES if not (source / name).is_file()]:
        raise WorkbenchError(f"{source}: there is no {missing[0]} here. Choose {WHERE}.")
    target.mkdir()
    for name in _FILES:
        with cannot_be("read", source / name):
            shutil.copyfile(source / name, target / name)
    try:
        data = Data(str(target))
        for language in {*data.feats, *data.deprel, *data.edeprel, *data.auxcop}:
            data.get_edeprel_for_language(language)
            data.get_auxcop_for_language(language)
            data.explain_feats(language)
    except Exception as error:  # The validator fails in many ways on lists of another shape.
        raise WorkbenchError(
            f"{source}: UD's validator cannot read these lists ({error}). Download them again."
        ) from None
