"""Planning a journey: its stops and length, its curve, and its tracks."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from qbd_desktop.features.playlists.journeys import (
    Journey,
    JourneySpec,
    journey_as_text,
    journey_from_text,
    plan_journey,
    swap_track,
    toggle_pins,
)
from qbd_desktop.formatting import count, total_time
from qbd_desktop.meaning.query.journeys import MOST_MINUTES, JourneyRequest
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.playlists.curve import JourneyCurve
from qbd_desktop.ui.playlists.manager import PlaylistManager
from qbd_desktop.ui.playlists.stops import StopBoxes
from qbd_desktop.ui.playlists.table import SequenceTable
from qbd_desktop.ui.widgets.buttons import add_command, push_button
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, holder, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel

_ABOUT = (
    "Describe where the music should start and end, and QBD picks tracks that travel between.\n"
    "A stop can also be a track: choose Track ▸ Add to Playlist ▸ Journey."
)


class JourneyView(QWidget):
    planned = Signal(object)  # track ids

    def __init__(self, context: Context, manager: PlaylistManager) -> None:
        super().__init__()
        self._workspace, self._manager = context.workspace, manager
        self.journey: Journey | None = None
        self.stops, self.curve = StopBoxes(context.workspace), JourneyCurve()
        self.message = Label(wrap=True)
        self.minutes = QSpinBox(minimum=1, maximum=MOST_MINUTES, value=45, suffix=" minutes")
        self.minutes.setAccessibleName("Length")
        self.within = QLineEdit(placeholderText="any music")
        self.within.setAccessibleName("Only this music")
        self.within.setToolTip("A search that every track must pass, such as: no vocals")
        self.mix = QCheckBox("Match tempos and keys")
        self.go = push_button("Plan", self.plan, "mdi6.chart-bell-curve-cumulative")
        self.table = table = SequenceTable(context, "Journey")
        table.empty_text = _ABOUT
        self.pin = add_command(table, "P&in or Unpin", self._pin, "P")
        self.swap = add_command(table, "S&wap for Another", self._swap, "S")
        table.own_entries = [self.pin, self.swap]
        self.pin_button = push_button("Pin", self._pin, "mdi6.pin")
        self.pin_button.setToolTip("Keep this track at about this place when you plan again")
        self.swap_button = push_button("Swap", self._swap, "mdi6.swap-horizontal")
        self.swap_button.setToolTip("Put another fitting track in its place")
        self.save = push_button("Save as Playlist…", self._save, "mdi6.playlist-plus")
        self.summary = MutedLabel()
        self._lay_out()
        self.stops.entered.connect(self.plan)
        self.within.returnPressed.connect(self.plan)
        self.curve.picked.connect(lambda position: table.pick([position]))
        table.picked.connect(self._follow_selection)
        self._say("")
        self._follow_selection()
        if kept := journey_from_text(str(context.workspace.settings.value("journey", ""))):
            self._restore(kept)

    def _restore(self, journey: Journey) -> None:
        self.stops.set_stops(journey.spec.stops)
        self.minutes.setValue(round(journey.spec.minutes))
        self.mix.setChecked(journey.spec.mix)
        self.within.setText(journey.spec.within)
        self.journey = journey
        # Once whoever made this view has connected to it.
        QTimer.singleShot(0, self, lambda: self._show(self.journey or journey, 0))

    def _lay_out(self) -> None:
        limits = hbox(Label("For"), self.minutes, Label("of"), (self.within, 1), self.mix, self.go)
        form = vbox(
            self.stops,
            limits,
            self.message,
            margins=(theme.SPACE_L, theme.SPACE_M, theme.SPACE_L, 0),
        )
        play = push_button("Play", self.table.play, "mdi6.play")
        buttons = self.pin_button, self.swap_button, play, self.save
        self._commands = holder(
            hbox((self.summary, 1), *buttons, margins=(theme.SPACE_L, 0, theme.SPACE_L, 0))
        )
        parts = form, (self.curve, 1), self._commands, (self.table, 3)
        self.setLayout(vbox(*parts, margins=NO_MARGINS))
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
        stops = tuple(self.stops.stops())
        spec = JourneySpec(stops, self.minutes.value(), self.mix.isChecked(), self.within.text())
        if self.journey and not afresh:
            spec = spec.after(self.journey.spec)
        library, catalog = self._workspace.library, self._workspace.catalog
        self._work(lambda: plan_journey(library, catalog, spec), 0)

    def _swap(self) -> None:
        library, catalog = self._workspace.library, self._workspace.catalog
        if (journey := self.journey) and (positions := self.table.positions()):
            self._work(lambda: swap_track(library, catalog, journey, positions[0]), positions[0])

    def _pin(self) -> None:
        if (journey := self.journey) and (positions := self.table.positions()):
            self._keep(toggle_pins(journey, positions))
            self._follow_selection()

    def _save(self) -> None:
        if self.journey:
            self._manager.new(self.journey.track_ids, self.journey.name)

    def _work(self, work: Callable[[], Journey], position: int) -> None:
        show = partial(self._show, position=position)
        self.summary.setText("Planning…")
        self._workspace.tasks.run(lambda _: work(), show, failed=self._say, key="journey")

    def _keep(self, journey: Journey) -> None:
        self.journey = journey
        self._workspace.settings.setValue("journey", journey_as_text(journey))

    def _show(self, journey: Journey, position: int) -> None:
        self._keep(journey)
        self._say(" ".join(journey.notices))
        self.planned.emit(journey.track_ids)
        self.table.show_tracks(journey.track_ids)
        self.table.pick([position])

    def _say(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self._commands.setVisible(self.journey is not None)
        self.curve.setVisible(self.journey is not None and len(self.journey.spec.stops) > 1)
        if journey := self.journey:
            length = total_time(float(journey.durations.sum()))
            self.summary.setText(f"{count(len(journey.track_ids), 'track')}, {length}")

    def _follow_selection(self) -> None:
        positions, sequence = self.table.positions(), self.table.sequence
        spec = self.journey.spec if self.journey else JourneySpec((), 0)
        sequence.pinned = {*spec.pins, *(stop for stop in spec.stops if isinstance(stop, int))}
        chosen = set(sequence.track_ids[positions].tolist()).difference(spec.stops)
        self.pin_button.setText("Unpin" if chosen and chosen <= spec.pins.keys() else "Pin")
        for control in (self.pin, self.pin_button):
            control.setEnabled(bool(chosen))
        for control in (self.swap, self.swap_button):
            control.setEnabled(bool(chosen) and len(positions) == 1)
        self.curve.show_journey(self.journey, set(positions))
        self.table.viewport().update()
