"""Reading a file's tags and cover, whatever its format and however damaged they are."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from mutagen import FileType, id3
from mutagen.aac import AAC
from mutagen.apev2 import TEXT, APEv2
from mutagen.asf import ASFTags
from mutagen.mp3 import MP3
from mutagen.mp4 import MP4, MP4Tags

from qbd_desktop.containers.base import read_at
from qbd_desktop.containers.formats import CHUNKED_FORMATS, ID3_FORMATS, format_of
from qbd_desktop.containers.id3 import comment_name, credit_text, id3v1_texts
from qbd_desktop.containers.matroska import ALBUM_LEVEL, TRACK_LEVEL, matroska_tags
from qbd_desktop.containers.mp4 import WINDOWS_RATING, Extras, Mp4File, extras_of, rate_text
from qbd_desktop.containers.riff import text_chunks
from qbd_desktop.disk import local
from qbd_desktop.errors import QbdError
from qbd_desktop.tags import chapters
from qbd_desktop.tags.covers import choose_cover, embedded_pictures
from qbd_desktop.tags.cue import CueTrack
from qbd_desktop.tags.fields import (
    ITUNES,
    LIST_FIELDS,
    READ_NAMES,
    TRACK_FIELDS,
    WRITTEN_NAMES,
    Fields,
    field_named,
    split_list,
)
from qbd_desktop.tags.lyrics import is_lyrics_tag, lyrics_in
from qbd_desktop.tags.old_tags import INFO_EXTRAS, decoded
from qbd_desktop.tags.ratings import stars

_DJ_CUES = re.compile("(?i)serato.*markers|traktor4")
_TAIL_BYTES = 160  # an APE tag's footer, and ID3v1 after it
_FORMAT_NAMES = {"WAVE": "WAV", "ASF": "WMA", "MonkeysAudio": "APE", "OggVorbis": "Ogg Vorbis"}
_DAY = re.compile(r"(\d{4}) (0[1-9]|[12]\d|3[01])(0[1-9]|1[0-2])")  # ID3v2.3's TYER and TDAT
_PUBLISHERS = ("PUBLISHER", "TXXX:PUBLISHER", f"{ITUNES}PUBLISHER", "TPUB", "WM/Publisher", "IPUB")
_MATROSKA_DATES = {"DATE_RELEASED": "DATE", "DATE_RECORDED": "YEAR"}
_MATROSKA_ALBUM = {"TITLE": "ALBUM", "ARTIST": "ALBUMARTIST", "PART_NUMBER": "DISCNUMBER"}

# mutagen's own date frames turn "March 1999" into nothing, and it lacks these old sort frames.
_PLAIN_FRAMES = ("TDRC", "TDRL", "TDOR", "XSOT", "XSOP", "XSOA")
_ID3_FRAMES = {
    **id3.Frames,
    **id3.Frames_2_2,
    **{name: type(name, (id3.TextFrame,), {}) for name in _PLAIN_FRAMES},
}
_ID3_OPTIONS = {"translate": False, "known_frames": _ID3_FRAMES, "load_v1": False}

T = TypeVar("T")
Pairs = Iterable[tuple[str, str]]


@dataclasses.dataclass(frozen=True)
class FileTags:
    fields: Fields
    duration: float | None  # as the header claims; only decoding gives the true one
    # Many players ignore ID3v1 or INFO once a newer tag exists, so a first one has to repeat them.
    repeated: Fields = dataclasses.field(default_factory=dict)
    doubtful: frozenset[str] = frozenset()  # the fields whose encoding could not be told
    stream: Fields = dataclasses.field(default_factory=dict)  # format, rates and publisher
    marked: tuple[CueTrack, ...] = ()  # its chapters, or the tracks of FLAC's CUESHEET block
    lyrics: tuple[str, ...] = ()  # each version that it holds, as plain text or LRC
    own: tuple[tuple[str, str], ...] = ()  # each name and text in the format's own tag
    strays: tuple[tuple[str, Pairs], ...] = ()  # the same for other tags, each with its scheme


def read_tags(path: Path) -> FileTags:
    """Damaged tags give what can be saved of them. Raises QbdError if the file cannot be opened."""
    try:
        with open(local(path), "rb") as file:
            return read_open(file, format_of(file))
    except OSError as error:
        raise QbdError(f"Cannot read the file: {error.strerror}.") from error


def read_open(file: BinaryIO, kind: type[FileType] | None) -> FileTags:
    audio = _load(kind, file)
    tags = None if audio is None else audio.tags
    if tags is None and kind in (AAC, MP3):  # mutagen skips ID3 on raw AAC and on a damaged MP3
        tags = next((tag for tag in _stray_tags(file, None) if isinstance(tag, id3.ID3)), None)
    scheme, own = _texts_of(tags)
    extras = Extras()
    if kind is MP4:  # Windows rates one without giving it a tag
        scheme = "mp4"
        if getattr(tags, "may_have_extras", True):
            extras = extras_of(file)
        if extras.rating_at:
            own.append((WINDOWS_RATING, str(read_at(file, extras.rating_at, 1)[0])))
    fields, lyrics = collect(scheme, own), [*lyrics_in(tags)]
    strays = []
    for stray in _stray_tags(file, tags):
        strays.append(_texts_of(stray))
        fields = collect(*strays[-1]) | fields
        lyrics += lyrics_in(stray)
    chunks = [*text_chunks(file)] if kind is None or kind in CHUNKED_FORMATS else []
    # Only FFmpeg reads the rest of an RF64.
    pairs, sure = decoded([chunk for chunk in chunks if kind and chunk[0] != "bext"])
    old = collect("chunks", pairs)
    old |= {INFO_EXTRAS[name][0]: [text] for name, text in pairs if text and name in INFO_EXTRAS}
    if not old:
        pairs, sure = decoded(id3v1_texts(file))
        old = collect("id3v2.3", pairs)
    doubtful = {
        name for name in old if not (sure or name in fields or "".join(old[name]).isascii())
    }
    repeated = {} if tags else {k: v for k, v in (old | fields).items() if k != "rating"}
    fields = {name: old[name] for name in old if name in WRITTEN_NAMES["id3v2.3"]} | fields
    if audio is None and not fields:
        named = _from_ffmpeg(file, _ffmpeg_pairs)
        lyrics += [text for name, text in named if is_lyrics_tag(name)]
        # A stream's "language" is English unless somebody said otherwise. A tag is in capitals.
        fields = collect("vorbis", (pair for pair in named if pair[0] != "language"))
        fields = _with_matroska_levels(file, fields)
    if description := [chunk for chunk in chunks if chunk[0] == "bext"]:
        fields = collect("chunks", decoded(description)[0]) | fields
    duration = None if audio is None else float(audio.info.length) or None
    if audio is None or extras.has_chapters:
        marked = _from_ffmpeg(file, chapters.ffmpeg_tracks)
    else:
        marked = () if kind is MP4 else _marked_tracks(audio, own)
    texts = (*lyrics,), (*own,), (*strays,)
    if stream := _stream(audio):
        stream |= _publisher([*own, *(pair for _, more in strays for pair in more), *pairs])
    return FileTags(fields, duration, repeated, frozenset(doubtful), stream, marked, *texts)


def _publisher(pairs: list[tuple[str, str]]) -> Fields:
    """These tags stand in for the label too, and are edited as that."""
    for wanted in _PUBLISHERS:
        texts = [text for name, text in pairs if name.upper() == wanted.upper()]
        if values := values_in("publisher", wanted, "\0".join(texts)):
            return {"publisher": values}
    return {}


def _marked_tracks(audio: FileType, own: Pairs) -> tuple[CueTrack, ...]:
    if isinstance(audio.tags, id3.ID3):
        return chapters.id3_tracks(audio.tags, audio.info.length)
    tracks = chapters.comment_tracks(own, audio.info.length)
    if not tracks and (block := getattr(audio, "cuesheet", None)):
        return chapters.block_tracks(block.tracks, audio.info.sample_rate)
    return tracks


def _with_matroska_levels(file: BinaryIO, merged: Fields) -> Fields:
    """Many programs put a song's tags at the album's level, which is the default, and no other."""
    tags = [*matroska_tags(file)]
    is_levelled = any(t.level == TRACK_LEVEL or t.level_name.upper() == "ALBUM" for t in tags)
    album, track = (
        collect(
            "vorbis",
            (
                ((_MATROSKA_DATES | names).get(tag.name.upper(), tag.name), tag.text)
                for tag in tags
                if tag.level == level
            ),
        )
        for level, names in (
            (ALBUM_LEVEL, _MATROSKA_ALBUM if is_levelled else {}),
            (TRACK_LEVEL, {"PART_NUMBER": "TRACKNUMBER"}),
        )
    )
    if is_levelled:  # FFmpeg took these for the track's own
        for own, albums in (("title", "album"), ("tracknumber", "discnumber")):
            if merged.get(own) == album.get(albums):
                merged.pop(own, None)
    return merged | album | track


def _stream(audio: FileType | None) -> Fields:
    if audio is None:
        return {}
    kind, info = type(audio).__name__, audio.info
    name = _FORMAT_NAMES.get(kind, kind.removeprefix("Ogg"))
    if isinstance(audio, MP4):
        name = {"mp4a": "AAC"}.get(info.codec[:4], info.codec.upper())
    # Opus is always decoded at 48 kHz.
    rates = {
        "bitrate": round(getattr(info, "bitrate", 0) / 1000),
        "samplerate": getattr(info, "sample_rate", 48000 if name == "Opus" else 0),
    }
    return {"format": [name]} | {field: [str(rate)] for field, rate in rates.items() if rate}


def _load(kind: type[FileType] | None, file: BinaryIO) -> FileType | None:
    if kind is None:
        return None
    file.seek(0)
    try:
        if kind is MP4:
            return Mp4File(file)
        return kind(file, **(_ID3_OPTIONS if kind in ID3_FORMATS else {}))
    except Exception:  # damage raises more than MutagenError: IndexError, struct.error, ...
        return None


def _stray_tags(file: BinaryIO, main: Any) -> Iterator[Any]:
    """Tags that are not the format's own, such as APE on an MP3 or ID3 on a FLAC."""
    ends = read_at(file, 0, 8) + read_at(file, file.seek(0, 2) - _TAIL_BYTES, _TAIL_BYTES)
    for kind, options, is_likely in (
        (APEv2, {}, b"APETAGEX" in ends or b"LYRICS200" in ends),
        (id3.ID3, _ID3_OPTIONS, ends.startswith(b"ID3")),
    ):
        if is_likely and not isinstance(main, kind):
            file.seek(0)
            with contextlib.suppress(Exception):
                yield kind(file, **options)


