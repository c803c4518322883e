"""The header of an album and of an artist, and the covers that are shown around it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from qbd_desktop.ui.covers.artwork import draw_cover, hue_of
from qbd_desktop.ui.places import ALL_TRACKS
from qbd_desktop.ui.sidebar.library import library_place
from tests import covers as drawings


def test_a_header_has_cover_facts_and_words_and_leaves_room(qtbot, open_window, scanned, music):
    drawings.draw_cover(drawings.STYLES[0], 1).save(music / "Aleksi/cover.png")
    window = open_window(scanned)
    window.resize(1280, 720)
    space, covers = window.workspace, window.covers
    tracks = {track.artist.lower(): track for track in space.catalog.tracks}
    assert covers.header is None

    window.shell.choose(library_place(scanned, "artist/aleksi", "<b>Aleksi</b>"))
    qtbot.waitUntil(lambda: bool(covers.header and covers.header.cover.picture), timeout=20_000)
    header = covers.header
    assert header.title.text() == "<b>Aleksi</b>" and "4 tracks" in header.facts.text()
    assert window.table.viewport().height() > 10 * window.table.rowHeight(0)
    assert window.width() == 1280

    bare, seen = tracks["sectoid"], []
    space.shown_changed.connect(lambda: seen.append((header.facts.text(), header.cover.picture)))
    window.shell.choose(library_place(scanned, f"album/{bare.id}", "Bare"))
    for cover in (header.cover, window.details.cover):
        qtbot.waitUntil(lambda cover=cover: cover.hue == hue_of(bare), timeout=20_000)
        assert cover.picture is None
    assert seen[0] == ("", None)
    assert header.facts.text().lower().startswith("sectoid · ")
    word = header.words.buttons[0]
    word.click()
    assert space.question.text == word.shown.word and space.place is ALL_TRACKS
    qtbot.waitUntil(header.isHidden, timeout=20_000)


def test_a_placeholder_has_the_colour_of_its_album(qapp, scanned):
    by_folder = {}
    for track in scanned.catalog().tracks:
        by_folder.setdefault(track.album or track.path.rpartition("/")[0], set()).add(hue_of(track))
    assert all(len(hues) == 1 for hues in by_folder.values())
    hues = set.union(*by_folder.values())
    assert len(hues) > 1
    for hue in hues:
        image = QImage(64, 64, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            draw_cover(painter, QRectF(image.rect()), None, hue)
        assert abs((image.pixelColor(4, 4).hslHue() - hue + 180) % 360 - 180) < 8
