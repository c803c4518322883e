"""Which items of a tag a change replaces: those that hold the shown value, and no others.

A field has several names, and another name may hold another fact: PUBLISHER beside LABEL.
"""

from collections.abc import Iterable

from qbd_desktop.containers.base import Container, Item
from qbd_desktop.tags.fields import LIST_FIELDS, TRACK_FIELDS, WRITTEN_NAMES, field_named
from qbd_desktop.tags.ratings import stored_rating
from qbd_desktop.tags.reading import FileTags, values_in

# Frames of the other ID3 version. Readers would list their value twice, so they give way.
_SUPERSEDED = {"tyer", "tdrc", "tory", "tdor", "tmoo", "txxx:mood"}


class TagNames:
    """Of one file as it was read. A key is a name as `Container.key` gives it."""

    def __init__(self, tag: Container, read: FileTags) -> None:
        self._tag, self._shown = tag, read.fields
        self._texts: dict[str, list[str]] = {}
        for name, text in read.own:
            self._texts.setdefault(name.lower(), []).append(text)

    def keys_in(self, items: Iterable[Item], field: str) -> set[str]:
        keys = map(self._tag.key, items)
        return {key for key in keys if field_named(self._tag.scheme, key)[0] == field}

    def values(self, field: str, key: str) -> list[str]:
        return [value for text in self._texts.get(key, ()) for value in values_in(field, key, text)]

    def holders(self, field: str) -> set[str]:
        """The keys that hold the value which QBD shows."""
        keys = {key for key in self.keys_in(self._tag.items, field) if self.values(field, key)}
        shown = self._shown.get(field, [])
        if field == "rating":
            return {key for key in keys if self.values(field, key)[:1] == shown}
        ranks = {key: field_named(self._tag.scheme, key)[1] for key in keys}
        return {
            key
            for key in keys
            if ranks[key] == min(ranks.values())
            or is_same_value(field, key, self.values(field, key), shown)
        }

    def with_field(self, items: list[Item], field: str, values: list[str]) -> list[Item]:
        """The usual name gets a new value too, since most programs read no other."""
        keys = self.holders(field)
        usual = [
            name
            for name in WRITTEN_NAMES[self._tag.scheme][field]
            if name.lower() in keys or not self.values(field, name.lower())
        ]
        if field == "rating":
            keys = keys or (self.keys_in(items, field) if values else set())
        if keys and (field == "rating" or keys == {"tmcl"}):  # these have no better name
            usual = []
        names = {name.lower(): name for name in usual}
        old = [item for item in items if self._tag.key(item) in keys | names.keys()]
        for item in old:
            has_role = self._tag.scheme == "vorbis" and field != "rating" and ":" in item.name
            if (key := self._tag.key(item)) not in _SUPERSEDED and not has_role:
                names.setdefault(key, item.name)
        new = []
        for key, name in names.items():
            is_year = key.endswith("year") and name not in usual
            own = [text[:4] for text in values] if is_year else values
            new += self._items(field, name, own, [i for i in old if self._tag.key(i) == key])
        place = items.index(old[0]) if old else len(items)
        kept = [item for item in items if item not in old]
        return kept[:place] + new + kept[place:]

    def _items(self, field: str, name: str, values: list[str], old: list[Item]) -> list[Item]:
        """For one name, in place of its `old` items."""
        if field == "rating":
            key = self._tag.key(old[0]) if old else name.lower()
            stored = self._texts.get(key, [""])[0]
            values = [stored_rating(key, stored, float(text)) for text in values]
        values = joined(self._tag, field, values)
        if old:
            return self._tag.rewrite(name, values, old)
        return self._tag.render(name, values) if values else []


def is_same_value(field: str, name: str, values: list[str], shown: list[str]) -> bool:
    """A date may be given more or less exactly. TDRL, the day of release, is often another one."""
    if values and shown and TRACK_FIELDS[field].kind == "year" and name.lower() != "tdrl":
        return values[0].startswith(shown[0]) or shown[0].startswith(values[0])
    if values and shown and TRACK_FIELDS[field].kind == "number":
        return values[0].partition("/")[0].lstrip("0") == shown[0].partition("/")[0].lstrip("0")
    return set(values) == set(shown)


def joined(tag: Container, field: str, values: list[str]) -> list[str]:
    """ID3v2.3 has no lists, and iTunes shows only the first value of an MP4 item."""
    is_one_text = tag.scheme == "id3v2.3" or (tag.scheme, field) == ("mp4", "grouping")
    return ["; ".join(values)] if values and is_one_text and field in LIST_FIELDS else values
