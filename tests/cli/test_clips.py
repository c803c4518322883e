import numpy as np
import pytest
from mediafile import MediaFile
from mutagen.flac import FLAC

from qbd_desktop.audio.decoding import probe
from qbd_desktop.features.playlists.editing import new_playlist
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.tags.reading import read_tags
from tests.audio.encoded import decode
from tests.music import ffmpeg
from tests.pieces import RATE as PIECE_RATE
from tests.pieces import build_piece
from tests.speaker import RATE, frame_numbers, write_counter, write_wav

TAGS = {"title": "Ünder/Over", "artist": "Björk", "composer": "X", "isrc": "GBAAA0000001"}


@pytest.fixture
def song(tmp_path):
    named = TAGS | {"date": "1999-03", "replaygain_track_gain": "-3 dB"}
    options = (each for name in named for each in ("-metadata", f"{name}={named[name]}"))
    (tmp_path / "music").mkdir()
    ffmpeg("-i", write_counter(tmp_path / "c.wav", 6), *options, tmp_path / "music/song.flac")
    return tmp_path / "music/song.flac"


@pytest.mark.parametrize("suffix", ["wav", "FLAC", "mp3"])
def test_a_clip_is_exact_and_has_the_tags(qbd, song, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    (line,) = qbd("structure", song, "--clip", out, "--from", 1.5, "--to", "0:04", "--json").lines
    assert (line["from"], line["to"]) == (1.5, 4)
    samples = decode(out, RATE, 2)
    assert len(samples) == 2.5 * RATE
    if suffix != "mp3":
        assert np.array_equal(frame_numbers(samples), np.arange(1.5 * RATE, 4 * RATE))
    fields = read_tags(out).fields
    assert fields.pop("date")[0].startswith("1999")
    assert fields == {name: [value] for name, value in TAGS.items()}


def test_an_mp3_clip_shows_every_artist(qbd, song, tmp_path):
    (tags := FLAC(song)).update(artist=["Björk", "Tricky"], language="Icelandic")
    tags.save()
    qbd("structure", song, "--clip", out := tmp_path / "out.mp3", "--to", 2)
    assert (MediaFile(out).artist, MediaFile(out).language) == ("Björk; Tricky", "isl")


def test_fades_depth_and_odd_formats(qbd, tmp_path):
    deep = tmp_path / "deep.flac"
    noise = "-f", "lavfi", "-i", "anoisesrc=d=3:r=96000:a=0.5"
    ffmpeg(*noise, "-ac", 6, "-sample_fmt", "s32", deep)
    for name in ("a.wav", "a.flac", "a.mp3"):
        assert not qbd("structure", deep, "--clip", tmp_path / name, "--to", 2).status
    whole = decode(deep, 96000, 6, 0, 2)
    assert np.array_equal(decode(tmp_path / "a.wav", 96000, 6), whole)
    assert np.array_equal(decode(tmp_path / "a.flac", 96000, 6), whole)
    assert (probe(tmp_path / "a.mp3").rate, probe(tmp_path / "a.mp3").channels) == (48000, 2)

    steady = write_wav(tmp_path / "steady.wav", np.full(3 * RATE, 0.5))
    fades = "--fade", 1, "--fade-in", 0.5
    result = qbd("structure", steady, "--clip", tmp_path / "b.wav", "--to", 99, *fades)
    assert "ends at 0:03" in result.err
    gain = decode(tmp_path / "b.wav", RATE)[:, 0] * 2
    places = [0, RATE // 4, RATE, 2 * RATE - 1, 5 * RATE // 2, -1]
    assert gain[places] == pytest.approx([0, 0.5, 1, 1, 0.5, 0], abs=1e-3)


def test_a_section_and_the_best_seconds(qbd, tmp_path):
    piece = write_wav(tmp_path / "piece.wav", build_piece("ABACA")[0], PIECE_RATE)
    (line,) = qbd(
        "structure", piece, "--clip", tmp_path / "b.wav", "--section", "c", "--json"
    ).lines
    assert (line["from"], line["to"]) == pytest.approx((58, 78), abs=1)
    (line,) = qbd("structure", piece, "--clip", tmp_path / "c.wav", "--best", 15, "--json").lines
    assert min(abs(line["from"] - start) for start in (0, 40, 78)) < 1
    assert probe(tmp_path / "c.wav").duration == pytest.approx(15, abs=1e-3)
    assert (
        "It has A"
        in qbd("structure", piece, "--clip", tmp_path / "d.wav", "--section", "chorus").err
    )


def test_a_playlist_with_a_cue_track_a_repeat_and_a_lost_file(qbd, library, song, tmp_path):
    image = write_counter(song.parent / "image.wav", 12)
    sheet = 'FILE "image.wav" WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\n'
    image.with_suffix(".cue").write_text(f'{sheet}TRACK 2 AUDIO\nTITLE "Two"\nINDEX 01 00:05:00\n')
    lost = write_counter(song.parent / "lost.wav", 2)
    scan(library, [song.parent])
    ids = {track.title: track.id for track in library.catalog().tracks}
    new_playlist(library, "Pitch", [ids[each] for each in ("Two", "lost", TAGS["title"], "Two")])
    lost.unlink()
    command = "structure", "--playlist", "pitch", "--best", 30, "--clip", tmp_path / "out"
    result = qbd(*command)
    assert (result.status, "Number 2" in result.err) == (1, True)
    saved = sorted((tmp_path / "out").iterdir())
    names = ["01 Two.flac", "03 Björk - Ünder_Over.flac", "04 Two.flac"]
    assert [path.name for path in saved] == names
    assert np.array_equal(frame_numbers(decode(saved[0], RATE, 2)), np.arange(5 * RATE, 12 * RATE))
    assert read_tags(saved[0]).fields["title"] == ["Two"]
    assert "already exists" in qbd(*command).err


@pytest.mark.parametrize(
    ("out", "options", "cause"),
    [
        ("music/song.flac", ["--to", 1], "a music file"),
        ("link.wav", ["--to", 1], "a music file"),
        ("a.ogg", ["--to", 1], "must end in"),
        ("a.wav", ["--from", 3, "--to", 2], "end after"),
        ("a.wav", ["--from", 30], "after the end"),
        ("a.wav", ["--from", 1, "--best", 15], "which part"),
        ("nowhere/a.wav", ["--to", 1], "Cannot write"),
    ],
)
def test_refusals_leave_nothing_behind(qbd, song, tmp_path, out, options, cause):
    (tmp_path / "link.wav").symlink_to(song)
    before = song.read_bytes()
    result = qbd("structure", song, "--clip", tmp_path / out, *options)
    assert (result.status, cause in result.err) == (1, True), result.err
    assert song.read_bytes() == before
    assert not [*tmp_path.rglob(".qbd*"), *tmp_path.glob("a.*")]