def _from_ffmpeg(file: BinaryIO, read: Callable[[Any], Iterable[T]]) -> tuple[T, ...]:
    """FFmpeg forgives more damage than mutagen, and knows more containers."""
    import av

    try:
        with av.open(str(Path(file.name).absolute()), metadata_errors="replace") as container:
            return tuple(read(container))
    except (av.FFmpegError, OSError, ValueError):
        return ()


def _ffmpeg_pairs(container: Any) -> Pairs:
    streams = container.streams.audio
    return [*((streams[0].metadata if streams else {}) | container.metadata).items()]


def _texts_of(tags: Any) -> tuple[str, list[tuple[str, str]]]:
    """The scheme of one of mutagen's tags, and each name and text in it."""
    if isinstance(tags, id3.ID3):
        return "id3v2.4" if tags.version >= (2, 4) else "id3v2.3", [*_id3_pairs(tags)]
    if isinstance(tags, MP4Tags):
        return "mp4", [*_mp4_pairs(tags)]
    if isinstance(tags, ASFTags):
        return "asf", [(name, str(v)) for name, v in tags if not isinstance(v.value, bytes)]
    if isinstance(tags, APEv2):
        return "ape", [(name, str(v)) for name, v in tags.items() if v.kind == TEXT]
    return "vorbis", list(tags or ())


