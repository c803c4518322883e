"""Searching by order, ending and passage, on tracks joined from calm strings and metal."""

import numpy as np
import pytest

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search import notices, order
from qbd_desktop.features.search.ranking import search
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.library.library import Library
from tests.features.scan.test_markers import passage
from tests.hearing.signals import save
from tests.music import ffmpeg

CALM, METAL = "Aleksi/love_theme.flac", "muldjord/chaos_god.flac"
CHANGE = 24  # seconds
TRACKS = {
    "rises": (CALM, METAL, "anull"),
    "sinks": (METAL, CALM, "anull"),
    "In the End": (CALM, CALM, "anull"),
    "fading": (METAL, METAL, "afade=out:st=38:d=10"),
}


@pytest.fixture(scope="module")
def joined(collection, models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("joined")
    (folder / "music").mkdir()
    clips = {name: next(collection.rglob(name)) for name in (CALM, METAL)}
    for title, (first, second, ending) in TRACKS.items():
        inputs = [part for name in (first, first, second, second) for part in ("-i", clips[name])]
        graph = "-filter_complex", f"concat=n=4:v=0:a=1,{ending}"
        ffmpeg(*inputs, *graph, "-metadata", f"title={title}", folder / f"music/{title}.flac")
    library = Library(folder / "library", models)
    scan(library, [folder / "music"])
    yield library
    library.store.close()


def find(library, text, **options):
    results = search(library, library.catalog(), text, **options)
    return results, [results.catalog.tracks[row].title for row in results.rows]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("calm, then metal", "rises"),
        ("metal that turns calm", "sinks"),
        ("drums come in after 0:20", "rises"),
        ("no drums at first, drums at the end", "rises"),
        ("the drums drop out", "sinks"),
        ("metal that fades out", "fading"),
        ("in the end", "In the End"),
    ],
)
@pytest.mark.parametrize("read", [600, 1])
def test_the_track_of_that_shape_is_first(joined, monkeypatch, read, text, title):
    monkeypatch.setattr(order, "MOST_TRACKS", read)
    results, titles = find(joined, text)
    assert titles[0] == title and not results.are_closest


def test_chips_reasons_and_the_passage_follow_the_parts(joined):
    results, _ = find(joined, "metal after a calm intro")
    assert [chip.label for chip in results.chips] == ["calm at the start", "metal later"]
    row = int(results.rows[0])
    (start, end), (calm, metal) = results.moments(joined, [row])[row]
    assert calm.seconds == 0 and abs(metal.seconds - CHANGE) < 4
    assert start < CHANGE < end and results.best_passage(joined, row) == start


def test_a_passage_goes_on_to_an_ending_that_is_asked_for(joined):
    results, titles = find(joined, "calm intro and a big ending")
    start, end = results.passages([row := int(results.rows[0])])[row]
    assert titles[0] == "rises" and start < CHANGE and end == pytest.approx(2 * CHANGE, abs=0.1)


def test_only_the_likeliest_of_the_tracks_that_pass_are_read(joined, monkeypatch):
    monkeypatch.setattr(order, "MOST_TRACKS", 1)
    monkeypatch.setattr(notices, "MOST_TRACKS", 1)
    results, titles = find(joined, "quiet, then loud")
    assert titles[0] == "rises" and "at most 1" in results.notice
    results, titles = find(joined, "quiet, then loud, title:sinks")
    assert titles == ["sinks"] and results.passages(results.rows.tolist())
    assert "at most" not in results.notice


def test_an_older_library_gets_its_courses_without_listening(joined, models):
    courses = joined.catalog().sounds.courses
    with joined.store.writing() as db:
        db.execute("UPDATE figures SET summary = substr(summary, 1, 600)")
        db.execute("UPDATE hearing_stamps SET layout = 0")
    assert courses.any() and (joined.catalog().sounds.courses == courses).all()


def test_a_build_at_an_even_level_and_a_fade_in(collection, library, tmp_path):
    (folder := tmp_path / "music").mkdir()
    calm, metal = (passage(next(collection.rglob(name)), 0, 12) for name in (CALM, METAL))
    calm = np.concatenate([each * 0.05 / each.std() for each in np.array_split(calm, 12)])
    even, times = np.tile(metal[-6 * RATE :], 8), np.arange(48 * RATE) / RATE
    save(folder / "thickens.wav", np.concatenate([calm, calm, metal, metal]))
    save(folder / "thins.wav", np.concatenate([metal, metal, calm, calm]))
    save(folder / "faded.wav", even * (times / 3).clip(max=1))
    save(folder / "hushed.wav", even * np.where(times < 4, 0.15, 1))
    scan(library, [folder])
    for text, title in ("builds", "thickens"), ("dies down", "thins"), ("fades in", "faded"):
        results, titles = find(library, text)
        assert titles == [title] and not results.are_closest


def test_silence_is_no_quiet_part_and_a_short_clip_has_no_later_time(collection, library, tmp_path):
    (folder := tmp_path / "music").mkdir()
    metal = next(collection.rglob(METAL))
    padding = "-af", "adelay=12000:all=1,apad=pad_dur=15"
    ffmpeg(
        "-stream_loop",
        2,
        "-i",
        metal,
        *padding,
        "-metadata",
        "title=padded",
        folder / "padded.flac",
    )
    ffmpeg("-i", metal, "-t", 6, "-metadata", "title=clip", folder / "clip.flac")
    scan(library, [folder])

    def good(text):
        return [library.catalog().tracks[row].title for row in find(library, text)[0].good_rows]

    for text in ("starts quiet", "ends quiet", "dies down", "builds"):
        assert "padded" not in good(text), text
    assert "padded" in good("steady")
    assert "clip" in good("metal at the start") and "clip" not in good("metal after 0:20")


def test_the_command_finds_passages_like_a_stretch(joined, qbd):
    example = joined.folder.parent / "music/rises.flac"

    def asked(stretch):
        command = "search", "--like", example, "--json", "passage", stretch
        return qbd("--library", joined.folder, *command).lines[0]

    calm, metal = (
        {h["title"]: h["passage"] for h in asked(s)["results"]} for s in ("0:02-0:20", "0:28-0:45")
    )
    assert "fading" not in calm and "In the End" not in metal
    assert calm["sinks"][0] > CHANGE - 3 and metal["sinks"][1] < CHANGE + 3
    assert "left out" in asked("5:00-5:30")["notices"][0]
