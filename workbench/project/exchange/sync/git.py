"""What a git repository knows of its merges. It is only ever read."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# No setting of a repository may start a program or reach the network.
_COMMAND = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_PATIENCE_SECONDS = 60
_MOST_MERGES = 20


class GitMerge(NamedTuple):
    """The revisions of a merge: the one from which both sides began, and the two sides."""

    base: str
    left: str
    right: str


#: Where git keeps the three versions of a file in which it has left conflict markers.
INDEX = GitMerge(":1", ":2", ":3")


class Repository:
    """The git repository that holds a folder.

    If there is none, or git is not installed, every question is answered with nothing.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        places = (self._folder, *self._folder.parents)
        self._exists = any(os.path.lexists(place / ".git") for place in places)

    def file(self, revision: str, name: str) -> bytes | None:
        return self._run("cat-file", "blob", f"{revision}:./{name}")

    def commit(self, revision: str) -> str | None:
        return self._word("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")

    def merges(self, since: str | None) -> Iterator[GitMerge]:
        """Yield the merge that is under way, and those finished after the commit `since`."""
        if not (head := self.commit("HEAD")):
            return
        if other := self.commit("MERGE_HEAD"):
            yield from self._merge_of(head, other)
        for name in ("REBASE_HEAD", "CHERRY_PICK_HEAD", "refs/stash"):
            if picked := self.commit(name):
                yield GitMerge(f"{picked}^", head, picked)
        if since == head:
            return
        known = [f"^{since}"] if since and self.commit(since) else []
        most = _MOST_MERGES if known else 1
        listed = self._word("rev-list", "--merges", "--parents", f"-{most}", head, *known) or ""
        for line in listed.splitlines():
            _, first, second, *_ = line.split()
            yield from self._merge_of(first, second)
        yield from self._rebase(head)

    def _merge_of(self, left: str, right: str) -> Iterator[GitMerge]:
        if base := self._word("merge-base", left, right):
            yield GitMerge(base, left, right)

    def _rebase(self, head: str) -> Iterator[GitMerge]:
        """Find the two sides of the rebase that has just finished, if one has.

        A rebase leaves no merge commit. But ORIG_HEAD is the branch as it was, and the other side
        lies as many commits below HEAD as that branch had of its own.
        """
        before = self.commit("ORIG_HEAD")
        base = self._word("merge-base", before, head) if before else None
        if before and base and base != before:
            count = self._word("rev-list", "--count", f"{base}..{before}")
            yield GitMerge(base, f"{head}~{count}", before)

    def _word(self, *arguments: str) -> str | None:
        return (self._run(*arguments) or b"").decode(errors="replace").strip() or None

    def _run(self, *arguments: str) -> bytes | None:
        if not self._exists:
            return None
        try:
            done = subprocess.run(
                [*_COMMAND, *arguments],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE_SECONDS,
                # On Windows each call would otherwise flash a console.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if done.returncode else done.stdout