def _id3_pairs(tags: id3.ID3) -> Pairs:
    for frame in tags.values():
        name = frame.FrameID
        if name == "TCON":
            yield name, "\0".join(frame.genres)
        elif name == "POPM":
            yield f"POPM:{frame.email}", str(frame.rating)
        elif name == "TMCL":
            yield name, "\0".join(credit_text(role, who) for role, who in frame.people)
        elif name == "COMM":
            yield comment_name(frame.desc), "\0".join(frame.text)
        elif name == "TYER" and (day := _DAY.fullmatch(f"{frame} {tags.get('TDAT')}")):
            yield name, day.expand(r"\1-\3-\2")
        elif isinstance(frame, id3.TextFrame):
            yield f"TXXX:{frame.desc}" if name == "TXXX" else name, "\0".join(map(str, frame.text))


def _mp4_pairs(tags: MP4Tags) -> Pairs:
    yield from (("rate", rate_text(item)) for item in tags._failed_atoms.get("rate", ()))
    for name, values in tags.items():
        if name.lower() not in READ_NAMES["mp4"]:
            continue
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, tuple):
                number, total = value
                yield name, f"{number or ''}/{total or ''}".removesuffix("/")
            else:
                yield (
                    name,
                    value.decode(errors="replace") if isinstance(value, bytes) else str(value),
                )


