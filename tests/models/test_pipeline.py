"""The step here is the very one that docs/architecture.md shows, so the page cannot go stale."""

import re
import textwrap
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.models import archive, pipeline
from workbench.models.recipe import Recipe
from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.knowledge import KnowledgeStep
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.step import Step, checked_order
from workbench.models.steps.tagger import TaggerStep
from workbench.models.storage import model_bytes, model_from_bytes, public_bytes
from workbench.models.training import train, train_borrowed
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence, Word

PAGE = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
STEPS = pipeline.STEPS
QUICK = Recipe("quick")


@pytest.fixture
def gloss_step(monkeypatch):
    code = re.search(r"(?s)## Adding a step.*?```python\n(.*?) *```", PAGE)[1]
    names = {"__name__": __name__}
    exec(textwrap.dedent(code), names)
    # A reader may have added this very step to the list already.
    others = [step for step in STEPS if step.name != names["GlossStep"].name]
    monkeypatch.setattr(pipeline, "STEPS", checked_order(*others, names["GlossStep"]))
    return names["GlossStep"]


def glossed(**glosses):
    return [
        Sentence([Word(form, form, "NOUN", head=0, deprel="root", misc=f"Gloss={gloss}")])
        for form, gloss in glosses.items()
    ]


def glosses(model, text):
    (sentence,) = model.parse(model.tokenize([text]))
    return [word.misc.removeprefix("Gloss=") for word in sentence.words]


def test_a_new_step_is_trained_borrowed_stored_and_run(gloss_step):
    borrowed = train_borrowed(QUICK, glossed(chat="tomcat", chien="dog"))
    model = model_from_bytes(model_bytes(train(QUICK, glossed(chat="cat"), borrowed=borrowed)), "")
    assert glosses(model, "chat chien le") == ["cat", "dog", "_"]
    assert glosses(train(QUICK, [], borrowed=model.borrowed), "chat") == ["tomcat"]


def test_a_new_steps_words_are_hidden_only_because_it_declares_them(gloss_step):
    model = train(QUICK, glossed(**{"@zqx_sana": "@zqx_sana", "chat": "cat"}))
    assert "zqx" not in repr(archive.unpack(public_bytes(model), ""))
    gloss_step.stored_words = {}
    assert "zqx" in repr(archive.unpack(public_bytes(model), ""))


def test_a_model_keeps_the_steps_that_it_was_trained_with(gloss_step, monkeypatch):
    newer = model_bytes(train(QUICK, glossed(chat="cat")))
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "STEPS", pipeline.STEPS[:-1])
        older = model_bytes(train(QUICK, glossed(chat="cat")))
        with pytest.raises(WorkbenchError, match="newer"):
            model_from_bytes(newer, "model")
    assert model_from_bytes(older, "model").steps.get(gloss_step) is None


@pytest.mark.parametrize("name", ["clusters", "tokenizer", "tagger", "parser", "tag revision"])
def test_a_file_that_has_lost_a_step_is_refused(name):
    contents = archive.unpack(model_bytes(train(QUICK, glossed(chat="cat"))), "")
    del contents["steps"][name]
    with pytest.raises(WorkbenchError, match="damaged"):
        model_from_bytes(archive.pack(contents), "model")


def test_a_step_sees_only_what_it_needs():
    steps = train(QUICK, glossed(chat="cat")).steps
    inputs = [type(step) for step in steps.inputs_of(ParserStep)]
    assert inputs == [KnowledgeStep, ClusterStep, TaggerStep]


def test_a_step_that_is_out_of_place_or_undeclared_is_refused(gloss_step):
    class Silent(Step):
        name, needs, gives = "silent", (), ()

    with pytest.raises(TypeError, match="Silent must declare `stored_words`"):
        checked_order(*STEPS, Silent)
    with pytest.raises(TypeError, match="no earlier step gives"):
        checked_order(gloss_step, *STEPS)
    with pytest.raises(TypeError, match="Two steps"):
        checked_order(*STEPS, TaggerStep)
    gloss_step.needs = ()
    with pytest.raises(TypeError, match="must follow the tokenizer"):
        checked_order(gloss_step, *STEPS)


def test_progress_names_the_steps_and_never_goes_back(trees):
    reports = []
    train(Recipe(), trees[:10], progress=Progress(lambda *report: reports.append(report)))
    done = [done for done, _ in reports]
    assert done == sorted(done) and done[-1] <= 1
    assert {"Training the tagger", "Training the parser"} <= {message for _, message in reports}


def test_the_page_shows_every_step_with_what_it_needs_and_gives():
    for step in STEPS:
        cells = re.search(rf"(?m)^\| `{step.__name__}`[^|]*\|([^|]*)\|([^|]*)\|", PAGE)
        assert cells, f"Add {step.__name__} to the table of steps in docs/architecture.md."
        assert cells[1].strip() == ", ".join(step.needs)
        assert cells[2].strip() == ", ".join(step.gives)
