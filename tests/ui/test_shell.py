"""The window as one thing: menus, the list of commands, Undo, Preferences and the keyboard."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QMenu,
    QWidget,
)

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.editing import new_playlist
from qbd_desktop.features.search.completion import complete
from qbd_desktop.features.search.saved import saved_searches
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.teach.examples import examples_of
from qbd_desktop.features.teach.notes import note_of
from qbd_desktop.structure.form import Section
from qbd_desktop.ui.command_list import CommandList, commands_of
from qbd_desktop.ui.playlists.manager import PlaylistManager
from qbd_desktop.ui.playlists.table import SequenceTable
from qbd_desktop.ui.preferences import PreferencesDialog
from qbd_desktop.ui.structure.commands import RenameDialog
from qbd_desktop.ui.structure.excerpts import ExcerptDialog
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.tracks.model import COLUMNS
from qbd_desktop.ui.upkeep.trash import TrashDialog
from qbd_desktop.ui.widgets.focus import tab_stops
from tests.ui.test_window import LONG, settle, trigger, type_in

ROOT = Path(__file__).parents[2]
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
DIALOGS = (
    *("Preferences…", "Find a Command…", "Folders…", "Import Library or Playlists…"),
    *("Edit Tags…", "Tag History…", "Teach a Word…", "Teach a Word for the Cover…", "Deliver…"),
    *("Look Up Artists and Albums…", "Evaluate Learnt Words…"),
)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=LONG)


@pytest.fixture
def window(open_window, scanned, until):
    opened = open_window(scanned)
    opened.activateWindow()
    until(opened.search_box.hasFocus)
    return opened


def press(window, key, modifiers=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(window.windowHandle(), key, modifiers)


def entries(menu):
    return [action for action in menu.actions() if not action.isSeparator()]


def nameless(root):
    """What Tab reaches, and a screen reader would have no name for."""
    labelled = {label.buddy() for label in root.findChildren(QLabel)}
    return [
        f"{type(each).__name__} in {type(each.parent()).__name__} of {root.windowTitle()}"
        for each in root.findChildren(QWidget)
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not (each.focusProxy() or each.accessibleName() or each in labelled)
        and not (isinstance(each, QAbstractButton) and (each.text() or each.isHidden()))  # spare
        and not each.parent().inherits("QComboBoxPrivateContainer")
    ]


def test_menus_are_short_and_hold_every_command_that_is_named(window):
    shell = window.shell
    assert all(len(entries(menu)) <= 10 for menu in shell.menus.values())
    placed = [action for menu in window.findChildren(QMenu) for action in menu.actions()]
    assert [name for name, action in shell.actions.items() if action not in placed] == []
    for menu in window.menuBar().findChildren(QMenu):
        letters = re.findall(r"&(\w)", " ".join(each.text() for each in menu.actions()).lower())
        assert len(letters) == len(set(letters)) >= len(entries(menu)) - 1, menu.title()

    paths = {
        f"{where} ▸ {action.iconText().rstrip('…')}"
        for menu in window.findChildren(QMenu)
        for where in [menu.menuAction().iconText()]
        for action in entries(menu)
    }
    paths |= {f"{each.where} ▸ {each.name.rstrip('…')}" for each in commands_of(window.context)}
    paths |= {f"Preferences ▸ {title}" for title in shell.preference_pages}
    paths |= {"File ▸ Library", "Library ▸ Export Library"}  # of iTunes
    heads = "|".join({*shell.menus, "Upkeep", "Side panel", "Preferences", "Show", "Teach", "Tags"})
    for file in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("qbd_desktop/**/*.py")):
        text = " ".join(re.sub(r"[*\[]", "", file.read_text("utf-8")).split())
        for named in re.findall(rf"(?=\b((?:{heads}) ▸ \w.{{0,40}}))", text):
            assert named.startswith(tuple(paths)), f"{file.name}: {named}"


def test_every_control_has_a_name_and_no_key_is_used_twice(window, until):
    shell, manager = window.shell, window.findChild(PlaylistManager)
    manager.edit(lambda library: new_playlist(library, "Mine", [1, 2, 3]))
    until(lambda: shell.sidebar.place_of("playlist/1"))
    for key in ("playlist/1", "journey", "tracks"):
        shell.choose(shell.sidebar.place_of(key))
    until(lambda: window.is_loaded)
    window.library_section.open("artist")
    contents = {title: shell.show_tab(title) for title in shell.titles()}
    axes = shell.show_tab("Axes")
    until(lambda: contents["Map"].view and axes.rows)
    window.context.select(window.workspace.catalog.ids[:1])
    missing = nameless(window)
    for name in DIALOGS:
        trigger(window, name)
        until(lambda: [each for each in window.findChildren(QDialog) if each.isVisible()])
        for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
            missing += nameless(dialog)
            dialog.reject()
    for dialog in (
        TrashDialog(window, window.workspace, [], print),
        ExcerptDialog(window, window.workspace, Source.of_file(Path("a.flac")), {}),
        RenameDialog(window, Section(0, 1, "A", 0), 2),
    ):
        missing += nameless(dialog)
        dialog.reject()
    assert missing == []

    for table in window.findChildren(SequenceTable):
        table.customContextMenuRequested.emit(QPoint())
        menu = QApplication.activePopupWidget()
        assert len(entries(menu)) <= 12
        menu.close()
    everywhere, local = [], [each.key().toString() for each in window.findChildren(QShortcut)]
    for action in window.findChildren(QAction):
        is_local = action.shortcutContext() == Qt.ShortcutContext.WidgetShortcut
        (local if is_local else everywhere).extend(key.toString() for key in action.shortcuts())
    assert (
        len(everywhere) > 40 and [k for k in everywhere if (everywhere + local).count(k) > 1] == []
    )


def test_the_keyboard_reaches_panes_controls_and_commands(window, qtbot, until):
    shell, visited = window.shell, []
    shell.show_tab("Queue")
    until(lambda: window.chips.narrowing.words)  # they come late, and Tab stops at them
    until(lambda: not window.scanner.is_busy)
    for _ in range(5):
        press(window, Qt.Key.Key_F6)
        visited.append(window.focusWidget())
    assert [each.accessibleName() for each in visited] == [
        "Tracks",
        "Queue",
        "Play",
        "Places",
        "Search",
    ]
    press(window, Qt.Key.Key_F6, SHIFT)
    assert shell.sidebar.list.hasFocus()
    # Asked afresh, since a scan's Pause button comes and goes.
    while (stops := list(tab_stops(window)))[-1] is not window.focusWidget():
        following = stops[stops.index(window.focusWidget()) + 1]
        press(window, Qt.Key.Key_Tab)
        assert window.focusWidget() is following
    trigger(window, "Show Queue")
    assert shell.side_tabs.isVisible() and shell.side_tabs.count() == 4

    window.search_box.setFocus()
    for typed, has_run in (
        ("4 star", lambda: ("Stars", "4") in window.details.facts),
        ("duplic", lambda: shell.front() == "Duplicates"),
        ("device", lambda: window.findChild(PreferencesDialog)),
    ):
        trigger(window, "Find a Command…")
        (found,) = filter(QDialog.isVisible, window.findChildren(CommandList))
        qtbot.keyClicks(found.box, typed)
        qtbot.keyClick(found.box, Qt.Key.Key_Return)
        until(has_run)
    until(shell.show_tab("Structure").isVisible)
    assert ("Structure ▸ Compare", "With a File…") in [
        (c.where, c.name) for c in commands_of(window.context)
    ]


def test_undo_goes_back_through_changes_and_typing_in_their_order(window, qtbot, until, scanned):
    undo, box, space = window.context.undo, window.search_box, window.workspace
    recording, rows = space.current_track().recording_id, space.selected_rows()

    def state():
        searches = [search.name for search in saved_searches(scanned.store)]
        return note_of(scanned, recording), examples_of(scanned, "sad"), searches

    def changed(change):
        states.append(state())
        with qtbot.waitSignal(undo.recorded, timeout=LONG):
            change()

    states, notes = [], window.shell.show_tab("Notes")
    until(lambda: not notes.editor.isReadOnly())
    changed(lambda: qtbot.keyClicks(notes.editor, "for the"))
    changed(lambda: qtbot.keyClicks(notes.editor, " credits"))
    states.pop()  # one note is one change
    teaching = window.findChild(TeachingController)
    changed(lambda: teaching.answer(["sad"], True, space.catalog, rows))
    changed(lambda: teaching.answer(["sad"], False, space.catalog, rows))
    changed(lambda: teaching.forget("sad"))
    box.setFocus()
    qtbot.keyClicks(box, "year:>1")
    changed(lambda: window.saved.save("All"))
    last = state()
    for number, before in enumerate(reversed(states)):
        if number == 1:
            assert box.text()
            press(window, Qt.Key.Key_Z, CTRL)
            assert (
                not box.text()
                and undo.undo_action.text() == "&Undo forgetting the thumbs for “sad”"
            )
        with qtbot.waitSignal(undo.turned, timeout=LONG):
            press(window, Qt.Key.Key_Z, CTRL)
        assert state() == before and window.status.news.text().startswith("Undid")
    until(lambda: not notes.editor.toPlainText())
    for _ in states:
        with qtbot.waitSignal(undo.turned, timeout=LONG):
            undo.redo()
    assert state() == last

    def refuse():
        raise QbdError("It is too late.")

    changed(lambda: undo.perform("something", list, refuse))
    with qtbot.waitSignal(undo.turned, timeout=LONG):
        undo.undo()
    assert (window.status.news.text(), window.banner.text()) == ("", "It is too late.")
    assert not undo.redo_action.isEnabled()

    # Undo means the change that is being written, and does not reach past long work.
    undone = []
    changed(lambda: undo.perform("the first", list, lambda: undone.append(1)))
    undo.perform("the second", list, lambda: undone.append(2))
    with qtbot.waitSignal(undo.turned, timeout=LONG):
        undo.undo()
    free = undo.hold()
    undo.undo()
    assert "under way" in window.status.news.text() and undone == [2]
    free()
    changed(lambda: undo.perform("the third", list, lambda: undone.append(3)))
    with qtbot.waitSignal(undo.turned, timeout=LONG):
        window.status.undo.click()
        assert window.status.undo.isHidden()
    assert undone == [2, 3]


def test_keys_have_the_chosen_notation_everywhere(window, qtbot, until, open_window, scanned):
    def column(window):
        model = window.table.tracks
        keys = (model.index(row, COLUMNS.index("Key")).data() for row in range(model.rowCount()))
        return [key for key in keys if key]

    assert column(window) and all(key[0] in "ABCDEFG" for key in column(window))
    window.workspace.settings.setValue("tagging/camelot", True)  # as an earlier release left it
    window.close()
    window = open_window(scanned)
    window.table.sort_by(COLUMNS.index("Key"))
    settle(qtbot, window)
    hours = [int(re.match(r"\d+", key)[0]) for key in column(window)]
    assert hours == sorted(hours)
    until(lambda: re.search(r"\d[AB]", dict(window.details.facts).get("Key", "")))
    type_in(qtbot, window, "key:Am,C")
    assert window.chips.buttons[0].label == "key 8A, 8B"
    assert complete(scanned, window.workspace.catalog, "key:8", True) == ["key:8A", "key:8B"]
    page = PreferencesDialog(window.context).pages["General"]
    page.findChildren(QComboBox)[1].setCurrentIndex(0)
    until(lambda: window.chips.buttons[0].label == "key Am, C")
