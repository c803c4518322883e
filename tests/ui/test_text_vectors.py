from qbd_desktop.features.texts.encoding import encode_texts
from qbd_desktop.ui.tag import changes
from qbd_desktop.ui.tag.editor import TagEditor
from tests.features.texts.test_text_evidence import ask
from tests.ui.tag.test_editor import press
from tests.ui.tag.test_tag_page import PATIENCE


def test_a_typed_note_and_an_edited_title_soon_count(open_window, scanned, qtbot, monkeypatch):
    monkeypatch.setattr(changes, "confirm", lambda *_: True)
    list(encode_texts(scanned))
    window = open_window(scanned)
    window.scanner.set_paused(True)  # or a scan would do it
    catalog = window.workspace.catalog
    window.context.select(catalog.ids[:1])

    def wait_for(word, source):
        qtbot.waitUntil(lambda: ask(scanned, word).source(0) == source, timeout=PATIENCE)

    panel = window.shell.show_tab("Notes")
    qtbot.waitUntil(lambda: panel.title.text() == catalog.tracks[0].title, timeout=PATIENCE)
    qtbot.keyClicks(panel.editor, "thunderstorm")
    wait_for("thunder", ("note", "thunderstorm"))
    window.shell.actions["Edit Tags…"].trigger()
    editor = window.findChild(TagEditor)
    qtbot.waitUntil(lambda: bool(editor.boxes), timeout=PATIENCE)
    editor.boxes["title"].selectAll()
    qtbot.keyClicks(editor.boxes["title"], "Lullaby")
    press(window, qtbot, editor.changes.write_button)
    wait_for("lullaby", ("title", "Lullaby"))
