"""This command lists the treebanks that can be downloaded, and other commands order them here."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.errors import WorkbenchError
from workbench.wording import sized

if TYPE_CHECKING:
    from workbench.learning.catalogue.offer import BestOffer
    from workbench.learning.catalogue.order import Order
    from workbench.learning.catalogue.ranking import Suggestion

app = typer.Typer()

Download = Annotated[
    bool, typer.Option("--download", help="Agree to the downloads, without being asked.")
]
_SHOWN = 8


@app.command()
def catalogue(
    language: Annotated[str, typer.Argument(help="Its English name or its code.")],
    text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your text, for its script and genre.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="List every treebank.")] = False,
    encoding: common.Encoding = "utf-8",
    as_json: common.AsJson = False,
) -> None:
    """List the treebanks to borrow for a language, the most helpful first. It needs no network."""
    from workbench.learning.catalogue.offer import LanguageOffer, learning_time
    from workbench.project.exchange.preview import preview_file
    from workbench.project.exchange.source import InputFile
    from workbench.treebank.languages import language_code

    source = preview_file(InputFile(text, encoding)).source if text else None
    offer = LanguageOffer.of(language_code(language), source)
    shown = offer.suggestions if every else offer.suggestions[:_SHOWN]
    if as_json:
        best = {"known": offer.best.coverage.is_known, "bytes": offer.best.size}
        common.print_json({"best": best, "treebanks": list(map(_as_json, shown))})
        return
    rows = [("Treebank", "Words", "Size", "Licence", "Kinship", "Genre"), *map(_as_row, shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(f"\nBest: {offer.best.description}")
    if advised := [each.treebank for each in offer.suggestions if each.is_advised]:
        print(f"Advised: {advised[0].name}. {learning_time(advised, offer.best.is_advised)}")


def agreed_order(
    borrowed: Sequence[Path], best: "BestOffer | None", agrees: bool
) -> "tuple[Order, list[Path]]":
    """Part the catalogue's names from the user's own paths, and get her consent to any download."""
    from workbench.learning.catalogue.order import Order
    from workbench.learning.catalogue.treebanks import treebank_named

    if best and best.obstacle:
        raise WorkbenchError(best.description)
    listed = {each: None if each.exists() else treebank_named(str(each)) for each in borrowed}
    order = Order(list(dict.fromkeys(filter(None, listed.values()))), best)
    if consent := order.consent():
        common.say(consent)
        can_ask = sys.stdin and sys.stdin.isatty()
        if not (agrees or (can_ask and typer.confirm("Download?", err=True))):
            raise WorkbenchError("Nothing was downloaded or changed. To agree, give --download.")
    return order, [path for path, treebank in listed.items() if treebank is None]


def _as_row(suggestion: "Suggestion") -> tuple[str, ...]:
    each = suggestion.treebank
    figures = f"{each.words:>7,}", f"{sized(each.size):>6}"
    return each.name, *figures, each.licence, suggestion.relation, " ".join(each.genres)


def _as_json(suggestion: "Suggestion") -> dict[str, object]:
    each = suggestion.treebank
    return {
        "name": each.name,
        "language": each.language,
        "kinship": suggestion.relation,
        "advised": suggestion.is_advised,
        "genres": each.genres,
        "words": each.words,
        "bytes": each.size,
        "licence": each.licence,
        "release": each.release,
    }
