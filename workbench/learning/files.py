"""Reading and scoring the trees of files, with faults named by file and line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.project.guard import check_input
from workbench.scoring.alignment import TextsDiffer
from workbench.scoring.attachment import Conventions, Evaluation
from workbench.treebank.gold import UsableTrees, Use, is_marked, select
from workbench.treebank.io import conllx, formats
from workbench.treebank.sentence import Sentence
from workbench.wording import Tell


def stream_trees(path: Path, encoding: str = "utf-8") -> Iterator[Sentence]:
    """Read a CoNLL-U file tree by tree, or a CoNLL-X file if its name says so."""
    check_input(path)
    return formats.stream_trees(path, encoding)


def read_trees(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    trees = list(stream_trees(path, encoding))
    if not trees:
        raise WorkbenchError(f"{path}: the file has no sentences.")
    return trees


def read_usable(path: Path, use: Use, tell: Tell, encoding: str = "utf-8") -> list[Sentence]:
    """Read the trees that the rule for gold allows for this use. `tell` is told of the rest."""
    return _select(read_trees(path, encoding), use, path, tell).trees


def _select(sentences: list[Sentence], use: Use, path: Path, tell: Tell | None) -> UsableTrees:
    selection = select(sentences, use)
    if not selection.trees:
        causes = " ".join(selection.notes)
        raise WorkbenchError(f"{path}: there are no corrected trees in this file. {causes}")
    if tell:
        for note in selection.notes:
            tell(f"{path}: {note}")
    return selection


def read_gold(path: Path, encoding: str = "utf-8", tell: Tell | None = None) -> UsableTrees:
    """Read the trees to score against. A word without a head is refused as a mistake."""
    trees = read_trees(path, encoding)
    unparsed = [tree for tree in trees if None in tree.heads and not is_marked(tree)]
    if unparsed:
        first, more = unparsed[0], len(unparsed) - 1
        cause = f"word {first.heads.index(None) + 1} has no head, so this is not a gold tree"
        if more:
            cause += f" (nor are {more:,} later sentences)"
        raise FileFaults([Fault(str(path), first.line, cause)])
    return _select(trees, Use.SCORE, path, tell)


def evaluate_file(
    gold: UsableTrees | Sequence[Sentence],
    gold_name: Path | str,
    path: Path,
    options: Conventions,
    encoding: str = "utf-8",
) -> Evaluation:
    """`gold_name` is the gold trees' file, or what to call them if they have none."""
    system = read_trees(path, encoding)
    if isinstance(gold, UsableTrees):
        if len(system) == len(gold.given):
            system = [system[place] for place in gold.places]
        gold = gold.trees
    if formats.is_conllx(path) or formats.is_conllx(Path(gold_name)):
        conllx.restore_spaces(gold, system)
    try:
        return Evaluation(gold, system, options)
    except TextsDiffer as differ:
        where = f", line {differ.gold.line}" if differ.gold and isinstance(gold_name, Path) else ""
        cause = f"this is not the text of {gold_name}{where}: {differ.cause}"
        raise FileFaults([Fault(str(path), (differ.system or system[-1]).line, cause)]) from None


def place_of(trees: Sequence[Sentence], name: str | None, source: Path) -> int:
    """Find the sentence with this sent_id, or else with this number. None means the first."""
    names = {str(number): number - 1 for number in range(1, len(trees) + 1)}
    first = names.get("1")
    names |= {tree.comment("sent_id") or "": n for n, tree in reversed([*enumerate(trees)])}
    place = names.get(name) if name else first
    if place is None:
        raise WorkbenchError(f"{source}: none of its {len(trees):,} sentences is {name or 1!r}.")
    return place
