import csv
import os
import shutil
import tracemalloc
from collections import defaultdict

import numpy as np
import pytest
import soundfile

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.upkeep import duplicates
from qbd_desktop.features.upkeep.checking import Finding
from qbd_desktop.features.upkeep.confirming import likeness_of
from qbd_desktop.features.upkeep.quality import Copy, best_first, with_roles
from qbd_desktop.hearing.checks import comparison, spool
from qbd_desktop.hearing.checks.comparison import RATE, Bands, compare
from qbd_desktop.hearing.checks.likeness import Likeness
from qbd_desktop.library.store.backup import back_up, restore
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.children import ChildOnly
from tests.faulty import cut_short, full_band, zero_tail
from tests.music import FRETS, ffmpeg, require_music

CD, DEEP, QUICK = "-sample_fmt s16", "-sample_fmt s32", "-compression_level 9"
# Each file is made from the first, or from the one that its options begin with. Then its role.
PIECES = {
    "a CD and what was made of it": {
        "cd.flac": ("", "best"),
        "upsampled.flac": (f"-ar 96000 {DEEP}", "lesser"),
        "slightly upsampled.wav": ("-ar 48000", "lesser"),
        "padded.flac": (f"-af volume=0.9,highpass=5 {DEEP}", "lesser"),
        "eight bits.wav": ("-c:a pcm_u8 -ar 48000", "lesser"),
        "dead.flac": ("-af pan=stereo|c0=0*c0|c1=c1", "lesser"),
        "clipped.flac": (f"-af volume=12dB {CD}", "lesser"),
        "small.webm": ("-b:a 20k -compression_level 0", "lesser"),
    },
    "a master": {
        "master.wav": ("-af lowpass=20000:r=f64 -c:a pcm_s24le", "best"),
        "cd.flac": (CD, "lesser"),
        "dithered.flac": ("-af aresample=osf=s16:dither_method=shibata", "lesser"),
    },
    "a master at a higher rate": {
        "master.flac": (f"-af asetrate=96000,lowpass=47000:r=f64 {DEEP}", "best"),
        "cd.flac": (f"-ar 44100 {CD}", None),
        "from the cd.flac": (f"cd.flac -ar 96000 {DEEP}", "lesser"),
    },
    "lossy files": {
        "source.wav": ("", None),
        "320.mp3": (f"-b:a 320k {QUICK}", "best"),
        "decoded.flac": (f"320.mp3 {DEEP}", "lesser"),
        "96.mp3": (f"-b:a 96k {QUICK}", "lesser"),
        "adpcm.wav": ("-c:a adpcm_ms", "lesser"),
    },
    "a higher bit rate that may hold nothing more": {
        "source.wav": ("", None),
        "128.mp3": (f"-b:a 128k {QUICK}", "tied"),
        "192.mp3": (f"128.mp3 -b:a 192k {QUICK}", "tied"),
    },
    "a lossless file from a lossy source": {
        "source.wav": ("", None),
        "first.mp3": (f"-b:a 128k {QUICK}", None),
        "decoded.flac": (f"first.mp3 {CD}", "tied"),
        "320.mp3": (f"first.mp3 -b:a 320k {QUICK}", "tied"),
        "48.opus": ("first.mp3 -b:a 48k -compression_level 0", "lesser"),
    },
    "mixes": {
        "stereo.flac": ("", "best"),
        "copy.mp3": (f"-b:a 32k {QUICK}", "lesser"),
        "mono.flac": ("-ac 1", "version"),
        "surround.flac": ("-af pan=5.1|c0=c0|c1=c1|c4=0.5*c0|c5=0.5*c1", "version"),
        "balance.mp3": (f"-af pan=stereo|c0=c0|c1=0.7*c1 {QUICK}", "version"),
        "brighter.mp3": (f"-af volume=0.6,treble=g=3:f=6000 {QUICK}", "version"),
        "limited.flac": (f"-af volume=9dB,alimiter=limit=0.9 {CD}", "version"),
    },
    "narrow stereo": {
        "narrow.flac": (f"-af extrastereo=0.3 {CD}", "best"),
        "copy.mp3": (QUICK, "lesser"),
        "swapped.mp3": (f"-af pan=stereo|c0=c1|c1=c0 {QUICK}", "version"),
    },
    "broken": {
        "whole.flac": ("", "best"),
        "zeros.mp3": (QUICK, "lesser"),
        "zeros.wav": ("", "lesser"),
        "cut.mka": ("-c:a flac", "lesser"),
        "cut mono.mp3": (f"-ac 1 {QUICK}", "version"),
    },
    "a sudden ending that only looks broken": {
        "whole.wav": ("-af atrim=0:7.1,apad=pad_dur=3.21", "best"),
        "copy.mp3": (QUICK, "lesser"),
    },
}


