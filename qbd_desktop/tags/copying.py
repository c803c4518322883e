"""Giving a new file the tags of the one that it was made from."""

from contextlib import suppress
from typing import BinaryIO

from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.errors import QbdError
from qbd_desktop.tags.fields import PROVENANCE, WRITTEN_NAMES, Fields, fields_for
from qbd_desktop.tags.languages import language_code

# A rating has a scale for each player. Gains and CUE sheets would be wrong for a part of a file.
_COPIED = {field.name for field in (*fields_for("editable"), *fields_for("fact"))} - {"rating"}


def save_with_tags(fresh: BinaryIO, target: BinaryIO, fields: Fields) -> None:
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
    tag.save_as(target, items)
