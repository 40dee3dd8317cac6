# PyInstaller's recipe. `bundle.py` runs it, on the workbench installed in its environment.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ICON = None if sys.platform == "linux" else str(Path(DISTPATH) / "treebank-workbench.png")

analysis = Analysis(
    ["launch.py"],
    # Panels and parsers are imported by name, and icu4py's modules by each other's compiled code.
    hiddenimports=[
        module for name in ("workbench", "udapi.core", "icu4py") for module in collect_submodules(name)
    ],
    datas=[
        (str(Path(SPECPATH).parent / "build/kernels"), "kernels"),
        *collect_data_files("workbench"),
        *collect_data_files("udtools"),
        *collect_data_files("iso639"),
        *copy_metadata("python-iso639"),
        *copy_metadata("treebank-workbench"),
    ],
    # The kernel cache is keyed by the kernels' source.
    module_collection_mode={f"workbench.models.{name}": "py" for name in ("jit", "kernels", "nn")},
    hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "svg", "pdf"]}},
    excludes=["torch", "transformers", "dask", "distributed", "tkinter", "pytest"],
)
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON
    )


programs = [program("workbench", console=True)]
if sys.platform != "linux":
    # Untested. A second program opens the window with no console behind it.
    programs.append(program("Treebank Workbench", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="treebank-workbench")
if sys.platform == "darwin":
    # Untested.
    BUNDLE(
        folder,
        name="Treebank Workbench.app",
        icon=ICON,
        version=version("treebank-workbench"),
        info_plist={"NSHighResolutionCapable": True},
    )
