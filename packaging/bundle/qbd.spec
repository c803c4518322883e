# PyInstaller's recipe, for macOS and Linux alike. build_bundle.py prepares what it reads.

import os
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files

from qbd_desktop import __version__

stage = Path(os.environ["QBD_STAGE"])
package = stage / "qbd_desktop"
files = [path.relative_to(stage) for path in package.rglob("*") if path.is_file()]
# Every module is named, since some are only ever imported by name, in a child process.
modules = [".".join(file.with_suffix("").parts) for file in files if file.suffix == ".py"]
data = [(stage / file, file.parent) for file in files if file.suffix != ".py"]

analysis = Analysis(
    [stage / "start.py"],
    pathex=[stage],
    datas=[*data, *collect_data_files("py3langid"), (stage / "licences", "licences")],
    # QtAwesome is not imported, but its icon font is read.
    hiddenimports=["qtawesome", *(name.removesuffix(".__init__") for name in modules)],
    # Optional imports of other packages, which the build environment may happen to satisfy.
    excludes=[
        *("hf_xet", "hypothesis", "mypy", "psutil", "pytest", "setuptools"),
        *("tkinter", "PySide6.QtDesigner", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtSql"),
    ],
)


def is_used(entry):
    """PortAudio's wheel for a Mac also has the DLLs for Windows, some with Steinberg's ASIO."""
    path = Path(entry[0])
    if path.parent == Path("qtawesome", "fonts"):
        return path.name.startswith(os.environ["QBD_ICON_FONT"])
    return path.suffix != ".dll"


executable = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    [("X utf8", None, "OPTION")],
    exclude_binaries=True,
    name="qbd",
    console=False,
    upx=False,
    codesign_identity=os.environ.get("QBD_SIGNING_IDENTITY") or None,  # None signs ad hoc
    entitlements_file=os.environ["QBD_ENTITLEMENTS"],
)
used = list(filter(is_used, [*analysis.binaries, *analysis.datas]))
folder = COLLECT(executable, used, name="QBD", upx=False)

if sys.platform == "darwin":
    reason = "QBD reads the music in the folders that you add, and writes tags only when you ask."
    places = (
        "DesktopFolder DocumentsFolder DownloadsFolder FileProviderDomain NetworkVolumes "
        "RemovableVolumes AppleMusic"
    )
    BUNDLE(
        folder,
        name="QBD.app",
        icon=str(stage / "qbd.icns"),
        bundle_identifier="org.qbd.desktop",
        version=__version__,
        info_plist={
            "CFBundleVersion": __version__,
            "LSApplicationCategoryType": "public.app-category.music",
            "LSMinimumSystemVersion": os.environ["QBD_OLDEST_MACOS"],
            "NSHighResolutionCapable": True,
            "NSPrincipalClass": "NSApplication",
            "NSRequiresAquaSystemAppearance": False,
            **{f"NS{place}UsageDescription": reason for place in places.split()},
        },
    )
