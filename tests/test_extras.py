"""Installing never touches the environment that runs the tests, and never goes online."""

import os
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fake installer is a script")


def test_the_extras_are_those_of_the_package():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for name, wanted in extras.EXTRAS.items():
        assert list(wanted.values()) == declared["optional-dependencies"][name]


def make_wheel(folder, name, version):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"version = {version!r}")
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{info}/METADATA", metadata)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


def test_pip_installs_into_the_running_environment_which_can_import_at_once(tmp_path):
    pip = pytest.importorskip("pip")
    venv.create(tmp_path / "an env", symlinks=True)
    (packages,) = (tmp_path / "an env").glob("lib/*/site-packages")
    for part in Path(pip.__file__).parents[1].glob("pip*"):
        (packages / part.name).symlink_to(part)
    make_wheel(tmp_path, "torch", "9.0+cpu")
    make_wheel(tmp_path, "transformers", "9.0")
    make_wheel(tmp_path, "huggingface_hub", "9.0")
    script = """if True:
        from workbench import extras, progress
        assert not extras.is_installed("encoder")
        extras.install("encoder", progress.Progress())
        import torch, transformers
        print(torch.version, transformers.__file__)"""
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path), "PIP_CONFIG_FILE": os.devnull}
    printed = subprocess.check_output(
        [tmp_path / "an env/bin/python", "-c", script], env=offline, cwd=ROOT, text=True
    )
    assert printed.strip() == f"9.0+cpu {packages / 'transformers.py'}"


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """`installer(script)` stands in for pip and uv. It returns a file that lists their calls."""
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setitem(extras.EXTRAS, "encoder", {"torch": "torch>=2", "fetched": "fetched"})
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(extras, "_has_gpu", lambda: False)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def write(script):
        for name in ("python", "uv"):
            head = f'#!/bin/sh\ncd "{tmp_path}"\necho {name} "$@" >> calls\n'
            (tmp_path / name).write_text(head + script)
            (tmp_path / name).chmod(0o755)
        return tmp_path / "calls"

    return write


def calls_of(calls):
    with pytest.raises(WorkbenchError, match="Start the workbench again"):
        extras.install("encoder", Progress())
    return calls.read_text().splitlines()


def test_without_a_gpu_torch_comes_from_the_cpu_index_alone(installer):
    first, second = calls_of(installer(""))
    assert "pip download torch>=2 --no-deps --index-url https://download.pytorch.org/" in first
    assert second.startswith("python -m pip install torch>=2 fetched")
    assert f"run: {sys.executable} -m pip install 'torch>=2'" in extras.advice("encoder")
    assert extras.advice("encoder").endswith("/whl/cpu")


def test_with_a_gpu_torch_is_the_usual_build(installer, monkeypatch):
    monkeypatch.setattr(extras, "_has_gpu", lambda: True)
    (call,) = calls_of(installer(""))
    assert "cpu" not in call and extras.download_size() > 1e9


def test_an_environment_that_uv_made_is_left_to_uv(installer, tmp_path):
    (tmp_path / "pyvenv.cfg").write_text("home = /usr/bin\nuv = 0.9.0\n")
    wanted = f"uv pip install --python {sys.executable} torch>=2 fetched --torch-backend cpu"
    assert calls_of(installer("")) == [wanted]


def test_the_bundle_says_that_it_cannot(installer, monkeypatch):
    calls = installer("")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(WorkbenchError, match="bundle cannot"):
        extras.install("encoder", Progress())
    assert not calls.exists() and "pip" not in extras.advice("encoder")


@pytest.mark.parametrize(
    ("printed", "said"),
    [
        ("WARNING: Retrying (Retry(total=4))\nERROR: No matching distribution", "connection"),
        ("ERROR: No matching distribution found for torch", "No version was found"),
        ("ERROR: OSError: [Errno 28] No space left on device", "disk is full"),
        ("error: externally-managed-environment", "may not change"),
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
