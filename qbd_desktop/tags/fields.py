"""The one table of a track's fields, and what can be told from a file's fields alone."""

import re
import zlib
from collections.abc import Mapping
from typing import Literal, NamedTuple, cast

Fields = dict[str, list[str]]
Kind = Literal[
    "text", "list", "folder", "flag", "choice", "number", "year", "day", "seconds", "tempo", "key",
    "camelot",
]  # fmt: skip
# The values of each field of the kind "choice".
CHOICES = {"opening": ("cold", "gradual"), "ending": ("fade", "hard", "soft")}

SCHEMES = ("id3v2.3", "id3v2.4", "vorbis", "mp4", "asf", "ape", "chunks")
ITUNES = "----:com.apple.iTunes:"
# Lists each value that QBD chose as "field=value", so that none is mistaken for a person's.
PROVENANCE = "qbd_wrote"


class Field(NamedTuple):
    name: str
    heading: str  # of its column, and in the Track panel; none: it is never shown
    kind: Kind  # how it is shown, sorted and filtered
    filters: tuple[str, ...]  # what is typed before the colon
    exported: str  # its name in CSV and JSON
    # "track.X": in the catalog; "heard.X": a measure; "checked.X": from a check of the file;
    # "shape.X": from its shape; "history.X": from listening; none: stored, and read on demand.
    source: str
    # column: in the track table at first; fact: in the Track panel; searched: plain words find it;
    # editable: a person may set it.
    uses: frozenset[str]
    tags: str


