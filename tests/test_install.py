"""`install.sh`, on a PATH where Python, pip, uv and curl are stand-ins, so nothing goes online."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are scripts")

PYTHON = """#!/bin/sh
case "$*" in
*"(3, 11)"*) [ MINOR -ge 11 ] ;;
*"(3, 14)"*) [ MINOR -ge 14 ] ;;
*"-m venv"*) mkdir -p .venv/bin; cp "$0" .venv/bin/python; cp pip .venv/bin ;;
*) exit 1 ;;
esac
"""
UV = "#!/bin/sh\n./fetched-python -m venv\n"
PIP = '#!/bin/sh\n[ "$1" = --version ] || . ./installing\n'


@pytest.fixture
def computer(tmp_path):
    """`computer(name=script…)` adds programs, and runs the installer."""
    folder = tmp_path / "my workbench"
    (folder / "bin").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "install.sh", folder)
    for tool in ("sh", "dirname", "mktemp", "rm", "grep", "env", "mkdir", "cp"):
        (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def run(installing="true", **programs):
        scripts = {"pip": PIP, "uv": UV, "fetched-python": python(13), "installing": installing}
        for name, script in (scripts | {f"bin/{n}": s for n, s in programs.items()}).items():
            (folder / name).write_text(script)
            (folder / name).chmod(0o755)
        environment = {"PATH": str(folder / "bin"), "HOME": str(tmp_path)}
        command = ["sh", folder / "install.sh"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        made = folder / ".venv/bin/python"
        assert bool(done.returncode) == bool(done.stderr)
        assert made.exists() == (folder / ".venv").exists()
        return done.stderr, made.exists() and made.read_text()

    run.folder = folder
    return run


def python(minor):
    return PYTHON.replace("MINOR", str(minor))


def test_a_recent_python_is_used_even_beside_an_old_one(computer):
    assert computer(python3=python(10), uv=UV, **{"python3.12": python(12)}) == ("", python(12))


def test_uv_replaces_the_environment_of_an_old_python(computer):
    computer(python3=python(11))
    (computer.folder / ".venv/bin/python").write_text(python(10))
    assert computer(python3=python(10), uv=UV) == ("", python(13))


def test_with_no_python_uv_is_fetched_first(computer):
    getting = 'mkdir "$UV_UNMANAGED_INSTALL"; cp uv "$UV_UNMANAGED_INSTALL"'
    assert computer(curl=f"#!/bin/sh\necho '{getting}' > \"$3\"") == ("", python(13))


def test_a_python_too_new_for_the_libraries_gives_way(computer):
    installing = "! grep -q '15 -ge' .venv/bin/python || ! echo No matching distribution"
    assert computer(installing, python3=python(15), uv=UV) == ("", python(13))


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("Retrying; No matching distribution", "internet connection"),
        ("No matching distribution", "no version for this computer"),
        ("No space left on device", "disk is full"),
        ("Something else", "could not be installed"),
    ],
)
def test_a_failure_is_one_line_and_leaves_no_environment(computer, printed, cause):
    said, made = computer(f"echo '{printed}'; false", python3=python(11))
    assert (cause in said, said.count("\n"), made) == (True, 1, False)
    assert printed in (computer.folder / "install.log").read_text()


def test_with_no_way_to_a_python_it_says_what_to_install(computer):
    said, made = computer(python3=python(8))
    assert ("Install Python" in said, made) == (True, False)


def test_a_failure_keeps_an_environment_that_was_there(computer):
    computer(python3=python(11))
    said, made = computer("false")
    assert ("not installed" in said, made) == (True, python(11))
