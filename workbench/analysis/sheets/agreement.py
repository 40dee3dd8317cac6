"""A review of two annotators' versions, as tables."""

from workbench.figures.tables import Cell, Table
from workbench.project.exchange.annotators import Review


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
    return Table(
        ["ID", "Word", "Differs in", "Mine", "Theirs", "Sentence"],
        [
            [
                each.word or None,
                each.entry.sentence.words[each.word - 1].form if each.word else "",
                each.what, each.mine, each.theirs, each.entry.sentence.text,
            ]
            for each in review.differences
        ],
    )  # fmt: skip
