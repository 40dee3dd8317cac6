"""Commands that read text and trees: tokenize, search and validate."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import chain, cycle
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
    column: common.Column = None,
    comments: common.Comments = None,
    encoding: common.Encoding = "utf-8",
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Split as this model learnt to."),
    ] = None,
) -> None:
    """Split raw posts into words, and write them as CoNLL-U."""
    from workbench.models.tokenizer.tokenizer import RULES
    from workbench.project.guard import check_output
    from workbench.treebank.io import conllu

    check_output(output, text, *filter(None, [model]))
    tokenizer = RULES
    if model:
        from workbench.models.storage import load_model

        tokenizer = load_model(model).tokenizer
    source = common.make_source(text, encoding, layout, column, comments)
    # A pipe can be read only once, so it is taken for text unseen.
    if text.is_file() and source.holds_trees:
        raise WorkbenchError(f"{text}: this is CoNLL, not raw text. If it is text, give --layout.")
    sentences = source.posts(tokenizer)
    if (first := next(sentences, None)) is None:
        raise WorkbenchError(f"{text}: there is no text in this file.")
    conllu.write(output, chain([first], sentences))


@app.command()
def search(
    file: Trees,
    pattern: Annotated[str, typer.Argument(help="A Grew pattern, or plain words.")],
    count: Annotated[bool, typer.Option("--count", help="Print the number of matches.")] = False,
    by: Annotated[
        str, typer.Option(metavar="FIELDS", help="Count the matches by keys, like V.lemma.")
    ] = "",
    encoding: common.Encoding = "utf-8",
) -> None:
    """Find a Grew pattern or plain words. Prints each match's line, words and sentence."""
    from workbench.project.exchange.reading import located_trees
    from workbench.treebank.search import query as queries
    from workbench.treebank.search.keys import read_keys

    query = queries.compile_query(pattern)
    keys = read_keys(query, by)
    found = (
        (prefix, sentence, match)
        for prefix, trees in located_trees(file, encoding)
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
    as_json: common.AsJson = False,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Run UD's checks and explain each problem. Exits 1 if there is an error."""
    from workbench.cli.sheets import project_if_one
    from workbench.project.checking import problems_by_sentence, project_rules
    from workbench.project.exchange.reading import language_of
    from workbench.treebank.borrowing import tree_files
    from workbench.treebank.languages import language_code
    from workbench.treebank.validation import Problem, Rules, is_listed, validate_file

    lang = lang.strip().lower()
    with suppress(WorkbenchError):
        lang = language_code(lang)
    if lang and not is_listed(lang):
        common.say(f"UD lists no language {lang!r}, so only the universal checks (level 3) apply.")
    # Each problem with its place in words, and what JSON says of that place beside its line.
    problems: list[tuple[str, dict[str, object], Problem]] = []
    with project_if_one(file) as project, common.show_progress(kernels=False) as progress:
        rules = project_rules(project) if project else Rules(language_of(file))
        rules = replace(rules, language=lang or rules.language, scheme=scheme or rules.scheme)
        if project:
            for id, name, problem in problems_by_sentence(project, rules, progress):
                place = f"{file}, No. {id}" + f" ({name})" * bool(name)
                problems.append((place, {"sentence": id, "sent_id": name}, problem))
        else:
            names: set[str] = set()
            for path in tree_files(file):
                where: dict[str, object] = {"file": str(path)} if file.is_dir() else {}
                found = validate_file(path, rules, encoding, progress, names)
                problems += [(f"{path}, line {each.line}", where, each) for each in found]
    errors = sum(problem.is_error for *_, problem in problems)
    if as_json:
        common.print_json([asdict(problem) | where for _, where, problem in problems])
    else:
        for place, _, problem in problems:
            word = f", word {problem.word_id}" if problem.word_id else ""
            kind = "error" if problem.is_error else "warning"
            print(f"{place}{word}: {kind}: {problem.message} [{problem.code}]")
            if problem.detail:
                print(f"    {problem.detail}")
        verdict = "Not valid" if errors else "Valid"
        print(f"{verdict}. Errors: {errors}. Warnings: {len(problems) - errors}.")
    raise typer.Exit(1 if errors else 0)
