"""Analysers that exist only here, added to the table as a real one would be."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from qbd_desktop.audio.decoding import blocks
from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.features.scan import workers
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.queue import Queue, request, requested, withdraw
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting, work_on_requests
from qbd_desktop.features.upkeep.problems import problems, retry
from qbd_desktop.hearing.analysers import ANALYSERS, MUSICNN, Analyser, Result
from qbd_desktop.hearing.figures import DETECTORS
from qbd_desktop.library.store import figures
from qbd_desktop.library.store.results import outcomes_of
from qbd_desktop.meaning import similarity
from qbd_desktop.meaning.traits import TRAITS, traits_of
from qbd_desktop.runtime.locks import turn_at
from tests.music import write_tone

HERE = "tests.features.scan.test_analysers"
ONE = Pace(1)


def mark(samples):
    return os.urandom(8).hex()


def peaks(sound, models):
    levels = np.float32([[patch.max() / 10] for patch in sound.patches(sound.bands)])
    found = dict.fromkeys(ANALYSERS["tempo"].measures, 0.5)
    found |= {"crest": max(map(np.max, sound.samples)), "bpm": 77, "swing": 0.5}
    decoding = sound.shared(mark, sound.samples)
    return Result(found, levels.mean(axis=0), np.ones(3), sound.starts, levels, decoding)


def refuse(sound, models):
    raise QbdError("It is beyond me.")


def crash(sound, models):
    os._exit(9)


def count_seconds(reading, models):
    """A line for each second, with the process that read it. It stalls while a flag is there."""
    lines = reading.resume_from or []
    while list(blocks(reading.path, 8000, 1, len(lines), len(lines) + 1)):
        lines = [*lines, os.getpid()]
        yield Result(data=lines, done=len(lines) / 10)
        while len(lines) > 1 and reading.path.with_name("stall").exists():
            time.sleep(0.05)
            yield Result(data=lines, done=len(lines) / 10)
    yield Result(data=lines)


def last_bytes(reading, models):
    yield Result(data=reading.path.read_bytes()[-4:].hex())


PEAKS = Analyser("peaks", 1, f"{HERE}:peaks", "Finding peaks")
COUNTER = Analyser("counter", 1, f"{HERE}:count_seconds", "Counting", "track", by_default=False)
CHECKER = Analyser("checker", 1, f"{HERE}:last_bytes", "Checking", "file", by_default=False)


@pytest.fixture
def add(monkeypatch):
    def added(analyser, **changes):
        analyser = replace(analyser, **changes)
        monkeypatch.setitem(ANALYSERS, analyser.name, analyser)
        return analyser

    return added


@pytest.fixture
def heard(library, tmp_path):
    for name, hertz in (("a", 200), ("b", 300)):
        write_tone(tmp_path / f"music/{name}.wav", hertz, seconds=4)
    scan(library, [tmp_path / "music"], ONE)
    return library


def outcomes(library, analyser):
    with library.store.reading() as db:
        return list(outcomes_of(db, analyser, library.catalog().ids).values())


def run_script(script, *arguments, **options):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[3], **options)


def test_a_new_analyser_runs_alone_on_old_tracks_and_after_the_unheard(heard, add, tmp_path):
    add(PEAKS)
    add(MUSICNN, function=f"{HERE}:crash")  # it is not due, so it must not run
    assert listen_to_waiting(heard, ONE) == 2
    assert [each.version for each in outcomes(heard, PEAKS)] == [1, 1]
    assert not problems(heard.store, heard.catalog()) and listen_to_waiting(heard, ONE) == 0

    add(PEAKS, version=2)
    write_tone(tmp_path / "music/z.wav", 400)
    list_files(heard.store)
    (queue := Queue(heard.store)).add_outdated()
    assert [job.path.stem for job in iter(queue.take, None)] == ["z", "a", "b"]


def test_words_are_learnt_before_an_upgrade_and_after_it(heard, add, monkeypatch):
    waiting = []
    monkeypatch.setattr(
        "qbd_desktop.features.scan.scan.update_learnt_words",
        lambda library, *_: waiting.append(len(Queue(library.store))),
    )
    add(PEAKS)
    scan(heard, [], ONE)
    assert waiting == [2, 0]


def test_one_decoding_feeds_all_that_are_due(heard, add):
    both = add(PEAKS), add(PEAKS, name="more peaks")
    assert listen_to_waiting(heard, ONE) == 2
    first, second = (outcomes(heard, analyser) for analyser in both)
    assert len(first) == 2 and first == second


def test_an_old_result_is_served_until_its_successor_is_in(heard, add, tmp_path):
    before = heard.catalog()
    add(ANALYSERS["tempo"], version=99, function=f"{HERE}:peaks")
    add(MUSICNN, version=2)
    (tmp_path / "music/b.wav").rename(tmp_path / "away.wav")
    scan(heard, [], ONE)
    catalog = heard.catalog()  # made from the earlier snapshot
    assert catalog.heard.all() and [catalog.bpm(0), catalog.bpm(1)] == [77, before.bpm(1)]
    assert [each.version for each in outcomes(heard, MUSICNN)] == [2, 1]
    np.testing.assert_allclose(catalog.sounds.directions, before.sounds.directions, atol=1e-3)
    (tmp_path / "away.wav").rename(tmp_path / "music/b.wav")
    scan(heard, [], ONE)
    assert heard.catalog().bpm(1) == 77


@pytest.mark.parametrize(("function", "reason"), [("refuse", "beyond me"), ("crash", "crashed")])
def test_a_failing_analyser_costs_only_its_own_result(heard, add, tmp_path, function, reason):
    texture = ANALYSERS["texture"]
    add(texture, version=texture.version + 1, function=f"{HERE}:{function}")
    write_tone(tmp_path / "music/c.wav", 400)
    scan(heard, [], ONE)
    catalog = heard.catalog()
    assert [track.state for track in catalog.tracks] == ["ready"] * 3
    assert np.isfinite(catalog.sounds.measure("loudness")).tolist() == [True, True, False]
    listed = problems(heard.store, catalog)
    assert [reason in problem.reason for problem in listed] == [True] * 3
    assert listen_to_waiting(heard, ONE) == 0

    add(texture, version=texture.version + 1)
    retry(heard.store, [problem.track_id for problem in listed])
    assert listen_to_waiting(heard, ONE) == 3
    assert np.isfinite(heard.catalog().sounds.measure("loudness")).all()
    assert not problems(heard.store, heard.catalog())


def test_an_upgrade_leaves_a_file_that_changed_since_it_was_listed(heard, add, tmp_path):
    add(PEAKS)
    write_tone(tmp_path / "music/a.wav", 500, seconds=2)
    listen_to_waiting(heard, ONE)
    assert [each.version for each in outcomes(heard, PEAKS)] == [None, 1]
    scan(heard, [], ONE)
    assert [each.version for each in outcomes(heard, PEAKS)] == [1, 1]


WITH_MORE_COLUMNS = f"""
import sys
from dataclasses import replace
from pathlib import Path
import numpy as np
from qbd_desktop.hearing.analysers import ANALYSERS, Analyser
peaks = "{HERE}:peaks"
ANALYSERS["tempo"] = replace(
    ANALYSERS["tempo"], version=99, function=peaks, measures=("swing", "bpm"))
