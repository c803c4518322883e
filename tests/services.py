"""MusicBrainz, ListenBrainz, Wikidata and Wikipedia on loopback, with made-up artists."""

import json
import re
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from qbd_desktop.library.names import fold

QUOTED = r'"((?:[^"\\]|\\.)*)"'


def id_of(text):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, text))


def spaced(text):
    return " " + " ".join(re.findall(r"\w+", fold(text)) or [text]) + " "


def wanted(field, query):
    return [spaced(re.sub(r"\\(.)", r"\1", each)) for each in re.findall(field + QUOTED, query)]


def voted(tags):
    return {"tags": [{"count": n, "name": tag} for tag, n in tags.items()]} if tags else {}


class Services(ThreadingHTTPServer):
    """`interfere(path)` may give a status, headers and a body in place of the answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.artists, self.albums, self.texts, self.asked, self.headers = [], [], {}, [], []
        self.interfere = lambda path: None
        self._words = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_artist(self, name, tags=None, text=None, **more):
        artist = {"id": id_of(f"{name} {len(self.artists)}"), "name": name, "sort-name": name}
        self.artists.append(artist | voted(tags) | more)
        self._words[artist["id"]] = spaced(name)
        if text:
            self.texts[len(self.artists)] = text
        return artist["id"]

    def add_album(self, title, artist_id, tags=None, kind="Album"):
        artist = next(each for each in reversed(self.artists) if each["id"] == artist_id)
        group_id, release_id = (id_of(f"{each} {len(self.albums)}") for each in "gr")
        credit = {"name": artist["name"], "artist": {"id": artist_id, "name": artist["name"]}}
        album = {"id": group_id, "title": title, "primary-type": kind, "artist-credit": [credit]}
        self.albums.append(album | {"releases": [{"id": release_id}]} | voted(tags))
        self._words[group_id] = spaced(title)
        return group_id, release_id

    def find_artists(self, query):
        names, aliases = wanted("artist:", query), wanted("(?:alias|sortname):", query)

        def is_alias(artist):
            others = artist["sort-name"], *(each["name"] for each in artist.get("aliases", ()))
            return any(alias in spaced(other) for alias in aliases for other in others)

        return [
            artist
            for artist in self.artists
            if artist["id"] in query
            or any(name in self._words[artist["id"]] for name in names)
            or (aliases and is_alias(artist))
        ]

    def find_albums(self, query):
        pairs = list(zip(wanted("releasegroup:", query), wanted("AND artist:", query), strict=True))
        ids = set(re.findall(r"r[eg]id:\S+", query))
        return [
            album
            for album in self.albums
            if ids & {f"rgid:{album['id']}", f"reid:{album['releases'][0]['id']}"}
            or any(
                title in self._words[album["id"]]
                and by in spaced(album["artist-credit"][0]["name"])
                for title, by in pairs
            )
        ]

    def answer(self, path, given):
        if path.startswith("/ws/2/"):
            entity, offset = path.removeprefix("/ws/2/"), int(given["offset"])
            found = (self.find_artists if entity == "artist" else self.find_albums)(given["query"])
            limit = int(given["limit"]) if int(given["limit"]) <= 100 else 25
            return {"count": len(found), f"{entity}s": found[offset : offset + limit]}
        if path == "/1/metadata/artist/":
            ids = given["artist_mbids"].split(",")[:100]
            return [
                {"artist_mbid": artist["id"], "rels": {"wikidata": f"https://w.invalid/wiki/Q{n}"}}
                for n, artist in enumerate(self.artists, 1)
                if artist["id"] in ids
            ]
        if given["action"] == "wbgetentities":
            links = {item: {"enwiki": {"title": f"Old {item}"}} for item in given["ids"].split("|")}
            return {
                "entities": {
                    item: {"sitelinks": link if int(item[1:]) in self.texts else {}}
                    for item, link in list(links.items())[:50]
                }
            }
        numbers = [int(title.removeprefix("Old Q")) for title in given["titles"].split("|")][:20]
        moves = [{"from": f"Old Q{n}", "to": f"Article {n}"} for n in numbers]
        pages = {n: {"title": f"Article {n}", "extract": self.texts[n]} for n in numbers}
        return {"query": {"redirects": moves, "pages": pages}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.headers.append(self.headers)
        address = urlsplit(self.path)
        status, headers, body = self.server.interfere(self.path) or (200, {}, None)
        if len(self.requestline) > 4094:
            status = 414
        if body is None:
            answer = self.server.answer(address.path, dict(parse_qsl(address.query)))
            body = json.dumps(answer).encode()
        with suppress(OSError):  # the client may have had enough
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
