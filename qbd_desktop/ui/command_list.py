"""Every command with its keys, found by typing: the menus', the places, and the view's own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QToolButton, QWidget

from qbd_desktop.library.names import fold
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import Place
from qbd_desktop.ui.preferences import PreferencesDialog
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.tables import Index, RowModel

_MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Command(NamedTuple):
    name: str
    where: str
    keys: str
    run: Callable[[], object]
    is_enabled: bool = True


def commands_of(context: Context) -> Iterator[Command]:
    shell = context.shell
    menus = {menu.menuAction(): menu for menu in context.window.findChildren(QMenu)}
    yield from _of_view(shell.centre, shell.front(), menus)
    for title, menu in shell.menus.items():
        yield from _of_menu(menu, title, menus)
    for section in shell.sidebar.list.sections:
        for place in section.places:
            if place.title not in section.hidden:
                yield Command(place.title, section.title, "", partial(_enter, context, place))
    for title in map(shell.side_tabs.tabText, range(shell.side_tabs.count())):
        yield Command(title, "Side panel", "", partial(shell.show_tab, title))
    for title, (about, _) in shell.preference_pages.items():
        yield Command(
            about, f"Preferences ▸ {title}", "", partial(_show_preferences, context, title)
        )


def _of_view(view: QWidget, where: str, menus: dict[QAction, QMenu]) -> Iterator[Command]:
    for widget in view.findChildren(QWidget):
        if not widget.isVisible() or isinstance(widget.parent(), QLineEdit):
            continue
        if isinstance(widget, QPushButton | QToolButton):
            name = _plain(widget.text()) or widget.accessibleName()
            if not (menu := widget.menu()):
                yield Command(name, where, "", widget.click, widget.isEnabled())
            elif widget.isEnabled():
                yield from _of_menu(menu, f"{where} ▸ {name}", menus)
        else:
            yield from (_of_action(each, where) for each in widget.actions() if each.shortcuts())


def _of_menu(
    menu: QMenu, where: str, menus: dict[QAction, QMenu], is_enabled: bool = True
) -> Iterator[Command]:
    menu.aboutToShow.emit()  # some fill themselves only then
    for action in menu.actions():
        if action in menus:
            inside = f"{where} ▸ {_plain(action.text())}"
            yield from _of_menu(menus[action], inside, menus, is_enabled and action.isEnabled())
        elif not action.isSeparator():
            yield _of_action(action, where, is_enabled)


def _of_action(action: QAction, where: str, is_enabled: bool = True) -> Command:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    name = action.objectName() or _plain(action.text())
    return Command(name, where, keys, action.trigger, is_enabled and action.isEnabled())


def _plain(text: str) -> str:
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def _enter(context: Context, place: Place) -> None:
    context.shell.sidebar.list.chosen.emit(place)
    context.shell.sidebar.list.entered.emit(place)


def _show_preferences(context: Context, title: str) -> None:
    PreferencesDialog(context, title).open()


class _CommandModel(RowModel):
    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ForegroundRole:
            if not self.items[index.row()].is_enabled:
                return theme.colour("disabled")
            return theme.muted() if index.column() else None
        return super().data(index, role)


class CommandList(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Find a Command")
        self._tasks, self._commands = context.workspace.tasks, list(commands_of(context))
        self.box = QLineEdit(placeholderText="Type part of a command, a place or an option")
        self.box.setAccessibleName("Command")
        self.model = _CommandModel(dict.fromkeys(("Command", "Where", "Keys"), ""))
        widths = {1: "Playback ▸ Position and Volume", 2: "Ctrl+Shift+Right"}
        self.table = self.model.table("Commands", widths)
        self.table.setSelectionMode(self.table.SelectionMode.SingleSelection)
        self.setLayout(vbox(self.box, self.table))
        self.resize(self.fontMetrics().averageCharWidth() * 120, self.fontMetrics().height() * 28)
        self.box.textChanged.connect(self._filter)
        self.table.clicked.connect(self._run)
        self._filter("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run()
        elif event.key() in _MOVING_KEYS:
            self.table.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        words = fold(text).split()

        def rank(command: Command) -> tuple[bool, ...]:
            name = fold(command.name)
            is_named = all(word in name for word in words)
            is_nested = bool(words) and "▸" in command.where  # a playlist, before adding to it
            return not command.is_enabled, name.split() != words, not is_named, is_nested

        found = [
            each
            for each in self._commands
            if all(word in fold(" ".join(each[:3])) for word in words)
        ]
        self.model.show(sorted(found, key=rank), lambda command: command[:3])
        self.table.selectRow(0)

    def _run(self) -> None:
        row = self.table.currentIndex().row()
        if row >= 0 and (command := self.model.items[row]).is_enabled:
            self.accept()
            self._tasks.post(command.run)  # once this has closed, since it may open a dialog
