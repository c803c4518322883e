import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from qbd_desktop.audio.decoding import probe
from qbd_desktop.errors import Cancelled
from qbd_desktop.features.scan import queue, workers
from qbd_desktop.features.scan.listening import analyse, listen, open_track
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.scan import run_stage, scan
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.hearing.analysers import FIRST_LISTEN
from qbd_desktop.hearing.excerpts import plan_first_listen, plan_passages
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.folders import add_folders
from tests.music import ROCK, WESNOTH, ffmpeg, require_music, write_tone

ONE = Pace(1)


def stored(library):
    """All that listening leaves in the store."""
    tables = {
        "results": "subject, analyser, tried, version, problem, detectors, measures, vector",
        "excerpt_scores": "recording_id, analyser, starts, levels",
        "figures": "recording_id, duration, summary, is_provisional",
        "shapes": "recording_id, shape",
    }
    with library.store.reading() as db:
        names = dict(db.execute("SELECT id, fingerprint FROM recordings"))
        return {
            (table, names[recording], *rest)
            for table, columns in tables.items()
            for recording, *rest in db.execute(f"SELECT {columns} FROM {table}")
        }


def add_tones(library, folder, pitches):
    for hertz in pitches:
        write_tone(folder / f"{hertz}.wav", hertz)
    add_folders(library.store, [folder])
    list_files(library.store)


def test_a_quick_scan_can_be_searched_and_a_plain_one_completes_it(qbd, music, collection, models):
    done = qbd("scan", "--quick", music)
    assert "16 had only a first listen" in done.out and "First listen" in done.err
    library = Library(music.parent / "library", models)
    catalog = library.catalog()
    assert catalog.heard.all() and catalog.provisional.all()
    found = search(library, catalog, "distorted guitar metal", weaker=True)
    assert {catalog.tracks[row].artist for row in found.rows[:5]} <= set(ROCK)
    assert "only a first listen" in found.notice
    assert search(library, catalog, "bpm:>60").notice == "No tempo or key yet for 16 tracks."
    preview = propose(library, catalog)
    assert not len(preview.rows) and "16 tracks left out" in preview.notices[0]
    with library.store.reading() as db:
        first_map = db.execute("SELECT arrays FROM feature_map").fetchone()

    assert all(track["provisional"] for track in qbd("tracks", "--json").lines)
    assert all(track["provisional"] for track in json.loads(qbd("export", "--format", "json").out))
    assert queue.listen_first(library.store, music / "sectoid") == 4
    assert queue.Queue(library.store).take().path.parent.name == "sectoid"

    assert "You can search now" in qbd("scan").err
    catalog, at_once = library.catalog(), Library(collection / "library", models)
    assert not catalog.provisional.any() and len(propose(library, catalog).rows)
    assert stored(library) == stored(at_once)
    with library.store.reading() as db:
        assert db.execute("SELECT arrays FROM feature_map").fetchone() != first_map
    library.store.close()
    at_once.store.close()


def test_many_unheard_tracks_get_two_passes_and_few_get_one(library, tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "_FEW_TRACKS", 2)
    monkeypatch.setattr("qbd_desktop.features.scan.scan.update_learnt_words", lambda *_: False)
    add_tones(library, tmp_path / "music", [200, 300, 400])
    stop = threading.Event()
    with pytest.raises(Cancelled):
        run_stage("listening", library, Pace(1, 1), lambda now: now.done and stop.set(), stop)
    assert library.catalog().provisional.tolist() == [True, False, False]
    scan(library, [], ONE)
    assert library.catalog().heard.all() and not library.catalog().provisional.any()

    add_tones(library, tmp_path / "music", [500, 600, 700])
    gives_way = queue.Queue(library.store).has_many_unheard
    assert listen_to_waiting(library, ONE, gives_way=gives_way) == 0
    monkeypatch.setattr(queue, "_SMALL_SHARE", 1)
    assert not queue.Queue(library.store).has_many_unheard()


def test_a_file_that_defeats_the_first_listen_is_heard_in_full(library, tmp_path, monkeypatch):
    failing = replace(FIRST_LISTEN[0], function="tests.features.scan.test_analysers:refuse")
    monkeypatch.setattr(workers, "FIRST_LISTEN", [failing])
    add_tones(library, tmp_path / "music", [200])
    assert listen_to_waiting(library, ONE, first_listen=True) == 1
    assert library.catalog().heard.all() and not library.catalog().provisional.any()


@pytest.mark.parametrize(("seconds", "count"), [(0.5, 1), (30, 2), (60, 4), (240, 4), (7200, 7)])
def test_its_excerpts_are_among_those_of_a_full_listen(seconds, count):
    first, full = (
        {start for passage in plan(seconds) for start in passage.excerpts}
        for plan in (plan_first_listen, plan_passages)
    )
    assert len(first) == count and first <= full


def test_it_finds_most_of_the_top_tags_of_a_full_length_track(models):
    require_music()
    path = WESNOTH / "wanderer.ogg"
    (_, first), *_ = analyse(path, 0, None, FIRST_LISTEN, models)
    full = listen(path, models).detectors[: len(first.detectors)]
    assert len(first.excerpt_starts) == 4
    assert len(np.intersect1d(np.argsort(first.detectors)[-10:], np.argsort(full)[-10:])) >= 8


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (("-b:a", "32k"), 1),
        (("-q:a", 9), 1),
        (("-q:a", 9, "-write_xing", 0), 1),
        (("-q:a", 9), 0.6),
    ],
)
def test_an_mp3_is_heard_near_the_right_places_whatever_its_header_says(tmp_path, options, kept):
    path, pitches = tmp_path / "steps.mp3", [200, 400, 800, 1600]
    ffmpeg("-i", write_tone(tmp_path / "steps.wav", pitches, seconds=15), *options, path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with open_track(path, 0, None, slack=np.inf) as track:
        assert track.duration == pytest.approx(probe(path).duration, abs=0.2)
        clips = track.excerpts(plan_first_listen).clips
    for clip in clips:
        middle = clip.samples[RATE : 2 * RATE]
        assert np.abs(np.fft.rfft(middle)).argmax() == pitches[int((clip.start + 1.5) // 15)]
