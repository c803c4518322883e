"""`qbd ratings`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library
from qbd_desktop.cli.explore.common import add_limit, track_line, track_record
from qbd_desktop.features.explore.ratings import predict_ratings


def register(commands: Commands) -> None:
    parser = commands.add("ratings", _ratings)
    add_limit(parser, 20)
    parser.add_argument("--details", action="store_true", help="show the statistics too")


def _ratings(options: Options) -> None:
    library = open_library(options)
    ratings = predict_ratings(library, catalog := library.catalog())
    figures = {
        name: getattr(ratings.model, name, None) for name in ("correlation", "bound", "error")
    }
    record = {"offered": ratings.is_offered, "rated": ratings.rated, "verdict": ratings.verdict}
    details = [ratings.details] if options.details else []
    emit(options, record | figures, ratings.verdict, *details)
    for row in ratings.best_first()[: options.limit or None]:
        track, stars = catalog.tracks[row], round(float(ratings.predicted[row]), 2)
        emit(options, {**track_record(track), "stars": stars}, f"{stars:.1f}  {track_line(track)}")
