"""`qbd playlist`, and what `journey` shares with it."""

import argparse
import os
from pathlib import Path

from qbd_desktop.cli.clips import seconds
from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    rows_found,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists import editing
from qbd_desktop.features.playlists.delivery import Delivery, deliver
from qbd_desktop.features.playlists.exporting import export_list
from qbd_desktop.features.playlists.ordering import mixes_after, mixing_note
from qbd_desktop.features.structure.clips import FORMATS, Cut
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import playlists

_EDITS = ("add", "query", "remove", "move", "smooth", "rename")
_POSITION = between(1, playlists.MOST_ENTRIES)
_MIXES = 20


def register(commands: Commands) -> None:
    playlist = commands.add("playlist", _playlist)
    add = playlist.add_argument
    add("name", nargs="?", metavar="NAME", help="list this one's tracks, after any change")
    summary = "add files or folders; a new name makes it"
    add("--add", nargs="+", action="extend", type=Path, metavar="FILE", help=summary)
    add("--query", metavar="WORDS", help="add what this search finds")
    add("--limit", type=_POSITION, metavar="N", help="at most N tracks, with --query or --after")
    add("--at", type=_POSITION, metavar="N", help="add as number N, and not at the end")
    add("--remove", nargs="+", type=_POSITION, metavar="N", help="remove these numbers")
    add("--move", nargs=2, type=_POSITION, metavar=("FROM", "TO"), help="renumber a track")
    add("--smooth", action="store_true", help="put it in its smoothest order")
    add("--rename", metavar="NAME", help="give it another name")
    add("--delete", action="store_true", help="delete it")
    add("--undo", action="store_true", help="take back the latest change to any playlist")
    add("--redo", action="store_true", help="make that change again")
    add("--after", type=Path, metavar="FILE", help="list what mixes well after this track")
    add_shared_options(playlist)


def add_shared_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--mix", action="store_true", help="keep neighbours' tempos and keys compatible")
    add("--start", type=float, metavar="S", help="of a CUE image, the track at S seconds")
    add("--export", type=Path, metavar="FILE", help="a new .m3u8, Rekordbox .xml or .csv sheet")
    add("--relative", action="store_true", help="with paths relative to the M3U8")
    add = command.add_argument_group("delivery").add_argument
    add("--deliver", type=Path, metavar="DIR", help="numbered files, with a cue sheet and an M3U8")
    add("--copy", type=Path, metavar="DIR", help="the same, with only the audio")
    add("--format", choices=FORMATS, help="(default: as they are)")
    add("--excerpt", type=seconds, metavar="S", help="this much of each track")
    add(
        "--fitting",
        metavar="WORDS",
        help="where it fits this search (default: its own)",
    )
    add("--fade", type=seconds, metavar="S", help="fade excerpts in and out over this long")


def _playlist(options: Options) -> int:
    _check_playlist_options(options)
    library = open_library(options)
    if options.after:
        return _mixes_after(options, library)
    if options.undo or options.redo:
        action = playlists.undo_playlist_edit(library.store, options.redo)
        tell(f"{'Redid' if options.redo else 'Undid'} {action}.")
    if options.name is None:
        _list(options, library)
        return 0
    if options.delete:
        playlists.delete_playlist(library.store, options.name)
        tell("Deleted. `qbd playlist --undo` brings it back.")
        return 0
    catalog = library.catalog()
    if options.add or options.query is not None:
        rows = [row for path in options.add or () for row in rows_in(options, catalog, path)]
        if options.query is not None:
            found = rows_found(library, catalog, options.query, strict=True)
            rows += found[: options.limit].tolist()
        if not rows:
            raise QbdError("The search found nothing to add.")
        before = options.at and options.at - 1
        editing.add_tracks(library, options.name, catalog.ids[rows], before, options.query or "")
    playlist = editing.open_playlist(library, options.name)
    if options.remove:
        playlist = editing.remove_tracks(library, playlist, [n - 1 for n in options.remove])
    if options.move:
        playlist = editing.move_tracks(
            library, playlist, [options.move[0] - 1], options.move[1] - 1
        )
    if options.smooth:
        playlist = editing.smooth_playlist(library, playlist, options.mix)
    if options.rename is not None:
        playlist = editing.rename_playlist(library, playlist.id, options.rename)
    remarks = editing.remarks_on(playlist)
    listed = catalog.rows_of(playlist.track_ids)
    return hand_on(
        options, library, catalog, playlist.name, listed, remarks, briefs=playlist.briefs
    )


