"""Installing never touches the environment that runs the tests, and never goes online."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.extras import torch_builds
from workbench.progress import Cancelled, Progress

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fake installer is a script")


def test_the_extras_are_those_of_the_package():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for name, wanted in extras.EXTRAS.items():
        assert list(wanted.values()) == declared["optional-dependencies"][name]


def make_wheel(folder, name, version, requires=""):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"version = {version!r}")
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += f"Requires-Dist: {requires}\n" if requires else ""
        wheel.writestr(f"{info}/METADATA", metadata)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


class Environment:
    """A Python with the real pip, which finds only the small wheels that are made here."""

    def __init__(self, folder):
        self.folder, self.prefix = folder, folder / "an env"
        venv.create(self.prefix, symlinks=True)
        (self.packages,) = self.prefix.glob("lib/*/site-packages")
        for name in ("pip", "platformdirs", "webencodings"):
            for part in Path(pytest.importorskip(name).__file__).parents[1].glob(f"{name}*"):
                (self.packages / part.name).symlink_to(part)
        make_wheel(folder, "torch", "9.0+cpu")
        make_wheel(folder, "transformers", "9.0")
        make_wheel(folder, "huggingface_hub", "9.0")

    def run(self, script):
        offline = {
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.folder,
            "PIP_CONFIG_FILE": os.devnull,
        }
        settings = offline | {"HOME": self.folder, "PATH": self.folder}
        command = [self.prefix / "bin/python", "-c", script]
        return subprocess.check_output(command, env=settings, cwd=ROOT, text=True).strip()


INSTALL = """
from workbench import extras, errors, progress
assert not extras.is_installed("encoder")
try:
    extras.install("encoder", progress.Progress())
    import torch, transformers
    print(torch.version, transformers.__file__)
except errors.WorkbenchError as error:
    print(error)
