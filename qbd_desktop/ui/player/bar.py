"""The player bar: transport buttons, what is playing, a seek bar and the volume."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QSlider,
    QStyle,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from qbd_desktop.formatting import clock
from qbd_desktop.ui import theme
from qbd_desktop.ui.player.controller import PlayerController
from qbd_desktop.ui.theme import icon
from qbd_desktop.ui.widgets.plain_text import ElidedLabel

_VOLUME_KEY = "player/volume"
_SKIP_SECONDS = 10
_VOLUME_STEP = 5
_LIT_WHEN_ON = "QToolButton:checked { border: 2px solid palette(highlight); border-radius: 5px }"


class JumpSlider(QSlider):
    """A slider that goes to where it is clicked, on every platform."""

    def __init__(self, name: str, step: int, page: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setSingleStep(step)
        self.setPageStep(page)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self._follow(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self._follow(event)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def _follow(self, event: QMouseEvent) -> None:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
        place, span = round(event.position().x() - handle / 2), self.width() - handle
        self.setSliderPosition(
            QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), place, span)
        )


class PlayerBar(QWidget):
    def __init__(self, player: PlayerController, settings: QSettings) -> None:
        super().__init__()
        self.setAccessibleName("Player")
        self._player, self._settings = player, settings
        self._problem = ""
        self._make_widgets()
        self._make_actions()
        self._lay_out()
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_position)
        for signal in (player.item_changed, player.playing_changed, player.loop_changed):
            signal.connect(self._show_state)
        player.duration_changed.connect(self._show_position)
        player.moved.connect(self._show_position)
        player.item_changed.connect(self._forget_problem)
        player.failed.connect(self._show_problem)
        self._apply_volume()
        self._show_state()

    def add_buttons(self, actions: list[QAction]) -> None:
        """Between the seek bar and the volume."""
        before: QWidget = self._loop_button
        for action in actions:
            self._modes.addWidget(button := self._button(action, 20))
            button.setStyleSheet(_LIT_WHEN_ON)
            self.setTabOrder(before, button)
            before = button
        self._show_state()

    def _make_widgets(self) -> None:
        self.title, self.artist = ElidedLabel(), ElidedLabel()
        font = self.title.font()
        font.setBold(True)
        self.title.setFont(font)
        self.elapsed, self.length = QLabel(), QLabel()
        self.elapsed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for label in (self.elapsed, self.length):
            label.setMinimumWidth(label.fontMetrics().horizontalAdvance("00:00"))

        self.seek_bar = JumpSlider("Position", step=5_000, page=30_000)
        self.seek_bar.setTracking(False)
        self.seek_bar.valueChanged.connect(lambda value: self._player.seek(value / 1000))
        self.seek_bar.sliderMoved.connect(self._show_position)

        self.volume = JumpSlider("Volume", step=_VOLUME_STEP, page=20)
        self.volume.setRange(0, 100)
        self.volume.setFixedWidth(100)
        remembered = str(self._settings.value(_VOLUME_KEY))
        self.volume.setValue(min(100, int(remembered)) if remembered.isdecimal() else 100)
        self.volume.valueChanged.connect(self._change_volume)

    def _make_actions(self) -> None:
        player, action = self._player, self._action
        self.play_action = action("&Play", ["Space", "Toggle Media Play/Pause"], player.toggle)
        self.stop_action = action("&Stop", ["Ctrl+.", "Media Stop"], player.stop)
        self.previous_action = action("P&revious", ["Ctrl+Left", "Media Previous"], player.previous)
        self.next_action = action("&Next", ["Ctrl+Right", "Media Next"], player.next)
        back = action("Skip &Back", ["Ctrl+Shift+Left"], lambda: self._skip(-_SKIP_SECONDS))
        forward = action("Skip &Forward", ["Ctrl+Shift+Right"], lambda: self._skip(_SKIP_SECONDS))
        self.end_loop_action = action("End &Loop", [], lambda: player.set_loop(None))
        louder = action("Volume &Up", ["Ctrl+Up"], lambda: self._nudge_volume(_VOLUME_STEP))
        softer = action("Volume &Down", ["Ctrl+Down"], lambda: self._nudge_volume(-_VOLUME_STEP))
        self.mute_action = action("&Mute", ["Ctrl+Shift+M"], self._apply_volume)
        self.mute_action.setCheckable(True)
        self._need_a_track = [
            self.stop_action,
            self.previous_action,
            self.next_action,
            back,
            forward,
        ]
        self.menu_actions = [
            self.play_action,
            *self._need_a_track,
            self.end_loop_action,
            self._separator(),
            louder,
            softer,
            self.mute_action,
        ]
        self.addActions(self.menu_actions)

    def _action(self, text: str, keys: list[str], run: Callable[[], None]) -> QAction:
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: run())
        return action

    def _separator(self) -> QAction:
        separator = QAction(self)
        separator.setSeparator(True)
        return separator

    def _lay_out(self) -> None:
        row = QHBoxLayout(self)
        row.setContentsMargins(theme.SPACE_M, theme.SPACE_S, theme.SPACE_L, theme.SPACE_S)
        self._buttons: list[QToolButton] = []
        row.addWidget(self._button(self.previous_action, 22))
        self.play_button = self._button(self.play_action, 32)
        row.addWidget(self.play_button)
        row.addWidget(self._button(self.next_action, 22))
        row.addSpacing(theme.SPACE_M)
        names = QVBoxLayout()
        names.setSpacing(0)
        names.addWidget(self.title)
        names.addWidget(self.artist)
        row.addLayout(names, 2)
        row.addWidget(self.elapsed)
        row.addWidget(self.seek_bar, 4)
        row.addWidget(self.length)
        self._loop_button = self._button(self.end_loop_action, 20)
        row.addWidget(self._loop_button)
        row.addSpacing(theme.SPACE_M)
        self._modes = QHBoxLayout()
        self._modes.setSpacing(theme.SPACE_XS)
        row.addLayout(self._modes)
        row.addSpacing(theme.SPACE_M)
        mute = self._button(self.mute_action, 20)
        row.addWidget(mute)
        row.addWidget(self.volume)
        self.setTabOrder(self._buttons[2], self.seek_bar)
        self.setTabOrder(mute, self.volume)

    def _button(self, action: QAction, size: int) -> QToolButton:
        button = QToolButton(self)
        button.setDefaultAction(action)
        button.setAutoRaise(True)
        button.setIconSize(QSize(size, size))
        self._buttons.append(button)
        return button

    def _skip(self, seconds: float) -> None:
        self._player.seek(self._player.position + seconds)

    def _nudge_volume(self, step: int) -> None:
        self.volume.setValue(self.volume.value() + step)

    def _change_volume(self, value: int) -> None:
        self._settings.setValue(_VOLUME_KEY, value)
        self.mute_action.setChecked(False)
        self._apply_volume()

    def _apply_volume(self) -> None:
        self._player.set_volume(0 if self.mute_action.isChecked() else self.volume.value() / 100)
        self.volume.setToolTip(f"Volume {self.volume.value()}%")
        self._show_icons()

    def _show_problem(self, problem: str) -> None:
        self._problem = problem
        self._show_state()

    def _forget_problem(self) -> None:
        self._show_problem("")

    def _show_state(self) -> None:
        player, item = self._player, self._player.item
        if player.playing:
            self._problem = ""
            self._ticker.start()
        else:
            self._ticker.stop()
        self.title.show_text(item.title if item else "Nothing is playing")
        self.title.setEnabled(item is not None)
        self.artist.show_text(self._problem or (item.artist if item else ""))
        self.artist.setVisible(bool(self.artist.text()))
        self.play_action.setText("&Pause" if player.playing else "&Play")
        for action in self._need_a_track:
            action.setEnabled(item is not None)
        self.end_loop_action.setEnabled(player.loop is not None)
        self._loop_button.setVisible(player.loop is not None)
        for button in self._buttons:
            action = button.defaultAction()
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{action.iconText()} ({keys})" if keys else "")  # else its text
            button.setAccessibleName(action.iconText())
        self._show_icons()
        self._show_position()

    def _show_icons(self) -> None:
        silent = self.mute_action.isChecked() or not self.volume.value()
        self.play_action.setIcon(icon("mdi6.pause" if self._player.playing else "mdi6.play"))
        self.previous_action.setIcon(icon("mdi6.skip-previous"))
        self.next_action.setIcon(icon("mdi6.skip-next"))
        self.end_loop_action.setIcon(icon("mdi6.arrow-u-left-top"))
        self.mute_action.setIcon(icon("mdi6.volume-off" if silent else "mdi6.volume-high"))

    def _show_position(self) -> None:
        player, bar = self._player, self.seek_bar
        duration, position = player.duration, player.position
        if bar.isSliderDown():
            position = bar.sliderPosition() / 1000
        else:
            bar.blockSignals(True)
            bar.setRange(0, round((duration or 0) * 1000))
            bar.setValue(round(position * 1000))
            bar.blockSignals(False)
        bar.setEnabled(player.item is not None)
        self.elapsed.setText(clock(int(position)) if player.item else "")
        self.length.setText(clock(duration) if duration else "")
