"""Searches of MusicBrainz, for many artists or albums at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote_plus

from qbd_desktop.features.community.client import MUSICBRAINZ, Client, checked
from qbd_desktop.features.community.spelling import (
    match_key,
    phrase,
    plain_text,
    without_article,
    without_edition,
)
from qbd_desktop.library.catalog.community import MUSICBRAINZ_ID, AlbumCredit
from qbd_desktop.library.store.community import AlbumAnswer, Artist, Tags
from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.spelling import key_of

T = TypeVar("T")
Found = TypeVar("Found")
_PAGE, _MOST_PAGES = 100, 4
_LONGEST_QUERY = 3900  # once encoded. Some servers refuse a request line of over 4,094 bytes
_MOST_NAMES = 40  # each brings a few longer names with it
_MOST_TAGS, _LONGEST_TAG, _MOST_VOTES = 100, 100, 10**6
_AND = re.compile(r" (?:&|and) ", re.IGNORECASE)


class _Listing(NamedTuple):
    artist: Artist
    other_names: set[str]  # as `match_key` has them


class _ReleaseGroup(NamedTuple):
    ids: set[str]  # its own and its releases'
    title: str
    is_album: bool
    credited: dict[str, str]  # an artist's ID for each name that it goes by
    tags: Tags


def artists_by_id(client: Client, ids: Iterable[str]) -> Iterator[dict[str, list[Artist]]]:
    """Batch by batch. An ID that was merged into another finds nobody."""
    for batch in _batches(ids, str, _PAGE):
        found = _search(client, "artist", batch, lambda ids: f"arid:({' OR '.join(ids)})", _listing)
        artists = {each.artist.id: each.artist for each in found}
        yield {each: [artists[each]] if each in artists else [] for each in batch}


def artists_by_name(
    client: Client, names: Iterable[str], other_names: bool = False
) -> Iterator[dict[str, list[Artist]]]:
    """All who have just that name. With `other_names`, who have it as an alias or to sort by."""

    def clause(name: str) -> str:
        name = without_article(name)
        if not other_names:
            return f"artist:{phrase(name)}"
        swapped = _AND.sub(lambda found: " and " if "&" in found[0] else " & ", name)
        others = f"alias:{phrase(name)} OR sortname:{phrase(name)}"
        return others if swapped == name else f"{others} OR artist:{phrase(swapped)}"

    def commonness(name: str) -> tuple[bool, bool]:
        """Single words match many longer names, so they are kept from slowing other batches."""
        key = key_of(without_article(name))
        return " " not in key, is_everyday(key)

    for batch in _batches(sorted(names, key=commonness), clause, _MOST_NAMES):
        named: dict[str, dict[str, Artist]] = defaultdict(dict)
        for artist, others in _search(client, "artist", batch, _any_of(clause), _listing):
            for key in {match_key(artist.name), *(others if other_names else ())}:
                named[key][artist.id] = artist
        yield {name: list(named[match_key(name)].values()) for name in batch}


def albums(client: Client, credits: Iterable[AlbumCredit]) -> Iterator[dict[str, AlbumAnswer]]:
    for batch in _batches(credits, _album_clause, _PAGE):
        found = _search(client, "release-group", batch, _any_of(_album_clause), _release_group)
        by_title = defaultdict(list)
        for group in found:
            by_title[match_key(without_edition(group.title))].append(group)
        answers = {}
        for album in batch:
            if given := album.group_id or album.release_id:
                groups = [group for group in found if given in group.ids]
            else:
                titled = by_title[match_key(without_edition(album.title))]
                groups = [group for group in titled if match_key(album.artist) in group.credited]
            answers[album.key] = _album_answer(album, groups)
        yield answers


def _album_clause(album: AlbumCredit) -> str:
    if album.group_id or album.release_id:
        return f"rgid:{album.group_id}" if album.group_id else f"reid:{album.release_id}"
    title, artist = phrase(without_edition(album.title)), phrase(without_article(album.artist))
    return f"(releasegroup:{title} AND artist:{artist})"


def _album_answer(album: AlbumCredit, groups: list[_ReleaseGroup]) -> AlbumAnswer:
    """If namesakes each have an album of this title, the tags of none are taken."""

    def fit(group: _ReleaseGroup) -> tuple[bool, bool, int]:
        is_exact = match_key(group.title) == match_key(album.title)
        return is_exact, group.is_album, sum(group.tags.values())

    name = match_key(album.artist)
    ids = sorted({group.credited[name] for group in groups if name in group.credited})
    return AlbumAnswer(ids, max(groups, key=fit).tags if groups and len(ids) < 2 else {})


def _any_of(clause: Callable[[T], str]) -> Callable[[Sequence[T]], str]:
    return lambda items: " OR ".join(map(clause, items))


def _batches(items: Iterable[T], clause: Callable[[T], str], most: int) -> Iterator[list[T]]:
    batch, length = list[T](), 0
    for item in dict.fromkeys(items):
        size = len(quote_plus(f"{clause(item)} OR "))
        if batch and (len(batch) == most or length + size > _LONGEST_QUERY):
            yield batch
            batch, length = [], 0
        batch.append(item)
        length += size
    if batch:
        yield batch


def _search(
    client: Client,
    entity: str,
    batch: Sequence[T],
    query_for: Callable[[Sequence[T]], str],
    read: Callable[[Any], Found],
) -> list[Found]:
    """Every match. A batch with too many is split, and one such name gets only its best page."""

    def read_page(answer: Any) -> tuple[int, list[Found]]:
        return checked(answer["count"], int), list(map(read, checked(answer[f"{entity}s"], list)))

    found: list[Found] = []
    for _ in range(_MOST_PAGES):
        query = {"fmt": "json", "limit": _PAGE, "offset": len(found), "query": query_for(batch)}
        total, page = client.get(MUSICBRAINZ, f"/ws/2/{entity}", query, read_page)
        if total > _PAGE * _MOST_PAGES and len(batch) > 1:
            # At once into parts that will fit, since each answer that is too long is wasted.
            size = min(max(len(batch) * _PAGE * _MOST_PAGES // total, 1), len(batch) // 2)
            parts = (batch[start : start + size] for start in range(0, len(batch), size))
            return [e for part in parts for e in _search(client, entity, part, query_for, read)]
        found += page
        if not page or len(found) >= total or total > _PAGE * _MOST_PAGES:
            break
    return found


def _listing(answer: Any) -> _Listing:
    life = answer.get("life-span") or {}
    years = "–".join((life.get(end) or "")[:4] for end in ("begin", "end")).strip("–")
    facts = answer.get("disambiguation"), (answer.get("area") or {}).get("name"), years
    about = plain_text(", ".join(filter(None, facts)))
    artist = Artist(_id(answer), plain_text(answer["name"]), about, _tags(answer))
    return _Listing(artist, _names(answer))


def _release_group(answer: Any) -> _ReleaseGroup:
    credited: dict[str, str] = {}
    whole = ""
    credits = checked(answer.get("artist-credit", []), list)
    for credit in credits:
        artist = credit["artist"]
        name = plain_text(credit.get("name") or artist["name"])
        credited = dict.fromkeys({match_key(name), *_names(artist)}, _id(artist)) | credited
        # "A & B" stands for A.
        whole = f"{whole} {name}"
        credited.setdefault(match_key(whole), _id(credits[0]["artist"]))
    ids = {each["id"] for each in (answer, *answer.get("releases", ()))}
    is_album = answer.get("primary-type") == "Album"
    return _ReleaseGroup(ids, plain_text(answer["title"]), is_album, credited, _tags(answer))


def _names(artist: Any) -> set[str]:
    aliases = (alias.get("name") for alias in artist.get("aliases") or ())
    names = artist.get("name"), artist.get("sort-name"), *aliases
    return {match_key(plain_text(name)) for name in names if name}


def _tags(answer: Any) -> Tags:
    """Most votes first, and without those that were voted down."""
    votes = {}
    for tag in checked(answer.get("tags") or [], list):
        name = " ".join(plain_text(tag["name"], _LONGEST_TAG).lower().split())
        votes[name] = checked(tag.get("count", 0), int)
    best = sorted(votes.items(), key=lambda tag: -tag[1])[:_MOST_TAGS]
    return {tag: min(max(count, 1), _MOST_VOTES) for tag, count in best if tag and count >= 0}


def _id(answer: Any) -> str:
    if not MUSICBRAINZ_ID.fullmatch(answer["id"]):
        raise ValueError(answer["id"])
    return answer["id"]
