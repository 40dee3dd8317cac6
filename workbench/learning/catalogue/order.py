"""What the user has taken of the offer: her consent to its downloads, and carrying them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.learning.catalogue import downloading
from workbench.learning.catalogue.offer import BestOffer
from workbench.learning.catalogue.treebanks import ListedTreebank
from workbench.learning.choices import recipe_for
from workbench.learning.training import choose_recipe, project_recipe
from workbench.models.encoder import files
from workbench.models.encoder.files import Readiness
from workbench.progress import Progress
from workbench.project.entry import Split
from workbench.project.exchange.importing import Imported, import_file
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.wording import sized


@dataclass(frozen=True)
class Delivery:
    """This is what came of an order's treebanks."""

    folders: list[Path] = field(default_factory=list)
    #: These say why each of the other treebanks did not arrive.
    failures: list[str] = field(default_factory=list)
    #: This is true if there seems to be no network.
    is_offline: bool = False

    def borrow(self, project: Project, progress: Progress) -> list[Imported]:
        """Import what arrived. Each treebank is one step, and is imported whole or not at all."""
        reports = []
        for number, folder in enumerate(self.folders):
            part = progress.part(number / len(self.folders), (number + 1) / len(self.folders))
            try:
                report = import_file(project, InputFile(folder), Split.BORROWED, progress=part)
            except WorkbenchError as error:
                # She may have borrowed the same trees from a file of her own.
                report = Imported(notes=[str(error).replace(str(folder), folder.name)])
            reports.append(report)
        return reports


@dataclass(frozen=True)
class Order:
    treebanks: Sequence[ListedTreebank] = ()
    #: This is None if she does not want Best.
    best: BestOffer | None = None

    @property
    def needs_encoder(self) -> bool:
        return bool(self.best and self.best.size)

    def consent(self) -> str:
        """Say what would be downloaded, for her to agree to. It is empty if nothing would be."""
        downloads = [
            (f"{each.title} (UD {each.release})", size, downloading.treebank_host(), each.licence)
            for each in self.treebanks
            if (size := downloading.missing_size(each))
        ]
        encoder = files.usual_size(Readiness.MISSING)
        if self.best and self.best.readiness is Readiness.NOT_INSTALLED:
            libraries, hosts = "PyTorch and transformers, for Best", "pypi.org and pytorch.org"
            downloads.append((libraries, self.best.size - encoder, hosts, "BSD and Apache 2.0"))
        if self.needs_encoder:
            downloads.append(("The encoder XLM-R, for Best", encoder, "huggingface.co", "MIT"))
        items = [
            f"{name}\nAbout {sized(size)}, from {host}\nLicence: {licence}"
            for name, size, host, licence in downloads
        ]
        return "\n\n".join([*items, "None of your text is sent."]) if items else ""

    def without_downloads(self) -> "Order":
        """Return the part of this order that is on this computer already."""
        here = [each for each in self.treebanks if not downloading.missing_size(each)]
        return Order(here, None if self.needs_encoder else self.best)

    def download_treebanks(self, progress: Progress) -> Delivery:
        """Download each treebank that can be. One that fails does not stop the others."""
        folders, failures, unreachable = [], [], None
        total, done = sum(treebank.size for treebank in self.treebanks), 0
        for treebank in self.treebanks:
            part = progress.part(done / total, (done + treebank.size) / total)
            done += treebank.size
            try:
                if unreachable and downloading.missing_size(treebank):
                    raise unreachable
                folders.append(downloading.download_treebank(treebank, part))
            except WorkbenchError as error:
                failures.append(f"{treebank.title} was not borrowed. {error}")
                if isinstance(error, downloading.Unreachable):
                    unreachable = error
        return Delivery(folders, failures, is_offline=unreachable is not None)

    def choose_parser(self, project: Project) -> None:
        """Make Best the project's choice if it is wanted, even before its encoder has come."""
        if self.best:
            choose_recipe(project, recipe_for("best", project_recipe(project)))
