import subprocess

import pytest

from qbd_desktop.hearing.analysers import TRANSCRIPT, TrackToRead
from qbd_desktop.hearing.hallucinations import is_loop, is_stock, without_loops

SAID = "I left my home this morning and took the early train. The city lights are far behind me."


@pytest.fixture(scope="module")
def whisper(models):
    models.fetch(names=TRANSCRIPT.models)
    return models


def speak(path, after=0):
    voice = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", SAID])
    late = ["-af", f"adelay={after * 1000}"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", "-", *late, path], input=voice, check=True)
    return path


def test_the_command_transcribes_only_what_lacks_lyrics(qbd, whisper, collection, tmp_path):
    (folder := tmp_path / "songs").mkdir()
    spoken, own = speak(folder / "a.flac", after=40), speak(folder / "b.flac")
    own.with_suffix(".lrc").write_text("[00:01.00]My own words")
    tone = ["-f", "lavfi", "-i", "sine=duration=6"]
    subprocess.run(["ffmpeg", "-v", "error", *tone, folder / "c.flac"], check=True)
    before = spoken.read_bytes()
    qbd("scan", folder, "--workers", 1)
    assert "No lyrics yet for 2 tracks" in qbd("lyrics").err

    heard, kept, nothing = qbd("lyrics", "--transcribe", folder, "--workers", 1, "--json").lines
    assert (heard["source"], heard["language"]) == ("transcribed", "english")
    assert "home this morning" in heard["text"]
    assert heard["lines"][0]["start"] == pytest.approx(40, abs=3)
    assert (kept["source"], kept["text"]) == ("lrc", "My own words")
    assert (nothing["source"], nothing["language"], nothing["text"]) == ("transcribed", None, "")
    assert spoken.read_bytes() == before
    assert "Transcribed by machine" in qbd("lyrics", spoken).out
    for query in ('lyrics:"the city nights are far behind"', "songs about leaving home"):
        (answer,) = qbd("search", query, "--json").lines
        assert [hit["path"] for hit in answer["results"]] == [str(spoken)]
        assert not answer["notices"]


def test_it_goes_on_from_a_checkpoint(whisper, tmp_path):
    earlier = [[0.0, 30.0, "en", 0.9, "en", -0.3, [["Heard before the kill", 1.0]]]]
    reading = TrackToRead(speak(tmp_path / "a.flac", after=31), 0.0, None, earlier)
    *_, result = TRANSCRIPT.load()(reading, whisper)
    first, second, *_ = result.data["lines"]
    assert first[0] == "Heard before the kill" and second[1] >= 30


def test_inventions_are_told_from_words():
    for text in ("Music", "Thank you.", "...", "you", "Thanks for watching!", "Sous-titres par X"):
        assert is_stock(text), text
    for text in ("Thank you for the music", "You are my end", "Music is my life"):
        assert not is_stock(text), text
    assert is_loop("I'm a man, " * 20) and not is_loop(SAID)
    assert without_loops("Oh, " + "la, " * 30 + "just 10000") == "Oh, la, la, just 10000"
