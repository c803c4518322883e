"""The search box, with its completions."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit, QListView, QWidget

from qbd_desktop.features.search.completion import complete
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.workspace import Question

_MOST_OFFERED = 5  # a longer list would hide the best results


class SearchBox(QLineEdit):
    submitted = Signal()  # Return or Down: on to the results

    def __init__(self, context: Context, chips: QWidget) -> None:
        super().__init__(clearButtonEnabled=True)
        self.setAccessibleName("Search")
        self._workspace, self._chips = context.workspace, chips
        chips.installEventFilter(self)
        self.setPlaceholderText("Describe what you want to hear: slow smoky jazz, no vocals")
        self.addAction(theme.icon("mdi6.magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.setFont(theme.font(theme.LARGE))
        self.setTextMargins(theme.SPACE_XS, theme.SPACE_S, theme.SPACE_XS, theme.SPACE_S)
        self.completions = QStringListModel(self)
        self._completer = QCompleter(self.completions, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setPopup(offers := QListView())
        offers.setFont(self.font())
        self._completer.setWidget(self)
        self._completer.activated.connect(self.setText)
        self.textChanged.connect(self._retype)
        self.textEdited.connect(self._complete)
        context.workspace.question_changed.connect(self._follow)

    def _retype(self, text: str) -> None:
        if text != self._workspace.question.text:
            self._workspace.retype(text)

    def _follow(self) -> None:
        if self.text() != self._workspace.question.text:
            self.setText(self._workspace.question.text)

    def _complete(self, text: str) -> None:
        library, catalog = self._workspace.library, self._workspace.catalog
        at_end, camelot = self.cursorPosition() == len(text), self._workspace.uses_camelot
        self._workspace.tasks.run(
            lambda _: complete(library, catalog, text, camelot) if at_end else [],
            lambda found: self._offer(text, found),
            failed=lambda _: self._offer(text, []),
            key="completions",
        )

    def _offer(self, typed: str, found: list[str]) -> None:
        # Once the word is whole, the list would only hide the results.
        wanted = (
            typed == self.text() and self.hasFocus() and typed.lower() not in map(str.lower, found)
        )
        self.completions.setStringList(found[:_MOST_OFFERED] if wanted else [])
        if popup := self._completer.popup():
            if wanted and found:
                self._show_offers(popup)
                popup.setCurrentIndex(popup.rootIndex())
            else:
                popup.hide()

    def _show_offers(self, popup: QAbstractItemView) -> None:
        """Below the chips, which show how the text is being read."""
        place = self.rect()
        place.setWidth(min(popup.sizeHintForColumn(0) + 60, self.width()))
        below = self._chips.mapToGlobal(QPoint(0, self._chips.height()))
        place.setBottom(self.mapFromGlobal(below).y() + 3)
        self._completer.complete(place)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            popup = self._completer.popup()
            if popup and popup.isVisible():
                self._show_offers(popup)
                popup.setCurrentIndex(popup.rootIndex())
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup, key = self._completer.popup(), event.key()
        offering = popup is not None and popup.isVisible()
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if (
            offering
            and popup
            and (key == Qt.Key.Key_Escape or (is_enter and popup.currentIndex().isValid()))
        ):
            event.ignore()  # the completer acts on it
        elif is_enter or key == Qt.Key.Key_Down:
            self._workspace.tasks.cancel("completions")
            self._offer("", [])
            if not self._workspace.question.finished:
                self._workspace.ask(replace(self._workspace.question, finished=True))
            self.submitted.emit()
        elif key == Qt.Key.Key_Escape:
            self._workspace.ask(Question(place=self._workspace.place))
        else:
            super().keyPressEvent(event)
