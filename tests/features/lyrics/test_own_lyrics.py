import subprocess

import mutagen
import pytest
from mutagen import id3

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.teach.mining import gather_texts
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.lyrics import lyrics_of

WORDS = "I left my home behind\nAnd took the morning train"


@pytest.fixture
def folder(library, tmp_path):
    (made := tmp_path / "songs").mkdir()
    folders.add_folders(library.store, [made])
    return made


def song(path, *options):
    tone = ["-f", "lavfi", "-i", "sine=duration=4"]
    subprocess.run(["ffmpeg", "-v", "error", *tone, *options, path], check=True)
    return path


def listed(library):
    list_files(library.store)
    with library.store.reading() as db:
        return {track.title: lyrics_of(db, track.id) for track in library.catalog().tracks}


def test_lyrics_are_read_from_every_kind_of_tag(library, folder):
    keys = {"a.flac": "LYRICS", "b.ogg": "UNSYNCEDLYRICS", "c.m4a": "©lyr", "d.wma": "WM/Lyrics"}
    for name, key in (keys | {"e.wv": "Lyrics"}).items():
        audio = mutagen.File(song(folder / name))
        audio[key] = [WORDS.replace("\n", "\r\n")]
        audio.save()
    song(folder / "f.mka", "-metadata", f"LYRICS={WORDS}")
    first, second = WORDS.splitlines()
    syllables = [("I left ", 500), ("my home behind", 900), (f"\n{second[:8]}", 61_000)]
    frames = {
        "g": id3.USLT(encoding=3, lang="fra", text=WORDS),
        "h": id3.SYLT(encoding=3, format=2, type=1, text=[(first, 500), (second, 61_000)]),
        "i": id3.SYLT(encoding=3, format=2, type=1, text=[*syllables, (second[8:], 62_000)]),
    }
    for name, frame in frames.items():
        tags = id3.ID3(song(folder / f"{name}.mp3"))
        tags.add(frame)
        tags.save()
    found = listed(library)
    assert {name: (each.text, each.source, each.language) for name, each in found.items()} == (
        dict.fromkeys("abcdefghi", (WORDS, "tags", "english"))
    )
    assert found["h"].lines == found["i"].lines == [(first, 0.5), (second, 61.0)]


def test_an_lrc_file_is_followed_as_it_comes_breaks_and_goes(library, folder):
    song(folder / "Été.flac", "-metadata", "LYRICS=From the tags")
    other = song(folder / "other.flac")
    assert listed(library)["Été"].source == "tags"
    (lrc := folder / "ÉTÉ.LRC").write_text("[00:01.00]Déjà l'été", "utf-16")
    assert list_files(library.store).read == 1
    assert listed(library)["Été"][:2] == ([("Déjà l'été", 1.0)], "lrc")

    lrc.write_text("[00:01.00]la\n" * 50_000)
    assert listed(library)["Été"].text == "From the tags"
    other.touch()
    list_files(library.store)
    ((path, reason),) = folders.unreadable(library.store)
    assert path == str(lrc) and "limit" in reason

    lrc.unlink()
    audio = mutagen.File(folder / "Été.flac")
    audio.delete()
    assert listed(library)["Été"] is None
    assert not folders.unreadable(library.store)


def test_the_tracks_of_a_cue_sheet_share_its_timed_lyrics(library, folder):
    song(folder / "disc.flac")
    (folder / "disc.lrc").write_text("[00:00.50]First\n[00:03.00]Second")
    tracks = (f'TRACK 0{n} AUDIO\nTITLE "{n}"\nINDEX 01 00:0{2 * n - 2}:00\n' for n in (1, 2))
    (folder / "disc.cue").write_text('FILE "disc.flac" WAVE\n' + "".join(tracks))
    lines = {title: each.lines for title, each in listed(library).items()}
    assert lines == {"1": [("First", 0.5)], "2": [("Second", 1.0)]}


def test_lyrics_do_not_describe_the_sound(library, folder):
    verse = "I am sad and slow\nYou are loud\n" * 5
    song(folder / "a.flac", "-metadata", f"LYRICS={verse}", "-metadata", f"COMMENT={verse}")
    song(folder / "b.flac", "-metadata", "COMMENT=smoky")
    listed(library)
    with library.store.reading() as db:
        assert [*gather_texts(db, library.catalog())] == [("comment", "smoky")]
