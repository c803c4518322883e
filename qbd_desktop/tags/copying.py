"""Giving a new file the tags of the one that it was made from."""

from contextlib import suppress
from typing import BinaryIO

from mutagen.flac import Picture
from mutagen.id3 import PictureType

from qbd_desktop.containers.base import Item
from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.containers.vorbis import FlacContainer
from qbd_desktop.errors import QbdError
from qbd_desktop.tags.fields import PROVENANCE, WRITTEN_NAMES, Fields, fields_for
from qbd_desktop.tags.languages import language_code

# A rating has a scale for each player. Gains and CUE sheets would be wrong for a part of a file.
_COPIED = {field.name for field in (*fields_for("editable"), *fields_for("fact"))} - {"rating"}


def save_with_tags(fresh: BinaryIO, target: BinaryIO, fields: Fields, cover: bytes | None) -> None:
    """`fresh` is FLAC, MP3 or WAV, and the cover JPEG or PNG."""
    tag, items = open_container(fresh, format_of(fresh)), []
    for field, names in WRITTEN_NAMES[tag.scheme].items():
        if (values := fields.get(field)) and (field in _COPIED or field == PROVENANCE):
            if field == "language":
                values = [language_code(text) or text for text in values]
            # Most players show only the first of several values, except in Vorbis comments.
            if tag.scheme != "vorbis":
                values = ["; ".join(values)]
            for name in names:
                try:
                    items += tag.render(name, values)
                except QbdError:  # a date that ID3v2.3 can hold only the year of
                    with suppress(QbdError):
                        items += tag.render(name, [values[0][:4]])
    if publisher := fields.get("publisher"):
        name = "PUBLISHER" if tag.scheme == "vorbis" else "TXXX:PUBLISHER"
        items += tag.render(name, ["; ".join(publisher)])
    if cover:
        picture = Picture()
        picture.type, picture.data = PictureType.COVER_FRONT, cover
        picture.mime = "image/png" if cover.startswith(b"\x89PNG") else "image/jpeg"
        if isinstance(tag, FlacContainer):
            tag.others.append((picture.code, picture.write()))
        else:  # no flags, Latin-1, the type, a front cover, and no description
            items.append(Item("APIC", b"\0\0\0%s\0\3\0%s" % (picture.mime.encode(), cover)))
    tag.save_as(target, items)
