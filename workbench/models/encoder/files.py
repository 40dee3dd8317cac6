"""Finding and downloading a pretrained encoder. Nothing goes online unless the user asks."""

import enum
import threading
from pathlib import Path

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.models.encoder import hub
from workbench.progress import Progress
from workbench.wording import sized

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
_DEFAULT_BYTES = 1_125_000_000
NOT_INSTALLED = "The encoder needs PyTorch and transformers, which are not installed."
_WAYS_TO_INSTALL = "Choose Best in the Parsers panel, or run `workbench encoder install`. "
_FETCHING = threading.Lock()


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


def require_installed() -> None:
    if not extras.is_installed("encoder"):
        ways = "" if extras.obstacle() else _WAYS_TO_INSTALL
        raise WorkbenchError(f"{NOT_INSTALLED} {ways}{extras.advice('encoder')}")


def usual_size(state: Readiness) -> int:
    """Roughly the bytes that the default encoder still needs, without going online."""
    if state is Readiness.READY:
        return 0
    if state is Readiness.NOT_INSTALLED:
        return extras.download_size() + _DEFAULT_BYTES
    return _DEFAULT_BYTES


def offer(name: str) -> str:
    """What `fetch` would do, for the user to agree to."""
    if extras.is_installed("encoder"):
        steps = f"This downloads {name} ({sized(download_size(name))}) from huggingface.co."
    elif extras.obstacle():
        raise WorkbenchError(f"{NOT_INSTALLED} {extras.obstacle()}")
    else:
        libraries = f"PyTorch and transformers (about {sized(extras.download_size())})"
        size = f" ({sized(_DEFAULT_BYTES)})" if name == DEFAULT_ENCODER else ""
        steps = f"This installs {libraries} into {extras.destination()}"
        if not Path(name).expanduser().is_dir():
            steps += f", then downloads {name}{size} from huggingface.co"
        steps += "."
    return f"{steps} None of your text is sent."


def fetch(name: str, progress: Progress) -> Path:
    """Install the extra and download the encoder, or whichever of the two is missing."""
    # A new project's download and the Parsers panel's would write to the same files.
    with progress.holding(_FETCHING):
        return _fetch(name, progress)


def _fetch(name: str, progress: Progress) -> Path:
    # Installing gets this share of the progress bar.
    share = 0.0
    if not extras.is_installed("encoder"):
        share = 1 - _DEFAULT_BYTES / usual_size(Readiness.NOT_INSTALLED)
    extras.install("encoder", progress.part(0, share))
    if Path(name).expanduser().is_dir() or readiness(name) is Readiness.READY:
        return locate(name)
    return download(name, progress.part(share, 1))


def locate(name: str) -> Path:
    """The folder of an encoder, given as a folder or as the name of a downloaded one."""
    return versions(name)[0]


def versions(name: str) -> list[Path]:
    """The folder of each version of an encoder that is on this computer, the latest first."""
    require_installed()
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not _is_whole(folder):
            raise WorkbenchError(
                f"{name}: an encoder's folder needs config.json, a tokenizer and "
                "model.safetensors. Other weight files can run code, so they are not read."
            )
        return [folder]
    _check_name(name)
    if whole := list(filter(_is_whole, hub.snapshots(name))):
        return whole
    raise WorkbenchError(
        f"The encoder {name} is not on this computer. Download it in the Parsers panel, or run: "
        f"workbench encoder download {name}"
    )


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(hub.WEIGHTS))


def download_size(name: str) -> int:
    """The bytes of the files that are not here yet, as the model hub gives them."""
    _check_name(name)
    return hub.missing_bytes(name)


def download(name: str, progress: Progress) -> Path:
    _check_name(name)
    hub.download(name, progress)
    return locate(name)


def _is_whole(folder: Path) -> bool:
    has_words = (folder / "tokenizer.json").is_file() or any(folder.glob("vocab.*"))
    return has_words and (folder / hub.CONFIG).is_file() and bool(weight_files(folder))


def _check_name(name: str) -> None:
    require_installed()
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
    except ValueError:
        raise WorkbenchError(
            f"The encoder {name!r} is neither a folder nor a model name such as {DEFAULT_ENCODER}."
        ) from None
