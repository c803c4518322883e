"""`qbd edit` and `garbled`."""

import os
from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, open_library, rows_under, tell
from qbd_desktop.cli.tag import ASIDES, add_writing, emit_changes, report, tell_to_apply
from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.edits import FileWrite, editable_field, reread, typed_edits, writable
from qbd_desktop.features.tag.writer import tag_writer
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.library import Library


def register(commands: Commands) -> None:
    edit = commands.add("edit", _edit)
    edit.add_argument("paths", nargs="*", type=Path, metavar="FILE", help="files or folders")
    edit.add_argument(
        "--set",
        nargs="+",
        action="extend",
        required=True,
        metavar="FIELD=VALUE",
        help="such as title=Help or track=3/12; an empty value clears; bpm=half and bpm=double; "
        "rating=library for the stars given in QBD",
    )
    garbled = commands.add("garbled", _garbled)
    garbled.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="only these files or folders"
    )
    add_writing(edit)
    add_writing(garbled)


def _edit(options: Options) -> int:
    # --set takes all that follows it, and that may be the files.
    is_path = {text: "=" not in text or os.path.exists(text) for text in options.set}
    options.paths += [Path(text) for text in is_path if is_path[text]]
    settings = [text.split("=", 1) for text in is_path if not is_path[text]]
    if not (options.paths and settings):
        raise QbdError("Name the files and the values: qbd edit song.flac --set title=Help")
    library = open_library(options)
    catalog = library.catalog()
    typed = {editable_field(name): text for name, text in settings}
    if len(typed) < len(settings):
        raise QbdError("A field is set twice. Put ; between several values: genre='Ska; Pop'")
    chosen = catalog.tracks.take(in_order(catalog, rows_under(catalog, options.paths)))
    tracks, refused = writable(library.store, chosen, typed)
    for path, why in refused.items():
        if not tracks:
            raise QbdError(f"{path}: {why}")
        tell(f"{path}: Skipped. {why}")
    former = reread(library.store, tracks)
    seen = former if options.apply else {}
    writes = list(typed_edits(library.store, tracks, typed, seen, catalog))
    if not writes and (missing := [t.path for t in tracks if not os.path.exists(t.path)]):
        raise QbdError(f"{missing[0]} is missing. Connect its drive, or scan.")
    return _preview_or_write(options, library, writes, "The files have those values already.")


def _garbled(options: Options) -> int:
    from qbd_desktop.features.tag.garbled import garbled_files  # ftfy takes 60 ms

    library = open_library(options)
    writes, catalog = garbled_files(library), library.catalog()
    if options.paths:
        wanted = {catalog.tracks[row].file_id for row in rows_under(catalog, options.paths)}
        writes = [write for write in writes if write.file_id in wanted]
    return _preview_or_write(options, library, writes, "No name looks garbled.")


def _preview_or_write(
    options: Options, library: Library, writes: list[FileWrite], idle: str
) -> int:
    if not writes:
        tell(idle)
    elif options.apply:
        with tag_writer(library.store) as writer:
            outcomes = writer.write(writes, options.convert_id3v22)
            return report(options, outcomes, len(writes), "Writing", "written")
    else:
        for write in writes:
            more = {name: getattr(write, name) for name in ASIDES if getattr(write, name)}
            emit_changes(options, write.path, [each._asdict() for each in write.changes], **more)
        tell_to_apply(len(writes))
    return 0
