import errno
import io
import os
import random
import socket
import sys
from contextlib import suppress
from types import SimpleNamespace

import mutagen
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.audio.decoding import Decoder, blocks, probe
from qbd_desktop.audio.identity import fingerprint
from qbd_desktop.errors import QbdError, Unreadable
from tests.audio.encoded import FORMATS, decode, encode_all, moment_of, rising_tone
from tests.hearing.signals import noise, save
from tests.music import ffmpeg

SECONDS = 8


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    samples = rising_tone(SECONDS, 44100) + noise(SECONDS, 44100) / 30
    return encode_all(tmp_path_factory.mktemp("formats"), np.c_[samples, samples], 44100)


def written(path, content):
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_decodes_whole_and_seeks(files, name):
    info = probe(files / name)
    assert info.duration == pytest.approx(SECONDS, abs=0.1)
    assert (info.channels, info.rate) == (2, 48000 if name == "a.opus" else 44100)
    whole = decode(files / name, None, 2)
    assert whole.dtype == np.float32
    assert len(whole) / info.rate == pytest.approx(SECONDS, abs=0.1)
    assert whole.std() == pytest.approx(0.4 / 2**0.5, rel=0.1)
    with Decoder(files / name) as decoder:
        for start in (5.3, 0.0, 2.71, 6.5):
            passage = decoder.mono(8000, start, start + 1)
            assert len(passage) == 8000
            assert moment_of(passage, 8000) == pytest.approx(start + 0.5, abs=0.06)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "alac.m4a", "a.wav", "a.aiff", "a.wv"])
def test_seeking_is_exact_to_the_sample(files, name):
    whole, part = decode(files / name, None), decode(files / name, None, start=4.2, end=5.0)
    np.testing.assert_allclose(part, whole[185220:220500], atol=1e-4)


@pytest.mark.parametrize("name", FORMATS)
def test_nothing_lies_past_the_end(files, name):
    assert list(blocks(files / name, 8000, 1, start=SECONDS + 5)) == []


@pytest.mark.parametrize(
    ("rate", "channels", "codec"),
    [
        (8000, 1, "pcm_u8"),
        (22050, 2, "pcm_f64le"),
        (48000, 6, "pcm_s16le"),
        (96000, 8, "pcm_f32le"),
        (192000, 2, "pcm_s24le"),
        (48000, 8, "wavpack"),
    ],
)
def test_rates_channels_and_sample_formats(tmp_path, rate, channels, codec):
    source = save(tmp_path / "in.wav", np.tile(rising_tone(1, rate)[:, None], channels), rate)
    target = tmp_path / ("out.wv" if codec == "wavpack" else "out.wav")
    ffmpeg("-i", source, "-c:a", codec, target)
    assert (probe(target).rate, probe(target).channels) == (rate, channels)
    for wanted in (1, 2):
        samples = decode(target, 16000, wanted)
        assert samples.shape == (16000, wanted)
        assert np.abs(samples - rising_tone(1, 16000)[:, None])[100:-100].max() < 0.02


def test_surround_speakers_keep_their_sides(tmp_path):
    samples = np.zeros((8000, 6))
    samples[:, 4] = rising_tone(1, 8000)
    ffmpeg("-i", save(tmp_path / "in.wav", samples, 8000), tmp_path / "surround.flac")
    left, right = decode(tmp_path / "surround.flac", channels=2).std(axis=0)
    assert left > 0.05 and right == 0


def bare_mp3(path, samples, *options):
    source = save(path.with_suffix(".wav"), samples, 44100)
    ffmpeg("-i", source, "-write_xing", 0, "-id3v2_version", 0, *options, path)
    return path.read_bytes()


@pytest.fixture(scope="module")
def mp3s(tmp_path_factory):
    """Twenty seconds at a steady bit rate, at a higher one, and at a variable one."""
    folder = tmp_path_factory.mktemp("mp3s")
    source = save(folder / "a.wav", rising_tone(20, 44100), 44100)
    options = {"steady": ("-b:a", "128k"), "dense": ("-b:a", "320k"), "variable": ("-q:a", 4)}
    for name, its in options.items():
        ffmpeg("-i", source, *its, folder / f"{name}.mp3")
    return SimpleNamespace(**{name: (folder / f"{name}.mp3").read_bytes() for name in options})