def collect(scheme: str, pairs: Pairs) -> Fields:
    fields: Fields = {}
    ranks: dict[str, int] = {}
    for name, text in pairs:
        field, rank = field_named(scheme, name)
        values = values_in(field, name, text) if field else []
        if values and rank < ranks.get(field, rank + 1):
            fields[field], ranks[field] = values, rank
        elif values and rank == ranks[field] and field != "rating":
            fields[field] = list(dict.fromkeys(fields[field] + values))
    return fields


def values_in(field: str, name: str, text: str) -> list[str]:
    if field in LIST_FIELDS:
        return split_list(text.replace("\0", ";"))
    if TRACK_FIELDS[field].kind == "flag":
        return ["1"] if text.strip("\0 ").lower() in ("1", "true", "yes") else []
    if field == "rating":
        text = stars(name.lower(), text)
    elif field == "bpm" and not text.strip("0. "):
        return []  # iTunes writes 0 for "none"
    return list(dict.fromkeys(filter(None, map(_trimmed, text.split("\0")))))


def _trimmed(text: str) -> str:
    """In garbled text, a last \\x85 or \\xa0 is no space but a byte that its repair needs."""
    bare = text.strip()
    return text.strip(" \t\r\n") if "\x80" <= bare[-1:] <= "\xff" else bare


def read_cover(path: Path) -> bytes | None:
    album, pictures, _ = _extras(path)
    return choose_cover(Path(path), album, pictures)


def own_extras(path: Path, other: Path) -> list[str]:
    """What a file holds besides its fields, and the other lacks. A cover may lie beside that."""
    _, pictures, cues = _extras(path)
    is_lost = {
        "Cover": pictures and not read_cover(other),
        "DJ cues": cues and cues != _extras(other)[2],
    }
    return [name for name in is_lost if is_lost[name]]


def _extras(path: Path) -> tuple[str, list[tuple[int, bytes]], dict[str, str]]:
    """Its album, its pictures, and what DJ programs have marked."""
    pictures: list[tuple[int, bytes]] = []
    album, cues = "", {}
    with contextlib.suppress(Exception), open(local(path), "rb") as file:
        if (audio := _load(format_of(file), file)) is not None:
            album = " ".join(collect(*_texts_of(audio.tags)).get("album", ()))
            pictures.extend(embedded_pictures(audio))
            cues = {name: repr(held) for name, held in audio.items() if _DJ_CUES.search(name)}
    return album, pictures, cues
