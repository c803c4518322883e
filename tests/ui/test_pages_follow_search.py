"""On every upkeep page, a button acts on what is shown."""

import shutil
from functools import partial

import pytest
from PySide6.QtWidgets import QFileDialog

from qbd_desktop.features.explore import odd
from qbd_desktop.features.explore.odd import Oddity
from qbd_desktop.features.scan.listing import relist
from qbd_desktop.features.teach.examples import examples_of
from qbd_desktop.tags.reading import read_tags
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.table_page import TablePage
from tests.doubled import add_copies
from tests.music import write_tone
from tests.tags.samples import write

WAIT = {"timeout": 60_000}


@pytest.fixture(autouse=True)
def agree(monkeypatch):
    for module in ("tag.changes", "upkeep.problems"):
        monkeypatch.setattr(f"qbd_desktop.ui.{module}.confirm", lambda *_: True)


@pytest.fixture
def page_for(qtbot):
    def opened(window, text, title):
        window.workspace.search_for(text)
        qtbot.waitUntil(lambda: window.search.is_current, **WAIT)
        page = window.shell.show_tab(title)
        assert window.chips.isVisible()
        return page

    return opened


def press(qtbot, window, button):
    qtbot.waitUntil(button.isEnabled, **WAIT)
    with qtbot.waitSignal(window.findChild(TagWriteRunner).reported, **WAIT):
        button.click()


def test_each_page_follows_the_search_or_shows_no_chips(open_window, scanned, page_for):
    window = open_window(scanned)
    keys = [f"page/{title}" for title in window.shell.titles()]
    pages = [place.title for key in keys if (place := window.shell.sidebar.place_of(key))]
    others = [t for t in pages if not isinstance(window.shell.show_tab(t), TablePage)]
    assert sorted(others) == ["Tag Proposals", "Words"]
    page_for(window, "artist:muldjord", "Tag Proposals")
    window.shell.show_tab("Words")
    assert not window.chips.isVisible()


def test_repair_leaves_hidden_files(qtbot, open_window, scanned, music, page_for):
    shown, hidden = music / "muldjord/chaos_god.flac", music / "Aleksi/sad.ogg"
    for song in (shown, hidden):
        write(song, {"album": ["CÃ©line"]}, typed=["CÃ©line"])
    relist(scanned.store, [shown, hidden])
    window, before = open_window(scanned), hidden.read_bytes()
    page = page_for(window, "artist:muldjord", "Tags to Review")
    press(qtbot, window, page.write_button)
    assert read_tags(shown).fields["album"] == ["Céline"] and hidden.read_bytes() == before
    qtbot.waitUntil(lambda: page.hidden_note.text() == "The search hides 1 row.", **WAIT)
    assert "listed tracks" in page.note.text() and not page.write_button.isEnabled()
    window.chips.buttons[0].click()
    qtbot.waitUntil(page.write_button.isEnabled, **WAIT)
    assert page.isVisible() and [line.track.path for line in page.items] == [str(hidden)]


def test_write_leaves_hidden_files(qtbot, open_window, scanned, music, page_for):
    window = open_window(scanned)
    before = {path: path.read_bytes() for path in music.rglob("*.*")}
    page = window.shell.show_tab("Tag Proposals")
    page.preview("all")
    qtbot.waitUntil(page.write_button.isEnabled, **WAIT)
    page_for(window, "artist:muldjord", "Tag Proposals")
    assert page.options.scope.currentData() == "listed"
    qtbot.waitUntil(lambda: "will not be written" in page.summary.text(), **WAIT)
    topics = page.review.summary.items
    qtbot.waitUntil(
        lambda: (
            bool(topics) and max(int(i.text(1).split()[-1]) for i in list(topics.values())[1:]) == 4
        ),
        **WAIT,
    )
    press(qtbot, window, page.write_button)
    written = {path.parent.name for path in before if path.read_bytes() != before[path]}
    assert written == {"muldjord"}


def test_remove_missing_leaves_hidden_tracks(qtbot, open_window, scanned, music, page_for):
    for artist in ("muldjord", "Aleksi"):
        shutil.rmtree(music / artist)
    window = open_window(scanned)
    qtbot.waitUntil(lambda: window.shell.sidebar.place_of("page/Problems").count == 8, **WAIT)
    page = page_for(window, "artist:muldjord", "Problems")
    assert len(page.items) == 4
    page.forget.click()
    qtbot.waitUntil(lambda: window.shell.sidebar.place_of("page/Problems").count == 4, **WAIT)
    assert all("Aleksi" in t.path for t in window.workspace.catalog.tracks if t.state == "offline")


def test_odd_ones_list_and_confirm_the_shown(qtbot, open_window, scanned, page_for, monkeypatch):
    doubted = [Oddity(track, "genre", ["Polka"], 99.0, []) for track in scanned.catalog().tracks]
    doubted = [
        each._replace(odds=9.0) if each.track.artist == "muldjord" else each for each in doubted
    ]
    monkeypatch.setattr(odd, "_doubted", lambda *given: doubted if "genre" in given else [])
    monkeypatch.setattr("qbd_desktop.ui.tag.doubts.odd_ones", partial(odd.odd_ones, most=5))
    window = open_window(scanned)
    page = window.shell.show_tab("Tags to Review")
    qtbot.waitUntil(lambda: len(page.items) == 5, **WAIT)
    page = page_for(window, "artist:muldjord", "Tags to Review")
    qtbot.waitUntil(lambda: len(page.items) == 4, **WAIT)
    page.table.selectAll()
    page.right_button.click()
    qtbot.waitUntil(window.context.undo.undo_action.isEnabled, **WAIT)
    assert len(examples_of(scanned, "polka")) == 4
    window.context.undo.undo()
    qtbot.waitUntil(lambda: not examples_of(scanned, "polka"), **WAIT)


def test_export_and_check_keep_to_the_shown(
    qtbot, open_window, library, tmp_path, page_for, monkeypatch
):
    write_tone(tmp_path / "doubled/tone.wav")
    add_copies(library, tmp_path / "doubled")
    window, sheet = open_window(library), tmp_path / "lesser.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(sheet), ""))
    page = page_for(window, "format:mp3", "Duplicates")
    qtbot.waitUntil(page.export_button.isEnabled, **WAIT)
    page_for(window, "title:tone", "Duplicates")
    assert not page.items and not page.copies.items and not page.export_button.isEnabled()

    page = page_for(window, "title:tone", "Problems")
    qtbot.waitUntil(page.check_button.isEnabled, **WAIT)
    assert page.check_button.text() == "Check Listed Files" and not page.items
    asked = []
    monkeypatch.setattr(window.scanner, "request", lambda _, track_ids: asked.extend(track_ids))
    page.check_button.click()
    qtbot.waitUntil(lambda: bool(asked), **WAIT)
    assert asked == window.workspace.shown_ids.tolist() and len(asked) == 1