LYRICS3 = b"LYRICSBEGIN" + bytes(30_000) + b"030011LYRICS200"
WHOLE_AND_STEADY = {
    "plain": lambda mp3s: mp3s.steady,
    "tags at the end": lambda mp3s: mp3s.steady + LYRICS3 + b"TAG" + bytes(125),
}
UNLIKE_ITS_HEADER = {
    "joined to itself": lambda mp3s: mp3s.steady * 2,
    "joined to another rate": lambda mp3s: mp3s.steady + mp3s.dense,
    "variable and joined": lambda mp3s: mp3s.variable * 2,
    "cut short": lambda mp3s: mp3s.steady[:-1000],
    "padded": lambda mp3s: mp3s.steady + bytes(100_000),
    "a little junk": lambda mp3s: mp3s.steady[:30_000] + bytes(8000) + mp3s.steady[30_000:],
    "much junk": lambda mp3s: mp3s.steady[:30_000] + bytes(100_000) + mp3s.steady[30_000:],
    "half downloaded": lambda mp3s: mp3s.steady[:160_000].ljust(len(mp3s.steady), b"\0"),
}
COUNTED_FOR_A_SCAN = UNLIKE_ITS_HEADER | {
    "variable": lambda mp3s: mp3s.variable,
    "wrongly called steady": lambda mp3s: mp3s.variable.replace(b"Xing", b"Info", 1),
    "a piece missing": lambda mp3s: mp3s.steady[:90_000] + bytes(16_384) + mp3s.steady[106_384:],
}


@pytest.mark.parametrize("name", WHOLE_AND_STEADY | COUNTED_FOR_A_SCAN)
def test_only_a_whole_and_steady_mp3_is_not_counted_for_a_scan(tmp_path, mp3s, name):
    path = written(tmp_path / "a.mp3", (WHOLE_AND_STEADY | COUNTED_FOR_A_SCAN)[name](mp3s))
    with Decoder(path) as counted, Decoder(path) as quick:
        quick.seek_roughly(slack=0.05)
        assert quick.duration == pytest.approx(counted.duration, abs=0.03)
        for start in counted.duration * np.array([0.15, 0.6, 0.9]):
            ours, theirs = (each.mono(44100, start, start + 0.5) for each in (quick, counted))
            assert moment_of(ours, 44100) == pytest.approx(moment_of(theirs, 44100), abs=0.04)
        assert quick._is_rough == (name in WHOLE_AND_STEADY)


@pytest.mark.parametrize("name", UNLIKE_ITS_HEADER)
def test_no_slack_excuses_a_header_that_does_not_fit_the_file(tmp_path, mp3s, name):
    path = written(tmp_path / "a.mp3", UNLIKE_ITS_HEADER[name](mp3s))
    with Decoder(path) as quick:
        quick.seek_roughly(slack=np.inf)
        assert quick.duration == probe(path).duration


def test_variable_rate_mp3_without_a_summary(tmp_path):
    tone = rising_tone(30, 44100)
    dense = bare_mp3(tmp_path / "1.mp3", tone[:88200], "-b:a", "320k")
    sparse = bare_mp3(tmp_path / "2.mp3", tone[88200:], "-b:a", "32k")
    path = written(tmp_path / "joined.mp3", dense + sparse)
    assert probe(path).duration == pytest.approx(30, abs=0.15)
    assert moment_of(decode(path, start=25, end=26)[:, 0], 8000) == pytest.approx(25.5, abs=0.15)


def test_a_change_of_rate_and_channels_in_mid_file(tmp_path):
    first = bare_mp3(tmp_path / "1.mp3", rising_tone(2, 44100))
    second = bare_mp3(tmp_path / "2.mp3", rising_tone(2, 44100), "-ar", 32000, "-ac", 2)
    path = written(tmp_path / "joined.mp3", first + second)
    assert len(decode(path)) / 8000 == pytest.approx(4, abs=0.2)


