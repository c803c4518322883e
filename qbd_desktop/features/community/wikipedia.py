"""From an artist's ID to the introduction of its article, by way of ListenBrainz and Wikidata."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from qbd_desktop.features.community.client import LISTENBRAINZ, WIKIDATA, WIKIPEDIA, Client, checked
from qbd_desktop.features.community.spelling import plain_text

_MOST_ARTISTS, _MOST_ITEMS, _MOST_TITLES = 100, 50, 20  # in one request
_LONGEST_TITLE, _LONGEST_INTRODUCTION = 255, 10_000
_ITEM = re.compile(r"Q\d{1,12}$")


def articles(client: Client, artist_ids: Sequence[str]) -> Iterator[dict[str, tuple[str, str]]]:
    """Batch by batch, each artist's title and introduction. Both are "" if it has no article."""
    for batch in _chunks(artist_ids, _MOST_ARTISTS):
        query = {"inc": "tag", "artist_mbids": ",".join(batch)}
        linked = client.get(LISTENBRAINZ, "/1/metadata/artist/", query, _read_items)
        items = {artist: linked[artist] for artist in batch if artist in linked}
        title_of_item: dict[str, str] = {}
        for some in _chunks(sorted({*items.values()}), _MOST_ITEMS):
            title_of_item |= _titles(client, some)
        titles = {artist: title_of_item.get(items.get(artist, "")) for artist in batch}
        yield {artist: ("", "") for artist, title in titles.items() if not title}
        for some in _chunks([artist for artist in batch if titles[artist]], _MOST_TITLES):
            texts = _introductions(client, {titles[artist] or "" for artist in some})
            yield {artist: texts[titles[artist] or ""] for artist in some}


def _chunks(items: Sequence[str], size: int) -> list[Sequence[str]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _read_items(answer: Any) -> dict[str, str]:
    links = {e["artist_mbid"]: (e.get("rels") or {}).get("wikidata") for e in checked(answer, list)}
    return {artist: item[0] for artist, link in links.items() if (item := _ITEM.search(link or ""))}


def _titles(client: Client, items: Sequence[str]) -> dict[str, str]:
    def read(answer: Any) -> dict[str, str] | str:
        """Or an item that does not exist, which fails the whole request."""
        if (unknown := answer.get("error", {}).get("id")) in items:
            return unknown
        links = {item: e.get("sitelinks") or {} for item, e in answer["entities"].items()}
        titles = {item: link["enwiki"]["title"] for item, link in links.items() if "enwiki" in link}
        return {item: plain_text(title, _LONGEST_TITLE) for item, title in titles.items()}

    query = {"action": "wbgetentities", "format": "json", "props": "sitelinks"}
    query |= {"sitefilter": "enwiki", "ids": "|".join(items)}
    found = client.get(WIKIDATA, "/w/api.php", query, read) if items else {}
    if isinstance(found, str):
        return _titles(client, [item for item in items if item != found])
    return found


def _introductions(client: Client, titles: set[str]) -> dict[str, tuple[str, str]]:
    query = {"action": "query", "format": "json", "prop": "extracts", "exlimit": "max"}
    query |= {"exintro": "1", "explaintext": "1", "redirects": "1"}
    query["titles"] = "|".join(sorted(titles))
    return client.get(WIKIPEDIA, "/w/api.php", query, partial(_read_introductions, titles))


def _read_introductions(titles: set[str], answer: Any) -> dict[str, tuple[str, str]]:
    found = answer["query"]
    texts = {page["title"]: page.get("extract", "") for page in found["pages"].values()}
    spelt = {each["from"]: each["to"] for each in found.get("normalized", ())}
    # A redirect into a section leads to an article about something else.
    moved = {e["from"]: e["to"] for e in found.get("redirects", ()) if "tofragment" not in e}
    introductions = {}
    for asked in titles:
        title = moved.get(spelt.get(asked, asked), spelt.get(asked, asked))
        text = plain_text(texts.get(title, ""), _LONGEST_INTRODUCTION)
        introductions[asked] = (plain_text(title, _LONGEST_TITLE), text) if text else ("", "")
    return introductions
