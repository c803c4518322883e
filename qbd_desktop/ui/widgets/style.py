"""Qt's Fusion style with flat, quiet controls, the same on every system."""

from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen
from PySide6.QtWidgets import (
    QLineEdit,
    QProxyStyle,
    QStyle,
    QStyleFactory,
    QStyleOption,
    QStyleOptionButton,
    QWidget,
)

from qbd_desktop.ui import theme

_Element = QStyle.PrimitiveElement
_Control = QStyle.ControlElement
_Part = QStyle.SubControl
_State = QStyle.StateFlag
_DEFAULT = QStyleOptionButton.ButtonFeature.DefaultButton
_TICK = ((0.26, 0.52), (0.43, 0.69), (0.74, 0.33))
_DASH = ((0.28, 0.5), (0.72, 0.5))
_SPIN_ARROWS = {
    _Element.PE_IndicatorArrowUp: _Part.SC_SpinBoxUp,
    _Element.PE_IndicatorArrowDown: _Part.SC_SpinBoxDown,
}


def draw_rounded(
    painter: QPainter,
    area: QRect | QRectF,
    fill: QColor | None,
    outline: QColor | QPen | None = None,
    radius: float = theme.RADIUS,
) -> None:
    """The outline lies inside the area."""
    pen = QPen(Qt.PenStyle.NoPen) if outline is None else QPen(outline)
    inset = 0 if outline is None else pen.widthF() / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
    painter.drawRoundedRect(QRectF(area).adjusted(inset, inset, -inset, -inset), radius, radius)
    painter.restore()


def focus_pen(has_focus: bool) -> QPen | None:
    return QPen(theme.accent(), 2) if has_focus else None


def draw_selection_mark(painter: QPainter, row: QRect) -> None:
    """The selection's own colour is too soft to go by alone."""
    mark = QRect(row.left(), row.top() + theme.SPACE_S, 3, row.height() - theme.SPACE_M)
    draw_rounded(painter, mark, theme.accent(), radius=1.5)


def use_plain_style(view: QWidget) -> None:
    """For tables that repaint with each keystroke: no cell of theirs should enter Python."""
    style = QStyleFactory.create("Fusion")
    style.setParent(view)
    view.setStyle(style)


class FlatStyle(QProxyStyle):
    def __init__(self) -> None:
        super().__init__("Fusion")

    def polish(self, target: Any) -> Any:
        if isinstance(target, QLineEdit) and target.hasFrame() and target.textMargins().isNull():
            target.setTextMargins(theme.SPACE_S, 0, 0, 0)
        return super().polish(target)

    def standardIcon(
        self, icon: QStyle.StandardPixmap, option: Any = None, widget: Any = None
    ) -> QIcon:
        """The stock icons of OK and Close match nothing here, and are unseen in the dark."""
        is_on_a_button = icon.name.startswith("SP_Dialog")
        return QIcon() if is_on_a_button else super().standardIcon(icon, option, widget)

    def drawPrimitive(
        self, element: _Element, option: Any, painter: QPainter, widget: Any = None
    ) -> None:
        if draw := _PRIMITIVES.get(element):
            draw(option, painter)
        elif element == _Element.PE_PanelLineEdit and option.lineWidth:
            _draw_field(option, painter)
        else:
            super().drawPrimitive(element, option, painter, widget)

    def drawControl(
        self, element: _Control, option: Any, painter: QPainter, widget: Any = None
    ) -> None:
        if element in (_Control.CE_HeaderSection, _Control.CE_HeaderEmptyArea):
            _draw_header(option, painter)
        elif element == _Control.CE_HeaderLabel:
            _draw_heading(option, painter)
        elif element == _Control.CE_Splitter:
            width, height = option.rect.size().toTuple()
            line = QRect(0, 0, 1, height) if height > width else QRect(0, 0, width, 1)
            painter.fillRect(line, theme.colour("line"))
        elif element == _Control.CE_MenuItem and option.menuItemType.name == "Separator":
            line = QRect(0, option.rect.center().y(), option.rect.width(), 1)
            painter.fillRect(line, theme.colour("line"))  # Fusion's is unseen in the dark
        else:
            super().drawControl(element, option, painter, widget)
            if element == _Control.CE_MenuItem and _State.State_Selected in option.state:
                draw_selection_mark(painter, option.rect)

    def drawComplexControl(
        self,
        control: QStyle.ComplexControl,
        option: Any,
        painter: QPainter,
        widget: Any = None,
    ) -> None:
        def part(which: _Part) -> QRect:
            return self.subControlRect(control, option, which, widget)

        if control == QStyle.ComplexControl.CC_ScrollBar:
            _draw_scroll_bar(option, painter, part(_Part.SC_ScrollBarSlider))
        elif control == QStyle.ComplexControl.CC_Slider and _State.State_Horizontal in option.state:
            _draw_slider(option, painter, part(_Part.SC_SliderHandle))
        elif control == QStyle.ComplexControl.CC_SpinBox:
            _draw_field(option, painter)
            arrow = QStyleOption(option)
            for element, which in _SPIN_ARROWS.items():
                arrow.rect = part(which)
                super().drawPrimitive(element, arrow, painter, widget)
        else:
            super().drawComplexControl(control, option, painter, widget)


