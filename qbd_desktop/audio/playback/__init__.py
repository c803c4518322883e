"""Playing files through the sound device."""

from qbd_desktop.audio.playback.messages import Loop
from qbd_desktop.audio.playback.player import Event, Player, Upcoming

__all__ = ["Event", "Loop", "Player", "Upcoming"]
