"""These commands look after the optional pretrained encoder."""

from typing import Annotated

import typer

from workbench.cli.common import say, show_progress
from workbench.models.encoder import files
from workbench.wording import sized

app = typer.Typer()
encoder = typer.Typer(help="Install, download and look after the optional pretrained encoder.")
app.add_typer(encoder, name="encoder")

Name = Annotated[str, typer.Argument(help="A model's name on the Hugging Face hub.")]


@encoder.command()
def install(name: Name = files.DEFAULT_ENCODER) -> None:
    """Install and download whatever `--parser best` still needs. None of your text is sent."""
    if files.readiness(name) is not files.Readiness.READY:
        say(files.offer(name))
    with show_progress(kernels=False) as progress:
        folder = files.fetch(name, progress)
    typer.echo(f"{name} is ready, in {folder}")


@encoder.command()
def download(name: Name = files.DEFAULT_ENCODER) -> None:
    """Download an encoder for `--parser encoder`. None of your text is sent."""
    if size := files.download_size(name):
        say(f"Downloading {name}: {sized(size)}.")
    with show_progress(kernels=False) as progress:
        folder = files.download(name, progress)
    typer.echo(f"{name} is ready, in {folder}")


@encoder.command()
def status(name: Name = files.DEFAULT_ENCODER) -> None:
    """Say whether an encoder is ready, without going online."""
    from workbench.models.encoder.cache import describe_cache

    typer.echo(f"{name} is ready, in {files.locate(name)}")
    typer.echo(describe_cache())


@encoder.command("clear-cache")
def clear() -> None:
    """Forget the vectors of the sentences that the encoder has read."""
    from workbench.models.encoder.cache import clear_cache

    clear_cache()
    typer.echo("The encoder's cache is empty.")