# A row is the parts of a Field. Its tags are a cell for each of SCHEMES, or one "*NAME" for a tag
# that no format has a place for. An empty ID3v2.4 cell repeats ID3v2.3. Names joined by "+" are
# all written. Names after ">" are only read, when the ones before them are missing.
_TABLE = f"""
title | Title | text | title | title | track.title | column searched editable
    | TIT2 | | TITLE | ©nam | Title | Title | INAM > NAME
artist | Artist | text | artist | artist | track.artist | column searched editable
    | TPE1 > TXXX:ARTISTS | | ARTIST > ARTISTS | ©ART > {ITUNES}ARTISTS | Author > WM/ARTISTS
    | Artist > Artists | IART > AUTH
album | Album | text | album | album | track.album | column searched editable
    | TALB | | ALBUM | ©alb | WM/AlbumTitle | Album | IPRD
year | Year | year | year date | year | track.year | column
length | Length | seconds | length duration | duration | track.duration | column
tempo | BPM | tempo | bpm tempo | bpm | heard.bpm | column
tonality | Key | key | key | key | heard.key | column
camelot | Camelot | camelot | | | heard.key |
lufs | LUFS | number | | | checked.lufs |
truepeak | True peak (dB) | number | | | checked.truepeak |
genre | Genre | list | genre | genre | track.genre | fact editable
    | TCON | | GENRE | ©gen | WM/Genre | Genre | IGNR
style | Style | list | style | style | | fact editable
    | TXXX:STYLE | | STYLE | {ITUNES}STYLE | STYLE | Style |
mood | Mood | list | mood | mood | | fact editable
    | TXXX:mood > TMOO | TMOO > TXXX:mood | MOOD | {ITUNES}MOOD | WM/Mood | Mood |
qbd_instruments | Instruments | list | | | | fact | *QBD_INSTRUMENTS
qbd_words | Words | list | | | | fact | *QBD_WORDS
grouping | Grouping | list | grouping | grouping | | fact editable
    | GRP1 > TIT1 | | GROUPING > CONTENTGROUP | ©grp | WM/ContentGroupDescription | Grouping |
albumartist | Album artist | text | albumartist | album_artist | track.album_artist | fact editable
    | TPE2 | | ALBUMARTIST > ALBUM ARTIST > ALBUM_ARTIST | aART | WM/AlbumArtist
    | Album Artist > AlbumArtist |
composer | Composer | text | composer | composer | | fact searched editable
    | TCOM | | COMPOSER | ©wrt | WM/Composer | Composer | IMUS
conductor | Conductor | text | conductor | conductor | | fact searched editable
    | TPE3 | | CONDUCTOR | {ITUNES}CONDUCTOR | WM/Conductor | Conductor |
performer | Performer | text | performer | performer | | fact searched editable
    | TXXX:PERFORMER > TMCL | | PERFORMER | {ITUNES}PERFORMER | PERFORMER | Performer |
work | Work | text | work | work | | fact searched editable
    | TXXX:WORK | | WORK | ©wrk > {ITUNES}WORK | WM/Work | Work |
movement | Movement | text | movement | movement | | fact searched editable
    | MVNM > TXXX:MOVEMENTNAME | | MOVEMENTNAME | ©mvn > {ITUNES}MOVEMENTNAME | MOVEMENTNAME
    | MovementName |
label | Label | text | label | label | | fact searched editable
    | TPUB > TXXX:LABEL | | LABEL > ORGANIZATION > PUBLISHER | {ITUNES}LABEL > {ITUNES}PUBLISHER
    | WM/Publisher | Label > Publisher | IPUB
isrc | ISRC | text | isrc | isrc | | fact searched editable
    | TSRC | | ISRC | {ITUNES}ISRC | WM/ISRC | ISRC |
date | Date | year | releasedate | date | | fact editable
    | TYER > TDRC > TDRL | TDRC > TYER > TDRL | DATE > YEAR | ©day | WM/Year | Year > Date | ICRD
originaldate | Original date | year | originaldate | original_date | | fact editable
    | TORY > TDOR > TXXX:ORIGINALDATE > TXXX:ORIGINALYEAR
    | TDOR > TORY > TXXX:ORIGINALDATE > TXXX:ORIGINALYEAR | ORIGINALDATE > ORIGINALYEAR
    | {ITUNES}ORIGINALDATE > {ITUNES}ORIGINALYEAR | WM/OriginalReleaseTime > WM/OriginalReleaseYear
    | OriginalDate > OriginalYear |
discnumber | Disc | number | disc | disc | track.disc | fact editable
    | TPOS | | DISCNUMBER > DISC | disk | WM/PartOfSet | Disc > DiscNumber |
tracknumber | Track | number | track | number | track.number | fact editable
    | TRCK | | TRACKNUMBER > TRACK | trkn | WM/TrackNumber | Track > TrackNumber | ITRK > IPRT
disctotal | Disc total | number | | | | fact
    | TXXX:DISCTOTAL > TXXX:TOTALDISCS | | DISCTOTAL > TOTALDISCS > DISCC
    | {ITUNES}DISCTOTAL | TotalDiscs | DISCTOTAL > TOTALDISCS > DISCC |
tracktotal | Track total | number | | | | fact
    | TXXX:TRACKTOTAL > TXXX:TOTALTRACKS | | TRACKTOTAL > TOTALTRACKS > TRACKC
    | {ITUNES}TRACKTOTAL | TotalTracks | TRACKTOTAL > TOTALTRACKS > TRACKC |
compilation | Compilation | flag | compilation | compilation | track.compilation | fact
    | TCMP > TXXX:TCMP > TXXX:COMPILATION | | COMPILATION | cpil | WM/IsCompilation | Compilation |
explicit | Explicit | flag | explicit | | | fact
    | TXXX:ITUNESADVISORY > TXXX:EXPLICIT | | ITUNESADVISORY > EXPLICIT
    | rtng > {ITUNES}ITUNESADVISORY | ITUNESADVISORY | ITUNESADVISORY > Explicit |
release | Release ID | text | release | release_id | track.release |
    | TXXX:MusicBrainz Album Id > TXXX:MUSICBRAINZ_ALBUMID | | MUSICBRAINZ_ALBUMID
    | {ITUNES}MusicBrainz Album Id | MusicBrainz/Album Id | MUSICBRAINZ_ALBUMID |
artistid | | text | | | |
    | TXXX:MusicBrainz Artist Id > TXXX:MUSICBRAINZ_ARTISTID | | MUSICBRAINZ_ARTISTID
    | {ITUNES}MusicBrainz Artist Id | MusicBrainz/Artist Id | MUSICBRAINZ_ARTISTID |
releasegroupid | | text | | | |
    | TXXX:MusicBrainz Release Group Id > TXXX:MUSICBRAINZ_RELEASEGROUPID |
    | MUSICBRAINZ_RELEASEGROUPID | {ITUNES}MusicBrainz Release Group Id
    | MusicBrainz/Release Group Id | MUSICBRAINZ_RELEASEGROUPID |
bpm | BPM tag | tempo | bpmtag | bpm_tag | | fact editable
    | TBPM | | BPM | tmpo | WM/BeatsPerMinute | BPM | IBPM
key | Key tag | key | keytag | key_tag | | fact editable
    | TKEY | | INITIALKEY + KEY | {ITUNES}initialkey | WM/InitialKey + INITIALKEY
    | KEY + INITIALKEY |
rating | Stars | number | rating stars | rating | | column fact editable
    | POPM > TXXX:RATING > TXXX:FMPS_RATING | | RATING > FMPS_RATING > RATING WMP
    | rate > {ITUNES}RATING > {ITUNES}FMPS_RATING > WM/SharedUserRating > {ITUNES}RATING WMP
    | WM/SharedUserRating > FMPS_RATING | Rating > FMPS_RATING |
language | Language | text | language lang | | | fact editable
    | TLAN > TXXX:LANGUAGE | | LANGUAGE | {ITUNES}LANGUAGE | WM/Language | Language | ILNG
comment | Comment | text | comment | comment | | fact editable
    | COMM > COMM:ID3v1 | | COMMENT > DESCRIPTION | ©cmt | Description > WM/Comments | Comment
    | ICMT > ANNO
description | Description | text | description | description | | fact
    | TXXX:DESCRIPTION > TDES | | | desc > ldes | WM/SubTitleDescription | Description | bext
titlesort | Sort title | text | | | | fact editable
    | TSOT > XSOT > TXXX:TITLESORT | | TITLESORT | sonm | WM/TitleSortOrder | TitleSort |
artistsort | Sort artist | text | | | | fact editable
    | TSOP > XSOP > TXXX:ARTISTSORT | | ARTISTSORT | soar | WM/ArtistSortOrder | ArtistSort |
albumsort | Sort album | text | | | | fact editable
    | TSOA > XSOA > TXXX:ALBUMSORT | | ALBUMSORT | soal | WM/AlbumSortOrder | AlbumSort |
albumartistsort | Sort album artist | text | | | | fact editable
    | TSO2 > TXXX:ALBUMARTISTSORT | | ALBUMARTISTSORT | soaa | WM/AlbumArtistSortOrder
    | AlbumArtistSort |
composersort | Sort composer | text | | | | fact searched editable
    | TSOC > TXXX:COMPOSERSORT | | COMPOSERSORT | soco | WM/ComposerSortOrder > WM/ComposerSort
    | ComposerSort |
format | Format | text | format | format | | fact
bitrate | Bit rate (kb/s) | number | bitrate | bit_rate | | fact
samplerate | Sample rate (Hz) | number | samplerate | sample_rate | | fact
folder | Folder | folder | folder path | | track.folder |
added | Added | day | added | added | | fact
cover | | text | cover | | |
lyrics | | text | lyrics lyric | | |
bpmchance | | number | | bpm_chance | heard.bpm_chance |
otherbpm | | tempo | | other_bpm | heard.other_bpm |
otherbpmchance | | number | | other_bpm_chance | heard.other_bpm_chance |
keychance | | number | | key_chance | heard.key_chance |
otherkey | | key | | other_key | heard.other_key |
otherkeychance | | number | | other_key_chance | heard.other_key_chance |
tuning | | number | | tuning | heard.tuning |
opening | Start | choice | start opening | opening | shape.opening |
intro | Intro | seconds | intro | intro | shape.intro |
ending | Ending | choice | ending | ending | shape.ending |
soundstart | | seconds | | sound_start | shape.start |
voicestart | | seconds | | voice_start | shape.voice |
fadestart | | seconds | | fade_start | shape.fade |
soundend | | seconds | | sound_end | shape.end |
markersexact | | flag | | markers_exact | shape.is_exact |
plays | Plays | number | plays playcount | plays | history.plays | fact
skips | Skips | number | skips skipcount | skips | history.skips | fact
played | Last played | day | played lastplayed | last_played | history.played | fact
publisher | Publisher | text | publisher | publisher | |
trackgain | | number | | | | | *REPLAYGAIN_TRACK_GAIN
trackpeak | | number | | | | | *REPLAYGAIN_TRACK_PEAK
albumgain | | number | | | | | *REPLAYGAIN_ALBUM_GAIN
albumpeak | | number | | | | | *REPLAYGAIN_ALBUM_PEAK
r128trackgain | | number | | | | | *R128_TRACK_GAIN
r128albumgain | | number | | | | | *R128_ALBUM_GAIN
cuesheet | | text | | | | | TXXX:CUESHEET | | CUESHEET | {ITUNES}CUESHEET | CUESHEET | Cuesheet |
{PROVENANCE} | | list | | | | | *QBD_WROTE
"""


