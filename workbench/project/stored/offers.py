"""This module keeps the changes to the user's facts that wait for her answer."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from workbench.project.db.database import DamagedProject
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import KINDS, Fact, kind_of


class FactOffer(NamedTuple):
    #: This is a colleague's name, a model's, or `journal.FOLDER`.
    source: str
    fact: Fact
    #: The offer is to take the fact away, and not to add it.
    removes: bool = False
    #: This is the sentence from which the fact was stated, if that is known.
    sentence: int | None = None
    declined: bool = False
    #: This is 0 until the offer is stored.
    id: int = 0


def listed(project: Project) -> list[FactOffer]:
    """Return every stored offer, oldest first, including those that were declined."""
    rows = project.query_list(
        """SELECT json_group_array(json_array(id, source, kind, json(fact), removes, sentence,
            declined)) FROM (SELECT * FROM fact_offers ORDER BY id)"""
    )
    try:
        return [
            FactOffer(source, KINDS[kind](*fields), bool(removes), sentence, bool(declined), id)
            for id, source, kind, fields, removes, sentence, declined in rows
        ]
    except (KeyError, TypeError):
        raise DamagedProject(project.path) from None


def add(db: Connection, offers: Iterable[FactOffer]) -> None:
    db.executemany(
        "INSERT INTO fact_offers (source, kind, fact, removes, sentence) VALUES (?, ?, ?, ?, ?)",
        (
            (each.source, kind_of(each.fact), fact_text(each.fact), each.removes, each.sentence)
            for each in offers
        ),
    )


def fact_text(fact: Fact) -> str:
    return json.dumps(fact, ensure_ascii=False)


def decline(db: Connection, offers: Iterable[FactOffer]) -> None:
    db.executemany("UPDATE fact_offers SET declined = 1 WHERE id = ?", ((o.id,) for o in offers))


def drop(db: Connection, offers: Iterable[FactOffer]) -> None:
    db.executemany("DELETE FROM fact_offers WHERE id = ?", ((each.id,) for each in offers))
