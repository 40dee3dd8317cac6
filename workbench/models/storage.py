"""What a model file holds. Opening one runs no code."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.files import cannot_be, write_whole
from workbench.models import archive, migrations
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
from workbench.treebank.sentence import Sentence


def _contents(model: Model) -> dict[str, Any]:
    return {
        "kind": archive.KIND,
        "format": archive.FORMAT,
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
    return archive.pack(_contents(model))


def model_from_bytes(data: bytes, source: str, splits: bool = True, tags: bool = True) -> Model:
    """Read a model; `source` names it in a refusal.

    One that never `splits` or `tags` opens sooner, without that part. It must not be saved.
    """
    contents = archive.unpack(data, source)
    with archive.refusing_damage(source):
        return _restored(contents, splits, tags)


def _restored(contents: dict[str, Any], splits: bool, tags: bool) -> Model:
    migrations.upgrade(contents)
    borrowed = _restored(contents["borrowed"], splits, tags) if contents.get("borrowed") else None
    recipe = Recipe.from_json(contents["recipe"])
    options = Recipe(recipe.parser, contents["options"]).options
    lexicon = Lexicon.restore(contents["lexicon"])
    codebook = Codebook(
        contents["codebook"], lexicon, borrowed.codebook.lexicon if borrowed else None
    )
    tagger, tokenizer = Tagger(lexicon, None), RULES
    if tags:
        tagger = Tagger.restore(contents["tagger"], lexicon, borrowed.tagger if borrowed else None)
    if splits and "tokenizer" in contents:
        tokenizer = Tokenizer.restore(contents["tokenizer"])
    relations = len(codebook.relations)
    require(relations)
    model = Model(
        recipe,
        codebook,
        tagger,
        PARSERS[recipe.parser].load().restore(contents["parser"], options, relations),
        Prior.restore(contents["prior"], relations),
        frozenset(contents["vocabulary"]),
        int(contents["trained_on"]),
        Learnt.stored_in(contents),
        list(contents["notes"]),
        conventions=Attachments.restore(contents["conventions"]),
        prior_share=stored_number(contents, "prior_share"),
        tokenizer=tokenizer,
        borrowed=borrowed,
        source=str(contents.get("source", "")),
    )
    if not contents.get("tuned"):
        return model
    from workbench.models.tuning import with_tuned

    return with_tuned(model, TunedEncoder.restore(contents["tuned"]))


def public_bytes(model: Model, corpus: Sequence[Sentence] = ()) -> bytes:
    """For other people: without user names and links. `corpus` is the text that it learnt from."""
    from workbench.models.privacy import without_private_words

    return archive.pack(without_private_words(_contents(model), corpus))


def save_model(model: Model, path: Path, corpus: Sequence[Sentence] = ()) -> None:
    write_whole(path, [public_bytes(model, corpus)])


def load_model(path: Path) -> Model:
    with cannot_be("read", path):
        data = path.read_bytes()
    return model_from_bytes(data, str(path))