def _draw_scroll_bar(option: Any, painter: QPainter, handle: QRect) -> None:
    painter.fillRect(option.rect, option.palette.window())
    if option.maximum > option.minimum:
        thickness = 8 if _State.State_MouseOver in option.state else 4
        inset = (min(option.rect.width(), option.rect.height()) - thickness) // 2
        handle.adjust(inset, inset, -inset, -inset)
        draw_rounded(painter, handle, theme.colour("edge"), radius=thickness / 2)


def _draw_slider(option: Any, painter: QPainter, handle: QRect) -> None:
    """A range slider asks for its groove and each of its handles apart."""
    parts, middle, half = option.subControls, QRectF(handle).center(), handle.width() // 2
    ink = theme.colour("accent" if _State.State_Enabled in option.state else "disabled")
    if _Part.SC_SliderGroove in parts:
        groove = QRectF(half, middle.y() - 1, option.rect.width() - 2 * half, 2)
        painter.fillRect(groove, _edge(option))
        if _Part.SC_SliderHandle in parts:
            groove.setRight(middle.x())
            painter.fillRect(groove.adjusted(0, -1, 0, 1), ink)
    if _Part.SC_SliderHandle in parts:
        has_focus = _State.State_HasFocus in option.state
        ring = QPen(theme.colour("ink"), 2) if has_focus else None
        draw_rounded(painter, handle.adjusted(1, 1, -1, -1), ink, ring, half)


def _edge(option: Any) -> QColor:
    return theme.colour("edge" if _State.State_Enabled in option.state else "line")


def _draw_field(option: Any, painter: QPainter) -> None:
    outline = focus_pen(_State.State_HasFocus in option.state) or _edge(option)
    draw_rounded(painter, option.rect, theme.colour("paper"), outline, theme.SPACE_S)


def _draw_button(option: Any, painter: QPainter) -> None:
    state = option.state
    is_on = bool(state & (_State.State_On | _State.State_Sunken))
    is_default = isinstance(option, QStyleOptionButton) and _DEFAULT in option.features
    stands_out = is_on or (is_default and _State.State_Enabled in state)
    fill = theme.colour("selected" if stands_out else "button")
    outline = focus_pen(_State.State_HasFocus in state) or (theme.accent() if is_on else None)
    draw_rounded(painter, option.rect, fill, outline)
    if _State.State_MouseOver in state and _State.State_Enabled in state:
        draw_rounded(painter, option.rect, theme.tint(theme.muted()))


def _draw_tool_button(option: Any, painter: QPainter) -> None:
    is_stirred = option.state & (_State.State_On | _State.State_Sunken | _State.State_MouseOver)
    if is_stirred or _State.State_AutoRaise not in option.state:
        _draw_button(option, painter)


def _draw_tick_box(option: Any, painter: QPainter) -> None:
    box, state = QRectF(option.rect), option.state
    mark = _TICK if _State.State_On in state else _DASH if _State.State_NoChange in state else ()
    if not mark:
        draw_rounded(painter, box, theme.colour("paper"), _edge(option), radius=3)
        return
    fill = theme.colour("accent" if _State.State_Enabled in state else "disabled")
    draw_rounded(painter, box, fill, radius=3)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour("paper"), 1.8))
    painter.drawPolyline([box.topLeft() + QPointF(x, y) * box.width() for x, y in mark])
    painter.restore()


def _draw_radio_button(option: Any, painter: QPainter) -> None:
    is_on = _State.State_On in option.state
    ring = QPen(theme.accent(), 4) if is_on else _edge(option)
    draw_rounded(painter, option.rect, theme.colour("paper"), ring, option.rect.width() / 2)


def _draw_header(option: Any, painter: QPainter) -> None:
    area = option.rect
    painter.fillRect(area, theme.colour("paper"))
    painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), theme.colour("line"))
    if _State.State_MouseOver in option.state:  # where to drag a column's width
        painter.fillRect(area.adjusted(area.width() - 1, 0, 0, 0), theme.colour("edge"))


def _draw_heading(option: Any, painter: QPainter) -> None:
    painter.save()
    painter.setFont(theme.font(theme.SMALL))
    painter.setPen(theme.muted())
    alignment = option.textAlignment | Qt.AlignmentFlag.AlignVCenter
    painter.drawText(option.rect.adjusted(1, 0, -1, 0), alignment, option.text)
    painter.restore()


def _draw_focus(option: Any, painter: QPainter) -> None:
    if _State.State_KeyboardFocusChange in option.state:
        draw_rounded(painter, option.rect, None, theme.accent())


def _draw_frame(option: Any, painter: QPainter) -> None:
    """Fusion's is darker than the window, and so unseen in the dark."""
    draw_rounded(painter, option.rect, None, theme.colour("disabled"), radius=0)


def _draw_menu(option: Any, painter: QPainter) -> None:
    painter.fillRect(option.rect, theme.colour("stripe"))
    _draw_frame(option, painter)


def _draw_status_bar(option: Any, painter: QPainter) -> None:
    painter.fillRect(option.rect, theme.colour("panel"))


_PRIMITIVES = {
    _Element.PE_PanelButtonCommand: _draw_button,
    _Element.PE_PanelButtonTool: _draw_tool_button,
    _Element.PE_IndicatorCheckBox: _draw_tick_box,
    _Element.PE_IndicatorRadioButton: _draw_radio_button,
    _Element.PE_FrameFocusRect: _draw_focus,
    _Element.PE_Frame: _draw_frame,
    _Element.PE_PanelMenu: _draw_menu,
    _Element.PE_PanelStatusBar: _draw_status_bar,
}
