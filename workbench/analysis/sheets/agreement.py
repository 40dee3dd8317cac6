"""A team's batches and notes, and a review of two annotators' versions, as tables."""

from collections.abc import Sequence

from workbench.figures.tables import Cell, Table
from workbench.project.exchange.team.comparing import PairReview
from workbench.project.exchange.team.dealing import Standing
from workbench.project.exchange.team.differences import Difference
from workbench.project.exchange.team.returning import Note, doubts


def agreement_table(review: PairReview) -> Table:
    found = review.agreement
    figures = found.as_json()
    rows: list[list[Cell]] = [
        ["Sentences compared", found.sentences],
        ["Words", found.scores.words],
        *([name, figures[name]] for name in ("LAS", "UAS", "LA")),
        ["Kappa of relations", found.relation_kappa],
        ["Kappa of UPOS", found.tag_kappa],
        ["Same LEMMA", found.lemmas],
        ["Same FEATS", found.features],
        ["Kappa of FEATS", found.feature_kappa],
    ]
    for name, count in zip((review.against or "you", review.name), found.unchanged, strict=True):
        if count:
            rows.append([f"Accepted unchanged by {name}", count])
    if found.las_of_the_rest is not None:
        rows.append(["Accepted unchanged by both", found.both_unchanged])
        rows.append(["LAS without those", found.las_of_the_rest])
    if review.split_otherwise:
        rows.append(["Split into other words, so not compared", review.split_otherwise])
    return Table(["Measure", "Value"], rows)


def agreement_remarks(review: PairReview) -> list[str]:
    """Return sentences that say which trees were left out, and why if there are no figures."""
    found, said = review.agreement, doubts(review.in_doubt)
    if found.sentences and not found.is_meaningful:
        names = zip((review.against or "You", review.name), found.unchanged, strict=True)
        who = " and ".join(name for name, count in names if count == found.sentences)
        said.append(
            f"{who} accepted every one of these trees just as it was proposed. Figures would "
            "measure the model and not the annotators, so none are given."
        )
    return said


def differences_table(review: PairReview, differences: Sequence[Difference] | None = None) -> Table:
    """Tabulate `differences`, or the review's own if none are given."""
    sides = review.names if review.against and differences is None else ["Mine", "Theirs"]
    rows: list[list[Cell]] = []
    if differences is None:
        differences = review.differences
    for each in differences:
        sentence = each.entry.sentence
        form = sentence.words[each.word - 1].form if each.word else ""
        rows.append([each.word or None, form, each.what, each.mine, each.theirs, sentence.text])
    return Table(["ID", "Word", "Differs in", *sides, "Sentence"], rows)


def batches_table(standings: Sequence[Standing]) -> Table:
    return Table(
        ["Batch", "Annotator", "Dealt", "Sentences", "Shared", "Returned", "Gold", "Unchanged"],
        [
            [
                each.batch.id,
                each.batch.annotator or "–",
                f"{each.batch.dealt:%Y-%m-%d %H:%M}",
                len(each.sentences),
                each.shared,
                each.returned,
                each.gold,
                each.unchanged,
            ]
            for each in standings
        ],
    )


def notes_table(notes: Sequence[Note]) -> Table:
    rows = [[each.annotator, each.text, each.sentence] for each in notes]
    return Table(["Annotator", "Note", "Sentence"], rows)
