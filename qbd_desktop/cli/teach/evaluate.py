"""`qbd evaluate`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library, progress_bar
from qbd_desktop.cli.teach.common import SOURCES, table_line
from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore.identification import identify_artists
from qbd_desktop.features.teach import evaluating, findings
from qbd_desktop.runtime.progress import Progress

_FINDING_LINE = "{:<13} {:<23} {:<13}", " {:>6} {:>9} {:>6} {:>8}"


def register(commands: Commands) -> None:
    evaluate = commands.add("evaluate", _evaluate)
    evaluate.add_argument("--source", choices=SOURCES, help="only words that came from here")
    evaluate.add_argument(
        "--quick", action="store_true", help="leave out the models that must decode the files"
    )
    evaluate.add_argument("--details", action="store_true", help="show the statistics too")
    for option, usual, most in (
        ("--tracks", findings.USUAL_TRACKS, findings.MOST_TRACKS),
        ("--words", findings.USUAL_WORDS, findings.MOST_WORDS),
    ):
        summary = f"use at most this many (default {usual})"
        evaluate.add_argument(
            option, type=between(1, most), default=usual, metavar="N", help=summary
        )


def _evaluate(options: Options) -> None:
    library, found, refusal = open_library(options), [], None
    plan = findings.Plan(options.tracks, options.words, not options.quick, options.source)
    with progress_bar() as show:
        try:
            found = list(evaluating.evaluate(library, plan, show))
        except QbdError as error:  # artists can be told apart in a library without words
            refusal = error
        show(Progress("Identifying artists"))
        identification = identify_artists(library)
    if found and not options.json:
        print(
            found[0].method(), "", table_line(options, _FINDING_LINE, findings.HEADINGS), sep="\n"
        )
    for finding in found:
        emit(options, finding.record(), table_line(options, _FINDING_LINE, finding.cells()))
    emit(options, identification.record(), "", *identification.lines())
    if refusal:
        raise refusal