def _field(row: str) -> Field:
    name, heading, kind, filters, exported, source, uses, *tags = map(str.strip, row.split("|"))
    if len(tags) == 1:
        free = tags[0].removeprefix("*")
        tags = [f"TXXX:{free}", "", free, ITUNES + free, free, free, ""]
    if tags:
        tags[1] = tags[1] or tags[0]
    typed, used = tuple(filters.split()), frozenset(uses.split())
    return Field(name, heading, cast(Kind, kind), typed, exported, source, used, "|".join(tags))


TRACK_FIELDS = {field.name: field for field in map(_field, re.split(r"\n(?=\w)", _TABLE.strip()))}
FIELD_OF_FILTER = {typed: field for field in TRACK_FIELDS.values() for typed in field.filters}


def fields_for(use: str) -> list[Field]:
    return [field for field in TRACK_FIELDS.values() if use in field.uses]


_READER = 3  # raise it when the same file and table would give other tracks or values
# Files that were read under another version are read again.
_READ = [field for field in TRACK_FIELDS.values() if not field.source.startswith("history.")]
TAGS_VERSION = zlib.crc32(
    repr([(f.name, f.kind, f.tags, "searched" in f.uses) for f in _READ]).encode(), _READER
)
# ID3v2.3 has no lists, so these fields are joined by semicolons there, and split everywhere.
LIST_FIELDS = frozenset(name for name, field in TRACK_FIELDS.items() if field.kind == "list")

