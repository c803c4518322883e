import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from qbd_desktop.audio.decoding import probe
from qbd_desktop.features.structure.forms import sections_of
from qbd_desktop.features.structure.markers import Markers
from qbd_desktop.models.registry import Models
from qbd_desktop.structure.form import renamed
from qbd_desktop.ui import theme
from qbd_desktop.ui.playlists.delivery import DeliveryDialog
from qbd_desktop.ui.structure.commands import RenameDialog
from qbd_desktop.ui.structure.excerpts import ExcerptDialog
from qbd_desktop.ui.tracks.model import COLUMNS, STRIP
from qbd_desktop.ui.widgets.plain_text import Label
from tests.music import ROCK, write_tone
from tests.pieces import RATE, build_piece
from tests.speaker import Speaker, write_wav

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key
PLAIN = Qt.KeyboardModifier.NoModifier


@pytest.fixture(scope="module")
def piece(tmp_path_factory):
    """Boundaries at 18, 40, 58 and 78 s."""
    return write_wav(tmp_path_factory.mktemp("piece") / "a.wav", build_piece("ABACA")[0], RATE)


@pytest.fixture
def tab(qtbot, open_window, scanned, tmp_path, monkeypatch):
    with Speaker(tmp_path, monkeypatch):
        window = open_window(scanned)
        window.resize(1280, 720)
        view = window.shell.show_tab("Structure")

        def wait(condition):
            qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

        def drop(*paths):
            files = QMimeData()
            files.setUrls([QUrl.fromLocalFile(path) for path in paths])
            view.dropEvent(QDropEvent(QPointF(5, 5), Qt.DropAction.CopyAction, files, LEFT, PLAIN))
            wait(lambda: view.matrix.matrix or view.session.problem)

        def at(time, lane):
            y = view.timeline.lanes[lane].center().y()
            return QPoint(round(view.timeline.x_of(time)), round(y))

        def drag(lane, start, end):
            canvas = view.timeline.viewport()
            qtbot.mousePress(canvas, LEFT, pos=at(start, lane))
            qtbot.mouseMove(canvas, at(end, lane))
            qtbot.mouseRelease(canvas, LEFT, pos=at(end, lane))

        def choose(text):
            window.shell.actions[text].trigger()

        parts = {"session": view.session, "timeline": view.timeline, "player": window.player}
        helpers = {"wait": wait, "drop": drop, "at": at, "drag": drag, "choose": choose}
        yield SimpleNamespace(space=window.workspace, view=view, **parts, **helpers)
        view.session.rest()
        window.player.close()


def labels(session):
    return [section.label for section in session.form.sections]


def test_seeking_looping_zooming_and_words(qtbot, tab, piece):
    tab.drop(piece)
    timeline, player, canvas = tab.timeline, tab.player, tab.timeline.viewport()
    assert labels(tab.session) == list("ABACA")
    qtbot.mouseClick(canvas, LEFT, pos=tab.at(30, "wave"))
    assert (player.position, player.playing) == (pytest.approx(30, abs=0.2), False)
    assert timeline.playhead.x() + 1 == tab.at(30, "wave").x()
    qtbot.keyClick(timeline, Key.Key_Right)
    assert player.position == pytest.approx(40, abs=1)
    qtbot.keyClick(timeline, Key.Key_Left)
    assert player.position == pytest.approx(18, abs=1)
    tab.drag("spectrum", 50, 45)
    assert (player.loop, player.playing) == (pytest.approx((45, 50), abs=0.2), True)
    tab.wait(lambda: timeline.playhead.x() > tab.at(45.5, "wave").x())
    qtbot.mouseDClick(canvas, LEFT, pos=tab.at(70, "sections"))
    assert player.loop == pytest.approx((58, 78), abs=1)
    qtbot.keyClick(timeline, Key.Key_Escape)
    assert player.loop is None
    player.pause()

    point = QPointF(tab.at(30, "spectrum"))
    turn = QPoint(0, 2400), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(canvas, QWheelEvent(point, point, QPoint(), *turn))
    assert timeline.time_at(point.x()) == pytest.approx(30, abs=0.2)
    tab.wait(lambda: timeline.close_up and timeline.close_up.end - timeline.close_up.start < 2)
    assert len(timeline.close_up.shades) >= timeline.area.width()
    assert "Section B" in timeline.readout(point)
    assert timeline.readout(point).endswith(" dB")

    tab.view.timeline_pane.query.setText("electric guitar rock")
    tab.wait(lambda: tab.session.words and not tab.session.words.kinds[0])
    words = tab.session.words
    assert words.words[1] == "vocals"
    assert 18 < np.linspace(words.start, words.end, len(words.fits[0]))[words.fits[0].argmax()] < 40
    assert not timeline.grab().isNull()