ANALYSERS["peaks"] = Analyser(
    "peaks", 1, peaks, "Peaks", detectors=("own:peak",), measures=("crest",), vector_size=3)
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.library.library import Library, Models
from qbd_desktop.library.store.results import vectors_of
from qbd_desktop.library.store import figures

figures.courses_of = lambda *_: 0  # real columns would come with a reference that has them
library = Library(Path(sys.argv[1]), Models())
old = library.catalog()
assert old.heard.all() and old.sounds.detectors[:, 0].all()
assert np.isnan(old.sounds.measure("crest")).all() and not (old.sounds.detectors[:, -1] > 0).any()
assert str(old.sounds.measure("loudness").tolist()) == sys.argv[2]
assert np.isnan(old.sounds.measure("swing")).all()
assert listen_to_waiting(library, Pace(1)) == 2
new = library.catalog()
assert np.isfinite(new.sounds.measure("crest")).all() and (new.sounds.measure("swing") == 0.5).all()
assert new.bpm(0) == 77 and (new.sounds.detectors[:, :-1] == old.sounds.detectors[:, :-1]).all()
with library.store.reading() as db:
    scores = excerpts_of(db, [1]).detectors
    assert np.allclose(scores.mean(axis=0)[[0, -1]], new.sounds.detectors[0, [0, -1]], atol=0.01)
    assert vectors_of(db, "peaks", new.recording_ids).tolist() == [[1, 1, 1]] * 2