def _check_playlist_options(options: Options) -> None:
    def given(*names: str) -> list[str]:
        return [name for name in names if getattr(options, name) not in (None, False)]

    if options.name is None and not options.after:
        if asked := given(*_EDITS, "delete", "export", "copy", "deliver"):
            raise QbdError(f"Name the playlist first: qbd playlist NAME --{asked[0]}")
    elif options.after and options.name is not None:
        raise QbdError("--after is about a track, so it takes no playlist's name.")
    if (alone := given("delete", "undo", "redo", "after")) and (
        others := alone[1:] + given(*_EDITS)
    ):
        raise QbdError(f"--{alone[0]} cannot go with --{others[0]}.")
    if options.mix and not (options.smooth or options.after):
        raise QbdError("--mix needs --smooth.")
    check_export(options)


def check_export(options: Options) -> None:
    if options.export and os.path.lexists(options.export):
        raise QbdError(f"{options.export} already exists. Choose another name.")
    if options.relative and not options.export:
        raise QbdError("--relative needs --export.")
    if options.copy and options.deliver:
        raise QbdError("--copy cannot go with --deliver.")
    if options.excerpt == 0:
        raise QbdError("An excerpt must last more than 0 s.")
    if (options.format or options.excerpt) and not (options.copy or options.deliver):
        raise QbdError("--format and --excerpt need --deliver DIR.")
    if (options.fitting or options.fade) and not options.excerpt:
        raise QbdError("--fitting and --fade need --excerpt.")


def _list(options: Options, library: Library) -> None:
    if not (found := editing.list_playlists(library)):
        tell("There are no playlists yet. Make one: qbd playlist NAME --add FILE")
        return
    catalog = library.catalog()
    for playlist in found:
        rows = catalog.rows_of(playlist.track_ids)
        total = round(catalog.seconds_in(rows), 3)
        record = {"name": playlist.name, "tracks": len(rows), "duration": total}
        emit(options, record, f"{playlist.name}: {count(len(rows), 'track')}, {clock(total)}")


def _mixes_after(options: Options, library: Library) -> int:
    catalog = library.catalog()
    row = int(rows_at(options, catalog, options.after)[0])
    rows = mixes_after(library, catalog, row, options.limit or _MIXES)
    note = mixing_note(library.store, catalog, row, rows)
    return hand_on(options, library, catalog, f"After {catalog.tracks[row].title}", rows, [note])


def rows_at(options: Options, catalog: Catalog, path: Path) -> list[int]:
    rows = sorted(catalog.rows_at(path).tolist(), key=lambda row: catalog.tracks[row].start)
    if options.start is None:
        return rows
    begun = [row for row in rows if catalog.tracks[row].start <= options.start + 0.01]
    return begun[-1:] or rows[:1]


def rows_in(options: Options, catalog: Catalog, path: Path) -> list[int]:
    if path.is_dir():
        return list(in_order(catalog, catalog.rows_under(path)).tolist())
    return rows_at(options, catalog, path)


def hand_on(
    options: Options,
    library: Library,
    catalog: Catalog,
    list_name: str,
    rows: Rows,
    notices: list[str],
    progress: list[float] | None = None,
    briefs: tuple[str, ...] = (),
) -> int:
    """Lists the tracks, and exports or delivers them if asked."""
    elapsed = 0.0
    for place, fields in enumerate(records_of(library.store, catalog, rows)):
        track = catalog.tracks[rows[place]]
        record = {"path": track.path, "start": track.start, "end": track.end, "state": track.state}
        record |= {name: fields[name] for name in ("duration", "title", "artist", "bpm", "key")}
        record["at"] = round(elapsed, 3)
        record |= {"progress": round(progress[place], 3)} if progress else {}
        name = " – ".join(filter(None, (track.artist, track.title)))
        away = "  (offline)" if track.state == "offline" else ""
        emit(options, record, f"{place + 1:3}  {clock(elapsed):>7}  {name}  {track.path}{away}")
        elapsed += track.duration or 0
    if not options.json:
        tell(f"{count(len(rows), 'track')}, {clock(elapsed)}")
    for notice in filter(None, notices):
        tell(notice)
    if options.export:
        export_list(library, list_name, catalog.ids[rows], options.export, options.relative)
        tell(f"{count(len(rows), 'track')} written to {options.export}.")
    if not (options.deliver or options.copy):
        return 0
    delivery = _delivery(options, list_name, briefs)
    with progress_bar() as show:
        done = deliver(library, catalog.ids[rows], delivery, show)
    for line in (*done.complaints, done.summary()):
        tell(line)
    return int(bool(done.complaints))


def _delivery(options: Options, list_name: str, briefs: tuple[str, ...]) -> Delivery:
    cut = None
    if options.excerpt:
        cut = Cut(best=options.excerpt, fades=(options.fade or 0.0,) * 2)
    if words := options.fitting or (not briefs and options.query):
        briefs = (displayable(words),)
    name = list_name if options.deliver else ""
    return Delivery(options.deliver or options.copy, name, options.format or "", cut, briefs=briefs)
