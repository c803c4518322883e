import re
import shutil
import struct
import subprocess

import numpy as np
import pytest
import soundfile

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.upkeep.checking import Finding
from qbd_desktop.library.catalog.fields import cells_of
from qbd_desktop.library.catalog.loudness import TARGET, level_of
from qbd_desktop.tags.fields import TRACK_FIELDS
from tests.audio.encoded import FORMATS
from tests.benchmarks.checking import TREATMENTS, checked, kinds_in, treated
from tests.faulty import RATE, cut_short, full_band, overwrite, zero_tail
from tests.music import ffmpeg

NOISE = np.random.default_rng(0).bytes(3000)
MATROSKA = {
    "a.webm": ("-compression_level", 0),
    "live.webm": ("-live", 1, "-c:a", "libvorbis"),
    "a.mka": ("-c:a", "flac"),
    "aac.mka": ("-c:a", "aac", "-aac_coder", "fast"),
}
MORE = MATROSKA | {
    "24.flac": ("-sample_fmt", "s32"),
    "fast.m4a": ("-movflags", "faststart", "-c:a", "alac"),
    "plain.mp3": ("-write_xing", 0),
    "varying.mp3": ("-q:a", 4),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    outputs = (p for name, options in (FORMATS | MORE).items() for p in (*options, folder / name))
    ffmpeg("-i", full_band(folder / "source.wav"), *outputs)
    return folder


@pytest.fixture
def copy(files, tmp_path):
    (folder := tmp_path / "files").mkdir()
    return lambda name, new=None: shutil.copyfile(files / name, folder / (new or name))


@pytest.mark.parametrize("name", FORMATS | MORE)
def test_a_whole_file_has_no_fault(files, name):
    assert checked(files / name)["faults"] == []


@pytest.mark.parametrize(
    "name", ["a.mp3", "a.flac", "a.ogg", "a.opus", "a.wav", "a.aiff", "fast.m4a", *MATROSKA]
)
def test_a_file_that_was_cut_short(copy, name):
    (fault,) = checked(cut_short(copy(name)))["faults"]
    assert fault.kind == "truncated" and 4 < fault.at < 7


@pytest.mark.parametrize("share", [0.6, 0.95])
@pytest.mark.parametrize(
    "name", sorted({*FORMATS, *MORE} - {"a.wav", "a.aiff", "a.m4a", "alac.m4a"})
)
def test_a_tail_of_zeros(copy, name, share):
    fault, *_ = checked(zero_tail(copy(name), share))["faults"]
    assert fault.kind == "truncated" or name in ("a.ogg", "a.wma")  # their last packets are damaged
    assert fault.at == pytest.approx(10 * share, abs=1.3)


@pytest.mark.parametrize("suffix", ["wav", "aiff", "mp3", "flac", "webm"])
def test_silence_at_the_end_is_no_tail_of_zeros(files, tmp_path, suffix):
    path, faded = tmp_path / f"a.{suffix}", "afade=out:st=8:d=2,apad=pad_dur=12"
    ffmpeg("-i", files / "source.wav", "-af", faded, "-compression_level", 0, path)
    assert kinds_in(path) == set()
    assert kinds_in(zero_tail(path, 0.3)) == {"truncated"}


@pytest.mark.parametrize("name", ["a.wav", "a.aiff"])
def test_a_few_seconds_of_zeros_in_uncoded_sound(copy, tmp_path, name):
    ffmpeg(
        "-i", path := copy(name), "-af", "atrim=0:7.1,apad=pad_dur=4", tmp_path / f"padded {name}"
    )
    assert kinds_in(tmp_path / f"padded {name}") == set()
    (fault,) = (finding := Finding.of(checked(zero_tail(path, 0.7)))).faults
    assert fault.kind == "truncated" and fault.at == pytest.approx(7, abs=0.1)
    assert "may be missing" in finding.told(fault)


@pytest.mark.parametrize(
    ("codec", "share"),
    [
        *((codec, 0.95) for codec in ("pcm_u8", "pcm_mulaw", "pcm_alaw", "adpcm_ms", "pcm_s16le")),
        ("adpcm_ima_wav", 0.6),
        ("wmav2", 0.95),
    ],
)
def test_a_download_that_lacks_its_last_blocks(files, tmp_path, codec, share):
    path = tmp_path / ("a.wma" if codec == "wmav2" else "a.wav")
    ffmpeg("-i", files / "source.wav", "-c:a", codec, path)
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share) // 4096 * 4096].ljust(len(data), b"\0"))
    fault, *_ = checked(path)["faults"]
    assert fault.kind == "truncated" and fault.at == pytest.approx(10 * share, abs=0.4)


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_mulaw", "pcm_alaw"])
def test_silence_that_was_written_is_no_missing_end(files, tmp_path, codec):
    """These codecs' silence is not zeros, so a download cannot have left it."""
    options = "-af", "atrim=end=7,apad=pad_dur=3.3", "-c:a", codec
    ffmpeg("-i", files / "source.wav", *options, path := tmp_path / "a.wav")
    assert "truncated" not in kinds_in(path)


