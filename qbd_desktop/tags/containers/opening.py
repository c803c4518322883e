"""Which container holds the tag of each format."""

from typing import BinaryIO

from mutagen import FileType
from mutagen.aac import AAC
from mutagen.asf import ASF
from mutagen.dsf import DSF
from mutagen.flac import FLAC
from mutagen.mp3 import MP3
from mutagen.mp4 import MP4
from mutagen.trueaudio import TrueAudio

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.containers.ape import ApeContainer
from qbd_desktop.tags.containers.asf import AsfContainer
from qbd_desktop.tags.containers.base import Container
from qbd_desktop.tags.containers.id3 import ChunkContainer, DsfContainer, Id3Container
from qbd_desktop.tags.containers.mp4 import Mp4Container
from qbd_desktop.tags.containers.vorbis import FlacContainer, OggContainer
from qbd_desktop.tags.formats import APE_FORMATS, CHUNKED_FORMATS, OGG_FORMATS

_CONTAINERS: dict[type[FileType] | None, type[Container]] = {
    MP3: Id3Container,
    TrueAudio: Id3Container,
    DSF: DsfContainer,
    FLAC: FlacContainer,
    MP4: Mp4Container,
    ASF: AsfContainer,
    **dict.fromkeys(CHUNKED_FORMATS, ChunkContainer),
    **dict.fromkeys(OGG_FORMATS, OggContainer),
    **dict.fromkeys(APE_FORMATS, ApeContainer),
}


def open_container(file: BinaryIO, kind: type[FileType] | None) -> Container:
    if kind in _CONTAINERS:
        return _CONTAINERS[kind](file)
    # Raw AAC has no tag of its own, but another program may have given it one.
    if kind is AAC and (leading := Id3Container(file)).items:
        return leading
    raise QbdError("Tags cannot be written to files of this format.")
