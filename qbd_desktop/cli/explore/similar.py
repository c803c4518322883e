"""`qbd similar`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library
from qbd_desktop.cli.explore.common import about, add_subject
from qbd_desktop.features.explore.never_in_mixes import never_in_mixes
from qbd_desktop.features.explore.similar import similar
from qbd_desktop.features.explore.subjects import subjects_of
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.features.words.describing import describe


def register(commands: Commands) -> None:
    parser = commands.add("similar", _similar)
    add_subject(parser)
    parser.add_argument(
        "--limit", type=between(1, 1000), default=10, metavar="N", help="at most N (10)"
    )


def _similar(options: Options) -> None:
    library = open_library(options)
    words = track_words(library, catalog := library.catalog())
    for subject in subjects_of(catalog, options.subject, options.level):
        neighbours = similar(words, subject, options.limit, never_in_mixes(library, catalog))
        cloud = describe(library, catalog, subject.rows)
        record = about(catalog, subject) | {
            "words": [word._asdict() for word in cloud],
            "similar": [
                about(catalog, each.subject) | dict(list(each._asdict().items())[1:])
                for each in neighbours
            ],
        }
        lines = [f"  {each.score:.2f}  {each.subject} ({each.reason})" for each in neighbours]
        heading = f"{subject}: {', '.join(word.word for word in cloud[:12])}"
        emit(options, record, heading, *(lines or [f"  No other {subject.level} is like it."]))
