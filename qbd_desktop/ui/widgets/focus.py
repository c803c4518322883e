"""Moving the focus by keyboard in the order of reading, and showing where it is."""

from collections.abc import Iterator, Sequence
from functools import cmp_to_key

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from qbd_desktop.ui import theme

_RING = 2


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """Qt's own order is that of creation, and views are built when they are first shown."""
    is_stop = widget.focusPolicy() & Qt.FocusPolicy.TabFocus or widget.hasFocus()
    if is_stop and not widget.focusProxy():
        yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    usable = (
        each for each in children if each.isVisible() and each.isEnabled() and not each.isWindow()
    )
    for child in sorted(usable, key=cmp_to_key(_reading_order)):
        yield from tab_stops(child)


def _reading_order(one: QWidget, other: QWidget) -> int:
    first, second = one.geometry(), other.geometry()
    are_abreast = first.top() <= second.bottom() and second.top() <= first.bottom()
    return first.left() - second.left() if are_abreast else first.top() - second.top()


def focus_next(window: QWidget, step: int) -> bool:
    stops, now = list(tab_stops(window)), window.focusWidget()
    if now not in stops:
        return False
    _focus(stops[(stops.index(now) + step) % len(stops)], step)
    return True


def focus_pane(panes: Sequence[QWidget], step: int) -> None:
    """It goes to the next pane's list or text, or else to its first control."""
    now = panes[0].window().focusWidget()
    at = next(
        (n for n, pane in enumerate(panes) if now and pane.isAncestorOf(now)), -1 if step > 0 else 0
    )
    for distance in range(1, len(panes) + 1):
        pane = panes[(at + step * distance) % len(panes)]
        if pane.isVisible() and (stops := list(tab_stops(pane))):
            _focus(
                next((each for each in stops if isinstance(each, QAbstractScrollArea)), stops[0]),
                step,
            )
            return


def _focus(widget: QWidget, step: int) -> None:
    widget.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # the style asks
    widget.setFocus(
        Qt.FocusReason.TabFocusReason if step > 0 else Qt.FocusReason.BacktabFocusReason
    )
    if isinstance(widget, QAbstractScrollArea):
        _FocusRing(widget)


class _FocusRing(QWidget):
    """Around a view, which may have no current row to mark. It leaves with the focus."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        view.installEventFilter(self)
        self._fit(view)
        self.show()

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.deleteLater()
        elif event.type() == QEvent.Type.Resize and isinstance(view, QWidget):
            self._fit(view)
        return False

    def _fit(self, view: QWidget) -> None:
        self.setGeometry(whole := view.rect())
        self.setMask(QRegion(whole) - QRegion(whole.adjusted(_RING, _RING, -_RING, -_RING)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.accent())
