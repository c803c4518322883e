"""Delivering tracks to a folder: numbered, whole or as excerpts, with a cue sheet and an M3U8."""

import os
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import ArrayLike

from qbd_desktop.disk import Kind, local, saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.cue_sheet import Cue, write_cue_sheet
from qbd_desktop.features.playlists.m3u import plain_name, write_playlist
from qbd_desktop.features.structure.clips import FORMATS, Cut, save_clip
from qbd_desktop.features.structure.reader import Cancel, Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.file_names import file_stem
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.pools import check
from qbd_desktop.runtime.progress import Progress, Report, unwatched
from qbd_desktop.structure.similarity import Span

if TYPE_CHECKING:
    from qbd_desktop.features.search.results import Results


@dataclass(frozen=True)
class Delivery:
    folder: Path
    name: str = ""  # of the cue sheet and the M3U8; without one, there is only the audio
    kind: str = ""  # one of FORMATS; none: as they are
    cut: Cut | None = None  # none: whole tracks
    # A passage that fits this search, or else the briefs, comes before a `best` cut.
    fitting: "Results | None" = None
    briefs: Sequence[str] = ()


class Delivered(NamedTuple):
    folder: Path
    files: list[tuple[Track, Cue]]
    complaints: list[str]

    def summary(self) -> str:
        return f"{count(len(self.files), 'track')} saved in {displayable(str(self.folder))}."


def deliver(
    library: Library,
    track_ids: ArrayLike,
    delivery: Delivery,
    report: Report = unwatched,
    cancel: Cancel = None,
) -> Delivered:
    """Saves nothing if a name is taken. A track that fails leaves its number free."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    if not (tracks := catalog.tracks.take(rows)):
        raise QbdError("There are no tracks to deliver.")
    searches = _searches(library, catalog, delivery)
    paths, done = _free_paths(tracks, delivery), Delivered(delivery.folder, [], [])
    try:
        with closing(Reader()) as reader:
            for number, (track, path) in enumerate(zip(tracks, paths, strict=True), 1):
                check(cancel)
                report(Progress("Saving", number - 1, len(tracks)))
                try:
                    cut = _fitted(library, track, delivery, searches)
                    excerpt = _save(library, reader, track, cut, path, cancel)
                except QbdError as error:
                    complaint = f"Number {number}, “{track.title}”, was not saved. {error}"
                    done.complaints.append(complaint)
                else:
                    done.files.append((track, Cue(number, int(rows[number - 1]), path, excerpt)))
    finally:  # what a stop leaves is described too
        if delivery.name and done.files:
            _write_lists(library, catalog, delivery, done)
    return done


def _list_paths(delivery: Delivery) -> list[Path]:
    stem = file_stem(delivery.name)
    return [delivery.folder / f"{stem}.{kind}" for kind in ("csv", "m3u8") if delivery.name]


def _free_paths(tracks: list[Track], delivery: Delivery) -> list[Path]:
    """Makes the folder."""
    folder, digits = delivery.folder, max(2, len(str(len(tracks))))
    names = (_file_name(track, delivery) for track in tracks)
    paths = [folder / f"{number:0{digits}} {name}" for number, name in enumerate(names, 1)]
    if taken := next(filter(os.path.lexists, paths + _list_paths(delivery)), None):
        raise QbdError(f"{taken} already exists, so nothing was saved. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QbdError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return paths


def _file_name(track: Track, delivery: Delivery) -> str:
    stem = file_stem(" - ".join(filter(None, (track.artist, track.title))))
    kind = delivery.kind or Path(track.path).suffix[1:]
    if not delivery.kind and (track.is_span or (delivery.cut and kind.lower() not in FORMATS)):
        kind = "flac"
    return f"{plain_name(stem) if delivery.name else stem}.{kind}"


def _save(
    library: Library, reader: Reader, track: Track, cut: Cut | None, path: Path, cancel: Cancel
) -> Span | None:
    """Returns the times of an excerpt."""
    if not os.access(track.path, os.R_OK):
        raise QbdError(track.reason or f"{track.path} is missing or cannot be read.")
    source = Source.of_track(track)
    if cut:
        return save_clip(library, reader, source, cut, path, cancel)
    if track.is_span or path.suffix.lower() != Path(track.path).suffix.lower():
        save_clip(library, reader, source, Cut(), path, cancel)
    else:
        with saving(path, Kind.MUSIC) as draft:
            shutil.copyfile(local(track.path), draft)
    return None


def _searches(library: Library, catalog: Catalog, delivery: Delivery) -> list["Results"]:
    if not (delivery.cut and delivery.briefs):
        return []
    from qbd_desktop.features.search.ranking import search  # it is slow to load

    return [search(library, catalog, brief, everything=True) for brief in delivery.briefs]


def _fitted(
    library: Library, track: Track, delivery: Delivery, searches: list["Results"]
) -> Cut | None:
    """It starts where playing the track would, in the delivery's own search if that found it, or
    else in the one that it fits best. It starts earlier if it would end too soon."""
    found = [
        ((each is delivery.fitting, each.scores[each.rows == row].item()), each, [row])
        for each in filter(None, (delivery.fitting, *searches))
        for row in each.catalog.rows_of([track.id]).tolist()
        if each.ranked and row in each.good_rows
    ]
    if not ((cut := delivery.cut) and cut.best and track.duration and found):
        return cut
    _, results, rows = max(found, key=lambda fit: fit[0])
    if not ((start := results.best_passage(library, rows[0])) or results.passages(rows)):
        return cut
    start = max(0.0, min(start, track.duration - cut.best))
    return replace(cut, start=start, end=start + cut.best, best=None)


def _write_lists(library: Library, catalog: Catalog, delivery: Delivery, done: Delivered) -> None:
    sheet, playlist = _list_paths(delivery)
    write_cue_sheet(sheet, library.store, catalog, [cue for _, cue in done.files])
    write_playlist(playlist, (_as_delivered(*each) for each in done.files), relative=True)


def _as_delivered(track: Track, cue: Cue) -> Track:
    length = cue.excerpt[1] - cue.excerpt[0] if cue.excerpt else track.duration
    return track._replace(path=os.path.abspath(str(cue.file)), start=0, end=None, duration=length)
