"""`qbd import` and `note`."""

from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, progress_bar, tell
from qbd_desktop.cli.teach.common import recordings_in
from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.importing import import_file, list_imports, remove_import
from qbd_desktop.features.teach.notes import save_note, texts_about
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.features.texts.updating import follow_edits
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.recordings import protect_attached
from qbd_desktop.runtime.progress import Progress


def register(commands: Commands) -> None:
    imports = commands.add("import", _import)
    imports.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="M3U, PLS, XSPF, WPL or CSV; none lists the imports",
    )
    imports.add_argument("--remove", action="store_true", help="take these imports back")

    note = commands.add("note", _note)
    note.add_argument("files", nargs="+", type=Path, metavar="FILE")
    note.add_argument("--set", metavar="TEXT", help='the new note; "" removes it')


def _import(options: Options) -> int:
    library, failures = open_library(options), 0
    if options.remove and not options.files:
        raise QbdError("Name the import to take back. `qbd import` lists them.")
    done = [] if options.files else list_imports(library)
    for path in options.files:
        try:
            if options.remove:
                remove_import(library, path)
            else:
                done.append(import_file(library, path))
        except QbdError as error:
            tell(f"qbd: {error}")
            failures += 1
    for found in done:
        record = found._asdict() | {"skipped": [row._asdict() for row in found.skipped]}
        emit(options, record, found.summary())
        if found.skipped:
            tell(found.complaint(20))
    if len(options.files) > failures:
        _update(library)
    return 1 if failures else 0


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
        follow_edits(library, show)
        show(Progress("Learning words"))
        update_learnt_words(library)
