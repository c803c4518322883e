"""Planning a journey: its stops and length, its curve, and its tracks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from qbd_desktop.features.playlists.journeys import Journey, Wish, plan_journey, swap_track
from qbd_desktop.formatting import count, total_time
from qbd_desktop.meaning.query.journeys import MOST_MINUTES, JourneyRequest
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.playlists.curve import JourneyCurve
from qbd_desktop.ui.playlists.manager import PlaylistManager
from qbd_desktop.ui.playlists.stops import StopBoxes
from qbd_desktop.ui.playlists.table import SequenceTable
from qbd_desktop.ui.playlists.view import button
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel

_ABOUT = (
    "Describe where the music should start and end, and QBD picks tracks that travel between.\n"
    "A stop can also be a track: choose Track ▸ Use as a Journey's Stop."
)


class JourneyView(QWidget):
    planned = Signal(object)  # track ids

    def __init__(self, context: Context, manager: PlaylistManager) -> None:
        super().__init__()
        self._workspace, self._manager = context.workspace, manager
        self.journey: Journey | None = None
        self.stops, self.curve, self.message = (
            StopBoxes(context.workspace),
            JourneyCurve(),
            Label(wrap=True),
        )
        self.minutes = QSpinBox(minimum=1, maximum=MOST_MINUTES, value=45, suffix=" minutes")
        self.minutes.setAccessibleName("Length")
        self.within = QLineEdit(placeholderText="any music")
        self.within.setAccessibleName("Only this music")
        self.within.setToolTip("A search that every track must pass, such as: no vocals")
        self.mix = QCheckBox("Match tempos and keys")
        self.go = button("Plan", "mdi6.chart-bell-curve-cumulative", self.plan)
        self.table = table = SequenceTable(context, "Journey")
        table.empty_text = _ABOUT
        self.pin = table.add_command("P&in or Unpin", self._pin, "mdi6.pin", "P")
        self.swap = table.add_command("S&wap for Another", self._swap, "mdi6.swap-horizontal", "S")
        self.pin_button = button("Pin", "mdi6.pin", self._pin)
        self.pin_button.setToolTip("Keep this track at about this place when you plan again")
        self.swap_button = button("Swap", "mdi6.swap-horizontal", self._swap)
        self.swap_button.setToolTip("Put another fitting track in its place")
        self.save = button("Save as Playlist…", "mdi6.playlist-plus", self._save)
        self.summary, self._commands = MutedLabel(), QWidget()
        self._lay_out()
        self.stops.entered.connect(self.plan)
        self.within.returnPressed.connect(self.plan)
        self.curve.picked.connect(lambda position: table.pick([position]))
        table.picked.connect(self._follow_selection)
        self._say("")
        self._follow_selection()

    def _lay_out(self) -> None:
        settings = QHBoxLayout()
        for widget in (Label("For"), self.minutes, Label("of"), self.within, self.mix, self.go):
            settings.addWidget(widget, int(widget is self.within))
        form = QVBoxLayout()
        form.setContentsMargins(12, 8, 10, 0)
        form.addWidget(self.stops)
        form.addLayout(settings)
        form.addWidget(self.message)
        commands = QHBoxLayout(self._commands)
        commands.setContentsMargins(12, 0, 10, 0)
        commands.addWidget(self.summary, 1)
        play = button("Play", "mdi6.play", self.table.play)
        for each in (self.pin_button, self.swap_button, play, self.save):
            commands.addWidget(each)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(form)
        column.addWidget(self.curve, 1)
        column.addWidget(self._commands)
        column.addWidget(self.table, 3)
        self.setFocusProxy(self.table)

    def take_request(self, request: JourneyRequest) -> None:
        self.stops.set_stops(request.stops)
        self.minutes.setValue(round(request.minutes))
        self.within.setText(request.within)
        self.plan(afresh=True)

    def add_stops(self, track_ids: Sequence[int]) -> None:
        self.stops.add_tracks(track_ids)
        if empty := [box for box in self.stops.boxes if not box.text()]:
            empty[0].setFocus()
        else:
            self.plan()

    def plan(self, afresh: bool = False) -> None:
        """Pins hold through any change. Swapped tracks stay out while the stops are the same."""
        stops = tuple(self.stops.stops())
        wish = Wish(stops, self.minutes.value(), self.mix.isChecked(), self.within.text())
        if self.journey and not afresh:
            before = self.journey.wish
            refused = before.refused if before.stops == stops else frozenset()
            wish = replace(wish, pins=before.pins, refused=refused)
        library, catalog = self._workspace.library, self._workspace.catalog
        self._work(lambda: plan_journey(library, catalog, wish), 0)

    def _swap(self) -> None:
        library, catalog = self._workspace.library, self._workspace.catalog
        if (journey := self.journey) and (positions := self.table.positions()):
            self._work(lambda: swap_track(library, catalog, journey, positions[0]), positions[0])

    def _pin(self) -> None:
        if (journey := self.journey) and (positions := self.table.positions()):
            last = max(len(journey.track_ids) - 1, 1)
            chosen = {int(journey.track_ids[position]): position / last for position in positions}
            pins = {**journey.wish.pins, **chosen}
            if chosen.keys() <= journey.wish.pins.keys():
                pins = {track_id: pins[track_id] for track_id in pins.keys() - chosen.keys()}
            self.journey = replace(journey, wish=replace(journey.wish, pins=pins))
            self._follow_selection()

    def _save(self) -> None:
        if self.journey:
            self._manager.new(self.journey.track_ids, self.journey.name)

    def _work(self, work: Callable[[], Journey], position: int) -> None:
        def show(journey: Journey) -> None:
            self.journey = journey
            self._say(" ".join(journey.notices))
            self.planned.emit(journey.track_ids)
            self.table.show_tracks(journey.track_ids)
            self.table.pick([position])

        self.summary.setText("Planning…")
        self._workspace.tasks.run(lambda _: work(), show, failed=self._say, key="journey")

    def _say(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))
        for part in (self.curve, self._commands):
            part.setVisible(self.journey is not None)
        if journey := self.journey:
            length = total_time(float(journey.durations.sum()))
            self.summary.setText(f"{count(len(journey.track_ids), 'track')}, {length}")

    def _follow_selection(self) -> None:
        positions, sequence = self.table.positions(), self.table.sequence
        wish = self.journey.wish if self.journey else Wish((), 0)
        sequence.pinned = {*wish.pins, *(stop for stop in wish.stops if isinstance(stop, int))}
        chosen = set(sequence.track_ids[positions].tolist()).difference(wish.stops)
        self.pin_button.setText("Unpin" if chosen and chosen <= wish.pins.keys() else "Pin")
        for control in (self.pin, self.pin_button):
            control.setEnabled(bool(chosen))
        for control in (self.swap, self.swap_button):
            control.setEnabled(bool(chosen) and len(positions) == 1)
        self.curve.show_journey(self.journey, set(positions))
        self.table.viewport().update()