def make(folder, files, seed=0):
    """One run of FFmpeg for each file that others are made from."""
    folder.mkdir(parents=True)
    source, first = full_band(folder / "made.wav", seed, seconds=12), next(iter(files))
    outputs = defaultdict(list)
    for name, (options, _) in files.items():
        words = options.split()
        origin = words.pop(0) if words and words[0] in files else first
        outputs[source if name == first else folder / origin] += *words, folder / name
    for origin, arguments in outputs.items():
        ffmpeg("-i", origin, *arguments)
    for unwanted in (source, *(folder / name for name in files if files[name][1] is None)):
        unwanted.unlink()
    return folder


def roles(qbd, folder, *options):
    lines = qbd("duplicates", "--json", *options).lines
    listed = (each for line in lines for each in line["copies"] + line["versions"])
    return {each["path"][len(str(folder)) + 1 :]: each["role"] for each in listed}


def exported(qbd, folder):
    qbd("duplicates", "--export", sheet := folder.parent / "lesser.csv")
    with sheet.open(encoding="utf-8-sig") as rows:
        return {row["path"][len(str(folder)) + 1 :] for row in csv.DictReader(rows)}


def test_copies_are_judged_by_what_they_hold(qbd, library, tmp_path):
    """All in one library, since starting the workers costs more than their work."""
    music, expected = tmp_path / "music", {}
    for seed, (piece, files) in enumerate(PIECES.items()):
        make(music / piece, files, seed)
        expected |= {os.path.join(piece, name): role for name, (_, role) in files.items() if role}
    zero_tail(music / "broken/zeros.mp3", 0.9)
    zero_tail(music / "broken/zeros.wav", 0.77)
    for name in ("cut.mka", "cut mono.mp3"):
        cut_short(music / "broken" / name, 0.9)
    scan(library, [music])
    assert roles(qbd, music) == expected
    assert exported(qbd, music) == {name for name in expected if expected[name] == "lesser"}


@pytest.mark.parametrize(
    ("edge", "kilobits", "mp3_edge", "judged"),
    [
        (18_500, 320, 20_100, [("FLAC", "tied"), ("MP3", "tied")]),  # as measured on its source
        (19_500, 320, None, [("FLAC", "best"), ("MP3", "lesser")]),
        (16_000, 128, 16_000, [("FLAC", "best"), ("MP3", "lesser")]),
        (16_000, 320, 20_100, [("MP3", "best"), ("FLAC", "lesser")]),
    ],
)
def test_noise_in_an_mp3_is_not_treble_that_its_source_lacks(edge, kilobits, mp3_edge, judged):
    def copy(number, format, kilobits, edge):
        track = whole_of(f"song.{format}", 30)._replace(id=number, recording_id=number)
        figures = {"edge": edge, "lossless": format == "FLAC", "rate": 44100, "bits": 16}
        return Copy(track, format, kilobits, Finding(figures=figures))

    copies = [copy(1, "MP3", kilobits, mp3_edge), copy(2, "FLAC", 700, edge)]
    losses = {(1, 2): None, (2, 1): None}
    assert [(c.format, c.role) for c in with_roles(best_first(copies, losses), losses)] == judged


def run_out_of_memory(*_):
    raise MemoryError


