"""QBD's own detectors, on a sound font and a speaker that they never trained on."""

import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.structure.words import _hear
from qbd_desktop.hearing.analysers import INSTRUMENTS
from qbd_desktop.hearing.figures import SPOKEN_WORD, detector_columns
from qbd_desktop.hearing.instruments import MODEL, pooled
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import Evidence, evidence_for, plain_words
from qbd_desktop.meaning.lexicon import lexicon
from tests.hearing.signals import save
from tests.music import WESNOTH, ffmpeg, require_music
from tests.needs import require_on_linux

FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
PROMPTS = Path("/usr/share/asterisk/sounds/fr_CA_f_June")
# A General MIDI program, and the note that its tune starts from.
PLAYERS = {
    "saxophone": (66, 55),
    "trumpet": (56, 62),
    "clarinet": (71, 58),
    "harmonica": (22, 67),
    "banjo": (105, 57),
    "steel drum": (114, 62),
    "bells": (9, 79),
    "organ": (19, 57),
}
SOLO = 60, 80  # seconds, of 180


def played(folder, program, lowest, seconds):
    track = bytes([0, 0xC0, program])
    for step in np.resize([0, 4, 7, 9, 7, 5, 2, 4, 12, 11, 7], seconds * 3).tolist():
        track += bytes([0, 0x90, lowest + step, 100, 100, 0x80, lowest + step, 0])
    track += b"\0\xff\x2f\0"
    score, sound = folder / "tune.mid", folder / "tune.wav"
    score.write_bytes(struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 150, b"MTrk", len(track)) + track)
    subprocess.run(["fluidsynth", "-niq", "-r16000", "-F", sound, FONT, score], check=True)
    samples = soundfile.read(sound)[0].mean(axis=1)[: seconds * 16_000]
    return samples * 0.1 / samples.std()


@pytest.fixture(scope="module")
def heard(tmp_path_factory, models):
    require_music()
    has_tools = shutil.which("fluidsynth") and FONT.exists() and PROMPTS.is_dir()
    require_on_linux(has_tools, "FluidSynth, TimGM6mb and Asterisk's French prompts")
    scratch = tmp_path_factory.mktemp("instruments")
    (music := scratch / "music").mkdir()
    for number, (program, lowest) in enumerate(PLAYERS.values()):
        save(music / f"{number}.wav", played(scratch, program, lowest, 9))
    ffmpeg("-i", PROMPTS / "demo-congrats.g722", "-t", 20, music / "reading.wav")
    ffmpeg("-i", WESNOTH / "knolls.ogg", "-t", 180, "-ac", 1, "-ar", 16_000, music / "plain.wav")
    orchestra = soundfile.read(music / "plain.wav")[0]
    solo = slice(SOLO[0] * 16_000, SOLO[1] * 16_000)
    tune = played(scratch, *PLAYERS["saxophone"], SOLO[1] - SOLO[0])
    orchestra[solo] = 0.3 * orchestra[solo] + tune * orchestra.std() * 10
    save(music / "visited.wav", orchestra)
    library = Library(scratch / "library", models)
    scan(library, [music])
    yield library
    library.store.close()


def found(library, text, **options):
    results = search(library, library.catalog(), text, **options)
    return results, [Path(results.catalog.tracks[row].path).stem for row in results.rows]


@pytest.mark.parametrize(("number", "word"), list(enumerate(PLAYERS)))
def test_an_instrument_is_told_from_the_others(heard, number, word):
    _, names = found(heard, word, everything=True)
    assert next(filter(str.isdigit, names)) == str(number)


def test_a_brief_solo_is_found_and_playback_starts_there(heard):
    results, names = found(heard, "saxophone")
    assert "visited" in names and "plain" not in names
    assert SOLO[0] <= results.best_passage(heard, results.rows[names.index("visited")]) <= SOLO[1]


def test_a_brief_solo_gets_a_lane_on_the_timeline(heard, models):
    source = Source(str(heard.folder.parent / "music" / "visited.wav"))
    rows = _hear(source, models, 50)
    # This font's saxophone is as much a trumpet to the detectors.
    (horn,) = {"saxophone", "trumpet"} & set(rows.words)
    lane = rows.fits[rows.words.index(horn)]
    assert SOLO[0] <= np.linspace(rows.start, rows.end, len(lane))[lane.argmax()] <= SOLO[1]


def test_talk_is_spoken_word_and_gets_nothing_musical(heard, qbd, tmp_path):
    assert found(heard, "spoken word")[1] == ["reading"]
    assert "reading" not in found(heard, "hip-hop")[1]
    assert found(heard, "a woman is talking in a quiet room, and no music plays")[1][0] == "reading"
    shutil.copytree(heard.folder, tmp_path / "library")
    lines = {}
    for command in ("tracks", "tag"):
        every = qbd(command, "--json").lines
        (lines[command],) = (line for line in every if line["path"].endswith("reading.wav"))
    assert lines["tracks"]["bpm"] is None and lines["tracks"]["key"] is None
    proposed = {change["field"]: change["new"] for change in lines["tag"]["changes"]}
    assert proposed["genre"] == ["Spoken Word"]
    assert not {"mood", "bpm", "key", "instruments"} & set(proposed)


def test_tracks_that_the_detectors_have_yet_to_reach_keep_their_other_words(heard):
    sounds = heard.catalog().sounds.take(np.arange(len(heard.catalog())))
    sounds.detectors[:, detector_columns(INSTRUMENTS.name)] = np.nan
    chances = plain_words().by_ear(sounds).values
    words = [word.text for word in plain_words().words]
    assert np.isfinite(chances).all() and not sounds.is_talk().any()
    assert chances[:, words.index("saxophone")].max() < 0.3 < chances.max()


def test_two_excerpts_make_a_solo_but_not_a_spoken_track():
    excerpts = np.zeros((18, len(INSTRUMENTS.detectors)), np.float32)
    excerpts[4] = 0.9
    slip = dict(zip(INSTRUMENTS.detectors, pooled(excerpts), strict=True))
    excerpts[5] = 0.9
    solo = dict(zip(INSTRUMENTS.detectors, pooled(excerpts), strict=True))
    assert slip["own:saxophone"] < 0.4 < 0.6 < solo["own:saxophone"]
    assert solo[SPOKEN_WORD] == pytest.approx(0.1)


def test_every_detector_backs_a_word_and_the_weights_are_small():
    entries = [lexicon().find(name.partition(":")[2]) for name in INSTRUMENTS.detectors]
    assert len(set(entries)) == len(entries) >= 30
    assert {evidence_for(entry) for entry in entries} == {Evidence.HEARD}
    assert MODEL.stat().st_size < 5_000_000
