"""Made the files beside it, which every later version must open.

Once format 2 has been released they are never made again: a new format gets a new folder.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from workbench.experiments import silver
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.bootstrap.driving.starting import start_run
from workbench.experiments.bootstrap.plan import make_plan
from workbench.models.recipe import Recipe
from workbench.models.storage import save_model
from workbench.models.training import train
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.samples import create_sample
from workbench.project.exchange.team import returning
from workbench.treebank.io import conllu

HERE = Path(__file__).parent


def make(folder: Path) -> None:
    path = folder / "project.treebank"
    path.unlink(missing_ok=True)
    with create_sample(path, "english") as project:
        model = train(Recipe(), datasets.training_trees(project)[:5])
        save_model(model, folder / "default.model")
        dev = datasets.gold_trees(project, Split.DEV)
        conllu.write(
            folder / "parsed.conllu", model.parse([t.unparsed(keep_tags=False) for t in dev])
        )

        plan = make_plan("self", Recipe("arc-eager"), {"iterations": 1, "batch": 10})
        carry_on(project, start_run(project, plan), Progress())
        silver.build(project, None, 0.0, Progress())

        dev[0].words[0].deprel = "vocative"
        returning.import_version(project, "Sana", dev[:3])

        project.author = "Amna"
        entry = next(project.entries(Filter(Split.POOL)))
        (entry.sentence,) = model.parse([entry.sentence])
        entry.sentence.words[0].checked = True
        entry.status, entry.flagged, entry.note = Status.IN_PROGRESS, True, "ask about this"
        project.commit("Attach", [entry], corrections=1)
        project.commit("Remove", removed=[1])
        project.undo()
    with closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM")


if __name__ == "__main__":
    make(HERE)
