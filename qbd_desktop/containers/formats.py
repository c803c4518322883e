"""Telling a file's format from its first bytes, since extensions are often wrong."""

import re
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from mutagen import FileType
from mutagen.aac import AAC
from mutagen.ac3 import AC3
from mutagen.aiff import AIFF
from mutagen.asf import ASF
from mutagen.dsdiff import DSDIFF
from mutagen.dsf import DSF
from mutagen.flac import FLAC
from mutagen.monkeysaudio import MonkeysAudio
from mutagen.mp3 import MP3
from mutagen.mp4 import MP4
from mutagen.musepack import Musepack
from mutagen.oggflac import OggFLAC
from mutagen.oggopus import OggOpus
from mutagen.oggspeex import OggSpeex
from mutagen.oggtheora import OggTheora
from mutagen.oggvorbis import OggVorbis
from mutagen.optimfrog import OptimFROG
from mutagen.tak import TAK
from mutagen.trueaudio import TrueAudio
from mutagen.wave import WAVE
from mutagen.wavpack import WavPack

from qbd_desktop.containers import asf, mp4, riff
from qbd_desktop.containers.ape import ApeContainer, after_leading_tags, without_trailing_tags
from qbd_desktop.containers.base import Container, Layout, Span, read_at
from qbd_desktop.containers.id3 import DsfContainer, Id3Container, dsf_layout, id3_length
from qbd_desktop.containers.vorbis import FlacContainer, OggContainer, flac_layout, ogg_layout
from qbd_desktop.errors import QbdError


def _frames(file: BinaryIO, span: Span) -> Layout:
    span, head = without_trailing_tags(file, span), read_at(file, span.start, 64)
    # An MP3's Xing frame holds no sound, and some taggers rewrite it.
    is_summary = head[:1] == b"\xff" and re.search(b"Xing|Info|VBRI", head)
    return Layout(span, Span(span.start + (mp3_frame_size(head) if is_summary else 0), span.end))


def _woven(file: BinaryIO, span: Span) -> Layout:
    return Layout(without_trailing_tags(file, span), None)


class _Format(NamedTuple):
    start: bytes  # a pattern
    kind: type[FileType] | None
    container: type[Container] | None = None
    layout: Callable[[BinaryIO, Span], Layout] = _frames


_FORMATS = (
    _Format(rb".{4}ftyp", MP4, mp4.Mp4Container, mp4.layout),
    _Format(re.escape(asf.HEADER), ASF, asf.AsfContainer, asf.layout),
    _Format(rb"fLaC", FLAC, FlacContainer, flac_layout),
    _Format(rb"RIFF", WAVE, riff.ChunkContainer, riff.layout),
    _Format(rb"RF64", None, None, riff.layout),
    _Format(rb"FORM", AIFF, riff.ChunkContainer, riff.layout),
    _Format(rb"FRM8", DSDIFF, riff.ChunkContainer, riff.layout),
    _Format(rb"DSD ", DSF, DsfContainer, dsf_layout),
    _Format(rb"OggS.*\x80theora", OggTheora, OggContainer, ogg_layout),
    _Format(rb"OggS.*\x01vorbis", OggVorbis, OggContainer, ogg_layout),
    _Format(rb"OggS.*OpusHead", OggOpus, OggContainer, ogg_layout),
    _Format(rb"OggS.*Speex   ", OggSpeex, OggContainer, ogg_layout),
    _Format(rb"OggS.*\x7fFLAC", OggFLAC, OggContainer, ogg_layout),
    _Format(rb"OggS", None, None, ogg_layout),
    _Format(rb"\x1aE\xdf\xa3|caff", None, None, _woven),
    _Format(rb"MAC ", MonkeysAudio, ApeContainer),
    _Format(rb"wvpk", WavPack, ApeContainer),
    _Format(rb"MPCK|MP\+", Musepack, ApeContainer),
    _Format(rb"OFR ", OptimFROG, ApeContainer),
    _Format(rb"tBaK", TAK, ApeContainer),
    _Format(rb"TTA", TrueAudio, Id3Container),
    _Format(rb"\x0bw", AC3),
    # ADTS shares MPEG's sync word, with layer 0.
    _Format(rb"ADIF|\xff[\xe0\xe1\xe8\xe9\xf0\xf1\xf8\xf9]", AAC),
    _Format(rb"\xff[\xe0-\xff]", MP3, Id3Container),
)
_SIGNATURES = re.compile(b"|".join(b"(%s)" % each.start for each in _FORMATS), re.DOTALL)
_CONTAINERS = {each.kind: each.container for each in _FORMATS}
CHUNKED_FORMATS = (WAVE, AIFF, DSDIFF)
ID3_FORMATS = (MP3, TrueAudio, DSF, *CHUNKED_FORMATS)


def format_at(file: BinaryIO, start: int) -> _Format | None:
    found = _SIGNATURES.match(read_at(file, start, 512))
    return _FORMATS[found.lastindex - 1] if found and found.lastindex else None


def find_layout(file: BinaryIO) -> Layout:
    start = after_leading_tags(file, size := file.seek(0, 2))
    found = format_at(file, start)
    return (found.layout if found else _frames)(file, Span(start, size))


def format_of(file: BinaryIO) -> type[FileType] | None:
    """mutagen's class for an open file. It leaves the file at its start."""
    skipped = id3_length(read_at(file, 0, 10))
    found, first_atom = format_at(file, skipped), read_at(file, skipped + 4, 4)
    file.seek(0)
    if found or first_atom == b"moov":
        return found.kind if found else MP4
    # MP3 has no signature and may start with rubbish. Old Musepack has none either.
    name = str(getattr(file, "name", "")).lower()
    if name.endswith(".mpc"):
        return Musepack
    return MP3 if skipped or name.endswith((".mp3", ".mp2")) else None


def open_container(file: BinaryIO, kind: type[FileType] | None) -> Container:
    if container := _CONTAINERS.get(kind):
        return container(file)
    # Raw AAC has no tag of its own, but another program may have given it one.
    if kind is AAC and (leading := Id3Container(file)).end:
        leading.may_go = False
        return leading
    raise QbdError("Tags cannot be written to files of this format.")


def mp3_frame_size(head: bytes) -> int:
    """From the header of a layer III frame; under 2 if it is not a valid one."""
    version, bitrate, rate = head[1] >> 3 & 3, head[2] >> 4, head[2] >> 2 & 3
    if bitrate == 15 or rate == 3:
        return 0
    if version == 3:
        kilobits = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)[bitrate]
    else:
        kilobits = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)[bitrate]
    scale = 288_000 if version == 0 else 144_000
    return scale * kilobits // (44100, 48000, 32000)[rate] + (head[2] >> 1 & 1)
