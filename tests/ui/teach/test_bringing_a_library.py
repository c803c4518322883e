import shutil

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from qbd_desktop.library.catalog.history import history_of
from qbd_desktop.library.store.playlists import all_playlists
from qbd_desktop.ui.scan.scanner import Scanner
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.teach.imports import ImportsDialog
from tests.exports import itunes

WAIT = {"timeout": 60_000}


def test_a_dropped_library_offers_its_folders_is_matched_and_can_be_undone(
    qtbot, open_window, library, collection, tmp_path, monkeypatch
):
    def brought():
        plays = history_of(library.store, library.catalog()).plays.sum()
        return plays, [playlist.name for playlist in all_playlists(library.store)]

    monkeypatch.setattr(TeachingController, "learn_from_texts", lambda self: None)
    monkeypatch.setattr(Scanner, "begin", lambda self: None)  # nothing need be heard
    (music := tmp_path / "My Music").mkdir()
    song = shutil.copy(min((collection / "music").rglob("*.mp3")), music / "a.mp3")
    tracks = [{"Location": song.as_uri(), "Play Count": 31}, {"Name": "<b>Streamed"}]
    export = itunes(tmp_path / "Library.xml", tracks, [("Gym", [0, 1])])
    window = open_window(library)
    window.welcome.bring.click()
    window.findChild(ImportsDialog).close()
    qtbot.waitUntil(lambda: not window.findChild(ImportsDialog))

    (dropped := QMimeData()).setUrls([QUrl.fromLocalFile(export)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *keys))
    dialog = window.findChild(ImportsDialog)
    qtbot.waitUntil(lambda: list(dialog.folders) == [music], **WAIT)
    dialog.add_folders.click()
    qtbot.waitUntil(lambda: "1 of 2 tracks matched" in dialog.report.text(), **WAIT)
    assert [row.name for row in dialog.skipped.items] == ["<b>Streamed"]
    assert brought() == (31, ["Gym"]) and not window.welcome.isVisible()

    undo = window.context.undo
    assert undo.undo_action.text() == "&Undo importing Library.xml"
    monkeypatch.setattr("qbd_desktop.ui.teach.imports.confirm", lambda *_: True)

    def remove():
        qtbot.waitUntil(lambda: bool(dialog.imports.items), **WAIT)
        dialog.table.selectRow(0)
        dialog.remove.click()

    there, gone = (31, ["Gym"]), (0, [])
    steps = undo.undo_action.trigger, undo.redo, remove, undo.undo_action.trigger
    for step, expected in zip(steps, (gone, there, gone, there), strict=True):
        with qtbot.waitSignal(undo.recorded if step is remove else undo.turned, **WAIT):
            step()
        assert brought() == expected
    assert undo.undo_action in dialog.actions() and not dialog.skipped.items
