import gc
import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from tests.needs import require_alsa

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# No test may reach a real service. This is no address, so a look-up fails before it connects.
os.environ["QBD_LOOKUP_URL"] = "nowhere"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    # Two processes that compile librosa into one cache leave it crashing every later user.
    worker = os.environ.get("PYTEST_XDIST_WORKER", "main")
    os.environ["NUMBA_CACHE_DIR"] = str(config.rootpath / ".pytest_cache" / f"numba-{worker}")
    if sys.platform == "linux":
        from tests import quick_children

        quick_children.install()


@pytest.fixture(scope="session")
def models():
    from qbd_desktop.models.registry import Models

    found = Models()
    found.fetch()
    return found


@pytest.fixture
def library(tmp_path, models):
    """An empty library."""
    from qbd_desktop.library.library import Library

    opened = Library(tmp_path / "library", models)
    yield opened
    opened.store.close()


@pytest.fixture(scope="session")
def collection(models):
    """Sixteen tagged clips of real music, with a library that has heard them. Do not change it."""
    from qbd_desktop.features.community.settings import change_settings
    from qbd_desktop.features.scan.scan import scan
    from qbd_desktop.library.library import Library
    from tests.music import build_collection

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        build_collection(folder / "music")
        heard = Library(folder / "library", models)
        scan(heard, [folder / "music"])
        change_settings(heard.store, was_offered=True)  # or the offer moves every window's parts
        heard.store.close()
        yield folder


@pytest.fixture
def music(collection, tmp_path):
    """A private copy of the collection's clips."""
    return shutil.copytree(collection / "music", tmp_path / "music")


@pytest.fixture
def scanned(collection, music, tmp_path, models):
    """A private library of `music`, with everything heard."""
    from qbd_desktop.features.scan.listing import relist
    from qbd_desktop.library.library import Library
    from qbd_desktop.library.store.folders import move_folder

    opened = Library(shutil.copytree(collection / "library", tmp_path / "library"), models)
    move_folder(opened.store, collection / "music", music)
    relist(opened.store, music.rglob("*.*"))
    yield opened
    opened.store.close()


@pytest.fixture
def qbd(tmp_path, capsys, models):
    """Runs a command on the test's library, and returns its status, JSON lines and messages."""
    import json
    from types import SimpleNamespace

    from qbd_desktop.cli.main import parse, run

    def command(*arguments):
        capsys.readouterr()
        status = run(parse(["--library", str(tmp_path / "library"), *map(str, arguments)]))
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(status=status, lines=lines, out=out, err=err)

    return command


@pytest.fixture
def captured_audio(tmp_path, monkeypatch):
    """Sends playback to a file. Call it for the stereo samples so far."""
    require_alsa()
    capture, config = tmp_path / "played.raw", tmp_path / "asound.conf"
    config.write_text(
        f'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{capture}"; format "raw" }}'
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(config))

    def samples():
        raw = capture.read_bytes() if capture.exists() else b""
        return np.frombuffer(raw[: len(raw) // 8 * 8], np.float32).reshape(-1, 2)

    return samples


@pytest.fixture(scope="session")
def qapp():
    """In place of pytest-qt's own, the application as users get it."""
    from qbd_desktop.ui.app import make_application

    application = make_application()
    gc.enable()  # the application collects from its event loop, which most tests never enter
    return application


@pytest.fixture
def open_window(qtbot):
    """Opens the window as `qbd` does. An unexpected error or a leaked thread fails the test."""
    from qbd_desktop.ui import app

    windows, threads = [], set(threading.enumerate())

    def opened(library):
        windows.append(window := app.open_window(library.folder, None, []))
        qtbot.waitUntil(lambda: window.is_loaded, timeout=20_000)
        return window

    gc.disable()
    yield opened
    for window in windows:
        window.close()
        window.workspace.tasks.close()
        window.workspace.library.store.close()
        window.deleteLater()
    gc.unfreeze()
    gc.enable()
    leaked = [thread for thread in set(threading.enumerate()) - threads if not thread.daemon]
    assert not leaked
    assert not any("unexpected" in window.banner.text() for window in windows)


@pytest.fixture
def services(monkeypatch):
    """Every look-up goes to this server on loopback, which at first knows nobody."""
    from tests.services import Services

    with Services() as server:
        monkeypatch.setenv("QBD_LOOKUP_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
