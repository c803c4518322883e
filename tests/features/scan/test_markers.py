import csv
import shutil
import subprocess
from contextlib import closing

import numpy as np
import pytest

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.features.scan.listening import analyse
from qbd_desktop.features.scan.markers import exact_shape
from qbd_desktop.features.structure.exports import export_markers
from qbd_desktop.features.structure.markers import Markers, keep_markers, markers_of
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.hearing.analysers import SHAPE
from qbd_desktop.hearing.excerpts import Clip
from qbd_desktop.hearing.levels import FRAME_SECONDS, Envelope
from qbd_desktop.hearing.shape import DEEPEST, STEPS, Shape
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.library.catalog.fields import cells_of
from qbd_desktop.library.store.results import make_due
from qbd_desktop.tags.fields import TRACK_FIELDS
from tests.hearing.signals import noise, save
from tests.music import FRETS, WESNOTH, require_music
from tests.needs import require


def passage(path, start, seconds):
    require_music()
    with Decoder(path) as decoder:
        samples = decoder.mono(RATE, start, start + seconds)
    return samples * (0.05 / samples.std())


def rock(seconds):
    """At a steady level. Where the music itself grows softer, a fade is placed too early."""
    return passage(FRETS / "muldjord" / "chaos_god" / "song.ogg", 60, seconds)


def faded(samples, seconds, power=1):
    return samples * (np.arange(len(samples))[::-1] / (seconds * RATE)).clip(max=1) ** power


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def rough(path, models):
    ((_, result),) = analyse(path, 0.0, None, [SHAPE], models)
    return result.data


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    """A voice enters at 20 s, and the last ten of its 40 s fade."""
    require(shutil.which("espeak-ng"), "espeak-ng")
    folder = tmp_path_factory.mktemp("song")
    words = "All along the river we were walking home, and nobody was waiting for us. " * 6
    subprocess.run(["espeak-ng", "-s", "140", "-w", folder / "voice.wav", words], check=True)
    voice = np.concatenate([silence(20), passage(folder / "voice.wav", 0, 20)])
    return save(folder / "song.wav", faded(passage(WESNOTH / "knolls.ogg", 100, 40) + voice, 10))


@pytest.mark.parametrize(("seconds", "power"), [(10, 1), (12, 2), (20, 1)])
def test_a_fade_is_found_with_its_start(models, tmp_path, seconds, power):
    path = save(tmp_path / "a.wav", faded(rock(40), seconds, power))
    shape = rough(path, models)
    assert shape.fade_chance > 0.75 and shape.fade == pytest.approx(40 - seconds, abs=3)


@pytest.mark.parametrize(("name", "is_firm"), [("vengeful", True), ("casualties_of_war", False)])
def test_a_last_chord_that_rings_out_and_a_quiet_coda_are_no_fades(models, name, is_firm):
    require_music()
    shape = rough(WESNOTH / f"{name}.ogg", models)
    assert shape.fade_chance < 0.25 and np.isnan(shape.fade) and np.isnan(shape.voice)
    assert (shape.firm_chance > 0.5) == is_firm


