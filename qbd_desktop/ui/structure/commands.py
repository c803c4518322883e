"""The timeline's commands, as a menu and as keys. They act where the playhead is."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QWidget,
)

from qbd_desktop.features.structure.clips import Cut
from qbd_desktop.features.structure.markers import NAMES, Markers
from qbd_desktop.formatting import moment
from qbd_desktop.structure import form
from qbd_desktop.structure.form import Section
from qbd_desktop.ui.structure.excerpts import ExcerptDialog
from qbd_desktop.ui.structure.timeline import Timeline
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.plain_text import menu_text

_JUST_BEGUN = 1.5  # while playing, Previous Section passes over a section that began this recently
_FINE_STEP = 1 / 200  # of the view


class TimelineCommands(QObject):
    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline)
        self._timeline, self._session = timeline, timeline.session
        self._pointed_at: float | None = None
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self.menu = QMenu("Sections", timeline)
        self._fill_menu()
        self.menu.aboutToShow.connect(self._enable)
        timeline.installEventFilter(self)
        timeline.viewport().installEventFilter(self)

    def _fill_menu(self) -> None:
        session, timeline, add = self._session, self._timeline, self._add

        def always() -> bool:
            return True

        go = partial(add, menu=self.menu.addMenu("Play&head"))
        go("&Next Section", ["Right"], partial(self._step, +1))
        go("&Previous Section", ["Left"], partial(self._step, -1))
        go("A Little &Forward", ["Shift+Right"], partial(self._nudge, +1), always)
        go("A Little &Back", ["Shift+Left"], partial(self._nudge, -1), always)
        go("&End Loop", ["Esc"], lambda: session.player.set_loop(None), lambda: session.loop)
        zoom = partial(add, menu=self.menu.addMenu("&Zoom"))
        zoom("&In", ["+", "=", "Up"], lambda: timeline.zoom(0.5), always)
        zoom("&Out", ["-", "Down"], lambda: timeline.zoom(2), always)
        zoom("To the &Section", ["Z"], self._zoom_to_section)
        zoom("Show &All", ["0"], timeline.show_all, always)
        self.menu.addSeparator()
        add("&Loop Section", ["L", "Return"], self._loop)
        add("Play Summar&y", ["P"], session.play_summary)
        add("Save E&xcerpt…", ["X"], self.save_excerpt, lambda: session.structure)
        add("Fin&d Passages Like This", ["F"], self._find_alike)
        self.menu.addSeparator()
        add("&Rename…", ["F2", "R"], self._rename)
        add("&Split Here", ["S"], lambda: session.edit(form.split(self._sections, self._time)))
        add("&Move Nearest Boundary Here", ["M"], self._move, lambda: len(self._sections) > 1)
        add("&Join with Previous", ["J", "Del", "Backspace"], self._join, lambda: self._index > 0)
        self._add_marker_menu()
        add("Reset &to Found Sections", [], session.reset_sections, lambda: session.form.edited)

    def _add_marker_menu(self) -> None:
        session, add = self._session, partial(self._add, menu=self.menu.addMenu("Mar&kers"))

        def put(name: str) -> None:
            session.edit_markers(lambda markers: markers.moved(name, self._time, session.duration))

        def remove(name: str) -> None:
            session.edit_markers(lambda markers: markers.without(name))

        def has(name: str) -> bool:
            return name in self._timeline.markers.placed

        for key, (name, text) in enumerate(NAMES.items(), 1):
            add(f"{text.title()} Here", [str(key)], partial(put, name), lambda: session.markers)
        for name, text in (("voice", "No &Singing"), ("fade", "No &Fade")):
            add(text, [], partial(remove, name), partial(has, name))
        reset = partial(session.edit_markers, Markers.reset)
        add("&Reset to Found Markers", [], reset, lambda: session.markers and session.markers.edits)

    def _add(
        self,
        text: str,
        keys: list[str],
        run: Callable[[], object],
        when: Callable[[], object] | None = None,
        menu: QMenu | None = None,
    ) -> None:
        action = (menu or self.menu).addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        action.triggered.connect(lambda: run())
        self._conditions[action] = when or (lambda: self._sections)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QContextMenuEvent):
            by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
            self._pointed_at = self._timeline.time_at(event.x()) if by_mouse else None
            self.menu.exec(event.globalPos())
            self._pointed_at = None
            return True
        # Keys are taken here, ahead of the window's shortcuts and of the view's own scrolling.
        if isinstance(event, QKeyEvent) and (action := self._action_for(event)):
            if event.type() == QEvent.Type.KeyPress:
                self._enable()
                if action.isEnabled():
                    action.trigger()
            event.accept()
            return True
        return False

    def _action_for(self, event: QKeyEvent) -> QAction | None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.text() in tuple("+=-01234"):  # some keyboards need Shift for these
            modifiers &= ~Qt.KeyboardModifier.ShiftModifier
        keys = QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key())))
        return next((action for action in self._conditions if keys in action.shortcuts()), None)

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    @property
    def _time(self) -> float:
        return (self._session.position or 0.0) if self._pointed_at is None else self._pointed_at

    @property
    def _sections(self) -> form.Sections:
        return self._session.form.sections

    @property
    def _index(self) -> int:
        return form.index_at(self._sections, self._time + 1e-6)

    def save_excerpt(self) -> None:
        session, parts = self._session, {}
        if loop := session.loop:
            parts[f"The loop, {moment(loop[0], 1)} to {moment(loop[1], 1)}"] = Cut(*loop)
        # The section at the playhead comes first.
        for each in sorted(self._sections, key=lambda each: each != self._sections[self._index]):
            span = f"{moment(each.start)} to {moment(each.end)}"
            parts[f"Section {each.title}, {span}"] = Cut(each.start, each.end)
        if session.source:
            ExcerptDialog(self._timeline, session.workspace, session.source, parts).open()

    def _find_alike(self) -> None:
        section = self._sections[self._index]
        self._session.stretch_chosen.emit(*self._session.loop or (section.start, section.end))

    def _step(self, direction: int) -> None:
        index = self._index
        leeway = _JUST_BEGUN if self._session.player.playing else 0.01
        if direction > 0 or self._time - self._sections[index].start < leeway:
            index += direction
        if index >= len(self._sections):
            return
        section = self._sections[max(0, index)]
        if self._session.loop and self._session.player.playing:
            self._session.play(section.start, (section.start, section.end))
        else:
            self._session.seek(section.start)
        self._timeline.reveal(section.start)

    def _nudge(self, direction: int) -> None:
        start, end = self._timeline.span
        time = max(0.0, self._time + direction * (end - start) * _FINE_STEP)
        self._session.seek(time)
        self._timeline.reveal(time)

    def _loop(self) -> None:
        section = self._sections[self._index]
        self._session.play(section.start, (section.start, section.end))

    def _move(self) -> None:
        sections, time = self._sections, self._time
        nearest = min(range(1, len(sections)), key=lambda index: abs(sections[index].start - time))
        self._session.edit(form.moved(sections, nearest, time))

    def _join(self) -> None:
        self._session.edit(form.joined(self._sections, self._index))

    def _zoom_to_section(self) -> None:
        section = self._sections[self._index]
        margin = section.duration / 20
        self._timeline.show_span((section.start - margin, section.end + margin))

    def _rename(self) -> None:
        sections, index = self._sections, self._index
        repeats = sum(each.label == sections[index].label for each in sections)
        dialog = RenameDialog(self._timeline, sections[index], repeats)

        def rename() -> None:
            if sections == self._sections:
                label, repeats_too = dialog.name.text(), dialog.repeats.isChecked()
                self._session.edit(form.renamed(sections, index, label, repeats_too))

        dialog.accepted.connect(rename)
        dialog.open()


class RenameDialog(Dialog):
    def __init__(self, parent: QWidget, section: Section, repeats: int) -> None:
        super().__init__(parent, "Rename Section")
        self.name = QLineEdit(section.label, maxLength=form.LONGEST_LABEL)
        self.name.selectAll()
        self.repeats = QCheckBox(f"&All {repeats} sections named “{menu_text(section.label)}”")
        self.repeats.setChecked(True)
        buttons = self.button_box(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        layout = QFormLayout(self)
        layout.addRow("&Name:", self.name)
        layout.addRow(self.repeats)
        layout.setRowVisible(self.repeats, repeats > 1)
        layout.addRow(buttons)
