"""Finding the sentences that git merged without a conflict, and yet wrongly."""

from collections.abc import Iterator, Sequence

from workbench.project.exchange.sync import links, sides
from workbench.project.exchange.sync.files import Block, TreeFile
from workbench.project.exchange.sync.git import INDEX, Repository
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.sides import ThreeWay
from workbench.project.project import Project

#: This preference names commits. `seen` was checked out at the last sync that left no conflict, so
#: only later merges need a look. `saved` lists those that were checked out when the project last
#: wrote the files, which is where a stash of that work would have begun.
_COMMITS = "synced commits"
_SAVES_REMEMBERED = 3


def mend_merges(
    project: Project, repository: Repository, changed: Sequence[Block], earlier: Sequence[Link]
) -> None:
    """Check the blocks that have `changed` since the last sync against git's recent merges.

    `earlier` are the links that no block matches exactly. A wrongly merged block gets a `meant`
    text or a `dispute`.
    """
    by_file: dict[TreeFile, list[Block]] = {}
    for block in changed:
        by_file.setdefault(block.source, []).append(block)
    if not (by_file and (head := repository.commit("HEAD"))):
        return
    commits = project.get(_COMMITS, {})
    # At a first sync, merges that were committed before are not examined.
    merges = [INDEX, *repository.merges(since=commits.get("seen", head))]
    stashed_at = [commit for commit in commits.get("saved", ()) if commit != head]
    for file, suspects in by_file.items():
        for revisions in merges:
            sides.mend(suspects, sides.from_git(file, repository, revisions))
        own = [link for link in earlier if link.file == file.name] if stashed_at else []
        for versions in _unstashed(project, repository, file, own, stashed_at):
            sides.mend(suspects, versions)


def _unstashed(
    project: Project, repository: Repository, file: TreeFile, own: list[Link], commits: list[str]
) -> Iterator[list[ThreeWay]]:
    """Give the three versions that a `git stash pop` would have merged.

    Git forgets the stash once it is popped, but the project remembers what it had saved.
    """
    if not (own and (present := sides.version_of(file, repository, "HEAD"))):
        return
    links.read_texts(project, own)
    saved = file.blocks_in("".join(link.text for link in own).encode(), line=1)
    for commit in commits:
        yield sides.three_ways(sides.version_of(file, repository, commit) or [], present, saved)


def remember_commit(project: Project, repository: Repository, seen: bool, saved: bool) -> None:
    if not (head := repository.commit("HEAD")):
        return
    before = project.get(_COMMITS, {})
    commits = dict(before)
    if seen or "seen" not in commits:
        commits["seen"] = head
    if saved:
        latest = dict.fromkeys([head, *commits.get("saved", ())])
        commits["saved"] = list(latest)[:_SAVES_REMEMBERED]
    if commits != before:
        project.put(_COMMITS, commits)
