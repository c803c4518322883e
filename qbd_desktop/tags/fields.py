"""The one table of field names, and what can be told from a file's fields alone."""

import re
from collections.abc import Mapping

Fields = dict[str, list[str]]

SCHEMES = ("id3v2.3", "id3v2.4", "vorbis", "mp4", "asf", "ape", "chunks")
ITUNES = "----:com.apple.iTunes:"
# Lists each value that QBD chose as "field=value", so that none is mistaken for a person's.
PROVENANCE = "qbd_wrote"

# One column for each of SCHEMES; an empty ID3v2.4 cell repeats ID3v2.3. Names joined by "+" are
# all written. Names after ">" are only read, when the ones before them are missing.
_TABLE = f"""
title       | TIT2 | | TITLE | ©nam | Title | Title | INAM > NAME
artist      | TPE1 | | ARTIST > ARTISTS | ©ART | Author | Artist | IART > AUTH
albumartist | TPE2 | | ALBUMARTIST > ALBUM ARTIST > ALBUM_ARTIST | aART | WM/AlbumArtist \
            | Album Artist > AlbumArtist |
album       | TALB | | ALBUM | ©alb | WM/AlbumTitle | Album | IPRD
composer    | TCOM | | COMPOSER | ©wrt | WM/Composer | Composer | IMUS
date        | TYER > TDRC > TDRL > TORY | TDRC > TYER > TDRL > TDOR | DATE > YEAR | ©day \
            | WM/Year | Year > Date | ICRD
tracknumber | TRCK | | TRACKNUMBER > TRACK | trkn | WM/TrackNumber | Track > TrackNumber \
            | ITRK > IPRT
discnumber  | TPOS | | DISCNUMBER > DISC | disk | WM/PartOfSet | Disc > DiscNumber |
genre       | TCON | | GENRE | ©gen | WM/Genre | Genre | IGNR
mood        | TXXX:mood > TMOO | TMOO > TXXX:mood | MOOD | {ITUNES}MOOD | WM/Mood | Mood |
style       | TXXX:STYLE | | STYLE | {ITUNES}STYLE | STYLE | Style |
grouping    | GRP1 > TIT1 | | GROUPING > CONTENTGROUP | ©grp | WM/ContentGroupDescription \
            | Grouping |
comment     | COMM > COMM:ID3v1 | | COMMENT > DESCRIPTION | ©cmt \
            | Description > WM/Comments | Comment | ICMT > ANNO
bpm         | TBPM | | BPM | tmpo | WM/BeatsPerMinute | BPM | IBPM
key         | TKEY | | INITIALKEY + KEY | {ITUNES}initialkey | WM/InitialKey + INITIALKEY \
            | KEY + INITIALKEY |
rating      | POPM > TXXX:RATING | | RATING | rate > {ITUNES}RATING | WM/SharedUserRating | Rating |
cuesheet    | TXXX:CUESHEET | | CUESHEET | {ITUNES}CUESHEET | CUESHEET | Cuesheet |
"""
OUR_FIELDS = ("qbd_instruments", "qbd_words", PROVENANCE)
# ID3v2.3 has no lists, so these fields are joined by semicolons there, and split everywhere.
LIST_FIELDS = frozenset({"genre", "mood", "style", "grouping", *OUR_FIELDS})
# Another spelling of the same field, which would go stale if it stayed beside a new value.
SUPERSEDED = {"©gen": "gnre", "TMOO": "TXXX:mood", "TXXX:mood": "TMOO"}
_PREFIXES = {"id3v2.3": "TXXX:", "id3v2.4": "TXXX:", "mp4": ITUNES}

WRITTEN_NAMES: dict[str, dict[str, list[str]]] = {scheme: {} for scheme in SCHEMES}
# For each scheme: lower-case name in the file -> (field, rank). The lowest rank present wins.
READ_NAMES: dict[str, dict[str, tuple[str, int]]] = {scheme: {} for scheme in SCHEMES}


def _enter(scheme: str, field: str, cell: str) -> None:
    written, *others = cell.split(">")
    WRITTEN_NAMES[scheme][field] = [name.strip() for name in written.split("+")]
    for rank, name in enumerate(WRITTEN_NAMES[scheme][field] + others):
        READ_NAMES[scheme][name.strip().lower()] = (field, rank)


def _read_table() -> None:
    for row in _TABLE.strip().splitlines():
        field, *cells = (cell.strip() for cell in row.split("|"))
        cells[1] = cells[1] or cells[0]
        for scheme, cell in zip(SCHEMES, cells, strict=True):
            if cell:
                _enter(scheme, field, cell)
    for scheme in SCHEMES[:-1]:
        prefix = _PREFIXES.get(scheme, "")
        READ_NAMES[scheme][f"{prefix}fmps_rating".lower()] = ("rating", 9)
        for field in OUR_FIELDS:
            _enter(scheme, field, prefix + field.upper())


_read_table()

_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d|[01]\d)?(?!\d)")
# The letter is a record's side, as in "B2".
_NUMBER = re.compile(r"\s*[A-Za-z]?(\d{1,9})(?!\d)")


def year_of(fields: Mapping[str, list[str]]) -> int | None:
    """The year in a date such as 1999, 1999-03-02, 2/3/1999, 19990302 or "March 1999"."""
    for date in fields.get("date", ()):
        if match := _YEAR.search(date):
            return int(match[1])
    return None


def number_of(fields: Mapping[str, list[str]], name: str) -> int | None:
    """The whole number that a field starts with: 3 for "3/12", "03" or "3 of 12"."""
    for value in fields.get(name, ()):
        if match := _NUMBER.match(value):
            return int(match[1])
    return None


def mark(field: str, value: str) -> str:
    """The entry of PROVENANCE which says that QBD chose this value."""
    return f"{field}={value}"


def by_people(fields: Mapping[str, list[str]]) -> Fields:
    """The fields without the values that QBD chose."""
    if PROVENANCE not in fields:
        return dict(fields)
    ours = {entry.casefold() for entry in fields[PROVENANCE]}
    kept = {
        field: [value for value in values if mark(field, value).casefold() not in ours]
        for field, values in fields.items()
        if field != PROVENANCE
    }
    return {field: values for field, values in kept.items() if values}


def split_list(text: str) -> list[str]:
    """The values in "Jazz; Pop/Rock", each once. Only the semicolon separates."""
    return list(dict.fromkeys(filter(None, (part.strip() for part in text.split(";")))))
