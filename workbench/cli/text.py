"""Commands that read text and trees: tokenize, search and validate."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import AsJson, Encoding, Output, print_json, say, show_progress
from workbench.errors import WorkbenchError
from workbench.treebank.posts import Layout

app = typer.Typer()

Trees = Annotated[Path, typer.Argument(metavar="FILE", help="A CoNLL-U file.")]


@app.command()
def tokenize(
    text: Annotated[Path, typer.Argument(help="Raw text, by default one post per line.")],
    output: Output,
    layout: Annotated[
        Layout | None, typer.Option(help="How the posts are laid out; by default, as named.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The column or JSON key that holds the text.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Split raw posts into words, and write them as CoNLL-U."""
    from workbench.models.tokenizer import tokenize_file
    from workbench.project.guard import check_output
    from workbench.treebank import conllu

    check_output(output, text)
    sentences = tokenize_file(text, layout, column, encoding)
    if (first := next(sentences, None)) is None:
        raise WorkbenchError(f"{text}: there is no text in this file.")
    conllu.write(output, chain([first], sentences))


@app.command()
def validate(
    file: Trees,
    lang: Annotated[
        str, typer.Option(metavar="CODE", help="Also apply UD's rules for this language.")
    ] = "",
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Run UD's checks and explain each problem. Exits 1 if there is an error."""
    from dataclasses import asdict

    from workbench.treebank.validation import Rules, is_listed, validate_file

    rules = Rules(lang.strip().lower())
    if lang and not is_listed(rules.language):
        say(f"UD lists no language {lang!r}, so only the universal checks (level 3) apply.")
    with show_progress(kernels=False) as progress:
        problems = validate_file(file, rules, encoding, progress)
    errors = sum(problem.is_error for problem in problems)
    if as_json:
        print_json([asdict(problem) for problem in problems])
    else:
        for problem in problems:
            word = f", word {problem.word_id}" if problem.word_id else ""
            kind = "error" if problem.is_error else "warning"
            print(f"{file}, line {problem.line}{word}: {kind}: {problem.message} [{problem.code}]")
            if problem.detail:
                print(f"    {problem.detail}")
        verdict = "Not valid" if errors else "Valid"
        print(f"{verdict}. Errors: {errors}. Warnings: {len(problems) - errors}.")
    raise typer.Exit(1 if errors else 0)
