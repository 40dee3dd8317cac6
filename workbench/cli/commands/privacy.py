"""This command shows and sets a project's privacy."""

from typing import Annotated

import typer

from workbench.cli import common

app = typer.Typer()


@app.command("privacy")
def show_privacy(
    path: common.ProjectPath,
    private: Annotated[
        bool | None,
        typer.Option("--on/--off", help="Make the project private, or let its originals leave."),
    ] = None,
    as_json: common.AsJson = False,
) -> None:
    """Say if a project is private, and list what stand-ins miss."""
    from workbench.figures.tables import Table
    from workbench.project import privacy

    with (
        common.open_project(path, read_only=private is not False) as project,
        common.show_progress(kernels=False) as progress,
    ):
        if private is not None:
            privacy.set_private(project, private)
        review = privacy.review(project, progress)
        private = privacy.is_private(project)
    if as_json:
        left = [
            {"kind": each.kind, "text": each.text, "sentences": ids}
            for each, ids in review.left.items()
        ]
        common.print_json({"private": private, "replaced": review.changed, "left": left})
        return
    lines = [privacy.describe(private), review.summary]
    if review.left:
        lines += ["", Table(review.HEADERS, review.rows).to_text()]
    common.show("\n".join(lines))