def test_chained_ogg_streams_are_one_track(files, tmp_path):
    ffmpeg("-i", files / "a.wav", "-t", 5, tmp_path / "second.ogg")
    links = (files / "a.ogg").read_bytes() + (tmp_path / "second.ogg").read_bytes()
    path = written(tmp_path / "radio.ogg", links)
    assert probe(path).duration == pytest.approx(SECONDS + 5, abs=0.3)
    assert moment_of(decode(path, start=11, end=12)[:, 0], 8000) == pytest.approx(3.5, abs=0.3)


@pytest.mark.parametrize("name", FORMATS)
def test_overwritten_packets_are_skipped(files, tmp_path, name):
    content = bytearray((files / name).read_bytes())
    middle = len(content) // 2
    # FFmpeg cannot read past a lost WavPack block header, and where those fall varies by release.
    if name == "a.wv":
        middle = content.index(b"wvpk", middle) + 1000
    content[middle : middle + 3000] = random.Random(0).randbytes(3000)
    samples = decode(written(tmp_path / name, content))[:, 0]
    assert len(samples) / 8000 > SECONDS - 2.1
    assert np.isfinite(samples).all()
    assert moment_of(samples[-8000:], 8000) == pytest.approx(SECONDS - 0.5, abs=0.1)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.ogg", "a.wav", "a.aiff", "a.wv"])
