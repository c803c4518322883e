"""Builds the Windows installer on Linux: conda-forge's Python, the pinned wheels, and NSIS."""

import argparse
import json
import os
import re
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

from bootstrap import HERE, PINS, digest
from payload import BUILD, DIST, ICON_FONT, copy_licences, copy_program, draw_icon, emptied, run
from proprietary import refuse_proprietary

from qbd_desktop import __version__

WORK = BUILD / "windows"
CONDA = WORK / "conda"
INSTALLER = DIST / f"QBD-{__version__}-Setup.exe"
SOURCES = HERE / "windows"
PYTHON = "3.11"  # launcher.c and installer.nsi name its DLL
QT = "6.9.3"  # later releases need a DLL that Wine lacks, so they could not be checked
UNUSED_IN_PYTHON = """
    Lib/ensurepip Lib/idlelib Lib/lib2to3 Lib/pydoc_data Lib/test Lib/tkinter Lib/turtle* Lib/venv
    Lib/*/test DLLs/_test* DLLs/_tkinter.pyd DLLs/*.pdb
"""
# Qt's C++ runtime goes too: it would load before the newer one, which onnxruntime may need.
UNUSED_IN_WHEELS = """
    numpy/**/*.pyi scipy/**/*.pyi onnx/**/*.pyi PySide6/*.pyi
    bin **/tests **/*.lib **/*.a **/*.pxd **/*.pyx **/*.tp **/*.c **/*.cc **/*.cpp **/*.h
    onnx/backend onnx/test onnxruntime/transformers onnxruntime/quantization onnxruntime/tools
    onnxruntime/capi/onnxruntime.dll pyqtgraph/examples hf_xet*
    sklearn/datasets/data sklearn/datasets/images PIL/_avif* *.dist-info/RECORD *.dist-info/sboms
    _sounddevice_data/*/*-asio.dll _sounddevice_data/*/*32bit* _sounddevice_data/*/*arm64*
    _sounddevice_data/*/*.dylib
    PySide6/*.exe PySide6/*Designer* PySide6/*Help* PySide6/*Labs* PySide6/*[Qq]ml* PySide6/*Quick*
    PySide6/*Sql* PySide6/opengl32sw.dll PySide6/doc PySide6/glue PySide6/include PySide6/metatypes
    PySide6/resources PySide6/scripts PySide6/translations PySide6/typesystems
    PySide6/plugins/designer PySide6/plugins/qml* PySide6/plugins/sqldrivers
    PySide6/plugins/platforminputcontexts PySide6/plugins/imageformats/qpdf.dll
    PySide6/*Concurrent* PySide6/*DBus* PySide6/*UiTools* PySide6/*Xml* PySide6/plugins/generic
    PySide6/plugins/platforms/qdirect2d.dll PySide6/*140*.dll shiboken6/*140*.dll
"""
PYTHON_FILES = "python*.exe python*.dll msvcp140*.dll vcruntime140*.dll vcomp140.dll zlib.dll"
DLLS_OF_MODULES = "ffi-* libbz2 libcrypto-* libexpat liblzma libssl-* sqlite3"
CONDA_PACKAGES_LEFT_OUT = "ca-certificates packaging pip setuptools tk tzdata ucrt wheel"


