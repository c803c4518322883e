"""`qbd import` and `note`."""

import shlex
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, progress_bar, tell
from qbd_desktop.cli.teach.common import recordings_in
from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.importing import Result, import_files
from qbd_desktop.features.history.report import LibraryImport
from qbd_desktop.features.teach.importing import Import, list_imports, remove_import, undo_import
from qbd_desktop.features.teach.notes import save_note, texts_about
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.features.texts.updating import follow_edits
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.recordings import protect_attached
from qbd_desktop.runtime.progress import Progress

_MOST_NAMED = 20


def register(commands: Commands) -> None:
    imports = commands.add("import", _import)
    imports.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="the XML of iTunes, Apple Music, MusicBee or Rekordbox, beets' database, "
        "M3U, PLS, XSPF, WPL or CSV; none lists the imports",
    )
    imports.add_argument(
        "--remove", action="store_true", help="forget all that these files brought"
    )
    imports.add_argument("--undo", action="store_true", help="take back the latest import")

    note = commands.add("note", _note)
    note.add_argument("files", nargs="+", type=Path, metavar="FILE")
    note.add_argument("--set", metavar="TEXT", help='the new note; "" removes it')


def _import(options: Options) -> int:
    if options.remove and not options.files:
        raise QbdError("Name the import to take back. `qbd import` lists them.")
    if options.undo and options.files:
        raise QbdError("--undo takes back the latest import, so it takes no file. See --remove.")
    library, failures = open_library(options), 0
    if options.undo:
        tell(f"Undid importing {undo_import(library)}.")
    results: Sequence[Result | QbdError] = []
    if options.remove:
        for path in options.files:
            try:
                remove_import(library, path)
            except QbdError as error:
                results = [*results, error]
    elif options.files:  # in a child, whose memory is free again before the learning
        results = import_files(library, options.files, threading.Event())
    else:
        results = list_imports(library)
    for found in results:
        if isinstance(found, QbdError):
            tell(f"qbd: {found}")
        elif isinstance(found, Import):
            _show_list(options, found)
        else:
            _show_library(options, found)
        failures += isinstance(found, QbdError) or not found.tracks
    if options.undo or len(options.files) > failures:
        _update(library)
    return 1 if failures else 0


def _show_list(options: Options, found: Import) -> None:
    record = found._asdict() | {"skipped": [row._asdict() for row in found.skipped]}
    del record["run"]
    emit(options, record, found.summary())
    if found.skipped:
        tell(found.complaint(_MOST_NAMED))


def _show_library(options: Options, found: LibraryImport) -> None:
    parts: dict[str, tuple[str, Sequence[Any]]] = {
        "skipped": ("Not matched", found.skipped),
        "loose": ("Matched by name or tags", found.loose),
        "playlists": ("Playlists", found.playlists),
    }
    record, lines = found._asdict() | {"kind": "library"}, found.summary().splitlines()
    record["changed"] = record.pop("run") is not None
    for key, (title, rows) in parts.items():
        record[key] = [row._asdict() for row in rows] if options.json else []
        if rows:
            lines += [f"{title}:", *(f"  {row}" for row in rows[:_MOST_NAMED])]
        if len(rows) > _MOST_NAMED:
            lines.append(f"  and {len(rows) - _MOST_NAMED:,} more, which --json lists")
    emit(options, record, *lines)
    if found.folders:
        tell(f"Add its folders, and then import it again: qbd scan {shlex.join(found.folders)}")


def _note(options: Options) -> None:
    library = open_library(options)
    catalog = library.catalog()
    if options.set is not None:
        save_note(library, recordings_in(catalog, options.files), options.set)
        protect_attached(library.store)
        _update(library)
    for track in (catalog.tracks[row] for file in options.files for row in catalog.rows_at(file)):
        texts = texts_about(library, track)
        record = {"path": track.path, "texts": [{"source": a, "text": b} for a, b in texts]}
        lines = (f"  {origin}: {' '.join(text.split())}" for origin, text in texts)
        emit(options, record, track.path, *lines)


def _update(library: Library) -> None:
    with progress_bar() as show:
        show(Progress("Learning words"))
        update_learnt_words(library)
        follow_edits(library, show)  # last, since its model stays in this process's memory
