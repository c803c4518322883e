"""The queue behind the player: what plays next, and how loud. A plain model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast, get_args

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal

from qbd_desktop.features.explore.autoplay import similar_track
from qbd_desktop.features.playlists.play_queue import PlayQueue, Repeat, queue_level
from qbd_desktop.library.track import Track
from qbd_desktop.ui.player.controller import PlayerController, item_of
from qbd_desktop.ui.workspace import Workspace

_MOST_PASSED_OVER = 10  # in a row; more means that a drive has gone


class QueueController(QObject):
    changed = Signal()  # the tracks or their order
    progressed = Signal()
    modes_changed = Signal()

    def __init__(self, workspace: Workspace, player: PlayerController) -> None:
        super().__init__(player)
        self._workspace, self._player = workspace, player
        self.queue = PlayQueue()
        self.queue.shuffled = self._remembered("shuffle", "false") == "true"
        if (repeat := self._remembered("repeat", "off")) in get_args(Repeat):
            self.queue.repeat = cast(Repeat, repeat)
        self.goes_on = self._remembered("similar", "false") == "true"
        self.evens_out = self._remembered("even", "true") == "true"
        self._played: list[int] = []
        self._planned_id: int | None = None
        self._passed_over: int | None = None  # None: the track was asked for, so failing stops it
        self._has_level = False
        player.delegate = self

    @property
    def given_position(self) -> int | None:
        return self.queue.given_position if self.is_current else None

    @property
    def is_current(self) -> bool:
        """False while the player holds something from outside the queue, such as a preview."""
        item = self._player.item
        return item is not None and item.track_id == (self.queue.current_id or -1)

    def track(self, track_id: int) -> Track | None:
        catalog = self._workspace.catalog
        return next((catalog.tracks[row] for row in catalog.rows_of([track_id])), None)

    # Playing

    def start(self, track_ids: ArrayLike, position: int, offset: float) -> None:
        if 0 <= position < np.size(track_ids):
            self.queue.start(track_ids, position)
            self._played = []
            self.changed.emit()
            self.play_at(self.queue.position, offset)

    def play_at(self, place: int, offset: float = 0.0) -> None:
        self._passed_over = None
        if track := self.track(int(self.queue.ids[place])):
            self._arrive(place)
            self._player.play(replace(item_of(track), offset=offset))

    def step(self, direction: int, asked: bool) -> bool:
        place = self._neighbour(direction, asked) if asked or self.is_current else None
        if place is not None:
            self.play_at(place)
            self._passed_over = 0 if direction > 0 else None
        return place is not None

    def advanced(self) -> None:
        place = self._neighbour(+1)
        if self._planned_id and (place is None or self.queue.ids[place] != self._planned_id):
            place = self.queue.position + 1  # the queue was changed in the last instant
            self.queue.insert([self._planned_id], place)
            self.changed.emit()
        if place is not None:
            self._arrive(place)

    def pass_over(self) -> None:
        """One bad file does not end the music."""
        passed, item = self._passed_over, self._player.item
        goes_on = self.is_current and passed is not None and passed < _MOST_PASSED_OVER
        if item and goes_on and self.step(+1, asked=True):
            self._passed_over = (passed or 0) + 1
            self._workspace.said.emit(f"Passed over “{item.title}”, which cannot be played.")

    def plan(self, keep_level: bool = False) -> None:
        if not (item := self._player.item):
            return
        space, queue = self._workspace, self.queue
        catalog, store, evens_out = space.catalog, space.library.store, self.evens_out
        place = self._neighbour(+1) if self.is_current else None
        own_ids = self._with_neighbours(queue.position) if self.is_current else [item.track_id or 0]
        next_ids = [] if place is None else self._with_neighbours(place)
        played = [*self._played] if self.goes_on and self.is_current and place is None else []

        def work(_: object) -> tuple[float, float, int | None]:
            now, then = (
                queue_level(store, catalog, ids) if evens_out else 1.0
                for ids in (own_ids, next_ids)
            )
            return now, then, similar_track(space.library, catalog, played) if played else None

        def done(found: tuple[float, float, int | None]) -> None:
            level, next_level, similar = found
            if item is not self._player.item:
                return
            if similar is not None:
                queue.insert([similar], len(queue))
                self.changed.emit()
                self.plan(keep_level)
                return
            upcoming = self.track(next_ids[0]) if next_ids else None
            self._planned_id = upcoming.id if upcoming else None
            self._player.set_plan(
                None if keep_level else level, item_of(upcoming) if upcoming else None, next_level
            )
            self._has_level = True

        def failed(reason: str) -> None:
            space.said.emit(reason)
            done((1.0, 1.0, None))

        # A plan that was overtaken never said its level.
        self._has_level = keep_level = keep_level and self._has_level
        space.tasks.run(work, done, failed=failed, key="plan")

    # Changing the queue

    def add(self, track_ids: ArrayLike, place: int | None = None) -> None:
        """No place means the end."""
        self.queue.insert(track_ids, len(self.queue) if place is None else place)
        self._change()

    def move(self, places: Sequence[int], before: int) -> None:
        self.queue.move(places, before)
        self._change()

    def remove(self, places: ArrayLike) -> None:
        self.queue.remove(places)
        self._change()

    def set_shuffled(self, shuffled: bool) -> None:
        self.queue.set_shuffled(shuffled)
        self._set_mode("shuffle", shuffled)

    def set_repeat(self, repeat: Repeat) -> None:
        self.queue.repeat = repeat
        self._set_mode("repeat", repeat)

    def set_goes_on(self, goes_on: bool) -> None:
        self.goes_on = goes_on
        self._set_mode("similar", goes_on)

    def set_evens_out(self, evens_out: bool) -> None:
        self.evens_out, self._has_level = evens_out, False
        self._set_mode("even", evens_out)

    def _set_mode(self, name: str, value: object) -> None:
        self._workspace.settings.setValue(f"player/{name}", value)
        self.modes_changed.emit()
        self._change()

    def _remembered(self, name: str, usual: str) -> str:
        return str(self._workspace.settings.value(f"player/{name}", usual)).lower()

    def _change(self) -> None:
        self.changed.emit()
        self.plan(keep_level=True)

    def _arrive(self, place: int) -> None:
        self.queue.position = place
        self._played.append(int(self.queue.ids[place]))
        self.progressed.emit()

    def _neighbour(self, direction: int, asked: bool = False) -> int | None:
        catalog = self._workspace.catalog
        playable = np.isin(self.queue.ids, catalog.ids[~catalog.offline])
        return self.queue.neighbour(direction, playable, asked)

    def _with_neighbours(self, place: int) -> list[int]:
        """The id at a place, and then those before and after it, or 0."""
        ids = self.queue.ids
        beside = () if self.queue.shuffled else (place - 1, place + 1)
        return [int(ids[each]) if 0 <= each < len(ids) else 0 for each in (place, *beside)]
