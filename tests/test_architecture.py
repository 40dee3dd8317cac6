"""The page on the architecture cites only what exists, and its map leaves out no folder."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
PROSE = re.sub(r"(?ms)^ *```.*?^ *```", "", PAGE)
CITED = sorted(set(re.findall(r"`([^`]+)`", PROSE)))
MODULES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "workbench").rglob("*.py")}
PATHS = [
    path.as_posix() + "/" * path.is_dir()
    for top in ROOT.iterdir()
    if not top.name.startswith(".")
    for path in (top, *top.rglob("*"))
]


def is_path(cited):
    return re.fullmatch(r"[\w/.-]+(/|\.py|\.md|\.toml)", cited)


def defines(source, name):
    return re.search(rf"(?m)^\s*((def|class) {name}\b|(self\.)?{name}(: | = ))", source)


def exists(name):
    """`a.b` is defined by the module or class `a`. A bare name is defined or quoted anywhere."""
    owner, _, member = name.rpartition(".")
    if not owner:
        quoted = re.compile(rf"[\"']{name}[\"']|(TABLE|VIEW)( IF NOT EXISTS)? {name}\b")
        return any(defines(source, name) or quoted.search(source) for source in MODULES.values())
    return any(
        defines(source, member) and (path.stem == owner or defines(source, owner))
        for path, source in MODULES.items()
    )


def test_every_path_exists():
    cited = list(filter(is_path, CITED))
    assert len(cited) > 50
    assert [each for each in cited if not any(p.endswith(f"/{each}") for p in PATHS)] == []


def test_every_name_exists():
    found = (re.fullmatch(r"@?(\w+(?:\.\w+)?)(?:\(.*\))?", c) for c in CITED if not is_path(c))
    names = {match[1] for match in found if match} - {"ValueError", "NUMBA_CACHE_DIR"}
    assert len(names) > 30
    assert sorted(name for name in names if not exists(name)) == []


@pytest.mark.parametrize("name", ["Model.fly", "journal.parse", "NoSuchClass"])
def test_an_invented_name_is_noticed(name):
    assert not exists(name)


def test_every_link_leads_to_a_page():
    pages = re.findall(r"\]\(([\w-]+\.md)", PAGE)
    assert pages and [page for page in pages if not (ROOT / "docs" / page).exists()] == []


def test_the_map_has_every_layer_and_its_folders():
    package = ROOT / "workbench"
    rows = {row.split("`")[1]: row for row in reversed(PAGE.splitlines()) if row.startswith("| `")}
    for pattern in ("*/__init__.py", "*/*/__init__.py"):
        for folder in (path.parent for path in package.glob(pattern)):
            layer = folder.relative_to(package).parts[0]
            assert f"`{folder.name}/`" in rows[f"{layer}/"], folder


def test_no_two_classes_share_a_name():
    names = Counter(
        n for source in MODULES.values() for n in re.findall(r"(?m)^class (\w+)", source)
    )
    assert [name for name, count in names.items() if count > 1] == []
