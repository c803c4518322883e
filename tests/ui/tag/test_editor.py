import json
from functools import partial

import pytest

from qbd_desktop.features.scan.listing import relist
from qbd_desktop.tags.reading import read_tags
from qbd_desktop.ui import history
from qbd_desktop.ui.tag import changes
from qbd_desktop.ui.tag.editor import TagEditor
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from tests.features.scan.test_chapters import chaptered, listed
from tests.tags.samples import write
from tests.ui.tag.test_tag_page import PATIENCE


@pytest.fixture(autouse=True)
def agreeing(monkeypatch):
    monkeypatch.setattr(changes, "confirm", lambda *_: True)


def press(window, qtbot, button):
    qtbot.waitUntil(button.isEnabled, timeout=PATIENCE)
    with qtbot.waitSignal(window.findChild(TagWriteRunner).reported, timeout=PATIENCE) as reported:
        button.click()
    return reported.args[0]


def test_editing_several_tracks_leaves_what_differs(open_window, scanned, music, qtbot):
    songs = sorted((music / "muldjord").iterdir())
    for song, bpm in zip(songs, ("170", "140"), strict=False):
        write(song, {"bpm": [bpm]}, typed=[bpm])
    before = [read_tags(song).fields for song in songs]
    window = open_window(scanned)
    space = window.workspace
    window.context.select(space.catalog.ids[space.catalog.rows_under(music / "muldjord")])
    window.shell.actions["Edit Tags…"].trigger()
    editor = window.findChild(TagEditor)
    qtbot.waitUntil(lambda: bool(editor.boxes), timeout=PATIENCE)
    title, stars = editor.boxes["title"], editor.boxes["rating"]
    assert title.placeholderText() == "Different across 4 tracks"
    qtbot.keyClicks(title, "x\b")
    qtbot.keyClicks(stars, "9")
    qtbot.waitUntil(lambda: "0 to 5" in editor.changes.note.text(), timeout=PATIENCE)
    assert not editor.changes.write_button.isEnabled()
    qtbot.keyClicks(stars, "\b4")
    editor.boxes["album"].erase.trigger()
    editor.scalers["half"].click()
    assert press(window, qtbot, editor.changes.write_button) == "4 files written."
    for song, old, bpm in zip(songs, before, (["85"], ["70"], None, None), strict=True):
        wanted = old | {"rating": ["4"], "album": None, "bpm": bpm}
        assert read_tags(song).fields == {name: new for name, new in wanted.items() if new}


def test_a_chapter_opens_the_tags_of_its_file(open_window, library, tmp_path, qtbot):
    (folder := tmp_path / "books").mkdir()
    path = chaptered(folder / "Night Set.opus", label="Quay", publisher="Pier Songs")
    second = listed(library, folder)[1]
    window = open_window(library)
    window.context.select([second.id])
    window.shell.actions["Edit Tags…"].trigger()
    editor = window.findChild(TagEditor)
    qtbot.waitUntil(lambda: bool(editor.boxes), timeout=PATIENCE)
    assert "title" not in editor.boxes
    editor.boxes["label"].erase.trigger()
    qtbot.waitUntil(editor.changes.write_button.isEnabled, timeout=PATIENCE)
    assert editor.changes.model.index(1, 3).data() == "Pier Songs"
    press(window, qtbot, editor.changes.write_button)
    assert read_tags(path).fields["label"] == ["Pier Songs"]


def test_a_garbled_name_is_repaired(open_window, scanned, music, qtbot):
    song = music / "muldjord" / "chaos_god.flac"
    write(song, {"artist": ["CÃ©line"]}, typed=["CÃ©line"])
    relist(scanned.store, [song])
    window = open_window(scanned)
    place = partial(window.shell.sidebar.place_of, "page/Tags to Review")
    qtbot.waitUntil(lambda: place().count == 1, timeout=PATIENCE)
    window.close()
    left = json.loads(window.workspace.settings.value(history._SETTING))
    left[4] = "Garbled Names"  # a page of an earlier release
    window.workspace.settings.setValue(history._SETTING, json.dumps(left))
    window = open_window(scanned)
    assert window.shell.sidebar.place_of("page/Tags to Review").count == 1
    assert window.shell.front() == "Tracks"
    page = window.shell.show_tab("Tags to Review")
    assert press(window, qtbot, page.write_button) == "1 file written."
    assert read_tags(song).fields["artist"] == ["Céline"]
    qtbot.waitUntil(lambda: "No name looks garbled" in page.note.text(), timeout=PATIENCE)