"""


def test_pip_installs_into_the_running_environment_which_can_import_at_once(tmp_path):
    python = Environment(tmp_path)
    assert python.run(INSTALL) == f"9.0+cpu {python.packages / 'transformers.py'}"


class Bundled(Environment):
    """Like the desktop bundle, this has a program `workbench`, and its libraries in sys.prefix."""

    def __init__(self, folder):
        super().__init__(folder)
        (self.prefix / "bin/workbench").symlink_to("python")
        (self.packages / "bundled.pth").write_text(str(self.prefix))
        self.added = folder / ".local/share/treebank-workbench/libraries"
        self.carry_numpy("1.0")

    def carry_numpy(self, version):
        for old in self.prefix.glob("numpy-*"):
            shutil.rmtree(old)
        make_wheel(self.folder, "numpy", version)
        with zipfile.ZipFile(self.folder / f"numpy-{version}-py3-none-any.whl") as wheel:
            wheel.extractall(self.prefix)

    def run(self, script):
        start = "import sys; sys.frozen = True; from workbench import extras"
        return super().run(f"{start}; extras.bundle.use_libraries()\n{script}")


def test_the_bundle_adds_what_fits_its_own_libraries_and_again_when_they_change(tmp_path):
    bundled = Bundled(tmp_path)
    make_wheel(tmp_path, "numpy", "2.0")
    make_wheel(tmp_path, "transformers", "9.1", requires="numpy>=1")
    make_wheel(tmp_path, "transformers", "9.2", requires="numpy>=2")
    own = set(bundled.prefix.rglob("*.py"))
    assert bundled.run(INSTALL).startswith(f"9.0+cpu {bundled.added}")
    assert bundled.run("import transformers as t, numpy; print(t.version, numpy.version)") == (
        "9.1 1.0"
    )
    assert set(bundled.prefix.rglob("*.py")) == own and not any(bundled.added.rglob("numpy*"))

    bundled.carry_numpy("2.0")
    bundled.run(INSTALL)
    assert bundled.run("import transformers; print(transformers.version)") == "9.2"
    assert len(list(bundled.added.iterdir())) == 1


def test_a_failure_in_the_bundle_leaves_nothing(tmp_path):
    bundled = Bundled(tmp_path)
    make_wheel(tmp_path, "numpy", "2.0")
    make_wheel(tmp_path, "transformers", "9.0", requires="numpy>=2")
    assert "No version was found" in bundled.run(INSTALL)
    assert list(bundled.added.iterdir()) == []


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """`installer(script)` stands in for pip and uv. It returns a file that lists their calls."""
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setitem(extras.EXTRAS, "encoder", {"torch": "torch>=2", "fetched": "fetched"})
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(torch_builds, "can_use_cuda", torch_builds.can_use_cuda.__wrapped__)

    def write(script, cards="No devices were found"):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{cards}'")
        (tmp_path / "nvidia-smi").chmod(0o755)
        for name in ("python", "uv", "workbench"):
            head = f'#!/bin/sh\ncd "{tmp_path}"\necho {name} "$@" >> calls\n'
            (tmp_path / name).write_text(head + script)
            (tmp_path / name).chmod(0o755)
        return tmp_path / "calls"

    return write


def calls_of(calls):
    with pytest.raises(WorkbenchError, match="Start the workbench again"):
        extras.install("encoder", Progress())
    return calls.read_text().splitlines()


@pytest.mark.parametrize(
    "cards",
    [
        "No devices were found",
        "6.1, 580.95.05",
        "8.6, 550.163.01",
        'Field "compute_cap" is unknown',
    ],
)
def test_without_a_gpu_that_cuda_supports_torch_comes_from_the_cpu_index_alone(installer, cards):
    first, second = calls_of(installer("", cards))
    assert "pip download torch>=2 --no-deps --index-url https://download.pytorch.org/" in first
    assert second.startswith("python -m pip install torch>=2 fetched")
    assert f"run: {sys.executable} -m pip install 'torch>=2'" in extras.advice("encoder")
    assert extras.advice("encoder").endswith("/whl/cpu")


def test_with_a_gpu_torch_is_the_usual_build(installer):
    (call,) = calls_of(installer("", cards="6.1, 580.95.05\n12.0, 580.95.05"))
    assert "cpu" not in call and extras.download_size() > 1e9


def test_an_environment_that_uv_made_is_left_to_uv(installer, tmp_path):
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\nuv = 0.9.0\n")
    wanted = f"uv pip install --python {sys.executable} torch>=2 fetched --torch-backend cpu"
    assert calls_of(installer("")) == [wanted]


@pytest.fixture
def in_bundle(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)


def test_the_bundle_advises_no_command_and_cannot_add_dask(in_bundle):
    assert str(extras.destination()) in extras.advice("encoder")
    assert "bundle cannot" in extras.advice("cluster")


def test_the_bundles_window_runs_modules_with_the_program_that_has_streams(in_bundle, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/apps/Treebank Workbench.exe")
    assert extras.python_command("a.b", "c") == ["/apps/workbench.exe", "-m", "a.b", "c"]


def test_the_bundle_says_so_if_it_may_not_write(installer, in_bundle, tmp_path):
    calls = installer("")
    (tmp_path / "data").write_text("a file where the folder should be")
    with pytest.raises(WorkbenchError, match="libraries: cannot be written"):
        extras.install("encoder", Progress())
    assert not calls.exists()


@pytest.mark.parametrize(
    ("system", "machine", "version", "said"),
    [
        (
            "darwin",
            "arm64",
            "13.6.1",
            "needs macOS 14 (Sonoma) or later, and this Mac has macOS 13",
        ),
        ("darwin", "x86_64", "15.1", "Intel Macs"),
        ("darwin", "arm64", "14.0", ""),
        ("darwin", "arm64", "26.1", ""),
        ("win32", "win-arm64", "", "Windows on Arm"),
        ("win32", "win32", "", "64-bit"),
        ("win32", "win-amd64", "", ""),
        ("linux", "armv7l", "2.36", "armv7l"),
        ("linux", "x86_64", "2.17", "glibc 2.28"),
        ("linux", "aarch64", "2.28", ""),
    ],
)
def test_a_computer_without_a_pytorch_is_told_beforehand(
    installer, monkeypatch, system, machine, version, said
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(sysconfig, "get_platform", lambda: machine)
        patch.setattr(platform, "mac_ver", lambda: (version,))
        patch.setattr(platform, "libc_ver", lambda: ("glibc", version))
        reason, for_dask = extras.obstacle(), extras.obstacle("cluster")
    assert said in reason and bool(said) == bool(reason) and not for_dask


@pytest.mark.parametrize(
    ("printed", "said"),
    [
        ("WARNING: Retrying (Retry(total=4))\nERROR: No matching distribution", "connection"),
        ("ERROR: No matching distribution found for torch", "No version was found"),
        ("ERROR: OSError: [Errno 28] No space left on device", "disk is full"),
        ("error: externally-managed-environment", "may not change"),
        ("ERROR: Exception:\nTraceback\nKeyError: 7", "KeyError: 7"),
        ("Something new", "Something new"),
    ],
)
def test_failures_are_plain(installer, printed, said):
    installer(f"echo '{printed}'; exit 1")
    with pytest.raises(WorkbenchError, match=said):
        extras.install("encoder", Progress())


def cancel_at(word):
    steps = []

    def report(done, message):
        steps.append((done, message))
        if word in message and done:
            progress.cancel()

    progress = Progress(report)
    return progress, steps


def test_cancelling_stops_a_download(installer, tmp_path):
    installer(
        "echo $$ > pid; echo '  Downloading torch-9-any.whl.metadata (30 kB)'\n"
        "echo 'Downloading https://example.org/cpu/torch-9%2Bcpu-any.whl (200.0 MB)'\n"
        "echo 'Progress 125000000 of 200000000'; exec sleep 600"
    )
    progress, steps = cancel_at("torch")
    with pytest.raises(Cancelled):
        extras.install("encoder", progress)
    assert steps[-1] == (0.425, "Downloading torch (200 MB)")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_cancelling_never_leaves_a_library_half_unpacked(installer, tmp_path, monkeypatch):
    monkeypatch.setitem(extras.EXTRAS, "encoder", {"fetched": "fetched"})
    installer("echo Installing collected packages: fetched; sleep 0.5; touch site/fetched.py")
    with pytest.raises(Cancelled):
        extras.install("encoder", cancel_at("Unpacking")[0])
    assert extras.is_installed("encoder")


def test_cancelling_in_the_bundle_stops_even_unpacking_and_leaves_nothing(installer, in_bundle):
    installer(
        'until [ "$1" = --prefix ]; do shift; done; mkdir "$2"; touch "$2/half" "$TMPDIR/wheel"\n'
        "echo Installing collected packages: fetched; exec sleep 600",
        cards="8.6, 580.95.05",
    )
    with pytest.raises(Cancelled):
        extras.install("encoder", cancel_at("Unpacking")[0])
    assert list(extras.destination().iterdir()) == []
