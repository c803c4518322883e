import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from qbd_desktop.features.playlists.editing import new_playlist
from qbd_desktop.features.teach.examples import examples_of
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.store.database import DamagedLibrary
from qbd_desktop.library.store.playlists import all_playlists
from qbd_desktop.tags.fields import by_people
from qbd_desktop.tags.reading import read_tags
from qbd_desktop.ui import backup
from qbd_desktop.ui.playlists.manager import PlaylistManager
from qbd_desktop.ui.tag import changes
from qbd_desktop.ui.tag import page as page_module
from qbd_desktop.ui.tag.history import HistoryDialog
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.tag.model import COLUMNS
from qbd_desktop.ui.widgets.dialogs import TextDialog

PATIENCE = 60_000


def trigger(menu, text):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if text in action.text().replace("&", "")).trigger()


@pytest.fixture
def window(open_window, scanned, monkeypatch):
    for module in (page_module, changes, backup):
        monkeypatch.setattr(module, "confirm", lambda *_: True)
    return open_window(scanned)


@pytest.fixture
def page(window, qtbot):
    window.shell.actions["Propose Tags for All Tracks"].trigger()
    shown = window.shell.show_tab("Tag Proposals")
    qtbot.waitUntil(lambda: shown.review.model.rowCount() > 0, timeout=PATIENCE)
    return shown


def narrow(qtbot, review, text):
    with qtbot.waitSignal(review.changed, timeout=PATIENCE):
        review.filter.setText(text)
    review.table.selectRow(1)


def test_a_page_first_opened_during_a_write_says_why_it_waits(window, qtbot):
    jobs = window.findChild(TagWriteRunner)
    with qtbot.waitSignal(jobs.ended, timeout=PATIENCE):
        jobs.undo(lambda _: [])
        page = window.shell.show_tab("Tag Proposals")
        assert "Working on your files" in page.message.text()
        assert not page.preview_button.isEnabled()
    assert page.preview_button.isEnabled()


def test_review_write_and_undo(window, page, qtbot, music):
    review, model, jobs = page.review, page.review.model, window.findChild(TagWriteRunner)
    song, locked = music / "muldjord" / "chaos_god.flac", music / "muldjord" / "armygeddon.mp3"
    old = song.read_bytes()
    locked.chmod(0o444)
    trigger(review.menus["untick"], "All Rows")
    assert not page.write_button.isEnabled()
    narrow(qtbot, review, "chaos_god")
    trigger(review.menus["accept"], "Whole Albums")
    assert page.write_button.text() == "Write 1 File…"
    assert "filter hides" in page.summary.text()
    assert model.setData(model.index(1, COLUMNS.index("new")), "<b>Mine</b>")
    model.setData(model.index(2, 0), Qt.CheckState.Unchecked.value, Qt.ItemDataRole.CheckStateRole)
    narrow(qtbot, review, "")
    assert page.write_button.text() == "Write 4 Files…"

    with qtbot.waitSignal(jobs.reported, timeout=PATIENCE) as reported:
        page.write_button.click()
    assert reported.args == ["3 files written, 1 skipped."]
    assert "read-only" in window.findChild(TextDialog).text.toPlainText()
    fields = read_tags(song).fields
    assert (by_people(fields)["genre"], "mood" in fields) == (["<b>Mine</b>"], False)

    window.shell.actions["Tag History…"].trigger()
    dialog = window.findChild(HistoryDialog)
    qtbot.waitUntil(dialog.undo_batch.isEnabled, timeout=PATIENCE)
    with qtbot.waitSignal(jobs.reported, timeout=PATIENCE):
        dialog.undo_batch.click()
    assert song.read_bytes() == old
    qtbot.waitUntil(lambda: "undone" in dialog.list.item(0).text(), timeout=PATIENCE)


def test_one_undo_takes_back_a_playlist_and_then_a_write(window, page, qtbot, music, scanned):
    jobs, undo = window.findChild(TagWriteRunner), window.context.undo
    old = {path: path.read_bytes() for path in music.rglob("chaos_god.*")}
    narrow(qtbot, page.review, "chaos_god")
    with qtbot.waitSignal(jobs.reported, timeout=PATIENCE):
        page.write_button.click()
    assert any(path.read_bytes() != old[path] for path in old)
    assert window.status.news.text().endswith("written.")
    assert window.status.undo.isVisible()
    with qtbot.waitSignal(undo.recorded, timeout=PATIENCE):
        window.findChild(PlaylistManager).edit(lambda library: new_playlist(library, "Mine", []))
    assert "“Mine”" in undo.undo_action.text()
    undo.undo_action.trigger()
    qtbot.waitUntil(lambda: not all_playlists(scanned.store), timeout=PATIENCE)
    assert undo.undo_action.text().startswith("&Undo writing tags to")
    with qtbot.waitSignal(jobs.reported, timeout=PATIENCE):
        undo.undo_action.trigger()
    assert {path: path.read_bytes() for path in old} == old
    assert not undo.undo_action.isEnabled()


