"""Fill numba's cache by using every parser that the bundle has. Fails if a kernel is left out."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from numba.core.dispatcher import Dispatcher

from workbench.annotation.warmup import warm_up, warmed
from workbench.assets import asset
from workbench.models import kernels, nn
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.training import train
from workbench.progress import Progress
from workbench.treebank.io import conllu


def use_everything() -> None:
    warm_up(lambda: None, Progress())
    trees = conllu.read(asset("sample_data/english/train.conllu"))[:40]
    studied = [Recipe("best-first", {"classifier": n}) for n in ("naive-bayes", "decision-tree")]
    for recipe in (*map(Recipe, PARSERS), *studied):
        if not recipe.reads_encoder:
            print(f"Compiling {recipe.parser}", flush=True)
            model = train(recipe, trees)
            # A stored model's arrays may be read-only, which to numba is another type.
            for each in (model, model_from_bytes(model_bytes(model), "model")):
                warmed(each).parse([tree.unparsed(keep_tags=False) for tree in trees])
                each.parse(trees, keep_heads=True)


def left_out() -> list[str]:
    modules = [
        import_module(found.name)
        for package in (kernels, nn)
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    return [
        f"{module.__name__}.{name}"
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, Dispatcher) and value.__module__ == module.__name__
        # The cache is asked, since a kernel that only kernels call is not loaded from it.
        if value.stats.cache_path and not any(Path(value.stats.cache_path).glob(f"*.{name}-*.nbi"))
    ]


if __name__ == "__main__":
    use_everything()
    if missing := left_out():
        sys.exit(f"Nothing here uses these kernels: {', '.join(missing)}")
