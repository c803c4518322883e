"""What clearing a field does beyond its shown value, for the write and for its preview."""

from collections.abc import Collection
from pathlib import Path

from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.containers.id3 import id3v1_texts
from qbd_desktop.containers.remnants import Remnant, remnants
from qbd_desktop.containers.riff import text_chunks
from qbd_desktop.disk import local
from qbd_desktop.tags.fields import Fields, field_named
from qbd_desktop.tags.names import TagNames, is_same_value
from qbd_desktop.tags.old_tags import decoded
from qbd_desktop.tags.reading import collect, read_open, values_in


def goes_with(remnant: Remnant, cleared: Collection[str], shown: Fields) -> bool:
    """It would show through, unless it is another value under another name."""
    field, rank = field_named(remnant.scheme, remnant.name)
    if field not in cleared:
        return False
    values = values_in(field, remnant.name, remnant.text)
    return not (rank and values) or is_same_value(field, remnant.name, values, shown.get(field, []))


def side_effects(path: Path, cleared: Collection[str]) -> tuple[Fields, Fields]:
    """The other values that are blanked with the shown ones, and those that show in their place."""
    try:
        with local(path).open("rb") as file:
            kind = format_of(file)
            read, tag = read_open(file, kind), open_container(file, kind)
            blanked = [
                r for r in remnants(file, tag).values() if goes_with(r, cleared, read.fields)
            ]
            older = [
                collect("chunks", decoded([*text_chunks(file)])[0]),
                collect("id3v2.3", decoded(id3v1_texts(file))[0]),
                *(collect(each.scheme, [(each.name, each.text)]) for each in blanked),
            ]
    except Exception:  # the write will skip the file, and say why
        return {}, {}
    holders = {key for field in cleared for key in TagNames(tag, read).holders(field)}
    left = collect(tag.scheme, (pair for pair in read.own if pair[0].lower() not in holders))
    gone = {(each.scheme, each.name.lower()) for each in blanked}
    for scheme, pairs in read.strays:
        left = collect(scheme, (p for p in pairs if (scheme, p[0].lower()) not in gone)) | left
    wiped: Fields = {}
    for field in cleared:
        values = dict.fromkeys(value for fields in older for value in fields.get(field, ()))
        if others := [v for v in values if not repeats(field, v, read.fields.get(field, []))]:
            wiped[field] = others
    return wiped, {field: left[field] for field in cleared if field in left}


def repeats(field: str, value: str, shown: list[str]) -> bool:
    """ID3v1 cuts its text short."""
    is_cut = len(value) >= 28 and "; ".join(shown).startswith(value)
    return is_cut or value in shown or is_same_value(field, "", [value], shown)
