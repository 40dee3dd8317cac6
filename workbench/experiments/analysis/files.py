"""Scoring the trees of files, with faults named by file and line."""

from collections.abc import Sequence
from pathlib import Path

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.project.guard import check_input
from workbench.scoring.alignment import TextsDiffer
from workbench.scoring.attachment import Conventions, Evaluation
from workbench.treebank.formats import stream_trees
from workbench.treebank.sentence import Sentence


def read_trees(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """A CoNLL-U file, or CoNLL-X if its name says so."""
    check_input(path)
    trees = list(stream_trees(path, encoding))
    if not trees:
        raise WorkbenchError(f"{path}: the file has no sentences.")
    return trees


def read_gold(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """Refuses words without a head, which would silently drop out of the scores."""
    trees = read_trees(path, encoding)
    unparsed = [tree for tree in trees if None in tree.heads]
    if unparsed:
        first, more = unparsed[0], len(unparsed) - 1
        cause = f"word {first.heads.index(None) + 1} has no head, so this is not a gold tree"
        cause += f" (nor are {more:,} later sentences)" * bool(more)
        raise FileFaults([Fault(str(path), first.line, cause)])
    return trees


def evaluate_file(
    gold: Sequence[Sentence],
    gold_name: Path | str,
    path: Path,
    options: Conventions,
    encoding: str = "utf-8",
) -> Evaluation:
    """`gold_name` is the gold trees' file, or what to call them if they have none."""
    system = read_trees(path, encoding)
    try:
        return Evaluation(gold, system, options)
    except TextsDiffer as differ:
        where = f", line {differ.gold.line}" if differ.gold and isinstance(gold_name, Path) else ""
        cause = f"this is not the text of {gold_name}{where}: {differ.cause}"
        raise FileFaults([Fault(str(path), (differ.system or system[-1]).line, cause)]) from None


def place_of(trees: Sequence[Sentence], name: str | None, source: Path) -> int:
    """Where the sentence with this sent_id, or else this number, is. None names the first."""
    names = {str(number): number - 1 for number in range(1, len(trees) + 1)}
    first = names.get("1")
    names |= {tree.comment("sent_id") or "": n for n, tree in reversed([*enumerate(trees)])}
    place = names.get(name) if name else first
    if place is None:
        raise WorkbenchError(f"{source}: none of its {len(trees):,} sentences is {name or 1!r}.")
    return place
