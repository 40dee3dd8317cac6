"""What a model file holds: the record of a training, and each step's state under its name."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from workbench.files import cannot_be, write_whole
from workbench.models import archive, pipeline
from workbench.models.arrays import State, require
from workbench.models.learnt import Learnt
from workbench.models.model import Model
from workbench.models.privacy import WordHider, hide_notes, hide_sorted_words, hide_unrecorded
from workbench.models.recipe import Recipe
from workbench.models.steps.step import Pipeline
from workbench.treebank.sentence import Sentence

#: The words that a model stores itself, beside those that its steps declare.
STORED_WORDS = {"vocabulary": hide_sorted_words, "notes": hide_notes, "unrecorded": hide_unrecorded}
#: A file whose steps do not give all of these is damaged.
_ALWAYS_GIVEN = {"words", "tags", "trees", "final tags"}


def model_bytes(model: Model) -> bytes:
    """The whole model, for a project or a cache. It may hold private words."""
    return archive.pack(_contents(model, hider=None))


def public_bytes(model: Model, corpus: Sequence[Sentence] = ()) -> bytes:
    """The model for other people, without private words. `corpus` is the text that it learnt."""
    known = model.knowledge
    # The steps have learnt from the facts too, whose words may be in no tree.
    stated = {word for fact in (*known.spellings, *known.dictionary) for word in fact[:2] if word}
    return archive.pack(_contents(model, WordHider(sorted(model.vocabulary | stated), corpus)))


def save_model(model: Model, path: Path, corpus: Sequence[Sentence] = ()) -> None:
    write_whole(path, [public_bytes(model, corpus)])


def model_from_bytes(data: bytes, name: str) -> Model:
    """Read a model of any format. A refusal calls it by `name`."""
    contents = archive.unpack(data, name)
    with archive.refusing_damage(name):
        if _has_only_known_steps(contents):
            return _restored(contents)
    raise archive.too_new(name)


def load_model(path: Path) -> Model:
    with cannot_be("read", path):
        data = path.read_bytes()
    return model_from_bytes(data, str(path))


def _contents(model: Model, hider: WordHider | None) -> State:
    """What the file holds. With a `hider`, private words are taken out of it."""
    record = {
        "kind": archive.KIND,
        "format": archive.FORMAT,
        "recipe": model.recipe.to_json(),
        # Defaults may change in a later version, so the values that were used are stored too.
        "options": dataclasses.asdict(model.recipe.options),
        "trained_on": model.trained_on,
        "learnt": model.learnt.state(),
        "notes": model.notes,
        "vocabulary": sorted(model.vocabulary),
        "digest": model.digest,
    }
    if hider:
        record = hider.hide_in(record, STORED_WORDS)
    borrowed_steps = model.borrowed.steps if model.borrowed else Pipeline()
    steps = {}
    for step in model.steps:
        state = step.state(borrowed_steps)
        steps[step.name] = hider.hide_in(state, step.stored_words) if hider else state
    borrowed = _contents(model.borrowed, hider) if model.borrowed else None
    return record | {"steps": steps, "borrowed": borrowed}


def _has_only_known_steps(contents: State) -> bool:
    return set(contents["steps"]) <= {kind.name for kind in pipeline.STEPS}


def _restored(contents: State) -> Model:
    borrowed = _restored(contents["borrowed"]) if contents["borrowed"] else None
    borrowed_steps = borrowed.steps if borrowed else Pipeline()
    recipe = Recipe.from_json(contents["recipe"])
    as_trained = dataclasses.replace(recipe, settings=contents["options"])
    steps = Pipeline()
    # A model has the steps that it was trained with, and none that were added to the list since.
    for kind in pipeline.STEPS:
        if kind.name in contents["steps"]:
            state, inputs = contents["steps"][kind.name], steps.inputs_of(kind)
            steps = steps.with_step(kind.restore(state, as_trained, inputs, borrowed_steps))
    require({given for step in steps for given in step.gives} >= _ALWAYS_GIVEN)
    return Model(
        recipe=recipe,
        steps=steps,
        vocabulary=frozenset(contents["vocabulary"]),
        trained_on=int(contents["trained_on"]),
        learnt=Learnt.restore(contents["learnt"]),
        notes=list(contents["notes"]),
        borrowed=borrowed,
        digest=str(contents["digest"]),
    )
