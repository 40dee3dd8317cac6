# PyInstaller's recipe, which `bundle.py` runs.
import sys
from pathlib import Path

import contents
import licences
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

from workbench.gui.shell.association import KIND, MIME_TYPE
from workbench.project.file.identity import SUFFIX

BUILD = Path(workpath).parent
ICON = None if sys.platform == "linux" else str(BUILD / "treebank-workbench.png")
IDENTIFIER = "org.treebank-workbench.workbench"
PROJECT_TYPE = "org.treebank-workbench.project"

named = ["treebank-workbench", *(library.name for library in contents.libraries())]
analysis = Analysis(
    ["launch.py"],
    pathex=[str(contents.CHECKOUT)],
    hiddenimports=contents.modules(),
    excludes=contents.left_out(),
    binaries=contents.cpp_runtime(),
    datas=[
        (str(BUILD / "kernels"), "kernels"),
        (str(Path(SPECPATH, "NOTICE.txt")), "."),
        *contents.assets(),
        *(file for name in ("udtools", "iso639", "pip") for file in collect_data_files(name)),
        *(folder for name in named for folder in copy_metadata(name)),
    ],
    module_collection_mode={
        # The caches of kernels and of borrowed models are keyed by this source.
        "workbench.models": "pyz+py",
        **{f"workbench.models.{name}": "py" for name in ("jit", "kernels", "nn")},
        # pip finds its own resources only among plain files.
        "pip": "py",
    },
    hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "svg", "pdf"]}},
)
# The window uses no OpenGL, and Qt's stand-in for it on Windows comes with no licence.
analysis.binaries = [each for each in analysis.binaries if "opengl32sw" not in each[0]]

everything = [*analysis.scripts, *analysis.pure, *analysis.binaries, *analysis.datas]
# A link has no source of its own, and nor has a package without `__init__.py`.
sources = [Path(source) for _, source, kind in everything if kind != "SYMLINK" and source != "-"]
licences.gather(sources, BUILD / "licences")
terms = Tree(str(BUILD / "licences"), prefix="licences")
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON
    )


programs = [program("workbench", console=True)]
if sys.platform != "linux":
    # A second program opens the window with no console behind it.
    programs.append(program("Treebank Workbench", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, terms, name="treebank-workbench")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Treebank Workbench.app",
        icon=ICON,
        version=contents.PROJECT["project"]["version"],
        bundle_identifier=IDENTIFIER,
        info_plist={
            "CFBundleExecutable": "Treebank Workbench",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": KIND,
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [PROJECT_TYPE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT_TYPE,
                    "UTTypeDescription": KIND,
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {
                        "public.filename-extension": [SUFFIX.removeprefix(".")],
                        "public.mime-type": [MIME_TYPE],
                    },
                }
            ],
        },
    )
