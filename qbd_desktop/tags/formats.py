"""Telling a file's format from its first bytes, since extensions are often wrong."""

from typing import BinaryIO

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

_BY_MAGIC = {
    b"fLaC": FLAC,
    b"RIFF": WAVE,
    b"FORM": AIFF,
    b"FRM8": DSDIFF,
    b"DSD ": DSF,
    b"0&\xb2u": ASF,
    b"MAC ": MonkeysAudio,
    b"wvpk": WavPack,
    b"MPCK": Musepack,
    b"MP+": Musepack,
    b"OFR ": OptimFROG,
    b"tBaK": TAK,
    b"TTA": TrueAudio,
    b"ADIF": AAC,
    b"\x0bw": AC3,
}
_BY_OGG_CODEC = {
    b"\x80theora": OggTheora,
    b"\x01vorbis": OggVorbis,
    b"OpusHead": OggOpus,
    b"Speex   ": OggSpeex,
    b"\x7fFLAC": OggFLAC,
}
OGG_FORMATS = tuple(_BY_OGG_CODEC.values())
CHUNKED_FORMATS = (WAVE, AIFF, DSDIFF)
ID3_FORMATS = (MP3, TrueAudio, DSF, *CHUNKED_FORMATS)
APE_FORMATS = (MonkeysAudio, WavPack, Musepack, OptimFROG, TAK)


def id3_length(header: bytes) -> int:
    """The whole length of the ID3v2 tag that starts with these bytes, or 0 if none does."""
    if len(header) < 10 or not header.startswith(b"ID3"):
        return 0
    has_footer = header[3] == 4 and header[5] & 0x10
    return from_syncsafe(header[6:10]) + (20 if has_footer else 10)


def from_syncsafe(size: bytes) -> int:
    return sum((byte & 0x7F) << shift for byte, shift in zip(size, (21, 14, 7, 0), strict=True))


def format_of(file: BinaryIO) -> type[FileType] | None:
    """mutagen's class for an open file. It leaves the file at its start."""
    file.seek(0)
    head = file.read(512)
    if skipped := id3_length(head):
        file.seek(skipped)
        head = file.read(512)
    file.seek(0)
    if kind := _BY_MAGIC.get(head[:4]) or _BY_MAGIC.get(head[:3]) or _BY_MAGIC.get(head[:2]):
        return kind
    if head.startswith(b"OggS"):
        return next((kind for codec, kind in _BY_OGG_CODEC.items() if codec in head), None)
    if head[4:8] in (b"ftyp", b"moov"):
        return MP4
    if len(head) > 1 and head[0] == 0xFF and head[1] & 0xE0 == 0xE0:
        return MP3 if head[1] & 0x06 else AAC  # ADTS shares MPEG's sync word, with layer 0
    # MP3 has no signature and may start with rubbish. Old Musepack has none either.
    name = str(getattr(file, "name", "")).lower()
    if name.endswith(".mpc"):
        return Musepack
    return MP3 if skipped or name.endswith((".mp3", ".mp2")) else None
