"""Fetching, against a local server that stands in for the package index and the model hub."""

import dataclasses
import hashlib
import os
import pickle
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants as hub_settings

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.models import conversion, registry, tempo_cnn
from qbd_desktop.models.published import Download
from qbd_desktop.models.registry import NAMES, Models, ModelsMissing, Pretrained

WHEEL = registry.MODELS["ear"].download.file
EXTRA = Pretrained(
    "an extra model", "extra/model.bin", Download("a/b", "w.bin", 0, "", "main"), optional=True
)


def content_of(model):
    return model.file.encode() * 10_000


CONTENTS = {
    os.path.basename(model.download.file): content_of(model)
    for model in map(registry.MODELS.get, NAMES)
}


def point_at(monkeypatch, port):
    address = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("PIP_INDEX_URL", f"{address}/simple/")
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(hub_settings, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def server(monkeypatch, tmp_path):
    state = SimpleNamespace(files={}, asked=[], cut_short=False)

    index = "".join(f'<a href="/{file}">x</a>' for file in CONTENTS).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rsplit("/", 1)[1]
            state.asked.append(name)
            body = state.files.get(name, b"") if name else index
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:1000] if state.cut_short else body)

        def log_message(self, *_):
            pass

    def stand_in(model):
        content = state.files[os.path.basename(model.download.file)] = content_of(model)
        digest = hashlib.sha256(content).hexdigest()
        download = dataclasses.replace(model.download, size=len(content), sha256=digest)
        return dataclasses.replace(model, download=download)

    table = {name: registry.MODELS[name] for name in NAMES} | {"extra": EXTRA}
    monkeypatch.setattr(registry, "MODELS", {name: stand_in(row) for name, row in table.items()})
    monkeypatch.setattr(registry, "cache_folder", lambda: tmp_path / "cache")
    for converter in (conversion, tempo_cnn):
        monkeypatch.setattr(converter, "convert", lambda wheel: wheel.read_bytes().upper())
    monkeypatch.setattr(hub_settings, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        point_at(monkeypatch, http.server_port)
        yield state
        http.shutdown()


@pytest.fixture
def fresh(server, tmp_path):
    return Models(tmp_path / "models")


def test_models_are_fetched_once_with_progress(server, fresh):
    with pytest.raises(ModelsMissing, match="listening model"):
        fresh.path("ear")
    assert not fresh.ready() and not server.asked
    reports = []
    fresh.fetch(lambda now: reports.append(now.done / now.total))
    assert reports == sorted(reports) and len(reports) > 6 and reports[-1] == 1
    assert fresh.path("ear").read_bytes() == CONTENTS[WHEEL].upper()

    server.asked.clear()
    again = pickle.loads(pickle.dumps(fresh))
    again.fetch()
    assert again.ready() and not server.asked


def test_an_optional_model_comes_only_by_name(fresh):
    fresh.fetch()
    assert fresh.ready() and fresh.bytes_to_fetch(["ear", "extra"]) == len(content_of(EXTRA))
    fresh.fetch(names=["extra"])
    assert fresh.path("extra") == fresh.folder / "extra" / "model.bin"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("damage", [lambda good: good[:-1], lambda good: b"?" + good[1:]])
def test_only_the_damaged_model_is_fetched_again(server, fresh, name, damage):
    fresh.fetch()
    good = fresh.path(name).read_bytes()
    fresh.path(name).write_bytes(damage(good))
    restarted = Models(fresh.folder)
    assert restarted.missing() == [name]
    server.asked.clear()
    restarted.fetch()
    assert restarted.path(name).read_bytes() == good
    assert len([file for file in server.asked if file]) == 1


def test_an_earlier_releases_conversion_serves_unless_it_is_damaged(server, fresh):
    registry.MODELS["ear"] = dataclasses.replace(registry.MODELS["ear"], earlier_file="old-{}.bin")
    fresh.folder.mkdir()
    old = fresh.folder / f"old-{hashlib.sha256(b'weights').hexdigest()[:16]}.bin"
    old.write_bytes(b"weights")
    fresh.fetch(names=["ear"])
    assert fresh.path("ear") == old and not server.asked
    old.write_bytes(b"weigh")
    fresh.fetch(names=["ear"])
    assert fresh.path("ear").read_bytes() == CONTENTS[WHEEL].upper()


def test_a_file_that_is_not_the_published_one_is_refused(server, fresh):
    server.files["tokenizer.json"] = b"[]"
    with pytest.raises(QbdError, match="not the published file"):
        fresh.fetch()
    assert fresh.missing() == ["tokenizer"]


def test_a_broken_connection_and_a_cancel_leave_nothing_behind(server, fresh):
    def cancel(now):
        if now.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        fresh.fetch(cancel)
    server.cut_short = True
    with pytest.raises(QbdError, match="connection failed"):
        fresh.fetch()
    assert sum(file.stat().st_size for file in fresh.folder.rglob("*")) < 100


def test_what_a_killed_fetch_left_is_cleared(fresh):
    scratch = fresh.folder / ".qbd-fetching"
    scratch.mkdir(parents=True)
    (scratch / WHEEL).write_bytes(b"half")
    (fresh.folder / ".qbd-fetching.lock").touch()
    fresh.fetch()
    assert fresh.ready() and not scratch.exists()


def test_fetches_at_the_same_time_download_once(server, fresh):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(Models.fetch, [Models(fresh.folder) for _ in range(3)]))
    assert fresh.ready()
    assert sorted(file for file in server.asked if file) == sorted(CONTENTS)


