"""The sheets that show where one system goes wrong."""

from collections import Counter

from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.sheet import Bars, Matrix, Reliability, Sheet, bar_label
from workbench.figures.tables import Cell, Table
from workbench.scoring import mistakes
from workbench.scoring.attachment import BOTH, Evaluation, percent
from workbench.scoring.breakdown import Breakdown
from workbench.scoring.significance import only_right

#: No scheme has this many labels. The limit keeps the table small if a column holds, say, lemmas by
#: mistake.
_MAX_LABELS = 300


def breakdown_sheet(breakdown: Breakdown) -> Sheet[ChosenWords]:
    title, names = breakdown.grouping.title, list(breakdown.groups)
    two_sided = breakdown.sides_differ
    rows: list[list[Cell]] = []
    for name, group in breakdown.groups.items():
        recall, *rest = (r if group.gold else None for r in (group.recall, group.uas, group.la))
        if two_sided:
            precision = group.precision if group.system else None
            rows.append(
                [name, group.gold, group.system, group.right_arcs, precision, recall, *rest]
            )
        else:
            rows.append([name, group.gold, group.right_arcs, recall, *rest])
    middle = (
        ["Gold", "System", "Right", "Precision", "Recall"]
        if two_sided
        else ["Words", "Right", "LAS"]
    )
    table = Table([title, *middle, "UAS", "LA"], rows)

    def select(row: int, column: int) -> ChosenWords:
        name, header = names[row], table.headers[column]
        if column and header in ("System", "Precision"):
            words = breakdown.system_words(name)
            return ChosenWords(
                f"{title} in the system's trees: {name}", breakdown.evaluation, words
            )
        words = breakdown.gold_words(name)
        if column == 0:
            words += breakdown.system_words(name)
        elif header == "Right":
            words = [index for index in words if breakdown.evaluation.verdicts[index] == BOTH]
        return ChosenWords(f"{title}: {name}", breakdown.evaluation, words)

    note = "A word is right when its head and its relation both are."
    if two_sided:
        note += (
            " Precision is the share right of the system's words in a group;"
            " recall, of the gold words, and so is the group's LAS."
        )
    if breakdown.grouping.overlapping:
        note += " A word counts under each of its features."
    labels = [bar_label(name, group.gold) for name, group in breakdown.groups.items()]
    chart = Bars(table, labels, (4, 5) if two_sided else (3, 4), "% of words")
    return Sheet(title, note, table, chart, select)


def _confusion_sheet(
    evaluation: Evaluation, title: str, cells: mistakes.Confusion
) -> Sheet[ChosenWords]:
    sizes: Counter[str] = Counter()
    for (gold, system), words in cells.items():
        sizes.update({gold: len(words)})
        sizes.update({system: len(words)})
    labels = [label for label, _ in sizes.most_common(_MAX_LABELS)]
    counts = [[len(cells.get((gold, system), ())) for system in labels] for gold in labels]
    rows: list[list[Cell]] = [
        [gold, *(count or None for count in row)] for gold, row in zip(labels, counts, strict=True)
    ]

    def select(row: int, column: int) -> ChosenWords:
        gold = labels[row]
        if column == 0:
            words = [index for key, each in cells.items() if key[0] == gold for index in each]
            return ChosenWords(f"Gold {gold}", evaluation, words)
        system = labels[column - 1]
        return ChosenWords(
            f"Gold {gold}, system {system}", evaluation, cells.get((gold, system), [])
        )

    note = "Words by gold label (rows) and system label (columns), whatever their heads."
    if len(sizes) > len(labels):
        note += f" Only the commonest {len(labels)} of {len(sizes):,} labels are shown."
    chart = Matrix(labels, counts) if labels else None
    return Sheet(title, note, Table(["Gold", *labels], rows), chart, select)


def relation_confusion_sheet(evaluation: Evaluation) -> Sheet[ChosenWords]:
    cells = mistakes.relation_confusion(evaluation)
    return _confusion_sheet(evaluation, "Confusion of relations", cells)


def tag_confusion_sheet(evaluation: Evaluation) -> Sheet[ChosenWords]:
    return _confusion_sheet(evaluation, "Confusion of tags", mistakes.tag_confusion(evaluation))


