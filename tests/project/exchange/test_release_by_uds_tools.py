"""Our verdict on a release, against that of UD's own `check_files.pl`.

Set UD_TOOLS to a clone of github.com/UniversalDependencies/tools. A clone of UD's docs-automation
must lie beside it, and any treebanks that lie there too, such as UD_Turkish-PUD, are released anew
and updated. Perl needs JSON::Parse and YAML.
"""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tests.project.exchange.test_release import DESCRIBED, POSTS, UPDATE, tree
from workbench.progress import SILENT
from workbench.project.entry import Split
from workbench.project.exchange.release import sizes
from workbench.project.exchange.release.folder import Release, prepare, write
from workbench.project.exchange.sync.syncing import sync

TOOLS = Path(os.environ.get("UD_TOOLS", "")).resolve()
TREEBANKS = sorted(TOOLS.parent.glob("UD_*-*")) if "UD_TOOLS" in os.environ else []
pytestmark = pytest.mark.skipif(
    "UD_TOOLS" not in os.environ, reason="UD_TOOLS does not name a clone of UD's tools"
)


@pytest.fixture
def root(tmp_path):
    """A folder laid out as UD's server is."""
    root = tmp_path / "ud"
    (root / "tools").mkdir(parents=True)
    for name in ("check_files.pl", "udlib.pm"):
        shutil.copy(TOOLS / name, root / "tools")
    (root / "docs-automation").symlink_to(TOOLS.parent / "docs-automation")
    return root


def refusals(folder):
    """All but that of the language's page, which is on UD's website and no part of a release."""
    command = ["perl", "tools/check_files.pl", folder.name]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, encoding="utf-8")
    assert re.search(r"\*\*\* (PASSED|FAILED)", done.stdout), done.stderr
    return re.findall(r"(?m)^\[L0 Repo (?!lang-spec-doc).*", done.stdout)


def is_accepted(project, release, folder):
    """Write the release, and give the verdict on its files, on which UD must agree."""
    prepared = prepare(project, release, folder, SILENT)
    write(project, prepared)
    assert bool(refusals(folder)) == bool(prepared.gaps), (refusals(folder), prepared.gaps)
    return not prepared.gaps


@pytest.mark.parametrize(
    ("name", "train", "dev", "test", "accepted"),
    [
        ("Posts", 19, 0, 0, False),
        ("Posts", 30, 0, 0, True),
        ("Posts", 30, 5, 0, True),
        ("Posts", 140, 5, 5, True),
        ("Posts", 0, 0, 210, False),
        ("PUD", 0, 0, 310, True),
        ("Posts", 189, 21, 100, True),
        ("Posts", 190, 20, 100, False),
    ],
)
def test_sizes(project, bring, root, name, train, dev, test, accepted):
    numbers = iter(range(1000))
    for split, count in zip(sizes.SETS, (train, dev, test), strict=True):
        if count:
            bring([tree(next(numbers), 100) for _ in range(count)], split, f"{split}.conllu")
    since = {"Data available since": "UD v2.1"} if name == "PUD" else {}
    release = Release("en", name, metadata=DESCRIBED | since)
    folder = root / release.folder_name
    assert is_accepted(project, release, folder) == accepted
    if not accepted and train + test > 20:
        assert is_accepted(project, replace(release, update=True, resplit=True), folder)


def replacing(name, old, new):
    return lambda folder: (folder / name).write_bytes(
        (folder / name).read_bytes().replace(old, new)
    )


def summary_of(length):
    return replacing("README.md", DESCRIBED["Summary"].encode(), b"x" * length)


@pytest.mark.parametrize(
    ("spoil", "accepted"),
    [
        (replacing("README.md", b"\n", b"\r\n"), True),
        (replacing("LICENSE.txt", b"\n", b"\r"), True),
        (replacing("README.md", b"# Summary", b"\xef\xbb\xbf# Summary"), True),
        (replacing("CONTRIBUTING.md", b"Please", b"Do"), True),
        (replacing("README.md", b"# Changelog", b"# History"), True),
        (replacing("README.md", b"text: yes", b"text: Yes"), True),
        (replacing("README.md", b"SA 4.0", b"SA 3.0"), True),
        (replacing("README.md", b"SA 4.0", b"ND 4.0"), False),
        (replacing("README.md", b"Parallel: no", b"Parallel: cairo"), False),
        (replacing("README.md", b"</pre>", b"</pre>\nGenre: tweets"), False),
        (summary_of(36), False),
        (summary_of(37), True),
        (summary_of(497), True),
        (summary_of(498), False),
        (lambda folder: (folder / ".DS_Store").touch(), True),
        (lambda folder: (folder / "eval.log").touch(), False),
        (lambda folder: (folder / ".github").mkdir(), False),
        (lambda folder: (folder / "README.txt").touch(), False),
    ],
)
def test_files(project, bring, root, spoil, accepted):
    bring([tree(number) for number in range(20)], Split.TEST)
    folder = root / POSTS.folder_name
    assert is_accepted(project, POSTS, folder)
    spoil(folder)
    assert is_accepted(project, replace(UPDATE, metadata={}), folder) == accepted


def test_the_same_treebanks_are_exempt_from_the_sizes(root):
    history = (root / "docs-automation/valdan/releases.json").read_text(encoding="utf-8")
    treebanks = sorted(set(re.findall(r"UD_[\w-]+", history)))
    script = 'use udlib; print join("\\n", udlib::get_data_split_exception_res())'
    patterns = subprocess.check_output(["perl", "-I", TOOLS, "-e", script], text=True).split()
    for split, pattern in zip(sizes.SETS, patterns, strict=True):
        ours = [name for name in treebanks if split in sizes.SizeRules.of(name).exempt]
        assert ours == [name for name in treebanks if re.match(pattern, name)]


def test_every_language_has_uds_name(root):
    listed = (root / "docs-automation/codes_and_flags.yaml").read_text(encoding="utf-8")
    languages = re.findall(r"""(?m)^(\S[^\n:]*):\n(?:  .*\n)*?  lcode: ["']?(\w+)""", listed)
    assert len(languages) > 200
    for name, code in languages:
        assert Release(code, "X").folder_name == f"UD_{name.replace(' ', '_')}-X"


@pytest.mark.parametrize("source", TREEBANKS, ids=lambda path: path.name)
def test_real_treebanks(project, root, tmp_path, source):
    def trees(folder):
        return {path.name: path.read_bytes() for path in folder.glob("*.conllu")}

    work = shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns(".git"))
    sync(project, work)
    language = min(trees(source)).partition("_")[0]
    new = Release(language, source.name.partition("-")[2])
    update, folder = replace(new, update=True), root / source.name
    assert is_accepted(project, new, folder) and trees(folder) == trees(source)
    shutil.rmtree(folder)
    shutil.copytree(work, folder)
    assert is_accepted(project, update, folder) and trees(folder) == trees(source)
    write(project, prepare(project, update, work, SILENT))
    shutil.rmtree(folder)
    assert not refusals(shutil.copytree(work, folder)) and trees(folder) == trees(source)
