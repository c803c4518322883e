import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")


@pytest.fixture
def bootstrap(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module("bootstrap")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A PATH with only the named programs, which note how they were called."""

    def with_programs(*names, user):
        for name in names:
            (tmp_path / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{tmp_path}/calls"\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: user)
        return tmp_path / "calls"

    return with_programs


def test_an_unknown_task_gets_the_usage(bootstrap):
    done = subprocess.run([sys.executable, bootstrap.__file__, "rum"], capture_output=True)
    assert done.returncode == 2
    assert all(f"  {task} ".encode() in done.stdout for task in bootstrap.TASKS)


def test_only_changed_pins_are_installed_again(bootstrap, tmp_path, monkeypatch):
    installed = []
    monkeypatch.setattr(bootstrap, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(bootstrap, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(bootstrap, "PINS", tmp_path)
    monkeypatch.setattr(bootstrap, "call", lambda *command: (tmp_path / ".venv").mkdir())
    monkeypatch.setattr(bootstrap, "install", lambda option, path: installed.append(path.name))
    for name in ("run.txt", "dev.txt"):
        (tmp_path / name).write_text("a==1")
    bootstrap.prepare(["run", "dev"])
    bootstrap.prepare(["run", "dev"])
    (tmp_path / "dev.txt").write_text("a==2")
    bootstrap.prepare(["run", "dev"])
    assert installed == ["run.txt", "dev.txt", bootstrap.ROOT.name, "dev.txt"]


@on_linux
@pytest.mark.parametrize(
    ("manager", "ending"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends libabsent1"),
        ("dnf", "sudo dnf install -y 'libabsent.so.1()(64bit)'"),
        ("pacman", "sudo pacman -S --needed --noconfirm absent"),
    ],
)
def test_a_user_without_sudo_gets_one_line(bootstrap, machine, capsys, manager, ending):
    system, calls = bootstrap.system, machine(manager, user=1000)
    needs = [
        system.library("libm.so.6", "libc6", "glibc"),
        system.library("libabsent.so.1", "libabsent1", "absent"),
    ]
    assert not system.provide(needs)
    assert capsys.readouterr().err.splitlines()[-1].endswith(ending)
    assert not calls.exists()


@on_linux
def test_root_installs_what_is_missing_and_does_without_what_is_optional(bootstrap, machine, capfd):
    system, calls = bootstrap.system, machine("apt-get", user=0)
    needs = [system.Need(calls.exists, "vital"), system.Need(lambda: False, "music", optional=True)]
    assert system.provide(needs)
    assert [line.split()[-1] for line in calls.read_text().splitlines()] == [
        "update",
        "vital",
        "music",
    ]
