"""`qbd edit` and `garbled`."""

import argparse
from pathlib import Path

from qbd_desktop.cli.common import Commands, Options, open_library, tell
from qbd_desktop.cli.tag import _emit_changes, _report, _rows_under
from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.edits import FileWrite, typed_edits
from qbd_desktop.library.albums import in_order
from qbd_desktop.library.library import Library
from qbd_desktop.library.wording import count


def register(commands: Commands) -> None:
    edit = commands.add("edit", "preview your own tag values, or write them with --apply", _edit)
    edit.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="files or folders")
    edit.add_argument(
        "--set",
        type=_setting,
        nargs="+",
        action="extend",
        required=True,
        metavar="FIELD=VALUE",
        help="such as title=Help or track=3/12; an empty value clears; bpm=half and bpm=double",
    )
    garbled = commands.add("garbled", "list names in a wrong encoding, or repair them", _garbled)
    garbled.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="only these files or folders"
    )
    for command in (edit, garbled):
        command.add_argument("--apply", action="store_true", help="write what the preview shows")
        command.add_argument("--convert-id3v22", action="store_true", help="let ID3v2.2 become 2.3")


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"“{text}” is not FIELD=VALUE; files go before --set")
    return name, value


def _edit(options: Options) -> int:
    library = open_library(options)
    catalog = library.catalog()
    tracks = [catalog.tracks[row] for row in in_order(catalog, _rows_under(catalog, options.paths))]
    images = dict.fromkeys(track.path for track in tracks if track.is_span)
    if any(not track.is_span for track in tracks):
        for path in images:
            tell(f"{path}: Skipped. It is an album image, and its CUE sheet names its tracks.")
        tracks = [track for track in tracks if not track.is_span]
    typed = dict(options.set)
    if len(typed) < len(set(options.set)):
        raise QbdError("A field is set twice. Put ; between several values: genre='Ska; Pop'")
    writes = list(typed_edits(library.store, tracks, typed))
    return _preview_or_write(options, library, writes, "The files have those values already.")


def _garbled(options: Options) -> int:
    from qbd_desktop.features.tag.garbled import garbled_files

    library = open_library(options)
    writes, catalog = garbled_files(library), library.catalog()
    if options.paths:
        wanted = {catalog.tracks[row].file_id for row in _rows_under(catalog, options.paths)}
        writes = [write for write in writes if write.file_id in wanted]
    return _preview_or_write(options, library, writes, "No name looks garbled.")


def _preview_or_write(
    options: Options, library: Library, writes: list[FileWrite], idle: str
) -> int:
    from qbd_desktop.features.tag.writer import tag_writer

    if not writes:
        tell(idle)
    elif options.apply:
        with tag_writer(library.store) as writer:
            outcomes = writer.write(writes, options.convert_id3v22)
            return _report(options, outcomes, len(writes), "Writing", "written")
    else:
        for write in writes:
            more = {"repeated": write.repeated} if write.repeated else {}
            _emit_changes(options, write.path, [each._asdict() for each in write.changes], **more)
        files = count(len(writes), "file")
        tell(f"{files} would change. Add --apply to write; `qbd undo` takes it back.")
    return 0
