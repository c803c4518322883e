"""Libraries know their recordings by these values, so they must never change.

The files are put together byte by byte, so that no encoder's version plays a part.
"""

import hashlib
import random
import struct
from uuid import UUID

import pytest
from mutagen.ogg import OggPage

from qbd_desktop.audio.identity import fingerprint, whole_digest
from tests.music import WESNOTH, ffmpeg, require_music

SMALL, LARGE = 40_000, 1_500_000
ID3 = b"ID3\4\0\0\0\0\1\0" + bytes(128)
ID3_WITH_FOOTER = b"ID3\4\0\x10\0\0\0\4" + bytes(4) + b"3DI\4\0\x10\0\0\0\4"
ID3V1 = b"TAG" + b"Title".ljust(125, b"\0")
LYRICS = b"LYRICSBEGIN000011LYRICS200"
APE = b"".join(
    struct.pack("<8sIIII8x", b"APETAGEX", 2000, 32, 0, flags) for flags in (5 << 29, 4 << 29)
)
XING = (b"\xff\xfb\x90\0" + bytes(32) + b"Xing").ljust(417, b"\0")
PCM = struct.pack("<HHIIHH", 1, 1, 8000, 16000, 2, 16)


def chunk(name, body, sizes="<I"):
    return name + struct.pack(sizes, len(body)) + body + bytes(len(body) % 2)


def box(name, body):
    return struct.pack(">I4s", len(body) + 8, name) + body


def asf_object(name, body):
    return UUID(name).bytes_le + struct.pack("<Q", len(body) + 24) + body


def wav(sound):
    chunks = chunk(b"fmt ", PCM) + chunk(b"odd ", b"x") + chunk(b"data", sound)
    return chunk(b"RIFF", b"WAVE" + chunks + chunk(b"id3 ", ID3))


def opus(sound, serial=1):
    head = b"OpusHead" + struct.pack("<BBHIhB", 1, 1, 0, 48000, 0, 0)
    frames = [b"\xf8" + sound[at : at + 100] for at in range(0, len(sound), 100)]  # 20 ms each
    groups = [[head], [b"OpusTags" + bytes(8)]]
    groups += [frames[at : at + 50] for at in range(0, len(frames), 50)]
    pages = []
    for number, packets in enumerate(groups):
        page = OggPage()
        page.packets, page.serial, page.sequence = packets, serial, number
        page.position = 48000 * max(0, number - 1)
        page.first, page.last = number == 0, number == len(groups) - 1
        pages.append(page.write())
    return b"".join(pages)