"""


def test_new_columns_need_no_migration_and_tracks_without_them_are_told_apart(heard):
    loudness = heard.catalog().sounds.measure("loudness").tolist()
    assert run_script(WITH_MORE_COLUMNS, heard.folder, loudness).wait() == 0
    assert heard.catalog().sounds.measure("loudness").tolist() == loudness


def test_detectors_that_have_yet_to_hear_a_track_count_as_average(heard):
    sounds = heard.catalog().sounds.take(np.arange(2))
    whole = traits_of(sounds)
    sounds.detectors[0, DETECTORS.index("mtt:harp")] = np.nan
    traits, harp = traits_of(sounds), TRAITS.index("harp")
    assert traits[0, harp] == 0 != whole[0, harp] and np.isfinite(traits).all()
    np.testing.assert_allclose(traits[:, :harp], whole[:, :harp], atol=1e-5)


def test_a_new_reference_gives_new_directions_without_listening(heard, monkeypatch):
    before = heard.catalog().sounds
    centre, projection = similarity._projection()
    monkeypatch.setattr(similarity, "_projection", lambda: (centre, -projection))
    monkeypatch.setattr(figures, "layout", lambda: 1)
    after = heard.catalog()
    assert after.heard.all() and listen_to_waiting(heard, ONE) == 0
    np.testing.assert_allclose(after.sounds.directions, -before.directions, atol=1e-5)
    np.testing.assert_array_equal(after.sounds.measures, before.measures)


def test_a_request_is_for_chosen_tracks_and_no_scan_runs_it(heard, add):
    add(COUNTER)
    first, second = heard.catalog().ids
    assert request(heard.store, COUNTER, [second]) == 1
    scan(heard, [], ONE)
    assert requested(heard.store) == [COUNTER] and not outcomes(heard, COUNTER)
    work_on_requests(heard, ONE)
    assert [len(each.data) for each in outcomes(heard, COUNTER)] == [4]
    assert request(heard.store, COUNTER, [first, second]) == 1
    withdraw(heard.store, COUNTER)
    assert not requested(heard.store)


def test_a_files_result_belongs_to_its_bytes(heard, add, tmp_path):
    add(CHECKER)
    (tmp_path / "music/copy.wav").write_bytes((tmp_path / "music/a.wav").read_bytes() + b"junk")
    (tmp_path / "music/text.flac").write_text("not music " * 100)
    scan(heard, [], ONE)
    catalog = heard.catalog()
    assert len(set(catalog.recording_ids)) == 3 and catalog.heard.sum() == 3
    assert request(heard.store, CHECKER, catalog.ids) == 4
    work_on_requests(heard, ONE)
    endings = [Path(track.path).read_bytes()[-4:].hex() for track in catalog.tracks]
    assert [each.data for each in outcomes(heard, CHECKER)] == endings
    with (tmp_path / "music/a.wav").open("ab") as file:
        file.write(b"more")
    scan(heard, [], ONE)
    assert [each.data for each in outcomes(heard, CHECKER)] == endings[1:]
    assert request(heard.store, CHECKER, catalog.ids) == 1


@pytest.fixture
def stalling(heard, add, tmp_path, monkeypatch):
    """A request that stalls after two seconds of its track. Call it to wait for that."""
    add(COUNTER)
    monkeypatch.setattr(workers, "_CHECKPOINT_SECONDS", 0)
    request(heard.store, COUNTER, heard.catalog().ids[:1])
    (flag := tmp_path / "music/stall").touch()

    def stalled():
        queue, deadline = Queue(heard.store, COUNTER), time.monotonic() + 60
        job = queue.take()
        while len(queue.due(job)[COUNTER] or ()) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return flag

    return stalled


def assert_resumed(library):
    ((_, readers, _),) = outcomes(library, COUNTER)
    assert len(readers) == 4 and readers[0] == readers[1] != readers[2] == readers[3]


def test_a_pause_keeps_the_place_within_a_track(heard, stalling):
    pause, reports = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work_on_requests, heard, ONE, reports.append, pause)
        flag = stalling()
        pause.set()
    assert isinstance(working.exception(), Cancelled) and str(reports[0]) == "Counting: 0 of 1"
    flag.unlink()
    work_on_requests(heard, ONE)
    assert_resumed(heard)


def test_a_request_resumes_after_a_kill(heard, stalling):
    script = f"""from {HERE} import *
from qbd_desktop.library.library import Library, Models
workers._CHECKPOINT_SECONDS = 0
work_on_requests(Library(Path(sys.argv[1]), Models()), ONE, only=COUNTER)"""
    with run_script(script, heard.folder) as victim:
        try:
            flag = stalling()
        finally:
            victim.kill()
    flag.unlink()
    work_on_requests(heard, ONE)
    assert_resumed(heard)


def test_a_request_stands_aside_for_a_scan(heard, stalling):
    aside = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(
            work_on_requests,
            heard,
            ONE,
            lambda now: now.label == "Waiting for the scan" and aside.set(),
        )
        flag = stalling()
        with turn_at("listening", heard.folder, print, threading.Event()):
            stood_aside = aside.wait(30)
            flag.unlink()
            assert stood_aside and not outcomes(heard, COUNTER)
        working.result()
    assert_resumed(heard)


def test_the_window_resumes_requests_and_takes_new_ones(qtbot, open_window, heard, add):
    add(COUNTER)
    first, second = heard.catalog().ids
    request(heard.store, COUNTER, [first])
    scanner = open_window(heard).scanner
    qtbot.waitUntil(lambda: len(outcomes(heard, COUNTER)) == 1, timeout=60_000)
    scanner.request(COUNTER, [second])
    qtbot.waitUntil(lambda: len(outcomes(heard, COUNTER)) == 2, timeout=60_000)
