"""What each way of starting loads. The libraries named here take 10 ms to a second each."""

import subprocess
import sys

import pytest

from qbd_desktop.cli.commands import COMMANDS
from qbd_desktop.cli.main import parse
from qbd_desktop.runtime.machine import ONE_THREAD

HEAVY = {
    *("av", "mutagen", "soxr", "sounddevice", "PIL", "filelock", "watchdog", "rich", "PySide6"),
    *("scipy", "sklearn", "librosa", "onnx", "onnxruntime", "tokenizers", "h5py"),
    *("chardet", "ftfy", "py3langid", "huggingface_hub", "unearth", "pyqtgraph", "superqt"),
    "requests",
}
COMMAND = """
from qbd_desktop.__main__ import main
try:
    assert not main()
except SystemExit as end:
    assert not end.code
"""
WINDOW = """
from qbd_desktop.cli.main import parse
from qbd_desktop.ui.app import make_application, open_window
options, application = parse(sys.argv[1:]), make_application()
window = open_window(options.library, options.models, options.folders)
"""


def loaded(code, *arguments):
    script = f"import os, sys\n{code}\nprint(*sys.modules, flush=True)\nos._exit(0)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def commands_among(modules):
    own = {command.module for command in COMMANDS.values()}
    return {module for module in own if f"qbd_desktop.cli.{module}" in modules}


def test_help_loads_no_command():
    modules = loaded(COMMAND, "--help")
    assert not modules & HEAVY and not commands_among(modules)


@pytest.mark.parametrize("command", [("search", "calm strings"), ("tracks",), ("export",)])
def test_a_command_loads_only_its_own_module(scanned, command):
    modules = loaded(COMMAND, "--library", scanned.folder, *command)
    assert not modules & HEAVY and commands_among(modules) == {command[0]}


@pytest.mark.parametrize("name", ["playlist", "structure", "saved", "albums", "edit"])
def test_a_command_that_need_not_search_does_not_load_the_search(name):
    assert not loaded(COMMAND, name, "--help") & {*HEAVY, "rapidfuzz"}


@pytest.fixture
def no_choice_of_threads(monkeypatch):
    for variable in ONE_THREAD:
        monkeypatch.delenv(variable, raising=False)


def test_a_command_leaves_the_other_cores_to_its_children(scanned, no_choice_of_threads):
    threads = "from threadpoolctl import threadpool_info as pools\n"
    threads += "assert {pool['num_threads'] for pool in pools()} <= {1}"
    assert "numpy" in loaded(COMMAND + threads, "--library", scanned.folder, "export")


def test_a_users_own_number_of_threads_stands(no_choice_of_threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # which OpenBLAS obeys, unless it has its own
    check = "assert os.environ['OMP_NUM_THREADS'] == '2'\n"
    check += "assert 'OPENBLAS_NUM_THREADS' not in os.environ"
    assert "numpy" in loaded(COMMAND + check, "export", "--help")


def test_the_window_opens_with_qt_alone(scanned):
    modules = loaded(WINDOW, "--library", scanned.folder)
    assert modules & HEAVY == {"PySide6"} and not commands_among(modules)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_is_in_its_module(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        parse([name, "--help"])
    assert f"usage: qbd {name}" in capsys.readouterr().out
