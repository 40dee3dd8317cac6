"""The Hugging Face hub, and its cache on this computer, which keeps a folder for each commit."""

import fnmatch
import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress
from workbench.wording import sized

CONFIG, WEIGHTS = "config.json", "model*.safetensors"
#: Only data is fetched, never the pickled weights or Python files that a model may also have.
_WANTED = (
    CONFIG,
    "tokenizer*.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
    "model.safetensors.index.json",
    WEIGHTS,
)
_SHA256 = re.compile("[0-9a-f]{64}")


def snapshots(name: str) -> list[Path]:
    """The folders of the commits whose download was finished, the latest first."""
    configs = _storage(name).glob(f"snapshots/*/{CONFIG}")
    return [file.parent for file in sorted(configs, key=lambda file: -file.lstat().st_mtime_ns)]


def missing_bytes(name: str) -> int:
    return _missing_bytes(_listing(name))


def download(name: str, progress: Progress) -> None:
    """Fetch the present commit, and keep to it even if another is made meanwhile."""
    from huggingface_hub import hf_hub_download

    files = _listing(name)
    total, done = max(1, _missing_bytes(files)), 0

    class Bar(_silent_bar()):  # type: ignore[misc]
        """The hub reports to a progress bar; this one passes the count on and draws nothing."""

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            fetched = min(done + self.n, total)
            progress.step(fetched / total, f"Downloaded {sized(fetched)} of {sized(total)}")

    # The configuration comes last, so that a folder which has it is whole.
    for file in sorted(files, key=lambda file: (file.filename == CONFIG, file.file_size)):
        progress.check()
        with _hub_errors(name):
            blob = _resume(name, file, Bar) if file.will_download else None
            # A file that is here from another commit must still be linked into this one.
            path = hf_hub_download(name, file.filename, revision=file.commit_hash, tqdm_class=Bar)
            if blob and not Path(path).is_symlink():
                blob.unlink(missing_ok=True)  # Without links, the hub has made a copy.
        if file.will_download:
            done += file.file_size


def _resume(name: str, file: Any, bar: type) -> Path | None:
    """Put a large file in the cache, going on from where an earlier attempt stopped.

    The hub's own download would start again, and would not check the digest.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers

    url = hf_hub_url(name, file.filename, revision=file.commit_hash)
    digest = get_hf_file_metadata(url).etag or ""
    if not _SHA256.fullmatch(digest):
        return None
    part = _storage(name) / "blobs" / f"{digest}.part"
    part.parent.mkdir(parents=True, exist_ok=True)
    with part.open("ab+") as stream:
        if stream.tell() < file.file_size:
            http_get(
                url,
                stream,
                resume_size=stream.tell(),
                expected_size=file.file_size,
                headers=build_hf_headers(),
                tqdm_class=bar,
            )
        stream.seek(0)
        sound = hashlib.file_digest(stream, "sha256").hexdigest() == digest
    if not sound:
        part.unlink()
        raise WorkbenchError(f"{name}: {file.filename} arrived damaged. Download it again.")
    return part.replace(part.with_name(digest))


def _listing(name: str) -> list[Any]:
    from huggingface_hub import snapshot_download

    with _hub_errors(name):
        bar = _silent_bar()
        files = snapshot_download(name, allow_patterns=_WANTED, dry_run=True, tqdm_class=bar)
    if not any(fnmatch.fnmatch(file.filename, WEIGHTS) for file in files):
        raise WorkbenchError(
            f"{name} has no safetensors weights. Other kinds can run code, so they are not used."
        )
    return files


def _silent_bar() -> type:
    from tqdm import tqdm

    class Silent(tqdm):
        monitor_interval = 0  # tqdm's monitoring thread fails if a bar is made while it runs.

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, initial=options.get("initial", 0), file=io.StringIO())

    return Silent


def _missing_bytes(files: list[Any]) -> int:
    return sum(file.file_size for file in files if file.will_download)


def _storage(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (Cancelled, WorkbenchError):
        raise
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        cause = str(error).strip().partition("\n")[0]
        raise WorkbenchError(
            f"{name} could not be downloaded. Check its name, the internet connection and the "
            f"free disk space, and try again: what has arrived is kept. ({cause})"
        ) from error
