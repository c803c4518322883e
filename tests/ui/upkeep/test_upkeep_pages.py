import sys

import pytest
from PySide6.QtWidgets import QFileDialog

from qbd_desktop.ui.upkeep.trash import TrashDialog
from tests.doubled import add_copies

WAIT = {"timeout": 120_000}


def column(model, number):
    return [model.index(row, number).data() for row in range(model.rowCount())]


def test_duplicates_and_faults(qtbot, open_window, library, tmp_path, captured_audio, monkeypatch):
    add_copies(library, tmp_path / "doubled")
    window = open_window(library)
    player = window.player
    qtbot.waitUntil(lambda: window.shell.sidebar.place_of("page/Duplicates") is not None)
    with qtbot.waitSignal(window.scanner.stage_ended, **WAIT):
        window.scanner.scan()
    page = window.shell.show_tab("Duplicates")
    roles = ["★ Best", "Identical", "Lesser, is lossy", "Lesser, has less treble"]
    qtbot.waitUntil(lambda: column(page.copies, 0)[:5] == [*roles, "Lesser, is truncated"], **WAIT)
    page.copy_table.selectRow(2)
    page.keep_button.click()
    qtbot.waitUntil(lambda: column(page.copies, 0)[0] == "★ Your choice", **WAIT)
    assert column(page.copies, 5)[0] == "small.mp3" and page.keep_button.text() == "Let QBD Choose"
    window.context.undo.undo()
    qtbot.waitUntil(lambda: column(page.copies, 0)[:4] == roles, **WAIT)
    assert column(page.model, 2) == ["5\u2002"] and column(page.model, 3) == ["2\u2002"]

    page.play_button.click()
    player.pause()
    player.seek(10)
    page.copy_table.selectRow(2)
    page.play_button.click()
    player.pause()
    assert player.item.path.endswith("small.mp3") and player.item.offset == pytest.approx(
        14.5, abs=0.1
    )

    page.refuse_button.click()
    qtbot.waitUntil(lambda: "small.mp3" not in column(page.copies, 5), **WAIT)
    assert page.forget_button.isVisible()
    monkeypatch.setattr("qbd_desktop.ui.upkeep.duplicates.confirm", lambda *_: True)
    page.forget_button.click()
    qtbot.waitUntil(lambda: "small.mp3" in column(page.copies, 5), **WAIT)
    window.context.undo.undo()
    qtbot.waitUntil(lambda: "small.mp3" not in column(page.copies, 5), **WAIT)
    sheet = tmp_path / "lesser.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(sheet), ""))
    page.export_button.click()
    qtbot.waitUntil(sheet.exists, **WAIT)
    assert "fake.flac" in sheet.read_text() and "small.mp3" not in sheet.read_text()

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    if sys.platform == "linux":  # elsewhere the trash would be the real one
        page.trash_button.click()
        dialog, twin = page.findChild(TrashDialog), tmp_path / "doubled/spare/true.flac"
        qtbot.waitUntil(dialog.move_button.isEnabled, **WAIT)
        dialog.table.selectRow(0)
        dialog.move_button.click()
        qtbot.waitUntil(page.back_button.isVisible, **WAIT)
        assert not twin.exists() and "Identical" not in column(page.copies, 0)
        window.context.undo.undo()
        qtbot.waitUntil(lambda: "Identical" in column(page.copies, 0), **WAIT)
        assert twin.exists() and not page.back_button.isVisible()

    page = window.shell.show_tab("Problems")
    qtbot.waitUntil(lambda: column(page.model, 0) == ["Truncated", "Lossy source"], **WAIT)
    window.scanner.set_paused(True)
    page.check_button.click()
    qtbot.waitUntil(page.pause_button.isVisible, **WAIT)
    assert page.pause_button.text() == "Resume"
    page.pause_button.click()
    qtbot.waitUntil(lambda: "10 of 10 files checked" in page.note.text(), **WAIT)
    page.table.selectRow(0)
    page.look_button.click()
    view, place = window.shell.show_tab("Structure"), page.model.items[0].fault.at
    qtbot.waitUntil(lambda: view.session.structure is not None, **WAIT)
    assert view.session.source.path.endswith("cut.mp3")
    assert 0 < view.timeline.span[0] < place <= view.timeline.span[1] + 0.1