def test_a_failure_is_retried_and_the_user_settles_a_tie(qbd, library, tmp_path, monkeypatch):
    files = {"a.flac": ("", "tied"), "b.wav": ("-c:a pcm_s16le", ""), "c.mp3": (QUICK, "")}
    scan(library, [folder := make(tmp_path / "music", files)])
    with monkeypatch.context() as patch:
        patch.setattr(duplicates, "_LIKENESS", ChildOnly(f"{__name__}:run_out_of_memory"))
        failed = qbd("duplicates")
    assert failed.status == 1 and "a.flac" in failed.err and "MemoryError" in failed.err

    tied = {"a.flac": "tied", "b.wav": "tied", "c.mp3": "lesser"}
    assert roles(qbd, folder) == tied and qbd("duplicates", "--json").lines[0]["tied"]
    assert "best " not in qbd("duplicates").out and exported(qbd, folder) == {"c.mp3"}

    chosen = {"c.mp3": "chosen", "a.flac": "lesser", "b.wav": "lesser"}
    assert list(roles(qbd, folder, "--keep", folder / "c.mp3").items()) == list(chosen.items())
    back_up(library.store, tmp_path / "backup")
    assert roles(qbd, folder, "--forget-keep", folder / "a.flac") == tied
    restore(library.folder, tmp_path / "backup", library.store)
    (folder / "c.mp3").rename(folder / "moved.mp3")
    scan(library, [])
    shutil.copy(folder / "moved.mp3", folder / "twin.mp3")
    ffmpeg("-i", folder / "a.flac", folder / "later.wv")
    scan(library, [])
    chosen["moved.mp3"] = chosen.pop("c.mp3")
    assert roles(qbd, folder) == chosen | {"twin.mp3": "identical", "later.wv": "tied"}
    assert roles(qbd, folder, "--keep", folder / "twin.mp3")["moved.mp3"] == "identical"


def whole_of(path, seconds):
    blank = Track._make([None] * len(Track._fields))
    return blank._replace(path=path, start=0.0, duration=seconds)


def test_even_noise_is_blamed_on_the_copy_that_has_it(tmp_path):
    require_music()
    source, small, hissing = (tmp_path / name for name in ("a.wav", "small.mp3", "hissing.wav"))
    guitars = "-ss", 45, "-t", 30, "-i", FRETS / "muldjord/armygeddon/song.ogg"
    ffmpeg(*guitars, source, "-b:a", "32k", "-ar", 22050, *QUICK.split(), small)
    assert likeness_of(whole_of(source, 30), whole_of(small, 30)) == Likeness("copy")
    sound, rate = soundfile.read(source)
    soundfile.write(hissing, sound + np.random.default_rng(0).normal(0, 0.03, sound.shape), rate)
    assert likeness_of(whole_of(source, 30), whole_of(hissing, 30))[3:] == (None, "noisier")


def test_a_quiet_source_is_not_taken_for_its_decoded_copy(tmp_path):
    quiet, coded = tmp_path / "quiet.wav", tmp_path / "320.mp3"
    ffmpeg("-i", full_band(tmp_path / "a.wav", seconds=5), "-af", "volume=-30dB", quiet)
    ffmpeg("-i", quiet, "-b:a", "320k", coded)
    assert likeness_of(whole_of(quiet, 5), whole_of(coded, 5)) == Likeness("copy")


@pytest.mark.parametrize(("seconds", "rate"), [(0.3, 44100), (1.5, 8000), (5, 11025), (5, 192000)])
def test_brief_sounds_and_odd_rates_are_compared(tmp_path, seconds, rate):
    source, paths = full_band(tmp_path / "source.wav"), [tmp_path / "a.wav", tmp_path / "b.flac"]
    ffmpeg("-i", source, "-t", seconds, "-ar", rate, paths[0])
    for options, verdict in (((), "copy"), (("-ac", 1), "mix")):
        ffmpeg("-i", paths[0], *options, other := paths[1].with_stem(verdict))
        found = likeness_of(whole_of(paths[0], seconds), whole_of(other, seconds))
        assert found == Likeness(verdict)


def test_long_tracks_are_compared_in_the_memory_of_short_ones(monkeypatch):
    monkeypatch.setattr(comparison, "_BLOCK", 64 * 30)
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 1000)

    def seconds(count, left_out=(), muted=()):
        for second in (each for each in range(count) if each not in left_out):
            random = np.random.default_rng(second)
            swells = np.repeat(random.uniform(0.05, 1, 8), RATE // 8)
            yield (random.normal(size=RATE) * swells * (second not in muted)).astype(np.float32)

    def verdicts(count):
        tracemalloc.start()
        whole = Bands(seconds(count))
        edits = {}, {"muted": [count - 70]}, {"left_out": range(40, 80)}
        found = [compare(Bands(seconds(count, **edit)), whole) for edit in edits]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert [each.verdict for each in found] == ["copy", "changed", "shorter"]
        assert [each.at for each in found[1:]] == pytest.approx([count - 70, 40], abs=3)
        return peak

    assert verdicts(480) < 1.2 * verdicts(160)