def test_a_file_cut_short_lasts_as_long_as_what_is_left(files, tmp_path, name):
    content = (files / name).read_bytes()
    path = written(tmp_path / name, content[: len(content) // 2])
    assert 2.5 < probe(path).duration < 5
    assert probe(path).duration == pytest.approx(len(decode(path)) / 8000, abs=0.55)


DAMAGE = {
    "none": lambda content: content,
    "magic overwritten": lambda content: b"????" + content[4:],
    "junk in front": lambda content: random.Random(0).randbytes(999) + content,
    "ID3 in front": lambda content: b"ID3\3\0\0\0\0\0\x10" + bytes(40) + content,
    "ID3 longer than the file": lambda content: b"ID3\3\0\0\x7f\x7f\x7f\x7f" + content,
    "ID3 that swallows sound": lambda content: b"ID3\3\0\0\0\1\x21\x05" + content,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", FORMATS)
def test_good_audio_behind_a_wrong_name_and_a_damaged_start(files, tmp_path, name, damage):
    content = DAMAGE[damage]((files / name).read_bytes())
    path = written(tmp_path / ("x.flac" if name == "a.mp3" else "x.mp3"), content)
    assert probe(path).duration == pytest.approx(SECONDS, abs=0.55)
    assert moment_of(decode(path)[-8000:, 0], 8000) == pytest.approx(SECONDS - 0.5, abs=0.1)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.ogg", "a.opus", "a.m4a", "a.wav", "a.wma"])
def test_good_audio_behind_damaged_tags(files, tmp_path, name):
    path = tmp_path / name
    ffmpeg("-i", files / name, "-c", "copy", "-metadata", "title=MARK" + "x" * 99, path)
    content = bytearray(path.read_bytes())
    title = content.find("MARK".encode("utf-16-le" if name == "a.wma" else "ascii"))
    content[title - 20 : title + 40] = b"\xfe" * 60
    assert len(decode(written(path, content))) / 8000 == pytest.approx(SECONDS, abs=0.1)


def test_a_wav_whose_recorder_never_wrote_its_sizes(files, tmp_path):
    content = bytearray((files / "source.wav").read_bytes())
    content[4:8] = content[40:44] = bytes(4)
    assert probe(written(tmp_path / "cut.wav", content)).duration == pytest.approx(SECONDS)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
@pytest.mark.parametrize("name", [b"caf\xe9.mp3", b"concat:a|b.mp3", b"pipe:0", b"-x %03d.png"])
def test_odd_names_are_only_names(files, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / os.fsdecode(name), (files / "a.mp3").read_bytes())
    assert probe(os.fsdecode(name)).codec == "mp3"


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {}\n",
    ],
)
@pytest.mark.parametrize("tag", [b"", b"ID3\3\0\0\0\0\0\0"])
def test_a_playlist_in_disguise_opens_nothing(files, tmp_path, monkeypatch, playlist, tag):
    monkeypatch.chdir(tmp_path)
    # Past the check that gives playlists their message, FFmpeg itself must refuse.
    monkeypatch.setattr("qbd_desktop.audio.opening._UNSUPPORTED", {})
    written(tmp_path / "real.mp3", (files / "a.mp3").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("real.mp3", f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"):
            with pytest.raises(QbdError):
                probe(written(tmp_path / "list.m3u8", tag + playlist.format(target).encode()))
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"#EXTM3U\nsong.mp3\n", "playlist"),
        (b"MThd\0\0\0\6", "MIDI"),
        (b"<html>Not found</html>", "not audio"),
        (bytes(100_000), "not audio"),
        (random.Random(0).randbytes(500_000), "not audio"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_what_is_not_audio_gets_its_reason(tmp_path, content, reason):
    with pytest.raises(QbdError, match=reason):
        probe(written(tmp_path / "song.mp3", content))


def test_a_missing_file_is_told_apart_from_a_bad_one(tmp_path):
    with pytest.raises(Unreadable, match="missing"):
        probe(tmp_path / "gone.mp3")


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.ogg", "a.m4a"])
def test_a_drive_that_goes_in_mid_read_is_not_the_end_of_the_track(files, monkeypatch, capfd, name):
    class Unplugged(io.FileIO):
        is_gone = False

        def readinto(self, buffer):
            if self.is_gone:
                raise OSError(errno.EIO, "Input/output error")
            return super().readinto(buffer)

    monkeypatch.setattr(io, "FileIO", Unplugged)
    with Decoder(files / name) as decoder:
        Unplugged.is_gone = True
        with pytest.raises(Unreadable, match="Input/output error"):
            decoder.mono(8000, 0, SECONDS)
    assert not capfd.readouterr().err


def test_protected_files_say_so(files, tmp_path):
    key = "0123456789abcdef" * 2
    encryption = (
        "-encryption_scheme",
        "cenc-aes-ctr",
        "-encryption_key",
        key,
        "-encryption_kid",
        key,
    )
    ffmpeg("-i", files / "a.m4a", "-c", "copy", *encryption, tmp_path / "common.m4a")
    written(tmp_path / "itunes.m4p", (files / "a.m4a").read_bytes().replace(b"mp4a", b"drms"))
    wma = mutagen.File(written(tmp_path / "a.wma", (files / "a.wma").read_bytes()))
    wma.save(padding=lambda _: 100)
    padding = bytes.fromhex("74d40618dfca0945a4ba9aabcb96aae8")
    protection = bytes.fromhex("fbb3112223bdd211b4b700a0c955fc6e")
    written(tmp_path / "a.wma", (tmp_path / "a.wma").read_bytes().replace(padding, protection))
    for name in ("common.m4a", "itunes.m4p", "a.wma"):
        with pytest.raises(QbdError, match="DRM"):
            probe(tmp_path / name)


@given(
    name=st.sampled_from(list(FORMATS)),
    at=st.integers(-1500, 400),
    patch=st.binary(min_size=1, max_size=24),
    size=st.sampled_from([None, 3, 30, 300, 9000]),
)
def test_any_damage_gives_samples_or_a_reason(files, name, at, patch, size):
    content = bytearray((files / name).read_bytes())
    at %= len(content)
    content[at : at + len(patch)] = patch
    path = written(files / "damaged", content[:size])
    with suppress(QbdError):
        assert len(fingerprint(path)) == 32
    with suppress(QbdError), Decoder(path) as decoder:
        assert decoder.duration > 0
        assert np.isfinite(decoder.mono(8000, 1, 2)).all()
