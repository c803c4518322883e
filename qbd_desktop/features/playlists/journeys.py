"""Journeys: tracks that travel from one stop to the next, or stay at one, for a given time."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore.never_in_mixes import never_in_mixes
from qbd_desktop.features.playlists.course import Course, Stop, stop_row
from qbd_desktop.features.playlists.routing import TOLERANCE, Router
from qbd_desktop.features.playlists.steps import Steps
from qbd_desktop.features.search.ranking import search
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.copies import copies_of, without_duplicates
from qbd_desktop.library.catalog.groups import groups_of
from qbd_desktop.library.catalog.row_figures import row_music_chance
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.journeys import MOST_MINUTES, MOST_STOPS
from qbd_desktop.meaning.traits import Floats

MOST_TRACKS = 1000
_POINTS_ON_A_LEG, _NEAR_A_POINT = 12, 400
_EACH_MORE_OF_AN_ARTIST = 0.05
_SHORTEST_SHARE = 0.25  # of the usual track: anything shorter is a jingle or an interlude
_LONGEST_EFFECT = 20
_CLOSE_ENOUGH = 30  # when the music runs out, one track in so many is not worth another try


@dataclass(frozen=True)
class JourneySpec:
    stops: tuple[Stop, ...]
    minutes: float
    mix: bool = False  # keep tempos and keys compatible
    within: str = ""  # a search that every track must be found by
    pins: Mapping[int, float] = field(default_factory=dict)  # track ids, each with its point
    refused: frozenset[int] = frozenset()  # track ids

    def after(self, before: "JourneySpec") -> "JourneySpec":
        """Pins hold through any change. Swapped tracks stay out while the stops are the same."""
        refused = before.refused if before.stops == self.stops else frozenset()
        return replace(self, pins=before.pins, refused=refused)


@dataclass(frozen=True, eq=False)
class Journey:
    spec: JourneySpec
    name: str
    stop_names: list[str]
    track_ids: NDArray[np.int64]
    durations: Floats
    progress: list[float]  # where each track stands: 0 at the first stop, and 1 at the last
    notices: list[str]


def journey_as_text(journey: Journey) -> str:
    spec = asdict(journey.spec) | {"pins": [*journey.spec.pins.items()]}
    return json.dumps(
        vars(journey) | {"spec": spec}, default=lambda many: np.array([*many]).tolist()
    )


def journey_from_text(text: str) -> Journey | None:
    try:
        kept = json.loads(text)
        spec = kept["spec"]
        spec |= {"stops": tuple(spec["stops"]), "pins": dict(spec["pins"])}
        kept["spec"] = JourneySpec(**spec | {"refused": frozenset(spec["refused"])})
        return Journey(**kept | {name: np.array(kept[name]) for name in ("track_ids", "durations")})
    except (ValueError, TypeError, KeyError):
        return None


def plan_journey(library: Library, catalog: Catalog, spec: JourneySpec) -> Journey:
    planner = _Planner(library, catalog, spec)
    return planner.journey(planner.best_route())


def toggle_pins(journey: Journey, slots: list[int]) -> Journey:
    """Pins these tracks where they are, or unpins them if all are pinned."""
    last, before = max(len(journey.track_ids) - 1, 1), journey.spec.pins
    chosen = {int(journey.track_ids[slot]): slot / last for slot in slots}
    pins = {**before, **chosen}
    if chosen.keys() <= before.keys():
        pins = {track_id: pins[track_id] for track_id in pins.keys() - chosen.keys()}
    return replace(journey, spec=replace(journey.spec, pins=pins))


def swap_track(library: Library, catalog: Catalog, journey: Journey, slot: int) -> Journey:
    """The same journey with another track in one slot. The one that leaves never comes back."""
    leaving, spec = int(journey.track_ids[slot]), journey.spec
    if leaving in spec.stops:
        raise QbdError("That track is one of the stops. Change the stop instead.")
    pins = {track_id: point for track_id, point in spec.pins.items() if track_id != leaving}
    spec = replace(spec, pins=pins, refused=spec.refused | {leaving})
    rows = [stop_row(catalog, track_id) for track_id in journey.track_ids.tolist()]
    planner = _Planner(library, catalog, spec, rows)
    router = planner.router
    route = router.swapped(
        np.searchsorted(router.rows, rows), slot, planner.is_refused[router.rows]
    )
    if route is None:
        raise QbdError("The library has no other track that fits there.")
    return planner.journey(route)


class _Planner:
    def __init__(
        self, library: Library, catalog: Catalog, spec: JourneySpec, kept: list[int] | None = None
    ) -> None:
        _check(spec)
        self._catalog, self._spec, seconds = catalog, spec, spec.minutes * 60
        pins = _pins(catalog, spec)
        needed = np.array([*pins, *(kept or ())], np.intp)
        self.is_refused = copies_of(library.store, catalog).of(catalog.rows_of(list(spec.refused)))
        self._usable = usable = _usable(library, catalog, spec.within, needed)
        durations = catalog.durations[usable]
        slots = int(min(seconds / max(float(np.median(durations)), 1), len(usable)))
        self._course = course = Course(library, catalog, spec.stops, usable, slots)

        is_needed = np.isin(usable, needed)
        is_open = course.fitting() & ~self.is_refused[usable]
        if is_open.any():
            is_open &= durations >= _SHORTEST_SHARE * np.median(durations[is_open])
        artists = groups_of(catalog, "artist").numbers[usable]
        artists = np.where(artists < 0, -1 - np.arange(len(usable)), artists)
        near = _near_the_course(course, is_open, artists, len(spec.stops), slots)
        pool = np.union1d(near, np.flatnonzero(is_needed))
        if not len(pool):
            raise QbdError("The library has no other music that fits this journey.")
        rows = usable[pool]
        self.router = Router(
            rows,
            durations[pool],
            np.unique(artists[pool], return_inverse=True)[1],
            lambda point: course.costs(point, pool),
            Steps(library.store, catalog),
            spec.mix,
            seconds,
            {int(np.searchsorted(rows, row)): point for row, point in pins.items()},
        )

    def best_route(self) -> Rows:
        """Tries numbers of tracks until one gives the length, or no other is left to try."""
        router, found = self.router, list[Rows]()
        most = min(len(router.rows), MOST_TRACKS)
        fewest = max(min(len(self._spec.stops), most), len(router.pins))
        least, most, has_run_out = fewest, max(most, fewest), False
        slots = round(router.seconds / max(float(np.median(router.durations)), 1))
        while most - least >= (slots // _CLOSE_ENOUGH if found and has_run_out else 0):
            slots = min(max(slots, least), most)
            if (route := router.route(slots)) is None:
                most, slots, has_run_out = slots - 1, (least + slots) // 2, True
                continue
            found.append(route)
            if abs(error := self._error(route)) <= TOLERANCE:
                break
            least, most = (slots + 1, most) if error < 0 else (least, slots - 1)
            slots = (least + most) // 2 if has_run_out else round(slots / max(1 + error, 0.01))
        if not found:
            raise QbdError("No tracks for these stops have tempos and keys that go together.")
        return min(found, key=lambda route: abs(self._error(route)))

    def journey(self, route: Rows) -> Journey:
        catalog, rows = self._catalog, self.router.rows[route]
        names = [
            stop if isinstance(stop, str) else catalog.tracks[stop_row(catalog, stop)].telling_title
            for stop in self._spec.stops
        ]
        name = " to ".join(names)
        points = zip(np.linspace(0, 1, len(rows)), np.searchsorted(self._usable, rows), strict=True)
        return Journey(
            self._spec,
            name[:1].upper() + name[1:],
            names,
            catalog.ids[rows],
            catalog.durations[rows],
            [float(self._course.progress(point, index)) for point, index in points],
            [*self._notices(route), *self._course.notices],
        )

    def _error(self, route: Rows) -> float:
        return float(self.router.durations[route].sum() / self.router.seconds - 1)

    def _notices(self, route: Rows) -> list[str]:
        router, notices = self.router, []
        if abs(error := self._error(route)) > TOLERANCE:
            if len(route) == MOST_TRACKS:
                why = f"A journey can have up to {MOST_TRACKS:,} tracks"
            elif error > 0 or router.seconds * -error < router.durations.min():
                why = "No fitting tracks add up to that length"
            else:
                why = "The library has too little music that fits"
                if router.mix:
                    why += " and mixes"
            lasts = clock(router.seconds * (1 + error))
            notices.append(f"{why}, so this one lasts {lasts} instead of {clock(router.seconds)}.")
        rows = router.rows[route]
        if router.mix and (clashes := router.steps.clashes_along(rows)):
            notices.append(f"Tempo or key clashes at {count(clashes, 'step')} between your tracks.")
        if router.mix and (doubt := router.steps.doubt_about(rows)):
            notices.append(doubt)
        return notices


def _check(spec: JourneySpec) -> None:
    if not 1 <= len(spec.stops) <= MOST_STOPS:
        raise QbdError(f"A journey needs from 1 to {MOST_STOPS} stops: descriptions or tracks.")
    if any(isinstance(stop, str) and not stop.strip() for stop in spec.stops):
        raise QbdError("A stop is empty. Describe how the music should sound there.")
    if not 0 < spec.minutes <= MOST_MINUTES:
        raise QbdError(f"A journey lasts more than 0 and up to {MOST_MINUTES:,} minutes.")


def _pins(catalog: Catalog, spec: JourneySpec) -> dict[int, float]:
    """By row. A track that is a stop twice is played at the first."""
    points = np.linspace(0, 1, len(spec.stops)).tolist()
    stops = [pair for pair in zip(spec.stops, points, strict=True) if isinstance(pair[0], int)]
    by_recording: dict[int, tuple[int, float]] = {}
    for track_id, point in (*stops, *spec.pins.items()):
        row = stop_row(catalog, int(track_id))
        by_recording.setdefault(int(catalog.recording_ids[row]), (row, point))
    return dict(by_recording.values())


def _usable(library: Library, catalog: Catalog, within: str, needed: Rows) -> Rows:
    """The `needed` rows, and one for each other recording of music that can be played."""
    is_usable = catalog.heard & ~catalog.offline
    if not is_usable.any():
        raise QbdError("A journey needs music that QBD has heard, on a drive that is connected.")
    if (music := is_usable & (row_music_chance(catalog) > 0)).sum() > 1:
        is_usable = music
    # By playing time, since sound effects may well outnumber the music.
    lengths = np.sort(catalog.durations[is_usable])
    usual = lengths[np.searchsorted(np.cumsum(lengths, dtype=float), lengths.sum() / 2)]
    is_usable &= catalog.durations >= min(_SHORTEST_SHARE * usual, _LONGEST_EFFECT)
    avoided = never_in_mixes(library, catalog)
    if within.strip():
        is_usable &= catalog.mask_of(search(library, catalog, within, avoided=avoided).good_rows)
        if not is_usable.any():
            raise QbdError(f"No music was found for “{within}”.")
    elif not (is_usable := is_usable & ~avoided).any():
        raise QbdError("“Never in mixes” leaves out all the music that could be used.")
    is_usable &= ~copies_of(library.store, catalog).of(needed)
    rows, _ = without_duplicates(library.store, catalog, np.flatnonzero(is_usable))
    return np.union1d(needed, rows)


def _near_the_course(
    course: Course, is_open: NDArray[np.bool_], artists: Rows, stops: int, slots: int
) -> Rows:
    """The best few hundred at each of some points, and not too many by one artist."""
    among, most = np.flatnonzero(is_open), _NEAR_A_POINT + min(slots, MOST_TRACKS)
    if len(among) <= 4 * most:
        return among
    chosen = []
    for point in np.linspace(0, 1, min(_POINTS_ON_A_LEG * (stops - 1), 36) + 1):
        costs = np.where(is_open, course.costs(point), np.inf)
        best = np.argpartition(costs, 4 * most)[: 4 * most]
        best = best[np.lexsort((costs[best], artists[best]))]
        ahead = np.arange(len(best)) - np.searchsorted(artists[best], artists[best])
        chosen.append(best[np.argsort(costs[best] + _EACH_MORE_OF_AN_ARTIST * ahead)[:most]])
    return np.unique(chosen)