def test_rejecting_a_word_everywhere(window, page, qtbot, scanned):
    narrow(qtbot, page.review, "chaos_god")
    preview = page.review.model.preview
    (word,) = preview.proposed(page.review.selected_lines()[0])
    with qtbot.waitSignal(window.workspace.words_changed, timeout=PATIENCE):
        trigger(page.review.menus["reject"], "Everywhere")
    assert len(examples_of(scanned, word)) > 1
    assert not any(word in preview.new_values(line) for line in preview.wanted())


def test_albums_words_and_the_least_sure(page, qtbot):
    review, model, summary = page.review, page.review.model, page.review.summary
    preview, unticked = model.preview, Qt.CheckState.Unchecked.value
    headings = [row for row in range(model.rowCount()) if model.is_heading(row)]
    assert len(headings) == len(album_index(preview.catalog).albums)
    model.setData(model.index(0, 0), unticked, Qt.ItemDataRole.CheckStateRole)
    assert (~preview.ticked).sum() == headings[1] - 1
    review.order.activated.emit(1)
    assert model.rowCount() == len(headings)
    model.fold(0)
    assert model.rowCount() == len(headings) + headings[1] - 1
    with qtbot.waitSignal(review.changed, timeout=PATIENCE):
        review.order.activated.emit(2)
    sureness = preview.confidence()[model.lines].tolist()
    assert (sureness, model.rowCount()) == (sorted(sureness), len(preview))

    qtbot.waitUntil(lambda: bool(summary.items), timeout=PATIENCE)
    summary.buttons["accept"].click()
    field, word = next(topic for topic in summary.items if topic[0] == "mood" and topic[1])
    with qtbot.waitSignal(review.changed, timeout=PATIENCE):
        summary.tree.setCurrentItem(summary.items[field, word])
    having = [line for line in range(len(preview)) if word in preview.proposed(line)]
    assert sorted(model.lines) == having
    others = preview.rejected.size - len(having)
    summary.buttons["reject"].click()
    assert (~preview.rejected).sum() == others
    qtbot.waitUntil(lambda: summary.items[field, word].text(1) == f"0 of {len(having)}")
    summary.buttons["accept"].click()
    assert len(preview.wanted()) == len(preview) and not preview.rejected.any()


def test_write_is_off_over_an_empty_table_and_a_new_preview_is_unfiltered(page, qtbot):
    narrow(qtbot, page.review, "zzzz")
    assert page.review.nothing.isVisible() and not page.write_button.isEnabled()
    page.preview()
    qtbot.waitUntil(page.write_button.isEnabled, timeout=PATIENCE)
    assert len(page.review.model.lines) == len(page.review.model.preview)


def test_a_failed_export_clears_its_status(window, qtbot, tmp_path, monkeypatch):
    nowhere = str(tmp_path / "missing" / "out.csv")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (nowhere, a[3].split(";;")[0]))
    with qtbot.waitSignal(window.workspace.warned, timeout=PATIENCE):
        window.shell.actions["Export Tracks and Words…"].trigger()
        assert window.status.news.text().startswith("Exporting")
    assert window.status.news.text() == ""


def test_export_back_up_and_restore(window, qtbot, tmp_path, monkeypatch):
    said = []
    window.workspace.said.connect(said.append)
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *a: (str(tmp_path / "out"), a[3].split(";;")[0])
    )
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "out.qbdbackup"), "")
    )
    with qtbot.waitSignal(window.context.undo.recorded, timeout=PATIENCE):
        window.context.undo.perform("something", list, list)
    for action, done in [
        ("Export Tracks and Words…", "exported"),
        ("Back Up Library…", "backed up"),
        ("Restore Library…", "Restored"),
    ]:
        window.shell.actions[action].trigger()
        qtbot.waitUntil(lambda done=done: any(done in text for text in said), timeout=PATIENCE)
    assert len((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) == 17
    assert not window.context.undo.undo_action.isEnabled()


def test_restoring_a_damaged_library_leaves_the_window_working(
    window, scanned, qtbot, tmp_path, monkeypatch
):
    scanned.store.close()  # or its log would outlive the damage, and hide it
    library = window.workspace.library
    backup.back_up(library.store, saved := tmp_path / "saved.qbdbackup")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(saved), ""))
    with library.store.disconnected():
        library.store.path.write_bytes(b"damaged" * 1000)
    with pytest.raises(DamagedLibrary):
        library.catalog()
    with qtbot.waitSignal(window.workspace.words_changed, timeout=PATIENCE):
        window.shell.actions["Restore Library…"].trigger()
    with library.store.writing() as db:
        assert db.execute("SELECT count(*) FROM tracks").fetchone() == (16,)
    window.shell.actions["Propose Tags for All Tracks"].trigger()
    model = window.shell.show_tab("Tag Proposals").review.model
    qtbot.waitUntil(lambda: model.rowCount() > 0, timeout=PATIENCE)