def test_edits_are_kept_undone_and_exported(qtbot, tab, piece, scanned, tmp_path):
    tab.space.library.models = Models(tmp_path / "no models")
    tab.drop(piece)
    session, timeline = tab.session, tab.timeline
    tab.drag("sections", session.form.sections[1].start, 12)
    assert session.form.sections[0].end == pytest.approx(12, abs=0.2)
    session.seek(70)
    qtbot.keyClick(timeline, Key.Key_S)
    assert labels(session) == list("ABACCA")
    qtbot.keyClick(timeline, Key.Key_J)
    assert labels(session) == list("ABACA")
    qtbot.keyClick(timeline, Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    session.seek(1)
    qtbot.keyClick(timeline, Key.Key_F2)
    dialog = timeline.findChild(RenameDialog)
    qtbot.keyClicks(dialog.name, "Verse")
    dialog.accept()
    edited = ["Verse", "B", "Verse", "C", "C", "Verse"]
    assert labels(session) == edited

    tab.view.timeline_pane.detail.setValue(5)
    tab.wait(lambda: len(labels(session)) > 6)
    tab.view.timeline_pane.detail.setValue(3)
    tab.wait(lambda: labels(session) == edited)
    tab.view.export_menu.save_picture(timeline, tmp_path / "out.png")
    tab.view.export_menu.save_sections(tmp_path / "out.json")
    tab.wait((tmp_path / "out.json").exists)
    assert json.loads((tmp_path / "out.json").read_text())["sections"][0]["label"] == "Verse"
    assert QImage(tmp_path / "out.png").size() == timeline.size()
    assert sections_of(scanned, piece) == session.form
    tab.wait(lambda: session.words_note)
    session.reset_sections()
    tab.wait(lambda: not sections_of(scanned, piece).edited)


def test_matrices_and_the_preview(qtbot, tab):
    tracks, items = tab.space.catalog.tracks, []
    tab.player.item_changed.connect(items.append)
    tab.view.window().context.select([tracks[0].id, tracks[9].id])
    tab.choose("Compare Selected Tracks")
    matrix = tab.view.matrix
    tab.wait(lambda: tab.session.other and matrix.matrix)
    qtbot.mouseClick(matrix.viewport(), LEFT, pos=matrix.point_of(11, 4).toPoint())
    assert "timbre similarity" in tab.view.readout.text()
    tab.wait(lambda: len(items) > 1)
    assert [item.path for item in items[:2]] == [
        tab.session.source.path,
        tab.session.other.source.path,
    ]
    assert [item.offset for item in items[:2]] == pytest.approx([11, 4], abs=0.1)

    tab.view.window().context.select([track.id for track in tracks])
    tab.choose("Compare Selected Tracks")
    grid = tab.view.track_matrix
    tab.wait(grid.isVisible)
    rock = np.array([source.artist in ("muldjord", "sectoid") for source in grid.sources])
    alike, values = np.equal.outer(rock, rock), grid.matrix.values
    assert values[alike].mean() > values[~alike].mean() + 0.2
    assert not grid.grab().isNull()
    tab.choose("Compare Tracks of the Album")
    tab.wait(lambda: len(grid.sources) == 4)

    items.clear()
    tab.player.stop()
    tab.choose("Play Summary")
    tab.wait(lambda: tab.player.playing)
    summary = sections_of(tab.space.library, tab.space.current_track().path).summary
    assert (items[-1].offset, items[-1].until) == (summary.start, summary.end)


def test_finding_a_chorus_and_saving_it(qtbot, tab, piece, tmp_path):
    tab.drop(piece)
    session, timeline, box = tab.session, tab.timeline, tab.view.timeline_pane.query
    tab.wait(lambda: session.form.listened)
    box.setText("chorus")
    tab.wait(lambda: "No section is clearly" in tab.view.readout.text())
    session.edit(renamed(session.form.sections, 1, "Chorus", repeats_too=True))
    assert "is at 0:18" in tab.view.readout.text()
    qtbot.keyClick(box, Key.Key_Return)
    assert (tab.player.playing, tab.player.position) == (True, pytest.approx(18, abs=1))
    tab.player.pause()

    qtbot.keyClick(timeline, Key.Key_X)
    dialog = timeline.findChild(ExcerptDialog)
    assert dialog.part.currentText().startswith("Section Chorus")
    dialog.save(piece)
    tab.wait(lambda: "a music file" in dialog.problem.text())
    dialog.save(tmp_path / "chorus.flac")
    tab.wait((tmp_path / "chorus.flac").exists)
    assert probe(tmp_path / "chorus.flac").duration == pytest.approx(22, abs=1)

    tab.space.search_for("artist:sectoid year:2000..2010 no vocals under 3 minutes guitar")
    tab.wait(lambda: box.text() == "no vocals, guitar")


def test_the_playhead_leaves_the_outline(qtbot, tab, piece):
    tab.drop(piece)
    timeline = tab.timeline
    timeline.hasFocus = lambda: True
    y = round(timeline.lanes["sections"].bottom()) - 2
    strip = QRect(round(timeline.x_of(30)), y, 3, 6)
    whole = timeline.viewport().grab().toImage().copy(strip)
    assert theme.accent() in [whole.pixelColor(1, row) for row in range(6)]
    assert timeline.viewport().grab(strip).toImage() == whole


def test_a_broken_file_and_a_one_second_file(qtbot, tab, tmp_path):
    (tmp_path / "empty.mp3").touch()
    tab.drop(tmp_path / "empty.mp3")
    assert "empty" in tab.view.message.text()
    tab.drop(write_tone(tmp_path / "blip.wav"))
    assert "too short" in tab.session.form.note
    for key in (Key.Key_Right, Key.Key_S, Key.Key_L, Key.Key_Plus):
        qtbot.keyClick(tab.timeline, key)
    tab.player.toggle()
    tab.wait(lambda: tab.player.position > 0.2)
    assert tab.player.item.title == "blip.wav"
    assert not tab.view.grab().isNull()


def test_markers_are_dragged_placed_undone_and_reset(qtbot, tab, piece):
    tab.drop(piece)
    session, timeline = tab.session, tab.timeline
    tab.wait(lambda: session.markers)
    assert [session.markers.times[name] for name in ("start", "fade", "end")] == [0, None, 96]
    tab.drag("wave", 95.8, 80)
    assert session.markers.times["end"] == pytest.approx(80, abs=0.5) and session.loop is None
    session.seek(12)
    qtbot.keyClick(timeline, Key.Key_2)
    assert timeline.readout(QPointF(tab.at(12, "wave"))).startswith("Singing starts at 0:12")
    qtbot.keyClick(timeline, Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert list(session.markers.edits) == ["end"]

    def kept():
        with tab.space.library.store.reading() as db:
            return [
                json.loads(text) for (text,) in db.execute("SELECT markers FROM edited_markers")
            ]

    tab.wait(lambda: kept() == [session.markers.edits])
    session.edit_markers(Markers.reset)
    tab.wait(lambda: kept() == [])


def test_a_drag_shows_its_length_and_an_excerpt_can_be_typed(qtbot, tab, piece, tmp_path):
    tab.drop(piece)
    canvas = tab.timeline.viewport()
    qtbot.mousePress(canvas, LEFT, pos=tab.at(10, "spectrum"))
    qtbot.mouseMove(canvas, tab.at(25.5, "spectrum"))
    assert re.search(r" 15\.\d s long", tab.view.readout.text())
    qtbot.mouseRelease(canvas, LEFT, pos=tab.at(25.5, "spectrum"))
    tab.player.pause()
    qtbot.keyClick(tab.timeline, Key.Key_X)
    dialog = tab.timeline.findChild(ExcerptDialog)
    assert dialog.length.text().startswith("0:15")
    for box, text in ((dialog.start, "1:01.5"), (dialog.length, "soon")):
        box.selectAll()
        qtbot.keyClicks(box, text)
    qtbot.keyClick(dialog.length, Key.Key_Return)
    assert dialog.problem.text().startswith("Give the length")
    dialog.length.setText("7,5 s")
    said = []
    tab.space.said.connect(said.append)
    dialog.save(tmp_path / "a.flac")
    tab.wait(lambda: "Saved 1:01 to 1:09 as a.flac." in said)
    assert probe(tmp_path / "a.flac").duration == pytest.approx(7.5, abs=0.001)


def test_a_stretch_finds_passages_which_play_from_a_click_and_can_be_saved(qtbot, tab):
    window, space = tab.view.window(), tab.space
    window.context.select([next(t.id for t in space.catalog.tracks if t.title == "chaos_god")])
    tab.wait(lambda: tab.session.structure)
    tab.session.play(2, (2, 8))
    tab.wait(lambda: tab.session.loop)
    qtbot.keyClick(tab.timeline, Key.Key_F)
    table = window.table
    tab.wait(lambda: table.tracks.passages)
    assert space.question.text == "passage 0:02-0:08" and table.isVisible()
    best, cell = table.tracks.track(0), table.tracks.index(0, COLUMNS.index(STRIP))
    assert best.artist in ROCK and cell.data().startswith("Fits from 0:")

    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(cell).center())
    tab.wait(lambda: tab.player.item.track_id == best.id)
    assert tab.player.position > 0.45 * best.duration

    tab.choose("Deliver…")
    dialog = window.findChild(DeliveryDialog)
    assert any("fits the search" in label.text() for label in dialog.findChildren(Label))
    dialog.reject()
