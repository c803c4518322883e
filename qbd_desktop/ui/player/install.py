"""Gives the player its queue, and puts the queue and the player's modes in the window."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from qbd_desktop.features.playlists.play_queue import Repeat
from qbd_desktop.formatting import count
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.player.devices import SoundDevices
from qbd_desktop.ui.player.kept_queue import KeptQueue
from qbd_desktop.ui.player.listening_log import ListeningLog
from qbd_desktop.ui.player.queue_controller import QueueController
from qbd_desktop.ui.player.queue_panel import QueuePanel
from qbd_desktop.ui.shell import WindowShell

if TYPE_CHECKING:
    from qbd_desktop.ui.player import preferences
else:
    preferences = lazy_import("qbd_desktop.ui.player.preferences")

# What the button says and shows, and where pressing it leads.
_REPEATS: dict[Repeat, tuple[str, str, Repeat]] = {
    "off": ("Repea&t", "mdi6.repeat", "all"),
    "all": ("Repea&t: All", "mdi6.repeat", "one"),
    "one": ("Repea&t: One Track", "mdi6.repeat-once", "off"),
}


def install(context: Context) -> None:
    shell, workspace = context.shell, context.workspace
    queue_controller = QueueController(workspace, context.player)
    devices = SoundDevices(workspace, context.player)
    show = shell.add_drawer(
        "Queue", lambda: QueuePanel(context, queue_controller), "mdi6.playlist-play"
    )
    shell.add_preferences(
        "Playback",
        "Sound device, even out loudness, never in mixes",
        lambda: preferences.PlaybackPreferences(context, queue_controller, devices),
    )
    _add_track_actions(context, queue_controller)
    ListeningLog(context)
    KeptQueue(context, queue_controller)
    context.player_bar.add_buttons([*_add_modes(shell, queue_controller), show])


def _add_track_actions(context: Context, queue_controller: QueueController) -> None:
    shell, workspace = context.shell, context.workspace

    def add(place: int | None) -> None:
        queue_controller.add(workspace.selected_ids, place)
        workspace.said.emit(f"Added {count(len(workspace.selected_ids), 'track')} to the queue.")

    def play_and_go_on() -> None:
        queue_controller.set_repeat("off")
        queue_controller.set_goes_on(True)
        context.player.play_tracks(workspace.selected_ids)

    def play_queue() -> None:
        queue = queue_controller.queue
        if len(queue) and (queue.position < 0 or not len(workspace.selected_ids)):
            workspace.tasks.cancel("play")  # the track list would play its own selection
            queue_controller.play_at(max(0, queue.position))

    shell.add_track_action(
        "Play Next", lambda: add(queue_controller.queue.position + 1), "Ctrl+Shift+U"
    )
    shell.add_track_action("Add to Queue", lambda: add(None), "Ctrl+U")
    shell.add_track_action("Play, Then Similar Music", play_and_go_on)
    context.player.pressed_while_empty.connect(play_queue)


def _add_modes(shell: WindowShell, queue_controller: QueueController) -> list[QAction]:
    queue = queue_controller.queue

    def mode(text: str, toggle: Callable[[], None], icon: str = "") -> QAction:
        action = shell.add_action(text, toggle, icon=icon)
        action.setCheckable(True)
        return action

    shuffle = mode(
        "Shuffle", lambda: queue_controller.set_shuffled(not queue.shuffled), "mdi6.shuffle"
    )
    repeat = mode("Repeat", lambda: queue_controller.set_repeat(_REPEATS[queue.repeat][2]))
    similar = mode(
        "Go On with Similar Music",
        lambda: queue_controller.set_goes_on(not queue_controller.goes_on),
        "mdi6.infinity",
    )

    def show_modes() -> None:
        text, icon, _ = _REPEATS[queue.repeat]
        repeat.setText(text)
        repeat.setIcon(theme.icon(icon))
        repeat.setChecked(queue.repeat != "off")
        shuffle.setChecked(queue.shuffled)
        similar.setChecked(queue_controller.goes_on)

    queue_controller.modes_changed.connect(show_modes)
    show_modes()
    return [shuffle, repeat, similar]
