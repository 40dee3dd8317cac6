"""Telling Linux or Windows to open projects with this workbench, for the present user alone.

macOS needs no telling: it reads the same from the application's Info.plist.
"""

import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.extras import bundle
from workbench.files import cannot_be, write_whole
from workbench.project.file.identity import SUFFIX

CAN_REGISTER = sys.platform in ("linux", "win32")
KIND = "Treebank Workbench project"
MIME_TYPE = "application/x-treebank-workbench-project"

_DESKTOP_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Treebank Workbench
GenericName=Dependency treebank editor
Comment=Grow a few hundred dependency trees into a treebank
Exec={command} %f
Icon=treebank-workbench
Terminal=false
Categories=Education;Languages;
Keywords=linguistics;CoNLL-U;parser;annotation;
MimeType={mime_type};
StartupWMClass=treebank-workbench
"""
_MIME_INFO = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>{KIND}</comment>
    <icon name="treebank-workbench"/>
    <glob pattern="*{SUFFIX}"/>
  </mime-type>
</mime-info>
"""
_CLASSES = r"Software\Classes"
_PROGRAM_ID = "TreebankWorkbench.Project"


def set_registered(wanted: bool) -> None:
    """Make a double click on a project start this very copy of the workbench, or undo that."""
    if sys.platform == "win32":
        _set_on_windows(wanted)
    elif sys.platform == "linux":
        _set_on_linux(wanted)


def _opening_command() -> list[str]:
    program = Path(sys.executable)
    on_windows = sys.platform == "win32"
    if bundle.is_running():
        return [str(program.with_stem("Treebank Workbench") if on_windows else program), "open"]
    return [str(program.with_stem("pythonw") if on_windows else program), "-m", "workbench", "open"]


def _set_on_linux(wanted: bool) -> None:
    share = user_data_path()
    command = " ".join(map(_desktop_argument, _opening_command()))
    entry = _DESKTOP_ENTRY.format(command=command, mime_type=MIME_TYPE)
    icon = asset("resources/icons/workbench.svg").read_bytes()
    files = {
        share / "applications/treebank-workbench.desktop": entry.encode(errors="surrogateescape"),
        share / "mime/packages/treebank-workbench.xml": _MIME_INFO.encode(),
        share / "icons/hicolor/scalable/apps/treebank-workbench.svg": icon,
    }
    changed = [_set_file(path, content if wanted else None) for path, content in files.items()]
    if not any(changed):
        return
    indexed = {"update-mime-database": "mime", "update-desktop-database": "applications"}
    for tool, folder in indexed.items():
        with suppress(OSError):  # A desktop that lacks the tool does not read what it makes.
            subprocess.run([tool, share / folder], capture_output=True)


def _set_file(path: Path, content: bytes | None) -> bool:
    """Give a file this content, or remove it if that is None. Say whether it changed."""
    with cannot_be("written", path):
        if content == (path.read_bytes() if path.exists() else None):
            return False
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, [content])
    return True


def _desktop_argument(argument: str) -> str:
    """Quote an argument by the rules of the Desktop Entry Specification's key Exec."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    # The file's own escapes are undone before those of the quotes.
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'


if sys.platform == "win32":
    import ctypes
    import winreg

    def _set_on_windows(wanted: bool) -> None:
        command = _opening_command()
        # Each key comes after its parent, and the first one's value is what Explorer looks up.
        values = {
            SUFFIX: _PROGRAM_ID,
            _PROGRAM_ID: KIND,
            rf"{_PROGRAM_ID}\DefaultIcon": f"{command[0]},0",
            rf"{_PROGRAM_ID}\shell": "open",
            rf"{_PROGRAM_ID}\shell\open": "",
            rf"{_PROGRAM_ID}\shell\open\command": f'{subprocess.list2cmdline(command)} "%1"',
        }
        keys = list(values) if wanted else list(reversed(values))
        try:
            changed = [_set_key(key, values[key] if wanted else None) for key in keys]
        except OSError as error:
            raise WorkbenchError(
                f"Windows did not let the way to open projects be changed ({error.strerror})."
            ) from None
        if any(changed):
            associations_changed = 0x08000000
            ctypes.windll.shell32.SHChangeNotify(associations_changed, 0, None, None)

    def _set_key(key: str, value: str | None) -> bool:
        """Give a key of the user's classes this value, or remove it. Say whether it changed."""
        root, name = winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}"
        present = None
        with suppress(FileNotFoundError):
            present = winreg.QueryValue(root, name)
        if value == present:
            return False
        if value is not None:
            winreg.SetValue(root, name, winreg.REG_SZ, value)
        elif key != SUFFIX:
            winreg.DeleteKey(root, name)
        elif present == _PROGRAM_ID:
            # Other programs may have entries under the suffix, so only its value goes.
            with winreg.OpenKey(root, name, access=winreg.KEY_SET_VALUE) as opened:
                winreg.DeleteValue(opened, "")
        return True
