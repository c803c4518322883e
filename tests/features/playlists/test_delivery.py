import csv
import io
import threading
from pathlib import Path
from urllib.parse import unquote

import mutagen
import pytest
from PIL import Image
from pyrekordbox.rbxml import RekordboxXml

from qbd_desktop.errors import Cancelled
from qbd_desktop.features.playlists.delivery import Delivery, deliver
from qbd_desktop.features.playlists.exporting import export_list
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.structure.clips import Cut
from qbd_desktop.features.structure.decoding import cut
from qbd_desktop.features.structure.source import Source
from qbd_desktop.library.catalog.estimates import is_sure
from qbd_desktop.library.catalog.fields import cells_of
from qbd_desktop.library.store.history import set_stars
from qbd_desktop.tags.covers import embedded_pictures
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.tags.reading import read_tags
from tests.music import ffmpeg


def sheet(path):
    return [*csv.DictReader(path.read_text("utf-8-sig").splitlines())]


@pytest.fixture
def tagged(scanned, music):
    """A twin of a heard track, so that it needs no listening."""
    tags = {"title": "C# <&\x0b>", "label": "Quay", "publisher": "Pier Songs", "bpm": "123.5"}
    options = (part for name, value in tags.items() for part in ("-metadata", f"{name}={value}"))
    path = music / "é #1 100%.flac"
    ffmpeg("-i", music / "Aleksi/love_theme.flac", "-c", "copy", *options, path)
    list_files(scanned.store)
    return path


def test_excerpts_go_with_their_sheet_and_playlist(qbd, tagged, music, tmp_path):
    out, sad = tmp_path / "out", music / "Aleksi/sad.ogg"
    (found,) = qbd("--json", "search", "loud drums", "--limit", 0).lines
    passage = next(hit["passage"] for hit in found["results"] if hit["path"] == str(sad))
    options = "--deliver", out, "--excerpt", 3, "--format", "mp3", "--fitting", "loud drums"
    assert qbd("playlist", "A/B", "--add", sad, tagged, *options).status == 0
    first, second = sheet(out / "A_B.csv")
    names = (out / "A_B.m3u8").read_text("utf-8").splitlines()[2::2]
    assert names == [first["File"], second["File"]] and "C♯" in second["File"]
    assert (second["Label"], second["Publisher"]) == ("Quay", "Pier Songs")
    assert (second["Length"], second["Starts at"]) == ("0:00:03", "0:00:03")
    times = [float(first[f"Excerpt {end}"].removeprefix("0:00:")) for end in ("from", "to")]
    assert times == pytest.approx([passage[0], passage[0] + 3], abs=0.06)
    assert first["Sound ends"] == first["Ending"] == ""
    assert read_tags(out / names[1]).stream["publisher"] == ["Pier Songs"]
    tags = read_tags(out / names[0])
    assert (tags.fields["title"], tags.duration) == (["sad"], pytest.approx(3, abs=0.1))


def test_excerpts_fit_the_search_that_filled_the_playlist(qbd, scanned, tmp_path):
    hit = qbd("--json", "search", "loud drums").lines[0]["results"][0]
    qbd("playlist", "Pitch", "--query", "loud drums", "--limit", 1)
    qbd("playlist", "Pitch", "--query", "calm piano", "--limit", 1)
    qbd("playlist", "Pitch", "--query", "title:sad", "--remove", 2, 3, "--rename", "Sent")
    for name, more in (("kept", ()), ("told", ("--fitting", "loud drums"))):
        qbd("playlist", "Sent", "--deliver", tmp_path / name, "--excerpt", 3, *more)
    (kept,), (told,) = (sheet(tmp_path / name / "Sent.csv") for name in ("kept", "told"))
    assert kept == told
    start = float(kept["Excerpt from"].removeprefix("0:00:"))
    assert start == pytest.approx(hit["passage"][0], abs=0.06)


