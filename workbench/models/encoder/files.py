"""Finding and downloading a pretrained encoder. Nothing goes online unless the user asks."""

import enum
import fnmatch
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress
from workbench.wording import sized

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
_DEFAULT_BYTES = 1_125_000_000
NOT_INSTALLED = "The encoder needs PyTorch and transformers, which are not installed."
_WAYS_TO_INSTALL = "Choose Best in the Parsers panel, or run `workbench encoder install`. "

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
        return Readiness.MISSING if extras.is_installed("encoder") else Readiness.NOT_INSTALLED
    return Readiness.READY


def _require_installed() -> None:
    if not extras.is_installed("encoder"):
        ways = "" if extras.obstacle() else _WAYS_TO_INSTALL
        raise WorkbenchError(f"{NOT_INSTALLED} {ways}{extras.advice('encoder')}")


def usual_size(state: Readiness) -> int:
    """Roughly the bytes that the default encoder still needs, without going online."""
    libraries = extras.download_size() if state is Readiness.NOT_INSTALLED else 0
    return 0 if state is Readiness.READY else libraries + _DEFAULT_BYTES


def offer(name: str) -> str:
    """What `fetch` would do, for the user to agree to."""
    if extras.is_installed("encoder"):
        steps = f"This downloads {name} ({sized(download_size(name))}) from huggingface.co."
    elif extras.obstacle():
        raise WorkbenchError(f"{NOT_INSTALLED} {extras.obstacle()}")
    else:
        libraries = f"PyTorch and transformers (about {sized(extras.download_size())})"
        size = f" ({sized(_DEFAULT_BYTES)})" * (name == DEFAULT_ENCODER)
        steps = f"This installs {libraries} into {sys.prefix}"
        if not Path(name).expanduser().is_dir():
            steps += f", then downloads {name}{size} from huggingface.co"
        steps += "."
    return f"{steps} None of your text is sent."


def fetch(name: str, progress: Progress) -> Path:
    """Install the extra and download the encoder, or whichever of the two is missing."""
    share = 1 - _DEFAULT_BYTES / usual_size(Readiness.NOT_INSTALLED)
    share *= not extras.is_installed("encoder")
    extras.install("encoder", progress.part(0, share))
    if Path(name).expanduser().is_dir() or readiness(name) is Readiness.READY:
        return locate(name)
    return download(name, progress.part(share, 1))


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
