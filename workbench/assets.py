"""Where the files that ship with the workbench are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def asset(name: str) -> Path:
    """Return the path of `resources/…`, `sample_data/…` or `docs/…`, installed or in a checkout."""
    bundled = _PACKAGE / "bundled"
    return (bundled if bundled.is_dir() else _PACKAGE.parent) / name
