import gzip
import json
import re
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.errors import QbdError
from qbd_desktop.features.community import client, musicbrainz, wikipedia
from qbd_desktop.features.community.client import Client
from qbd_desktop.features.community.settings import mirror_address
from qbd_desktop.features.community.spelling import phrase, plain_text
from qbd_desktop.library.catalog.community import AlbumCredit
from tests.services import QUOTED, Services, id_of


def search(mirror=""):
    with closing(Client(mirror)) as asking:
        return next(musicbrainz.artists_by_name(asking, ["Air"]))["Air"]


def merged(batches):
    return {key: value for batch in batches for key, value in batch.items()}


def one_artist(**changes):
    return json.dumps(
        {"count": 1, "artists": [{"id": id_of(""), "name": "Air"} | changes]}
    ).encode()


@pytest.fixture
def waits(monkeypatch):
    """The pauses, on a clock that only they move."""

    class Clock(list):
        sleep = list.append

        def monotonic(self):
            return sum(self)

    monkeypatch.setattr(client, "time", clock := Clock())
    return clock


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {}, b""), "malformed"),
        ((200, {}, b"{}"), "malformed"),
        ((200, {}, b"[" * 100_000), "malformed"),
        ((200, {}, b'{"count": 1, "artists": {}}'), "malformed"),
        ((200, {}, one_artist(id="../x")), "malformed"),
        ((200, {}, one_artist(name=7)), "malformed"),
        ((200, {}, one_artist(tags=[{"name": "a", "count": "many"}])), "malformed"),
        ((200, {"Content-Length": 999}, b"{"), "stopped answering"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 17_000_000)), "over 16 MB"),
        ((403, {}, b""), "status 403"),
        ((302, {"Location": "/elsewhere"}, b""), "status 302"),
        ((503, {"Retry-After": "soon"}, b""), "too busy"),
        ((429, {"Retry-After": "86400"}, b""), "too busy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_one_clear_message(services, waits, answer, message):
    services.interfere = lambda path: answer
    with pytest.raises(QbdError, match=f"MusicBrainz .*{message}"):
        search()
    assert sum(waits) < 2 and not any("elsewhere" in path for path in services.asked)


def test_no_network_is_one_clear_message(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("QBD_LOOKUP_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(QbdError, match="cannot be reached"):
            search()


def test_a_mirror_is_used_at_the_pace_that_it_asks_and_never_faster(services, waits, monkeypatch):
    monkeypatch.delenv("QBD_LOOKUP_URL")
    services.add_artist("Air")
    refusals = [(503, {"Retry-After": "0"}, b""), (429, {"X-RateLimit-Reset-In": "7"}, b"")]
    times = []

    def interfere(path):
        times.append(sum(waits))
        return refusals.pop(0) if refusals else None

    services.interfere = interfere
    with closing(Client(mirror_address(f" {services.url}/ws/2/ "))) as asking:
        for _ in range(2):
            assert next(musicbrainz.artists_by_name(asking, ["Air"]))["Air"]
    assert times == pytest.approx([0, 1.05, 8.05, 9.1])


def test_a_proxy_is_used_and_no_password_is_sent(services, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Services() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "none.invalid")
        search()
    assert proxy.asked[0].startswith(services.url) and not services.asked
    assert re.fullmatch(r"QBD/\S+ \( .+ \)", proxy.headers[0]["User-Agent"])
    assert "Authorization" not in proxy.headers[0]


def test_the_usual_hosts(monkeypatch):
    def note(session, request, **_):
        addresses.append(urlsplit(request.url)[:2])
        raise requests.ConnectionError

    addresses = []
    monkeypatch.setattr(requests.Session, "send", note)
    monkeypatch.delenv("QBD_LOOKUP_URL")
    for service in (client.MUSICBRAINZ, client.LISTENBRAINZ, client.WIKIDATA, client.WIKIPEDIA):
        with pytest.raises(QbdError):
            Client().get(service, "/", {}, str)
    hosts = "musicbrainz.org", "api.listenbrainz.org", "www.wikidata.org", "en.wikipedia.org"
    assert addresses == [("https", host) for host in hosts]


@pytest.mark.parametrize(
    "text", ["example.org", "file:///x", "http://", "http://a:b@c", "http://a?b"]
)
def test_a_mirror_must_be_a_plain_web_address(text):
    with pytest.raises(QbdError, match="looks like"):
        mirror_address(text)


def test_many_are_asked_for_in_few_requests(services):
    names = [f"Band Number {number}" for number in range(200)]
    ids = [services.add_artist(name, {"rock": 1}, f"About {name}") for name in names]
    for artist_id in ids:
        services.add_album("Greatest Hits", artist_id)
    albums = [AlbumCredit(name, "Greatest Hits", name, "", "") for name in names]
    with closing(Client()) as asking:
        assert all(merged(musicbrainz.artists_by_name(asking, names)).values())
        assert all(merged(musicbrainz.artists_by_id(asking, ids)).values())
        assert [a.artist_ids[0] for a in merged(musicbrainz.albums(asking, albums)).values()] == ids
        articles = merged(wikipedia.articles(asking, ids))
    assert [articles[each][1] for each in ids] == [f"About {name}" for name in names]
    assert len(services.asked) <= 30


def test_common_names_cost_about_a_request_each(services):
    names = ["Air", "Blue", "Fire", "Love", "Moon", "Rain", "Star", "Wind"]
    for name in names:
        for number in range(401):
            services.add_artist(f"{name} {number}" if number else name)
    with closing(Client()) as asking:
        assert len(merged(musicbrainz.artists_by_name(asking, names))) == len(names)
    assert len(services.asked) == len(names) + 1


def test_no_name_is_too_long_to_ask_for(services):
    name = "𠀋 & " * 500
    with closing(Client()) as asking:
        assert merged(musicbrainz.artists_by_name(asking, [name], other_names=True)) == {name: []}


def test_a_missing_item_does_not_fail_its_batch(services):
    ids = [services.add_artist(name, text=name) for name in "AB"]
    error = 200, {}, b'{"error": {"code": "no-such-entity", "id": "Q1"}}'
    services.interfere = lambda path: error if "ids=Q1" in path else None
    with closing(Client()) as asking:
        articles = merged(wikipedia.articles(asking, ids))
    assert articles == {ids[0]: ("", ""), ids[1]: ("Article 2", "B")}


@given(st.text(st.characters() | st.sampled_from('"\\\ud800'), max_size=40))
def test_any_name_stays_one_phrase(name):
    inside = re.fullmatch(QUOTED, phrase(name))[1]
    assert re.sub(r"\\(.)", r"\1", inside).split() == plain_text(name).split()
    assert not re.search("[\x00-\x1f\ud800-\udfff]", inside)
