"""This command divides a project's untouched running text into sentences again."""

import typer

from workbench.cli import common

app = typer.Typer()


@app.command()
def divide(path: common.ProjectPath) -> None:
    """Divide untouched running text again, as the project has learnt to since."""
    from workbench.annotation.ends.redividing import divide_again

    with common.open_project(path) as project, common.show_progress() as progress:
        changed = divide_again(project, project.models.load_current(), progress=progress)
    common.say(changed.account)