def main() -> None:
    parser = argparse.ArgumentParser("windows-installer", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress less, for trying changes")
    quick = parser.parse_args().quick
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH, to fetch Python for Windows.")
    stage = emptied(WORK / "stage")
    shutil.copytree(dependencies(), stage, copy_function=os.link, dirs_exist_ok=True)
    compile_python(copy_program(stage / "runtime" / "Lib" / "site-packages"))
    shutil.copy(SOURCES / "user_path.py", stage / "runtime")
    icon = draw_icon(WORK / "qbd.ico")
    compile_launchers(stage)
    refuse_proprietary(stage)
    DIST.mkdir(exist_ok=True)
    settings = {
        "VERSION": __version__,
        "STAGE": stage,
        "ICON": icon,
        "OUTPUT": INSTALLER,
        "COMPRESSOR": "zlib" if quick else "lzma",
        "KILOBYTES": sum(file.stat().st_size for file in stage.rglob("*")) // 1024,
    }
    definitions = (f"-D{name}={value}" for name, value in settings.items())
    run("makensis", "-V2", "-WX", *definitions, SOURCES / "installer.nsi")
    print(f"{INSTALLER}: {INSTALLER.stat().st_size / 1e6:.0f} MB")


def dependencies() -> Path:
    """Python, the wheels and their licences. Kept until the pins or the recipe change."""
    folder, stamp = WORK / "dependencies", WORK / "dependencies.done"
    pins = (PINS / "run.txt").read_text()
    recipe = [Path(__file__), HERE / "payload.py", *sorted((HERE / "licences").iterdir())]
    wanted = digest(pins + "".join(file.read_text() for file in recipe))
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return folder
    stamp.unlink(missing_ok=True)
    runtime = emptied(folder) / "runtime"
    copy_python(runtime, folder / "licences" / "packages")
    packages = runtime / "Lib" / "site-packages"
    install_wheels(pins, packages)
    copy_licences(folder / "licences", distributions(path=[str(packages)]))
    remove(packages, UNUSED_IN_WHEELS)
    for file in list((packages / "qtawesome" / "fonts").iterdir()):
        if not file.name.startswith(ICON_FONT):
            file.unlink()
    compile_python(runtime / "Lib")
    stamp.write_bytes(wanted)
    return folder


def conda_python(prefix: Path, *options: str) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    channel = "--channel", "conda-forge", "--override-channels"
    run("micromamba", "create", "-qy", "-p", prefix, *channel, *options, f"python={PYTHON}")


def copy_python(runtime: Path, licences: Path) -> None:
    conda_python(CONDA, "--platform", "win-64", "--no-pyc")
    for name in ("DLLs", "Lib"):
        shutil.copytree(CONDA / name, runtime / name)
    for pattern in PYTHON_FILES.split():
        for file in CONDA.glob(pattern):
            shutil.copy(file, runtime)
    for pattern in DLLS_OF_MODULES.split():
        (file,) = CONDA.glob(f"Library/bin/{pattern}.dll")
        shutil.copy(file, runtime / "DLLs")
    remove(runtime, UNUSED_IN_PYTHON)
    # With this file, Python ignores the variables, registry keys and packages of any other Python.
    search_path = runtime / f"python{PYTHON.replace('.', '')}._pth"
    search_path.write_text("DLLs\nLib\nLib\\site-packages\n")
    for record in CONDA.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        texts = Path(package["extracted_package_dir"], "info", "licenses")
        if texts.is_dir() and package["name"] not in CONDA_PACKAGES_LEFT_OUT.split():
            shutil.copytree(texts, licences / f"{package['name']}-{package['version']}")


def install_wheels(pins: str, packages: Path) -> None:
    pins = re.sub(r"(?m)^(pyside6-essentials|shiboken6)==\S+", rf"\1=={QT}", pins)
    run(
        *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--no-config"),
        *("--python-version", PYTHON, "--python-platform", "x86_64-pc-windows-msvc"),
        *("--only-binary", ":all:", "--link-mode", "copy", "--target", packages, "-r", "-"),
        input=pins.encode(),
    )


def remove(folder: Path, patterns: str) -> None:
    for pattern in patterns.split():
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def compile_python(folder: Path) -> None:
    """Bytecode made now spares the first start, and every start from a read-only folder."""
    compiler = WORK / f"python-{PYTHON}"
    if not (compiler / "bin" / "python").exists():
        conda_python(compiler)
    options = "-q", "-f", "-j0", "--invalidation-mode", "unchecked-hash", "-s", WORK
    run(compiler / "bin" / "python", "-m", "compileall", *options, folder)


def compile_launchers(stage: Path) -> None:
    numbers = ",".join([*re.findall(r"\d+", __version__), "0", "0", "0"][:4])
    resources = WORK / "launcher.o"
    run(
        *("x86_64-w64-mingw32-windres", "-I", SOURCES, "-I", WORK, f"-DNUMBERS={numbers}"),
        *(rf"-DVERSION=\"{__version__}\"", SOURCES / "launcher.rc", resources),
    )
    (stage / "bin").mkdir()
    for path, option in [("QBD.exe", "-mwindows"), ("bin/qbd.exe", "-DIN_BIN")]:
        run(
            *("x86_64-w64-mingw32-gcc", "-Os", "-s", "-Wall", "-Werror", "-municode", option),
            *(SOURCES / "launcher.c", resources, "-lshlwapi", "-lntdll", "-o", stage / path),
        )


if __name__ == "__main__":
    main()
