"""Model files: a ZIP archive of one JSON file and plain arrays. Opening one runs no code."""

import dataclasses
import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, write_whole
from workbench.models import migrations
from workbench.models.arrays import require, stored_number
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.learnt import Learnt
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.model import Model
from workbench.models.parsers.batch import Codebook
from workbench.models.parsers.conventions import Attachments
from workbench.models.parsers.prior import Prior
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.tagger.tagger import Tagger
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.models.tuning import with_tuned

FORMAT = 2
MAX_BYTES = 4 << 30
_KIND = "treebank-workbench model"
_CONTENTS = "model.json"
_ARRAY = "$array"


def _contents(model: Model) -> dict[str, Any]:
    return {
        "kind": _KIND,
        "format": FORMAT,
        "recipe": model.recipe.to_json(),
        # Defaults may change in a later version; these are the values that were used.
        "options": dataclasses.asdict(model.recipe.options),
        "trained_on": model.trained_on,
        "learnt": model.learnt.state(),
        "notes": model.notes,
        "vocabulary": sorted(model.vocabulary),
        "lexicon": model.codebook.lexicon.state(),
        "codebook": model.codebook.state(),
        "tokenizer": model.tokenizer.state(),
        "tagger": model.tagger.state(model.borrowed.tagger if model.borrowed else None),
        "parser": model.parser.state(),
        "prior": model.prior.state(),
        "conventions": model.conventions.state(),
        "prior_share": model.prior_share,
        "borrowed": model.borrowed and _contents(model.borrowed),
        "source": model.source,
        "tuned": model.tuned and model.tuned.state(),
    }


def model_bytes(model: Model) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def put(array: np.ndarray) -> dict[str, str]:
            name = f"{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                np.save(file, array, allow_pickle=False)
            return {_ARRAY: name}

        text = json.dumps(_contents(model), default=put)
        archive.writestr(zipfile.ZipInfo(_CONTENTS), text, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def model_from_bytes(data: bytes, source: str) -> Model:
    """Read a model; `source` names it in a refusal."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            require(sum(member.file_size for member in archive.filelist) <= MAX_BYTES)

            def take(value: dict[str, Any]) -> Any:
                if _ARRAY not in value:
                    return value
                return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

            contents = json.loads(archive.read(_CONTENTS), object_hook=take)
        require(contents["kind"] == _KIND)
        if contents["format"] <= FORMAT:
            return _restored(contents)
    # A damaged archive can fail in any of the libraries that read it, each in its own way.
    except Exception as error:
        raise WorkbenchError(
            f"{source}: this is not a workbench model, or it is damaged."
        ) from error
    raise WorkbenchError(f"{source}: this model was made by a newer workbench. Update to open it.")


def _restored(contents: dict[str, Any]) -> Model:
    migrations.upgrade(contents)
    borrowed = _restored(contents["borrowed"]) if contents.get("borrowed") else None
    recipe = Recipe.from_json(contents["recipe"])
    options = Recipe(recipe.parser, contents["options"]).options
    lexicon = Lexicon.restore(contents["lexicon"])
    codebook = Codebook(
        contents["codebook"], lexicon, borrowed.codebook.lexicon if borrowed else None
    )
    relations = len(codebook.relations)
    require(relations)
    if contents["format"] == 1:
        learnt = Learnt(unrecorded=frozenset(contents["vocabulary"]))
    else:
        learnt = Learnt.restore(contents["learnt"])
    model = Model(
        recipe,
        codebook,
        Tagger.restore(contents["tagger"], lexicon, borrowed.tagger if borrowed else None),
        PARSERS[recipe.parser].load().restore(contents["parser"], options, relations),
        Prior.restore(contents["prior"], relations),
        frozenset(contents["vocabulary"]),
        int(contents["trained_on"]),
        learnt,
        list(contents["notes"]),
        conventions=Attachments.restore(contents["conventions"]),
        prior_share=stored_number(contents, "prior_share"),
        tokenizer=Tokenizer.restore(contents["tokenizer"]) if "tokenizer" in contents else RULES,
        borrowed=borrowed,
        source=str(contents.get("source", "")),
    )
    return with_tuned(model, contents.get("tuned") and TunedEncoder.restore(contents["tuned"]))


def save_model(model: Model, path: Path) -> None:
    write_whole(path, [model_bytes(model)])


def load_model(path: Path) -> Model:
    with cannot_be("read", path):
        data = path.read_bytes()
    return model_from_bytes(data, str(path))