def test_silence_in_long_adpcm_blocks_is_no_tail_of_zeros(files, tmp_path):
    options = "-af", "afade=out:st=8:d=2,apad=pad_dur=1", "-c:a", "adpcm_ms", "-block_size", 8192
    ffmpeg("-i", files / "source.wav", *options, path := tmp_path / "a.wav")
    assert "truncated" not in kinds_in(path)


def test_a_sample_that_apple_aligned_may_stop_at_a_block(files, tmp_path):
    samples, rate = soundfile.read(files / "source.wav", dtype="int16", always_2d=True)
    parts = {
        b"fmt ": struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16),
        b"FLLR": bytes(4044),
        b"data": samples[: 1 << 16, 0].tobytes() + bytes(1 << 15),
    }
    body = b"".join(name + struct.pack("<I", len(data)) + data for name, data in parts.items())
    (path := tmp_path / "a.wav").write_bytes(
        b"RIFF%bWAVE%b" % (struct.pack("<I", len(body) + 4), body)
    )
    assert "truncated" not in kinds_in(path)


@pytest.mark.parametrize("name", ["a.mp3", "plain.mp3", "a.webm"])
def test_padding_after_the_sound_is_no_fault(copy, name):
    (path := copy(name)).write_bytes(path.read_bytes() + bytes(2000))
    assert kinds_in(path) == set()


@pytest.mark.parametrize("filling", [NOISE * 9, bytes(27000)], ids=["noise", "zeros"])
@pytest.mark.parametrize("share", [0.2, 0.6])
@pytest.mark.parametrize("name", MATROSKA)
def test_a_hole_in_matroska(copy, name, share, filling):
    (fault,) = checked(overwrite(copy(name), filling, share))["faults"]
    assert fault.kind == "damaged" and fault.at == pytest.approx(10 * share, abs=1.3)


@pytest.mark.parametrize("filling", [NOISE, bytes(3000)], ids=["noise", "zeros"])
@pytest.mark.parametrize("share", [0.04, 0.5, 0.85])
@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.ogg", "a.opus", "a.m4a"])
def test_damage_is_found_and_placed(copy, name, share, filling):
    if name == "a.ogg":
        share = max(share, 0.2)  # its headers are long
    (fault,) = checked(overwrite(copy(name), filling, share))["faults"]
    assert fault.kind == "damaged" and fault.at == pytest.approx(10 * share, abs=1.3)


@pytest.mark.parametrize("name", ["a.flac", "24.flac"])
def test_a_wrong_flac_signature(copy, name):
    data = bytearray((path := copy(name)).read_bytes())
    data[30] ^= 1
    path.write_bytes(data)
    assert checked(path)["faults"] == [("damaged", None, None)]