FILES = {
    "mp3": lambda sound: sound,
    "mp3 with every tag": lambda sound: (
        ID3 + bytes(7) + APE + XING + sound + ID3_WITH_FOOTER + APE + LYRICS + ID3V1
    ),
    "mp3 with a long ID3v1": lambda sound: ID3_WITH_FOOTER + sound + b"TAG+" + bytes(223) + ID3V1,
    "flac": lambda sound: ID3 + b"fLaC\0\0\0\x22" + bytes(34) + b"\x81\0\0\2\0\0" + sound + ID3V1,
    "flac with broken blocks": lambda sound: b"fLaC\0\xff\xff\xff" + sound,
    "wav": wav,
    "wav cut off": lambda sound: b"RIFF\0\0\0\0WAVE" + chunk(b"data", b"") + sound,
    "wav with a garbled chunk": lambda sound: wav(sound).replace(b"odd ", b"\0\1\2\3", 1),
    "wav without data": lambda sound: b"RIFF\0\0\0\0WAVE" + chunk(b"date", sound),
    "rf64": lambda sound: b"RF64\xff\xff\xff\xffWAVEdata\xff\xff\xff\xff" + sound,
    "aiff": lambda sound: chunk(
        b"FORM", b"AIFF" + chunk(b"NAME", b"odd", ">I") + chunk(b"SSND", sound, ">I"), ">I"
    ),
    "dff": lambda sound: chunk(b"FRM8", b"DSD " + chunk(b"DSD ", sound, ">Q"), ">Q"),
    "dsf": lambda sound: b"DSD " + struct.pack("<3Q", 28, 0, 28 + len(sound)) + sound + ID3,
    "mp4": lambda sound: box(b"ftyp", b"M4A ") + box(b"mdat", sound) + box(b"moov", b""),
    "mp4 with a long size": lambda sound: (
        box(b"ftyp", b"M4A ") + struct.pack(">I4sQ", 1, b"mdat", len(sound) + 16) + sound
    ),
    "mp4 cut short": lambda sound: box(b"ftyp", b"M4A ") + box(b"mdat", sound + b"lost")[:-4],
    "asf": lambda sound: (
        asf_object("75B22630-668E-11CF-A6D9-00AA0062CE6C", bytes(6))
        + asf_object("75B22636-668E-11CF-A6D9-00AA0062CE6C", bytes(26) + sound)
        + b"index"
    ),
    "wavpack": lambda sound: b"wvpk" + sound + APE,
    "monkey's audio": lambda sound: b"MAC " + sound + APE + ID3V1,
    "silent wav": lambda sound: wav(bytes(len(sound))),
    "ogg": opus,
    "chained ogg": lambda sound: opus(sound) + opus(sound[::-1], serial=2),
}
# A kind that is not listed holds the same audio as the MP3.
GOLDEN = {
    "mp3": "86a57892f02b4b650db67bb5a87880b7 fba092fc0979e23c0a4a38f517bd1c33",
    "flac with broken blocks": "122f2bf42e50cb69352cd5d663c0ad42 3a88d03a7264dcba41bd78b98c3068b3",
    "wav without data": "35cb85f4e9b3ba2dd999d8c3ba38d058 3a88d03a7264dcba41bd78b98c3068b3",
    "wavpack": "a0df888659f22c3ef9441489559bea13 4c236638777126a078f467d77eb848ca",
    "monkey's audio": "a60711babc669f8edf11e89adaeb1daa 4c236638777126a078f467d77eb848ca",
    "silent wav": "9429ca2da3966ae568a5c858fec5b077 6296f415d1b1a410c6f02d8fe8092277",
    "ogg": "303fc0e258160bf03481f3f78b8d6f33 6770a542b53015e21ea210096966b1e7",
    "chained ogg": "e995b4506a611425404e4c703752ebac 5af39b5697a6eebbc17cacb98cdf053b",
}
WOVEN = "04b973b7b77e41d2c7d8760cf6f3e315"


def sound_of(size):
    return b"\xff\xfb" + random.Random(size).randbytes(size - 2)


@pytest.mark.parametrize("kind", FILES)
def test_fingerprints_stay_as_released(tmp_path, kind):
    found = []
    for size in (SMALL, LARGE):
        (tmp_path / "file").write_bytes(FILES[kind](sound_of(size)))
        found.append(fingerprint(tmp_path / "file"))
    assert " ".join(found) == GOLDEN.get(kind, GOLDEN["mp3"])


@pytest.mark.parametrize("name", ["a.mka", "a.caf"])
def test_fingerprints_of_packets_stay_as_released(tmp_path, name):
    (tmp_path / "a.wav").write_bytes(wav(sound_of(SMALL)))
    ffmpeg("-i", tmp_path / "a.wav", "-c", "copy", tmp_path / name)
    assert fingerprint(tmp_path / name) == WOVEN


@pytest.mark.parametrize(
    ("kind", "before_sound"), [("wav", b"8000 1 "), ("ogg", b"")], ids=["wav", "ogg"]
)
def test_the_whole_digest_is_of_the_sound_alone(tmp_path, kind, before_sound):
    sound = sound_of(LARGE)
    (tmp_path / "file").write_bytes(FILES[kind](sound))
    if kind == "ogg":
        sound = b"".join(b"\xf8" + sound[at : at + 100] for at in range(0, LARGE, 100))
    assert whole_digest(tmp_path / "file") == hashlib.sha256(before_sound + sound).hexdigest()[:32]


def test_sound_that_starts_on_a_header_page_keeps_its_digest_when_repaged(tmp_path):
    require_music()
    ffmpeg("-i", WESNOTH / "sad.ogg", "-c", "copy", tmp_path / "sad.ogg")
    assert whole_digest(tmp_path / "sad.ogg") == whole_digest(WESNOTH / "sad.ogg")
