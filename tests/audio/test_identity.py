import base64
import shutil

import mutagen
import numpy as np
import pytest
from mutagen.apev2 import APEv2
from mutagen.id3 import APIC, ID3

from qbd_desktop.audio import identity
from qbd_desktop.audio.identity import fingerprint, whole_digest
from tests.audio.encoded import FORMATS, encode_all
from tests.hearing.signals import noise, save
from tests.music import ffmpeg

RATE = 8000
COVER = np.random.default_rng(0).bytes(200_000)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two recordings of one length, silent at both ends, in every format."""
    sounds = (np.pad(noise(30, RATE, seed), (5 * RATE, RATE)) for seed in (1, 2))
    return [encode_all(tmp_path_factory.mktemp("recording"), each, RATE) for each in sounds]


@pytest.fixture(autouse=True, params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(identity, "_SMALL_BYTES", 10_000)


def hashes(path):
    return fingerprint(path), whole_digest(path)


def add_cover(path):
    if path.suffix == ".aac":
        tags = ID3()
        tags.add(APIC(data=COVER))
        return tags.save(path)
    file = mutagen.File(path)
    if file.tags is None:
        file.add_tags()
    if isinstance(file.tags, ID3):
        file.tags.add(APIC(data=COVER))
    elif path.suffix == ".m4a":
        file["covr"] = [COVER]
    else:
        file["cover"] = base64.b64encode(COVER).decode()
    return file.save()


@pytest.mark.parametrize("name", FORMATS)
def test_other_sound_of_the_same_length_differs(pair, name):
    assert fingerprint(pair[0] / name) != fingerprint(pair[1] / name)


@pytest.mark.parametrize("name", FORMATS)
def test_retagging_changes_nothing(pair, tmp_path, name):
    path = shutil.copy(pair[0] / name, tmp_path / name)
    before = hashes(path)
    add_cover(path)
    assert path.stat().st_size > len(COVER)
    assert hashes(path) == before


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "a.wma"])
def test_retagging_by_rewriting_the_container_changes_nothing(pair, tmp_path, name):
    ffmpeg("-i", pair[0] / name, "-c", "copy", "-metadata", "title=New", tmp_path / name)
    assert hashes(tmp_path / name) == hashes(pair[0] / name)


@pytest.mark.parametrize("name", ["a.mp3", "a.aac", "a.flac", "a.wv", "a.ogg", "a.wav"])
def test_tags_stuck_to_either_end_change_nothing(pair, tmp_path, name):
    path = shutil.copy(pair[0] / name, tmp_path / name)
    before = hashes(path)
    ape = APEv2()
    ape["Title"] = "New"
    ape.save(path)
    assert hashes(path) == before
    for trailer in (b"LYRICSBEGIN000011LYRICS200", b"TAG" + b"New".ljust(125, b"\0")):
        path.write_bytes(path.read_bytes() + trailer)
        assert hashes(path) == before
    path.write_bytes(b"ID3\4\0\0\0\0\0\x20" + bytes(32) + path.read_bytes())
    assert hashes(path) == before


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg"])
def test_one_short_sound_in_a_long_silence_counts(tmp_path, suffix):
    prints = set()
    for seed in (1, 2):
        samples = np.pad(noise(0.05, RATE, seed), (RATE * 13, RATE * 90))
        ffmpeg("-i", save(tmp_path / "in.wav", samples, RATE), tmp_path / f"{seed}{suffix}")
        prints.add(fingerprint(tmp_path / f"{seed}{suffix}"))
    assert len(prints) == 2