def test_silence_around_and_within_a_long_track(models, tmp_path):
    music = rock(40)
    parts = silence(9), music, silence(40), music / 4, silence(31)
    path = save(tmp_path / "a.wav", np.concatenate(parts))
    for shape in (rough(path, models), exact_shape(path, 0.0, None, models)):
        assert (shape.start, shape.end) == pytest.approx((9, 129), abs=0.15)
        assert shape.cold_chance > 0.75 and shape.firm_chance > 0.75 and shape.fade_chance < 0.1
        loud, gap, quiet = (shape.levels[second * STEPS // 160] for second in (30, 70, 110))
        assert gap == shape.levels[-1] == DEEPEST and quiet - loud == pytest.approx(12, abs=3)
    span = exact_shape(path, 80.0, 140.0, models)
    assert (span.start, span.end) == pytest.approx((9, 49), abs=0.15)


def test_opening_a_track_changes_only_its_markers(models, tmp_path):
    path = save(tmp_path / "a.wav", faded(passage(WESNOTH / "knolls.ogg", 20, 120), 20))
    scanned, opened = rough(path, models), exact_shape(path, 0.0, None, models)
    assert opened._replace(voice=scanned.voice, fade=scanned.fade, is_exact=False) == scanned


def test_a_fade_in_is_no_cold_start(models, tmp_path):
    path = save(tmp_path / "a.wav", faded(rock(15), 4)[::-1])
    assert rough(path, models).cold_chance < 0.25


@pytest.mark.parametrize("seed", range(6))
def test_any_short_sound_has_markers_in_order(models, tmp_path, seed):
    before, length, after = np.random.default_rng(seed).choice([0, 0.11, 0.5, 2.1, 15], 3)
    parts = silence(before), noise(max(length, 0.11)) / 10, silence(after)
    path = save(tmp_path / "a.wav", samples := np.concatenate(parts))
    for shape in (rough(path, models), exact_shape(path, 0.0, None, models)):
        assert 0 <= shape.start < shape.end <= len(samples) / RATE
        assert shape.start == pytest.approx(before, abs=0.1)
        assert np.isfinite([shape.fade_chance, shape.firm_chance, shape.cold_chance]).all()
        assert Shape.unpacked(shape.packed()).levels == shape.levels


def test_a_moved_marker_stops_at_the_others():
    markers = Markers("", Shape(start=1, voice=10, end=50), {})
    assert markers.moved("start", 20, 60).times["start"] == 10
    assert markers.moved("end", 5, 60).times["end"] == 10
    assert markers.moved("fade", 70, 60).times["fade"] == 50
    assert markers.without("voice").moved("start", 20, 60).placed == {"start": 20, "end": 50}


@pytest.mark.parametrize(("chance", "label"), [(0.6, "Fade begins?"), (0.9, "Fade begins")])
def test_a_fade_keeps_its_doubt_until_a_person_places_it(tmp_path, chance, label):
    markers = Markers("", Shape(fade=40, fade_chance=chance), {})
    export_markers(tmp_path / "a.txt", markers)
    assert (tmp_path / "a.txt").read_text().split("\t")[2].strip() == label
    assert markers.moved("fade", 41, 60).label("fade") == "Fade begins"


def test_markers_go_from_rough_to_exact_to_edited(qbd, library, song, tmp_path):
    (folder := tmp_path / "music").mkdir()
    path = shutil.copy(song, folder)
    save(folder / "stops.wav", rock(12))
    qbd("scan", folder)

    def found(query):
        (line,) = qbd("search", "--json", "--", query).lines
        return [hit["title"] for hit in line["results"]]

    def listed():
        return next(line for line in qbd("tracks", "--json").lines if line["title"] != "stops")

    def intro_cell():
        catalog = library.catalog()
        return cells_of(library.store, catalog, TRACK_FIELDS["intro"])(catalog.rows_at(path)[0])

    assert found("ending:fade") == found("intro:>15s") == found("intro:15..25") == ["song"]
    assert found("ending:hard") == found("ending:button") == found("intro:none") == ["stops"]
    assert "stops" in found("start:cold")
    assert "Write it like ending:fade" in qbd("search", "ending:loud").err
    assert not listed()["markers_exact"] and intro_cell().startswith("~0:")

    (line,) = qbd("structure", path, "--json", "--markers", tmp_path / "a.txt").lines
    assert line["markers"] == pytest.approx({"start": 0, "voice": 20, "fade": 30, "end": 40}, abs=3)
    assert "\tSinging starts\n" in (tmp_path / "a.txt").read_text()
    with library.store.writing() as db:
        make_due(db, SHAPE, library.catalog().recording_ids.tolist())
        db.execute("UPDATE hearing_stamps SET edition = ''")
    qbd("scan")
    assert listed()["markers_exact"] and listed()["voice_start"] == line["markers"]["voice"]

    with closing(Reader()) as reader:
        source = Source.of_file(path)
        markers = markers_of(reader, library, source, reader.identify(library.store, source))
    keep_markers(library.store, markers.moved("voice", 5, 40).without("fade"))
    assert found("intro:<10s") == ["song"] and found("ending:fade") == [] and intro_cell() == "0:05"
    qbd("backup", tmp_path / "a.qbdbackup")
    keep_markers(library.store, markers)
    assert found("ending:fade") == ["song"]
    assert qbd("restore", tmp_path / "a.qbdbackup").status == 0

    moved = shutil.move(path, folder / "moved.wav")
    qbd("scan")
    qbd("playlist", "Show", "--add", moved)
    qbd("playlist", "Show", "--export", tmp_path / "cues.csv")
    with open(tmp_path / "cues.csv", encoding="utf-8-sig", newline="") as table:
        (cue,) = csv.DictReader(table)
    assert (cue["Singing starts"], cue["Fade begins"], cue["Markers"]) == ("0:00:05", "", "exact")


def test_a_clip_that_starts_between_frames_keeps_them_all():
    noise = np.random.default_rng(0).normal(size=3 * RATE).astype(np.float32)
    clips = (Clip(frames * FRAME_SECONDS, noise, ()) for frames in (1185, 1185.5))
    on, between = (Envelope.of([clip], 0) for clip in clips)
    assert len(on.times) == len(between.times)
