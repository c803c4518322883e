"""The exact markers of any file, and a person's edits. The store keeps both by recording."""

from contextlib import suppress
from dataclasses import dataclass, replace

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.reader import PATIENCE, Cancel
from qbd_desktop.features.structure.source import Source
from qbd_desktop.hearing.shape import SURE, Edits, Shape
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import shapes
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import recording_for
from qbd_desktop.runtime.children import ChildOnly, SharedChild

NAMES = {
    "start": "Sound starts",
    "voice": "Singing starts",
    "fade": "Fade begins",
    "end": "Sound ends",
}
_FIND = ChildOnly("qbd_desktop.features.scan.markers:exact_shape")


@dataclass(frozen=True)
class Markers:
    fingerprint: str
    found: Shape
    edits: Edits

    @property
    def times(self) -> dict[str, float | None]:
        """Seconds from the start of the track, and None for one that it does not have."""
        return self.found.edited(self.edits).markers

    @property
    def placed(self) -> dict[str, float]:
        return {name: time for name, time in self.times.items() if time is not None}

    @property
    def doubtful(self) -> list[str]:
        """A ringing chord or an echo can pass for a fade."""
        is_sure = self.found.edited(self.edits).fade_chance >= SURE
        return ["fade"] if "fade" in self.placed and not is_sure else []

    def label(self, name: str, labels: dict[str, str] = NAMES) -> str:
        return f"{labels[name]}?" if name in self.doubtful else labels[name]

    def moved(self, name: str, time: float, duration: float) -> "Markers":
        """It stops at the others, so that the singing and the fade stay within the sound."""
        others = {other: at for other, at in self.placed.items() if other != name}
        earliest, latest = others.get("start", 0.0), others.get("end", duration)
        if name == "start":
            latest = min(others.values(), default=duration)
        elif name == "end":
            earliest = max(others.values(), default=0.0)
        return self._with(name, round(min(max(time, earliest), latest), 2))

    def without(self, name: str) -> "Markers":
        return self._with(name, None)

    def reset(self) -> "Markers":
        return replace(self, edits={})

    def _with(self, name: str, time: float | None) -> "Markers":
        return replace(self, edits={**self.edits, name: time})


def markers_of(
    listener: SharedChild, library: Library, source: Source, fingerprint: str, cancel: Cancel = None
) -> Markers:
    """About a second's work the first time. From then on, filters and exports use them too."""
    with library.store.reading() as db:
        query = "SELECT id FROM recordings WHERE fingerprint = ?"
        (recording_id,) = db.execute(query, (fingerprint,)).fetchone() or (0,)
        shape, edits = shapes.exact_shape(db, recording_id), shapes.edits_of(db, recording_id)
    if shape is None:
        shape = _found(listener, library, source, cancel)
        if shape.is_exact:
            # A full disk should not withhold the answer.
            with suppress(QbdError), library.store.writing() as db:
                shapes.save_shape(db, recording_for(db, fingerprint), shape)
    return Markers(fingerprint, shape, edits)


def keep_markers(store: Store, markers: Markers) -> None:
    with store.writing() as db:
        shapes.save_edits(db, recording_for(db, markers.fingerprint), markers.edits)


def _found(listener: SharedChild, library: Library, source: Source, cancel: Cancel) -> Shape:
    track = source.path, source.start, source.end, library.models
    try:
        with listener.turn(cancel) as child:
            shape: Shape = child.call(_FIND, *track, cancel=cancel, timeout=PATIENCE)
    except QbdError:  # it is silent, or too short to hear
        return Shape()
    return shape
