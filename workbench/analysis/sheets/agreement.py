"""A team's batches and notes, and a review of two annotators' versions, as tables."""

from collections.abc import Sequence

from workbench.figures.tables import Cell, Table
from workbench.project.exchange.team.comparing import Review
from workbench.project.exchange.team.dealing import Standing
from workbench.project.exchange.team.returning import Note


def agreement_table(review: Review) -> Table:
    found = review.agreement
    scores = found.scores.as_json()
    rows: list[list[Cell]] = [
        ["Sentences compared", found.sentences],
        ["Words", found.scores.words],
        *([name, scores[name] if found.sentences else None] for name in ("LAS", "UAS", "LA")),
        ["Kappa of relations", found.relation_kappa],
        ["Kappa of UPOS", found.tag_kappa],
    ]
    if review.split_otherwise:
        rows.append(["Split into other words, so not compared", review.split_otherwise])
    return Table(["Measure", "Value"], rows)


def differences_table(review: Review) -> Table:
    sides = review.names if review.against else ["Mine", "Theirs"]
    return Table(
        ["ID", "Word", "Differs in", *sides, "Sentence"],
        [
            [
                each.word or None,
                each.entry.sentence.words[each.word - 1].form if each.word else "",
                each.what, each.mine, each.theirs, each.entry.sentence.text,
            ]
            for each in review.differences
        ],
    )  # fmt: skip


def batches_table(standings: Sequence[Standing]) -> Table:
    return Table(
        ["Batch", "Annotator", "Dealt", "Sentences", "Shared", "Returned", "Gold"],
        [
            [
                each.batch.id, each.batch.annotator or "–", f"{each.batch.dealt:%Y-%m-%d %H:%M}",
                len(each.sentences), each.shared, each.returned, each.gold,
            ]
            for each in standings
        ],
    )  # fmt: skip


def notes_table(notes: Sequence[Note]) -> Table:
    rows = [[each.annotator, each.text, each.sentence] for each in notes]
    return Table(["Annotator", "Note", "Sentence"], rows)