WRITTEN_NAMES: dict[str, dict[str, list[str]]] = {scheme: {} for scheme in SCHEMES}
# For each scheme: lower-case name in the file -> (field, rank). The lowest rank present wins.
READ_NAMES: dict[str, dict[str, tuple[str, int]]] = {scheme: {} for scheme in SCHEMES}


def _enter(field: Field) -> None:
    for scheme, cell in zip(SCHEMES, field.tags.split("|"), strict=bool(field.tags)):
        if cell:
            written, *others = cell.split(">")
            names = WRITTEN_NAMES[scheme][field.name] = [*map(str.strip, written.split("+"))]
            for rank, name in enumerate(names + others):
                READ_NAMES[scheme][name.strip().lower()] = (field.name, rank)


for _each in TRACK_FIELDS.values():
    _enter(_each)


def field_named(scheme: str, name: str) -> tuple[str, int]:
    """The field that a name in a file stands for, or "" for none, and the rank of that name."""
    name = name.lower()
    if scheme == "vorbis" or name.startswith("popm:"):
        name = name.partition(":")[0]  # then comes a rating's owner, or a performer's role
    return READ_NAMES[scheme].get(name, ("", 0))


_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d|[01]\d)?(?!\d)")
# The letter is a record's side, as in "B2".
_NUMBER = re.compile(r"\s*(?:[A-Za-z][-. ]?)?(\d{1,9})(?!\d)")
_SIDE = re.compile(r"\s*([A-Za-z])(?:[-. ]?\d|\s*$)")


def year_of(fields: Mapping[str, list[str]]) -> int | None:
    """The year in a date such as 1999, 1999-03-02, 2/3/1999, 19990302 or "March 1999"."""
    for date in (*fields.get("date", ()), *fields.get("originaldate", ())):
        if match := _YEAR.search(date):
            return int(match[1])
    return None


def number_of(fields: Mapping[str, list[str]], name: str) -> int | None:
    """The whole number that a field starts with: 3 for "3/12", "03" or "3 of 12"."""
    for value in fields.get(name, ()):
        if match := _NUMBER.match(value):
            return int(match[1])
    return None


def side_of(fields: Mapping[str, list[str]]) -> int:
    """A record's side: 2 for track "B1", and 0 for none."""
    match = _SIDE.match("".join(fields.get("tracknumber", ())[:1]))
    return ord(match[1].upper()) - ord("A") + 1 if match else 0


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
