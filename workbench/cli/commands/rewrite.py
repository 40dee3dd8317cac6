"""This command applies a file of rewrites to trees."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.errors import WorkbenchError
from workbench.wording import counted

app = typer.Typer()


@app.command()
def rewrite(
    source: Annotated[
        Path, typer.Argument(metavar="PROJECT_OR_FILE", help="A project or a CoNLL-U file.")
    ],
    rules: Annotated[Path, typer.Argument(help="A file of rules, as the Rules tab exports them.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a file's trees here, not to standard output."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only count what would change.")
    ] = False,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Apply saved rewrites to a file's trees, or as one step to a project's accepted trees."""
    from workbench.annotation.rules import rewrite_project, rewrites_in, rewritten_file
    from workbench.project.guard import check_input, check_output
    from workbench.project.opening import names_project
    from workbench.treebank.io import conllu
    from workbench.treebank.knowledge.rules.applying import RewriteRun

    check_input(rules)
    run = RewriteRun(rewrites_in(rules))
    if names_project(source):
        if output:
            raise WorkbenchError("A project is changed in place, as one step, so leave out -o.")
        with (
            common.open_project(source, read_only=dry_run) as project,
            common.show_progress(kernels=False) as progress,
        ):
            rewrite_project(project, run, progress, dry_run=dry_run)
        trees = counted(run.trees_changed, "accepted tree")
    else:
        if output:
            check_output(output, source, rules)
        # The whole file is read first, so that a fault in it leaves no half of the output.
        sentences = rewritten_file(source, encoding, run)
        if output and not dry_run:
            conllu.write(output, sentences)
        elif not dry_run:
            sys.stdout.buffer.writelines(text.encode() for text in conllu.dump_all(sentences))
        trees = counted(run.trees_changed, "tree")
    common.say_all(run.report())
    common.say(f"{'Would change' if dry_run else 'Changed'} {trees}.")
