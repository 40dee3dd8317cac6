"""Made the files beside it, which every later version must open.

Once format 1 has been released they are never made again: a new format gets a new folder.
"""

from pathlib import Path

from workbench.experiments.bootstrap.plan import make_plan
from workbench.experiments.bootstrap.running import carry_on
from workbench.experiments.bootstrap.starting import start_run
from workbench.models.recipe import Recipe
from workbench.models.storage import save_model
from workbench.models.training import train
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.samples import create_sample
from workbench.treebank import conllu

HERE = Path(__file__).parent

if __name__ == "__main__":
    (HERE / "project.treebank").unlink(missing_ok=True)
    with create_sample(HERE / "project.treebank", "english") as project:
        model = train(Recipe(), datasets.training_trees(project)[:15])
        save_model(model, HERE / "default.model")
        dev = [tree.unparsed(keep_tags=False) for tree in datasets.gold_trees(project, Split.DEV)]
        conllu.write(HERE / "parsed.conllu", model.parse(dev))

        plan = make_plan("self", Recipe("arc-eager"), {"iterations": 1, "batch": 10})
        carry_on(project, start_run(project, plan), Progress())

        entry = next(project.entries(Filter(Split.POOL)))
        (entry.sentence,) = model.parse([entry.sentence])
        entry.sentence.words[0].checked = True
        entry.status, entry.flagged, entry.note = Status.IN_PROGRESS, True, "ask about this"
        project.commit("Attach", [entry], corrections=1)
        project.commit("Remove", removed=[1])
        project.undo()