def test_no_network_says_what_to_do(fresh, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(monkeypatch, closed.getsockname()[1])
        with pytest.raises(QbdError, match="Check the internet connection") as failure:
            fresh.fetch()
    assert str(fresh.folder) in str(failure.value)


def test_the_index_in_pips_settings_is_used(server, fresh, monkeypatch, tmp_path):
    from qbd_desktop.models.fetching import _pip_settings

    index = os.environ["PIP_INDEX_URL"]
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index}\n")
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert _pip_settings()["index-url"] == index


@pytest.mark.parametrize("read_only", [False, True])
def test_a_named_folder_of_published_files_needs_no_network(server, fresh, monkeypatch, read_only):
    fresh.folder.mkdir()
    for name, content in CONTENTS.items():
        (fresh.folder / name).write_bytes(content)
    if read_only:  # permissions would not stop root
        monkeypatch.setattr(os, "access", lambda path, mode: path != fresh.folder)
    monkeypatch.setenv("QBD_MODELS", str(fresh.folder))
    Models().fetch()
    assert Models().ready() and not server.asked
    assert all((fresh.folder / name).read_bytes() == CONTENTS[name] for name in CONTENTS)
    assert (len(list(fresh.folder.iterdir())) == len(CONTENTS)) == read_only


def test_an_installed_program_is_read_and_never_written(server, fresh, monkeypatch, tmp_path):
    fresh.fetch()
    monkeypatch.setattr(registry, "CARRIED", fresh.folder)
    monkeypatch.delenv("QBD_MODELS", raising=False)
    carried = set(fresh.folder.rglob("*"))
    Models().fetch(names=["extra"])
    assert set(fresh.folder.rglob("*")) == carried
    fetched = Models(Models().folder).path("extra")  # as a child process is given it
    assert fetched.is_relative_to(tmp_path / "cache")

    earlier = fresh.folder / fetched.relative_to(tmp_path / "cache")  # where 0.2.0 put it
    earlier.parent.mkdir(exist_ok=True)
    fetched.rename(earlier)
    server.asked.clear()
    Models().fetch(names=["extra"])
    assert Models().path("extra") == earlier and not server.asked


def test_a_folder_that_cannot_be_made_is_named(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(QbdError, match="cannot be saved in"):
        Models(tmp_path / "file" / "models").fetch()