def patterns_sheet(evaluation: Evaluation) -> Sheet[ChosenWords]:
    patterns = mistakes.error_patterns(evaluation)
    errors = sum(len(words) for _, words in patterns)
    table = Table(
        ["Word", "Should be", "Was made", "Errors", "% of errors", "Commonest form"],
        [
            [
                pattern.upos,
                pattern.gold,
                pattern.system,
                len(words),
                percent(len(words), errors),
                Counter(evaluation.gold.words[index].form for index in words).most_common(1)[0][0],
            ]
            for pattern, words in patterns
        ],
    )
    names = [f"{pattern.upos}: {pattern.gold} → {pattern.system}" for pattern, _ in patterns]
    note = f"Each of the {errors:,} wrong words, by its UPOS, its relation and its head's UPOS."
    return Sheet(
        title="Commonest errors",
        note=note if errors else "Every word is right.",
        table=table,
        chart=Bars(table, names, [3], "Errors", rates=False) if errors else None,
        select=lambda row, _: ChosenWords(names[row], evaluation, patterns[row][1]),
    )


def tagger_sheet(own_tags: Evaluation, gold_tags: Evaluation | None) -> Sheet[ChosenWords]:
    """Show how much LAS the tagger's errors cost.

    The cost is measured if there is a parse from gold tags, and is otherwise estimated.
    """
    wrong = mistakes.mistagged(own_tags)
    right = sorted(own_tags.verdicts.keys() - wrong)
    parts = {
        "Words with the right UPOS": ChosenWords("Tagged rightly", own_tags, right),
        "Words with a wrong UPOS": ChosenWords("Tagged wrongly", own_tags, wrong),
    }
    las, accuracy = own_tags.scores.las, percent(len(right), len(own_tags.verdicts))
    if gold_tags:
        loss = gold_tags.scores.las - las
        everything = list(own_tags.verdicts)
        parts = {
            "All, from gold tags": ChosenWords("Parsed from gold tags", gold_tags, everything),
            "All, from the model's tags": ChosenWords("Parsed from words", own_tags, everything),
            **parts,
            "Right only with gold tags": ChosenWords(
                "Lost by the tagger", own_tags, only_right(gold_tags, own_tags)
            ),
        }
        cost = "With gold tags, LAS is"
    else:
        loss = mistakes.share_right(own_tags, right) - las
        cost = "If all words were parsed like the rightly tagged ones, LAS would be"
    note = (
        f"UPOS is right for {accuracy:.2f}% of words. {cost} {las + loss:.2f} against {las:.2f}:"
        f" the tagger accounts for {percent(max(loss, 0), 100 - las):.0f}% of the errors."
    )
    if not (wrong or gold_tags):
        note = "These trees have the gold UPOS throughout, so no error is the tagger's."
    rows: list[list[Cell]] = [
        [name, len(s.words), mistakes.share_right(s.evaluation, s.words) if s.words else None]
        for name, s in parts.items()
    ]
    table = Table(["Part", "Words", "LAS"], rows)
    # The fifth part holds only wrong words, so its LAS is always 0 and it gets no bar.
    names = [bar_label(name, len(each.words)) for name, each in parts.items()][:4]
    chart = Bars(table, names, [2], "LAS")
    return Sheet(
        title="The tagger's share",
        note=note,
        table=table,
        chart=chart,
        select=lambda row, _: list(parts.values())[row],
    )


def calibration_sheet(evaluation: Evaluation) -> Sheet[ChosenWords]:
    bands = mistakes.calibration(evaluation)
    names = [f"{band.low}-{band.low + 10}%" for band in bands]
    table = Table(
        ["Confidence", "Words", "Mean confidence", "LAS"],
        [[n, len(b.words), b.confidence, b.right] for n, b in zip(names, bands, strict=True)],
    )
    note, chart = "These trees carry no confidence. Analyse a model to see it.", None
    if bands:
        note = (
            "A model that knows its limits is right as often as it is sure. This one is "
            f"{mistakes.calibration_error(bands):.1f} points off, on average."
        )
        chart = Reliability([(b.low, b.confidence, b.right, len(b.words)) for b in bands])
    return Sheet(
        title="Calibration",
        note=note,
        table=table,
        chart=chart,
        select=lambda row, _: ChosenWords(f"Confidence {names[row]}", evaluation, bands[row].words),
    )
