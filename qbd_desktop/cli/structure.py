"""`qbd structure`: the sections and markers of any file, with exports and a picture."""

from contextlib import closing
from pathlib import Path

from qbd_desktop.cli import clips
from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library, tell
from qbd_desktop.features.structure.exports import export_markers, export_sections, record
from qbd_desktop.features.structure.forms import form_of
from qbd_desktop.features.structure.markers import markers_of
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.formatting import moment
from qbd_desktop.structure.form import DETAILS


def register(commands: Commands) -> None:
    parser = commands.add("structure", _structure)
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE")
    parser.add_argument(
        "--detail",
        type=between(DETAILS[0], DETAILS[-1]),
        metavar="1-5",
        help="from a few long sections to many short ones (default: 3, or as set in the window)",
    )
    parser.add_argument(
        "--track", type=between(1, 999), metavar="N", help="one track of a scanned album image"
    )
    parser.add_argument(
        "--export",
        type=Path,
        action="append",
        default=[],
        metavar="OUT",
        help="save the sections as .txt (Audacity labels), .csv or .json; may be repeated",
    )
    parser.add_argument(
        "--markers", type=Path, metavar="OUT.txt", help="save the markers as Audacity labels"
    )
    parser.add_argument("--picture", type=Path, metavar="OUT.png", help="save a picture")
    parser.add_argument(
        "--scale", choices=["log", "linear"], default="log", help="the picture's frequency axis"
    )
    parser.add_argument(
        "--matrix", choices=["timbre", "harmony"], default="timbre", help="what its matrix compares"
    )
    clips.add_options(parser)


def _structure(options: Options) -> int:
    cut = clips.cut_of(options)
    library = open_library(options)
    if cut and options.playlist:
        return clips.clip_playlist(library, cut, options)
    if options.track is None:
        source = Source.of_file(options.file)
    else:
        source = Source.of_image(library.catalog(), options.file, options.track)
    with closing(Reader()) as reader:
        if cut:
            clips.clip_track(library, reader, source, cut, options)
            if not (options.picture or options.export or options.markers):
                return 0
        if options.picture:
            from qbd_desktop.features.structure.picture import draw_track

            settings = options.detail, options.scale, options.matrix
            form = draw_track(options.picture, library, reader, source, *settings)
        else:
            form = form_of(library, reader, source, options.detail, None, roles=True)
        markers = markers_of(reader, library, source, reader.identify(library.store, source))
    for path in options.export:
        export_sections(path, form, markers)
    if options.markers:
        export_markers(options.markers, markers)
    lines = [
        f"{moment(each.start, 1):>9} {moment(each.end, 1):>9}  {each.title}"
        + ("  (summary)" if each == form.summary else "")
        for each in form.sections
    ]
    lines += [
        f"{moment(at, 1):>9} {'':9}  {markers.label(name)}" for name, at in markers.placed.items()
    ]
    emit(options, {"path": source.path, **record(form, markers)}, *lines)
    if form.note:
        tell(form.note)
    return 0
