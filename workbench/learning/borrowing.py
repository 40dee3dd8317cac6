"""The borrowed model, which has learnt other people's trees alone. It is trained once and kept."""

import dataclasses
import functools
import hashlib
import random
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.learning import pace
from workbench.learning.files import stream_trees
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.datasets import borrowed_trees
from workbench.project.project import Project
from workbench.treebank import borrowing
from workbench.treebank.sentence import Sentence
from workbench.wording import Tell, counted

if TYPE_CHECKING:
    from workbench.models.model import Model

#: If the borrowed trees have more words than this, a random sample of them is learnt.
MOST_WORDS = 250_000
_MOST_CACHED = 6
#: Under this key, a project lists the digests of the borrowed models that came inside imported
#: ones. Stored projects have it, so it cannot be renamed.
_IMPORTED = "imported stages"
#: Each borrowed model has a lock, under its digest.
_LEARNING: dict[str, threading.Lock] = {}


def read_borrowed(paths: Iterable[Path], tell: Tell) -> list[Sentence]:
    """Read the trees that may be borrowed from these files and folders."""
    trees: list[Sentence] = []
    for path in paths:
        given = [tree for file in borrowing.tree_files(path) for tree in stream_trees(file)]
        fit = list(filter(borrowing.is_borrowable, given))
        if not fit:
            raise borrowing.nothing_to_borrow(path)
        if len(fit) < len(given):
            tell(f"{path}: {borrowing.NOT_BORROWABLE}: {counted(len(given) - len(fit), 'tree')}.")
        trees += fit
    return trees


def borrowed_model(
    recipe: Recipe, trees: Sequence[Sentence], progress: Progress, known: "Model | None" = None
) -> "Model | None":
    """Return the model of these trees, or None if there are no trees.

    It is `known` if that has the same trees and recipe. Otherwise it is loaded from the cache, or
    trained and cached.
    """
    from workbench.models.storage import load_model
    from workbench.models.training import train_borrowed

    if not trees:
        return None
    distinct = {_learnt_cells(tree): tree for tree in trees}
    digest = _digest(recipe, distinct)
    if known and known.digest == digest:
        return known
    path = cache_folder() / f"{digest}-{_code_digest()}.model"
    # Folds and seeds that run side by side all wait for the same model.
    learning = _LEARNING.setdefault(digest, threading.Lock())
    while not learning.acquire(timeout=0.1):
        progress.check()
    try:
        with suppress(WorkbenchError):
            return load_model(path)
        sample = _sample(list(distinct.values()), recipe.seed)
        progress = progress.named("Learning the borrowed trees")
        with pace.timing(recipe, sample):
            model = dataclasses.replace(train_borrowed(recipe, sample, progress), digest=digest)
        _cache(model, path)
        return model
    finally:
        learning.release()


def project_borrowed_model(project: Project, recipe: Recipe, progress: Progress) -> "Model | None":
    """Return the model of the project's borrowed trees.

    If it has none, return the borrowed model that came inside an imported model, if that is in use.
    """
    known = None
    if (current := project.models.current_id) is not None:
        with suppress(WorkbenchError):
            known = project.models.load(current).borrowed
    trees = list(borrowed_trees(project).values())
    if trees:
        return borrowed_model(recipe, trees, progress, known=known)
    # A borrowed model is used without its trees only if it was imported. If the user deleted the
    # trees, she wants to stop borrowing.
    if (
        known
        and known.digest in project.get(_IMPORTED, [])
        and _method(known.recipe) == _method(recipe)
    ):
        return known
    return None


def note_imported(project: Project, model: "Model") -> None:
    """Let retraining go on from the borrowed model in this model's file."""
    if model.borrowed:
        project.put(_IMPORTED, [*project.get(_IMPORTED, []), model.borrowed.digest])


def _method(recipe: Recipe) -> str:
    """Return a text that names the parser and all its settings, but not the seed."""
    return repr((recipe.parser, recipe.options))


def cache_folder() -> Path:
    return user_cache_path("treebank-workbench") / "borrowed"


def _learnt_cells(tree: Sentence) -> str:
    cells = [(w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in tree.words]
    return repr((tree.text, cells))


def _digest(recipe: Recipe, trees: Iterable[str]) -> str:
    options = recipe.options
    digest = hashlib.blake2b(f"{_method(recipe)} {recipe.seed}".encode(), digest_size=16)
    if options.vectors:
        with suppress(OSError):
            found = Path(options.vectors).stat()
            digest.update(repr((found.st_size, found.st_mtime_ns)).encode())
    for tree in trees:
        digest.update(tree.encode())
    return digest.hexdigest()


@functools.cache
def _code_digest() -> str:
    """Return a digest of the models' code, so that an update never reads an older cache."""
    files = sorted((Path(__file__).parents[1] / "models").rglob("*.py"))
    return hashlib.blake2b(b"".join(map(Path.read_bytes, files)), digest_size=8).hexdigest()


def _sample(trees: list[Sentence], seed: int) -> list[Sentence]:
    """Return all the trees, or a random choice of them that has about `MOST_WORDS` words."""
    words = sum(len(tree.words) for tree in trees)
    if words <= MOST_WORDS:
        return trees
    return random.Random(seed).sample(trees, len(trees) * MOST_WORDS // words)


def _cache(model: "Model", path: Path) -> None:
    """Keep the model and drop the oldest. A cache that cannot be written costs only time."""
    from workbench.models.storage import model_bytes

    with suppress(OSError, WorkbenchError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, [model_bytes(model)])
        cached = sorted(path.parent.glob("*.model"), key=lambda file: file.stat().st_mtime_ns)
        for file in cached[:-_MOST_CACHED]:
            file.unlink()
