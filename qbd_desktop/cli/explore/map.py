"""`qbd map`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library
from qbd_desktop.cli.explore.common import track_line, track_record
from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore.atlas import atlas_of, lay_out
from qbd_desktop.features.explore.axes import find_axis
from qbd_desktop.formatting import count


def register(commands: Commands) -> None:
    parser = commands.add("map", _map)
    parser.add_argument("--places", action="store_true", help="list every track's place")
    parser.add_argument(
        "--region", type=between(1, 99), metavar="N", help="list one region's tracks"
    )
    parser.add_argument("--axes", nargs=2, metavar=("X", "Y"), help="list places on two axes")


def _map(options: Options) -> None:
    library = open_library(options)
    catalog, pair = library.catalog(), None
    if not catalog.heard.any():
        raise QbdError("There is nothing to map yet. Add a folder: qbd scan FOLDER")
    if options.axes:
        pair = find_axis(library, options.axes[0]), find_axis(library, options.axes[1])
    else:
        lay_out(library, catalog)
    atlas = atlas_of(library, catalog, pair)
    if (options.region or 0) > len(atlas.regions):
        raise QbdError(f"That map has {count(len(atlas.regions), 'region')}.")
    if not (options.places or options.region or pair):
        for number, region in enumerate(atlas.regions, 1):
            line = f"{number:2}  {region.x:3.0f} {region.y:3.0f}  {region.name}"
            size = count(region.tracks, "track")
            emit(options, {"region": number, **region._asdict()}, f"{line} ({size})")
        return
    places, numbers = atlas.places.tolist(), (atlas.region_numbers + 1).tolist()
    for row, (x, y), number in zip(atlas.rows, places, numbers, strict=True):
        if options.region in (None, number):
            track = catalog.tracks[row]
            place = {"x": round(x, 2), "y": round(y, 2), "region": None if pair else number}
            emit(options, track_record(track) | place, f"{x:5.1f} {y:5.1f}  {track_line(track)}")