def test_a_track_that_the_open_search_did_not_find_still_fits_its_brief(scanned, tmp_path):
    loud, calm = (search(scanned, scanned.catalog(), text) for text in ("loud drums", "calm piano"))
    part, ids = Cut(best=3), loud.catalog.ids[loud.rows[:3]]
    for name, fitting in (("alone", None), ("open", calm), ("none", calm)):
        briefs = () if name == "none" else ("loud drums",)
        deliver(scanned, ids, Delivery(tmp_path / name, "Pitch", "wav", part, fitting, briefs))
    alone, opened, none = (sheet(tmp_path / n / "Pitch.csv") for n in ("alone", "open", "none"))
    assert opened == alone != none


@pytest.mark.parametrize(("kind", "name"), [("mp3", "a.jpg"), ("flac", "a.png"), ("wav", "a.bmp")])
def test_a_converted_file_has_the_cover(tmp_path, kind, name):
    (folder := tmp_path / "album").mkdir()
    Image.new("RGB", (40, 30), "red").save(folder / name)
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", song := folder / "song.aiff")
    cut(Source(str(song)), (0, 1), (0, 0), None, made := tmp_path / f"made.{kind}", kind)
    ((place, cover),) = embedded_pictures(mutagen.File(made))
    assert place == 3 and Image.open(io.BytesIO(cover)).size == (40, 30)
    assert (cover == (folder / name).read_bytes()) == (name != "a.bmp")


def test_a_stop_leaves_a_whole_delivery_and_no_list_is_replaced(qbd, scanned, tmp_path):
    cancel, delivery = threading.Event(), Delivery(tmp_path / "out", "Set")
    with pytest.raises(Cancelled):
        deliver(scanned, [1, 2, 3], delivery, lambda now: now.done and cancel.set(), cancel)
    files = [line["File"] for line in sheet(tmp_path / "out/Set.csv")]
    assert sorted(path.name for path in delivery.folder.iterdir()) == [
        *files,
        "Set.csv",
        "Set.m3u8",
    ]
    assert len(files) == 2
    song = scanned.catalog().tracks[9].path
    assert (
        "Set.csv already"
        in qbd("playlist", "Set", "--add", song, "--deliver", tmp_path / "out").err
    )


def test_pyrekordbox_reads_the_export(qbd, scanned, tagged, tmp_path):
    catalog = scanned.catalog()
    row = next(n for n in range(len(catalog)) if is_sure(catalog.sounds, "bpm", n))
    song = Path(catalog.tracks[row].path)
    heard = next(line for line in qbd("--json", "tracks").lines if line["path"] == str(song))
    set_stars(scanned.store, [(catalog.tracks[catalog.rows_at(song)[0]], 4)])
    qbd("playlist", "R&B", "--add", song, tagged, song, "--export", tmp_path / "set.xml")
    xml = RekordboxXml(tmp_path / "set.xml")
    first, second, third = (xml.get_track(TrackID=n) for n in xml.get_playlist("R&B").get_tracks())
    assert (xml.num_tracks, first.TrackID) == (2, third.TrackID)
    assert (first.AverageBpm, first.PlayCount, first.Rating) == (heard["bpm"], None, 4)
    marks = {mark.Name.removesuffix(" (rough)"): (mark.Start, mark.Num) for mark in first.marks}
    assert marks["Sound ends"] == (heard["sound_end"], -1)
    assert (second.Name, second.AverageBpm) == ("C# <& >", 123.5)
    address = (tmp_path / "set.xml").read_text("utf-8").split('Location="')[2].partition('"')[0]
    assert address.endswith("/%C3%A9%20%231%20100%25.flac")
    assert unquote(address) == f"file://localhost/{tagged.as_posix().lstrip('/')}"


def test_rekordbox_gets_a_guess_only_as_a_comment(scanned, tmp_path):
    catalog, doubts = scanned.catalog(), set()
    export_list(scanned, "All", catalog.ids, tmp_path / "all.xml")
    xml = RekordboxXml(tmp_path / "all.xml")
    for name, attribute in (("tempo", "AverageBpm"), ("tonality", "Tonality")):
        cell = cells_of(scanned.store, catalog, TRACK_FIELDS[name])
        for row, track in enumerate(catalog.tracks):
            entry, (value, doubt, _) = (
                xml.get_track(TrackID=track.file_id),
                cell(row).partition("?"),
            )
            assert bool(entry[attribute]) == bool(value and not doubt)
            assert not doubt or value in entry.Comments
            doubts.add((name, doubt))
    assert len(doubts) == 4