def test_a_length_that_was_only_guessed_is_no_promise(files, tmp_path):
    with (piped := tmp_path / "piped.wav").open("wb") as out:
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", files / "a.wav", "-f", "wav", "-"], stdout=out
        )
    for rate in ("32k", "320k"):
        ffmpeg(
            "-i",
            files / "a.wav",
            "-b:a",
            rate,
            "-write_xing",
            0,
            "-id3v2_version",
            0,
            tmp_path / f"{rate}.mp3",
        )
    joined = tmp_path / "joined.mp3"
    joined.write_bytes((tmp_path / "32k.mp3").read_bytes() + (tmp_path / "320k.mp3").read_bytes())
    assert kinds_in(piped) == kinds_in(joined) == set()


@pytest.mark.parametrize("name", TREATMENTS)
def test_clipping_and_lossy_sources_and_their_lookalikes(files, name):
    assert kinds_in(treated(files / "source.wav", name)) == {TREATMENTS[name][2]} - {None}


@pytest.mark.parametrize("hertz", [0, 20, 440, 5000])
@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_a_full_scale_tone_or_silence_is_no_fault(tmp_path, hertz, suffix):
    tone = np.sin(2 * np.pi * hertz * np.arange(5 * RATE) / RATE)
    soundfile.write(path := tmp_path / f"tone.{suffix}", tone * 0.9999, RATE)
    assert kinds_in(path) == set()


def test_loudness_and_true_peak_are_ffmpegs(files):
    path = treated(files / "source.wav", "limited")
    command = ["ffmpeg", "-i", path, "-af", "ebur128=peak=true", "-f", "null", "-"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    lufs, peak = (float(re.findall(rf"{name}: +(\S+)", said)[-1]) for name in (" I", "Peak"))
    found = checked(path)
    assert found["lufs"] == pytest.approx(lufs, abs=0.1)
    assert peak > 0 and found["truepeak"] == pytest.approx(peak, abs=0.3)


def test_the_command_needs_no_scan_and_one_bad_file_does_not_stop_it(qbd, copy):
    folder = cut_short(copy("a.mp3", "cut.mp3")).parent
    copy("a.flac", "whole.flac")
    (folder / "empty.flac").touch()
    (folder / "score.mp3").write_bytes(b"MThd" + bytes(99))
    (folder / "._cut.mp3").write_bytes(NOISE)
    lines = qbd("check", folder, "--json").lines
    assert [line["faults"] for line in lines] == [["truncated"], ["damaged"], [], []]
    assert "MIDI" in lines[2]["problem"] and lines[3]["lufs"] < 0
    assert "There is no file" in qbd("check", folder / "absent").err


def test_a_library_keeps_what_checks_find(qbd, library, copy):
    cut, damaged = cut_short(copy("a.mp3")), overwrite(copy("a.flac"), NOISE)

    def known():
        return {line["path"]: line["faults"] for line in qbd("check", "--known", "--json").lines}

    scan(library, [cut.parent])
    assert known() == {str(cut): ["truncated"]}
    row = library.catalog().rows_at(damaged)[0]
    assert cells_of(library.store, library.catalog(), TRACK_FIELDS["lufs"])(row) == ""
    first = qbd("check", "--json").lines[0]
    assert first["faults"] == ["damaged"] and "at 0:0" in first["details"][0]["text"]
    level = level_of(library.store, library.catalog(), row)
    assert level.gain == pytest.approx(TARGET - first["lufs"], abs=0.01)
    assert 20 * np.log10(level.peak) == pytest.approx(first["true_peak"], abs=0.01)
    cell = cells_of(library.store, library.catalog(), TRACK_FIELDS["lufs"])(row)
    assert float(cell) == pytest.approx(first["lufs"], abs=0.06)

    for command in (("edit", damaged, "--set", "title=Anchor", "--apply"), ("undo",)):
        assert qbd(*command).status == 0
        scan(library, [])
        assert known()[str(damaged)] == ["damaged"]

    renamed = damaged.rename(damaged.with_name("renamed.flac"))
    scan(library, [])
    assert known() == {str(cut): ["truncated"], str(renamed): ["damaged"]}
    copy("a.flac", "renamed.flac")
    scan(library, [])
    assert known() == {str(cut): ["truncated"]}
