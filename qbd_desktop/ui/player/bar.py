"""The player bar: what is playing, transport buttons, a waveform to seek in, and the volume."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from qbd_desktop.formatting import clock
from qbd_desktop.ui import theme
from qbd_desktop.ui.covers.artwork import Artwork
from qbd_desktop.ui.player.controller import PlayerController
from qbd_desktop.ui.player.levels import LevelLoader
from qbd_desktop.ui.player.sliders import SeekBar, VolumeSlider
from qbd_desktop.ui.shell import WindowShell
from qbd_desktop.ui.theme import SPACE_L, SPACE_M, SPACE_XS, icon
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, MutedLabel
from qbd_desktop.ui.workspace import Workspace

_VOLUME_KEY = "player/volume"
_SKIP_SECONDS = 10
_VOLUME_STEP = 5
_COVER_SIDE, _ICON, _PLAY_ICON = 52, 20, 40


class PlayerBar(QWidget):
    def __init__(self, player: PlayerController, workspace: Workspace, shell: WindowShell) -> None:
        super().__init__()
        self.setAccessibleName("Player")
        self._player, self._workspace, self._settings = player, workspace, workspace.settings
        self._problem = ""
        self._make_widgets()
        self._make_actions(shell)
        self._lay_out()
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_position)
        for signal in (player.item_changed, player.playing_changed, player.loop_changed):
            signal.connect(self._show_state)
        player.duration_changed.connect(self._show_position)
        player.moved.connect(self._show_position)
        player.item_changed.connect(self._show_item)
        player.failed.connect(self._show_problem)
        self._apply_volume()
        self._show_state()

    def add_buttons(self, actions: list[QAction]) -> None:
        """Between the seek bar and the volume."""
        for action in actions:
            self._modes.addWidget(self._button(action))
        self._show_state()

    def _make_widgets(self) -> None:
        self.cover = Artwork(self._workspace.tasks, _COVER_SIDE)
        self.title, self.artist = ElidedLabel(), ElidedLabel(is_muted=True)
        self.elapsed, self.length = MutedLabel(), MutedLabel()
        self.elapsed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for label in (self.elapsed, self.length):
            label.setMinimumWidth(label.fontMetrics().horizontalAdvance("00:00"))

        self.seek_bar = SeekBar()
        self.seek_bar.sought.connect(self._player.seek)
        self.seek_bar.dragged.connect(self._show_position)
        LevelLoader(self.seek_bar, self._player, self._workspace)

        self.volume = VolumeSlider(_VOLUME_STEP)
        remembered = str(self._settings.value(_VOLUME_KEY))
        self.volume.setValue(min(100, int(remembered)) if remembered.isdecimal() else 100)
        self.volume.valueChanged.connect(self._change_volume)

    def _make_actions(self, shell: WindowShell) -> None:
        def action(name: str, keys: list[str], run: Callable[[], None]) -> QAction:
            made = shell.add_action(name, run)
            made.setShortcuts([QKeySequence(key) for key in keys])
            return made

        player = self._player
        self.play_action = action(
            "Play or Pause", ["Space", "Toggle Media Play/Pause"], player.toggle
        )
        self.stop_action = action("Stop", ["Ctrl+.", "Media Stop"], player.stop)
        self.previous_action = action("Previous", ["Ctrl+Left", "Media Previous"], player.previous)
        self.next_action = action("Next", ["Ctrl+Right", "Media Next"], player.next)
        back = action("Skip Back", ["Ctrl+Shift+Left"], lambda: self._skip(-_SKIP_SECONDS))
        forward = action("Skip Forward", ["Ctrl+Shift+Right"], lambda: self._skip(_SKIP_SECONDS))
        self.end_loop_action = action("End Loop", [], lambda: player.set_loop(None))
        action("Volume Up", ["Ctrl+Up"], lambda: self._nudge_volume(_VOLUME_STEP))
        action("Volume Down", ["Ctrl+Down"], lambda: self._nudge_volume(-_VOLUME_STEP))
        self.mute_action = action("Mute", ["Ctrl+Shift+M"], self._apply_volume)
        self.mute_action.setCheckable(True)
        self.previous_action.setIcon(icon("mdi6.skip-previous"))
        self.next_action.setIcon(icon("mdi6.skip-next"))
        self.end_loop_action.setIcon(icon("mdi6.arrow-u-left-top"))
        self._need_a_track = [
            self.stop_action,
            self.previous_action,
            self.next_action,
            back,
            forward,
        ]

    def _lay_out(self) -> None:
        self._buttons: list[QToolButton] = []
        previous = self._button(self.previous_action)
        self.play_button = self._button(self.play_action, _PLAY_ICON)
        transport = hbox(previous, self.play_button, self._button(self.next_action), spacing=0)
        self._loop_button, mute = self._button(self.end_loop_action), self._button(self.mute_action)
        self._modes = hbox(self._loop_button, spacing=SPACE_XS)
        names = vbox(None, self.title, self.artist, None, spacing=SPACE_XS)
        seeking = hbox(self.elapsed, (self.seek_bar, 1), self.length, spacing=0)
        loudness = hbox(mute, self.volume, spacing=0)
        parts = self.cover, (names, 2), transport, (seeking, 5), self._modes, loudness
        self.setLayout(hbox(*parts, margins=(SPACE_L, SPACE_M, SPACE_M, 0), spacing=SPACE_L))

    def _button(self, action: QAction, size: int = _ICON) -> QToolButton:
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

    def _show_item(self) -> None:
        item, catalog = self._player.item, self._workspace.catalog
        rows = catalog.rows_of([item.track_id] if item and item.track_id else [])
        self.cover.show_track(catalog.tracks[rows[0]] if len(rows) else None)
        self._show_problem("")

    def _show_state(self) -> None:
        player, item = self._player, self._player.item
        if player.playing:
            self._problem = ""
            self._ticker.start()
        else:
            self._ticker.stop()
        self.title.show_text(item.title if item else "Nothing is playing")
        self.title.setFont(theme.font(bold=item is not None))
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
        self.play_action.setIcon(
            icon("mdi6.pause-circle" if self._player.playing else "mdi6.play-circle")
        )
        self.mute_action.setIcon(icon("mdi6.volume-off" if silent else "mdi6.volume-high"))

    def _show_position(self) -> None:
        player, bar = self._player, self.seek_bar
        duration = player.duration
        bar.show_position(player.position, duration or 0, player.loop)
        bar.setEnabled(player.item is not None)
        self.elapsed.setText(clock(int(bar.position)) if player.item else "")
        self.length.setText(clock(duration) if duration else "")
        times = f"{self.elapsed.text()} of {self.length.text()}"
        bar.setAccessibleDescription(times if duration else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("panel"))
            painter.fillRect(0, 0, self.width(), 1, theme.colour("line"))
