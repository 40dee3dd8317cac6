"""These commands tokenize text, and search and validate trees."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.cli import common
from workbench.errors import WorkbenchError
from workbench.progress import SILENT

app = typer.Typer()

Trees = Annotated[
    Path, typer.Argument(metavar="SOURCE", help="A CoNLL-U file, a folder or a project.")
]


@app.command()
def tokenize(
    text: Annotated[Path, typer.Argument(help="Raw text, by default one post per line.")],
    output: common.Output,
    layout: common.TextLayout = None,
    column: common.TextColumn = None,
    comments: common.Comments = None,
    encoding: common.Encoding = "utf-8",
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Split as this model learnt to."),
    ] = None,
    language: Annotated[
        str, typer.Option(help="Split as this language is written: its English name or its code.")
    ] = "",
) -> None:
    """Split raw posts into words, and write them as CoNLL-U."""
    from workbench.models.tokenizer.tokenizer import RULES
    from workbench.project.guard import check_output
    from workbench.treebank.io import conllu
    from workbench.treebank.languages import language_code

    check_output(output, text, model)
    tokenizer = RULES
    if model:
        from workbench.models.storage import load_model

        tokenizer = load_model(model).tokenizer
    if language:
        knowledge = replace(tokenizer.knowledge, language=language_code(language))
        tokenizer = replace(tokenizer, knowledge=knowledge)
    source = common.make_source(text, encoding, layout, column, comments)
    conllu.write(output, source.required_posts(tokenizer))


@app.command()
def search(
    file: Trees,
    pattern: Annotated[str, typer.Argument(help="A Grew pattern, or plain words.")],
    count: Annotated[bool, typer.Option("--count", help="Print the number of matches.")] = False,
    by: Annotated[
        str, typer.Option(metavar="FIELDS", help="Count the matches by keys, like V.lemma.")
    ] = "",
    borrowed: Annotated[
        bool, typer.Option("--borrowed", help="Search a project's borrowed trees, not your own.")
    ] = False,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Find a Grew pattern or plain words. Prints each match's line, words and sentence."""
    from workbench.project.opening import located_trees, writing_in
    from workbench.treebank.search import query as queries
    from workbench.treebank.search.keys import read_keys

    query = queries.compile_query(pattern, writing_in(file).readings)
    keys = read_keys(query, by)
    found = (
        (prefix, sentence, match)
        for prefix, trees in located_trees(file, encoding, common.say_gone_back, borrowed=borrowed)
        for sentence, match in queries.search(query, trees, keys, SILENT)
    )
    if keys:
        for values, number in Counter(match.values for *_, match in found).most_common():
            print(number, *values, sep="\t")
    elif count:
        print(sum(1 for _ in found))
    else:
        for prefix, sentence, match in found:
            words = " ".join(
                f"{name}={queries.node_title(sentence, word)}"
                for name, word in zip(cycle(query.names), match.words)
            )
            name = sentence.comment("sent_id") or "_"
            print(f"{prefix}{sentence.line}", name, words, sentence.text, sep="\t")


@app.command()
def validate(
    file: Trees,
    lang: Annotated[
        str, typer.Option(metavar="CODE", help="Also apply UD's rules for this language.")
    ] = "",
    scheme: Annotated[
        Literal["ud", "sud"] | None,
        typer.Option(case_sensitive=False, help="The scheme. By default a project's, or ud."),
    ] = None,
    coref: Annotated[
        bool | None,
        typer.Option(
            "--coref/--no-coref",
            help="Run UD's checks of coreference. By default, if it is in CorefUD's format.",
        ),
    ] = None,
    as_json: common.AsJson = False,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Run UD's checks and explain each problem. Exits 1 if there is an error."""
    from workbench.project import checking
    from workbench.project.exchange.reading import language_of
    from workbench.treebank.languages import language_code
    from workbench.treebank.validation import Rules, is_listed

    lang = lang.strip().lower()
    with suppress(WorkbenchError):
        lang = language_code(lang)
    if lang and not is_listed(lang):
        common.say(f"UD lists no language {lang!r}, so only the universal checks (level 3) apply.")
    with common.project_if_one(file) as project, common.show_progress(kernels=False) as progress:
        rules = checking.project_rules(project) if project else Rules(language_of(file))
        rules = replace(rules, language=lang or rules.language, scheme=scheme or rules.scheme)
        if project:
            problems = checking.problems_of_project(project, rules, progress, coreference=coref)
        else:
            problems = checking.problems_of_files(
                file, rules, encoding, progress, coreference=coref
            )
    errors = sum(each.problem.is_error for each in problems)
    if as_json:
        common.print_json([each.as_json() for each in problems])
    else:
        for each in problems:
            print(each)
        verdict = "Not valid" if errors else "Valid"
        print(f"{verdict}. Errors: {errors}. Warnings: {len(problems) - errors}.")
    raise typer.Exit(1 if errors else 0)
