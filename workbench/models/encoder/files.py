"""Finding and downloading a pretrained encoder. Only `download_size` and `download` go online."""

import enum
import fnmatch
import importlib.util
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
DEFAULT_SIZE = "1.1 GB"
HOW_TO_INSTALL = (
    "The encoder needs an optional part of the workbench, which is not installed. In the "
    'workbench\'s folder, run  pip install ".[encoder]"  and start it again.'
)

# Data only: never the pickled weights or the Python files that a model's page may also hold.
_WEIGHTS = "model*.safetensors"
_WANTED = (
    "config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt",
    "model.safetensors.index.json", _WEIGHTS,
)  # fmt: skip


class Readiness(enum.Enum):
    NOT_INSTALLED = enum.auto()
    MISSING = enum.auto()
    READY = enum.auto()


def readiness(name: str = DEFAULT_ENCODER) -> Readiness:
    try:
        locate(name)
    except WorkbenchError:
        return Readiness.MISSING if _is_installed() else Readiness.NOT_INSTALLED
    return Readiness.READY


def _is_installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


def _require_installed() -> None:
    if not _is_installed():
        raise WorkbenchError(HOW_TO_INSTALL)


def locate(name: str) -> Path:
    """The folder of an encoder, given as a folder or as the name of a downloaded one."""
    _require_installed()
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not _is_whole(folder):
            raise WorkbenchError(
                f"{name}: an encoder's folder needs config.json, a tokenizer and "
                "model.safetensors. Other weight files can run code, so they are not read."
            )
        return folder
    from huggingface_hub import try_to_load_from_cache

    _check_name(name)
    config = try_to_load_from_cache(name, "config.json")
    if isinstance(config, str) and _is_whole(Path(config).parent):
        return Path(config).parent
    raise WorkbenchError(
        f"The encoder {name} is not on this computer. Download it in the Parsers panel, or run: "
        f"workbench encoder download {name}"
    )


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(_WEIGHTS))


def download_size(name: str) -> int:
    """The bytes still to be downloaded, as the model hub gives them."""
    return sum(file.file_size for file in _missing_files(name))


def download(name: str, progress: Progress) -> Path:
    files = _missing_files(name)
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    total, done = max(1, sum(file.file_size for file in files)), 0

    class Bar(tqdm):
        """The hub reports to a progress bar; this one passes the count on and draws nothing."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            fetched = min(done + self.n, total)
            progress.step(fetched / total, f"Downloaded {sized(fetched)} of {sized(total)}")

    for file in files:
        progress.check()
        with _hub_errors(name):
            hf_hub_download(name, file.filename, tqdm_class=Bar)
        done += file.file_size
    return locate(name)


def sized(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def _missing_files(name: str) -> list[Any]:
    _require_installed()
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Silent(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, file=io.StringIO())

    _check_name(name)
    with _hub_errors(name):
        files = snapshot_download(name, allow_patterns=_WANTED, dry_run=True, tqdm_class=Silent)
    if not any(fnmatch.fnmatch(file.filename, _WEIGHTS) for file in files):
        raise WorkbenchError(
            f"{name} has no safetensors weights. Other kinds can run code, so they are not used."
        )
    return [file for file in files if file.will_download]


def _is_whole(folder: Path) -> bool:
    has_words = (folder / "tokenizer.json").is_file() or any(folder.glob("vocab.*"))
    return has_words and (folder / "config.json").is_file() and bool(weight_files(folder))


def _check_name(name: str) -> None:
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
    except ValueError:
        raise WorkbenchError(
            f"The encoder {name!r} is neither a folder nor a model name such as {DEFAULT_ENCODER}."
        ) from None


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Cancelled:
        raise
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        cause = str(error).strip().partition("\n")[0]
        raise WorkbenchError(
            f"{name} could not be downloaded. Check its name, the internet connection and the "
            f"free disk space. ({cause})"
        ) from error
