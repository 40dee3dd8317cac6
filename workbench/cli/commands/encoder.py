"""These commands look after the optional pretrained encoder."""

from enum import StrEnum
from typing import Annotated

import typer

from workbench.cli.common import say, show_progress
from workbench.models.encoder import files, process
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


class _Switch(StrEnum):
    ON = "on"
    OFF = "off"


@encoder.command()
def gpu(
    switch: Annotated[_Switch | None, typer.Argument(case_sensitive=False)] = None,
) -> None:
    """Let the encoder use a graphics card that passes its test, or not, and say what it runs on."""
    if switch:
        process.switch_gpu(switch is _Switch.ON)
    files.require_installed()
    typer.echo(process.describe_device())


@encoder.command("clear-cache")
def clear() -> None:
    """Forget the sentences that the encoder has read, and any unfinished tuning."""
    from workbench.models.encoder.cache import clear_cache

    clear_cache()
    typer.echo("The encoder's cache is empty.")
