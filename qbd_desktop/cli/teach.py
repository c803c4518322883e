"""`qbd teach`, `words`, `import`, `note` and `evaluate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qbd_desktop.cli.common import (
    Commands,
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach import evaluating, findings
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.recordings import protect_attached

if TYPE_CHECKING:
    from qbd_desktop.features.teach.vocabulary import LearntWord, Vocabulary

_SOURCES = (
    *("genre", "mood", "style", "grouping", "comment", "tag"),
    *("playlist", "caption", "note", "review", "taught"),
)
# The plain columns, and those that --details adds.
_WORD_LINE = "{:<28} {:<10} {:<9} {:>8}", " {:>8} {:>5} {:>6}"
_FINDING_LINE = "{:<13} {:<23} {:<13}", " {:>6} {:>9} {:>6} {:>8}"


def register(commands: Commands) -> None:
    teach = commands.add("teach", "give examples of a word, or list those that it has", _teach)
    teach.add_argument("word", metavar="WORD", help="a word, or a phrase in quotes")
    for option, summary in (
        ("--yes", "tracks that it fits"),
        ("--no", "tracks that it does not fit"),
        ("--forget", "take back what was said of these tracks"),
    ):
        teach.add_argument(
            option, nargs="+", action="extend", default=[], type=Path, metavar="FILE", help=summary
        )
    teach.add_argument("--forget-all", action="store_true", help="take back all its examples")
    teach.add_argument(
        "--unsure",
        nargs="?",
        const=10,
        type=between(1, 1000),
        metavar="N",
        help="list the tracks that QBD is least sure of",
    )

    words = commands.add("words", "list the library's own words, and how audible each is", _words)
    words.add_argument("word", nargs="?", metavar="WORD", help="just this word, with its tracks")
    words.add_argument("--source", choices=_SOURCES, help="only words that came from here")
    words.add_argument("--audible", action="store_true", help="only words that can be heard")
    words.add_argument("--lexicon", action="store_true", help="the built-in words too")

    imports = commands.add("import", "learn from playlists and tables of captions", _import)
    imports.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="M3U, PLS or CSV; none lists the imports",
    )
    imports.add_argument("--remove", action="store_true", help="take these imports back")

    note = commands.add("note", "show what is written about tracks, or write a note", _note)
    note.add_argument("files", nargs="+", type=Path, metavar="FILE")
    note.add_argument("--set", metavar="TEXT", help='the new note; "" removes it')

    evaluate = commands.add("evaluate", "test each model on the library's own words", _evaluate)
    evaluate.add_argument("--source", choices=_SOURCES, help="only words that came from here")
    evaluate.add_argument(
        "--quick", action="store_true", help="leave out the models that must decode the files"
    )
    for command in (words, evaluate):
        command.add_argument("--details", action="store_true", help="show the statistics too")
    for option, usual, most in (
        ("--tracks", findings.USUAL_TRACKS, findings.MOST_TRACKS),
        ("--words", findings.USUAL_WORDS, findings.MOST_WORDS),
    ):
        summary = f"use at most this many (default {usual})"
        evaluate.add_argument(
            option, type=between(1, most), default=usual, metavar="N", help=summary
        )


def _line(options: Options, form: tuple[str, str], cells: Iterable[object]) -> str:
    return "".join(form[: 1 + options.details]).format(*cells).rstrip()


def _vocabulary(library: Library) -> "Vocabulary":
    from qbd_desktop.features.teach.vocabulary import vocabulary

    return vocabulary(library, library.catalog())


def _recordings(catalog: Catalog, files: list[Path]) -> list[int]:
    from qbd_desktop.features.teach.examples import recordings_at

    return recordings_at(catalog, [row for file in files for row in catalog.rows_at(file)])


def _update(library: Library) -> None:
    from qbd_desktop.features.teach.updating import update_learnt_words

    with progress_bar() as show:
        show("Learning words", 0, 0)
        update_learnt_words(library)


def _teach(options: Options) -> None:
    from qbd_desktop.features.teach.examples import (
        add_examples,
        checked_key,
        least_sure,
        remove_examples,
    )

    checked_key(word := options.word)
    library = open_library(options)
    catalog = library.catalog()
    yes, no, forgotten = (
        _recordings(catalog, f) for f in (options.yes, options.no, options.forget)
    )
    if changes := bool(yes or no or forgotten or options.forget_all):
        with library.store.writing():
            removed = remove_examples(library, word, None if options.forget_all else forgotten)
            add_examples(library, word, yes, no)
        protect_attached(library.store)
        if forgotten or options.forget_all:
            tell(f"{count(removed, 'example')} taken back.")
    own = _vocabulary(library)
    if options.unsure:
        if not len(rows := least_sure(own, word, options.unsure)):
            tell(f"There is nothing to ask about “{word}”. Give it a few examples with --yes.")
        for path in (own.catalog.tracks[row].path for row in rows):
            emit(options, {"word": word, "path": path}, path)
    elif not changes:
        _show_word(options, own, word)
    elif found := own.find(word):
        emit(options, _record(found), f"“{found.word}”: {found.summary()}")


def _words(options: Options) -> None:
    own = _vocabulary(open_library(options))
    if options.word is not None:
        _show_word(options, own, options.word)
        return
    words = [
        word
        for word in own.words()
        if options.source in (None, word.source) and (word.audible or not options.audible)
    ]
    if not words and not options.lexicon:
        tell("No such words yet. They come from tags, notes, `qbd import` and `qbd teach`.")
    elif not options.json:
        headings = "Word", "Verdict", "Source", "Examples", "ROC area", "P(a)", "Bits"
        print(_line(options, _WORD_LINE, headings))
    for word in words:
        cells = word.word, word.verdict, word.source, word.examples, *word.figures()
        emit(options, _record(word), _line(options, _WORD_LINE, cells))
    if options.lexicon:
        from qbd_desktop.meaning.lexicon import lexicon

        for entry in lexicon().entries:
            if entry.word not in own:
                record = {"word": entry.word, "source": "lexicon", "examples": 0, "grounding": None}
                emit(options, record, f"{entry.word:<39} lexicon")


def _show_word(options: Options, own: "Vocabulary", text: str) -> None:
    from qbd_desktop.features.teach.examples import ANSWERS, examples_to_review

    if not (word := own.find(text)):
        raise QbdError(f"“{text}” has no examples. Give some: qbd teach WORD --yes FILE...")
    tracks = [
        {"path": own.catalog.tracks[row].path, "answer": ANSWERS[answer]}
        for row, answer in zip(*examples_to_review(own, text), strict=True)
    ]
    lines = (f"{track['answer']:5}{track['path']}" for track in tracks)
    emit(options, _record(word) | {"tracks": tracks}, f"“{word.word}”: {word.summary()}", *lines)


def _record(word: "LearntWord") -> dict[str, Any]:
    figures = {"grounding": word.grounding, "p_a": word.accuracy, "bits": word.bits}
    return {
        "word": word.word,
        "source": word.source,
        "examples": word.examples,
        "against": word.against,
        **{name: round(figure, 4) for name, figure in figures.items()},
        "roc_area": word.area and round(word.area, 4),
        "verdict": word.verdict,
        "audible": word.audible,
        "guessed": word.guessed,
    }


def _import(options: Options) -> int:
    from qbd_desktop.features.teach.importing import import_file, list_imports, remove_import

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
    from qbd_desktop.features.teach.notes import save_note, texts_about

    library = open_library(options)
    catalog = library.catalog()
    if options.set is not None:
        save_note(library, _recordings(catalog, options.files), options.set)
        protect_attached(library.store)
        _update(library)
    for track in (catalog.tracks[row] for file in options.files for row in catalog.rows_at(file)):
        texts = texts_about(library, track)
        record = {"path": track.path, "texts": [{"source": a, "text": b} for a, b in texts]}
        lines = (f"  {origin}: {' '.join(text.split())}" for origin, text in texts)
        emit(options, record, track.path, *lines)


def _evaluate(options: Options) -> int:
    from qbd_desktop.features.explore.identification import identify_artists

    library, found, refusal = open_library(options), [], None
    plan = findings.Plan(options.tracks, options.words, not options.quick, options.source)
    with progress_bar() as show:
        try:
            found = list(evaluating.evaluate(library, plan, show))
        except QbdError as error:  # artists can be told apart in a library without words
            refusal = error
        show("Identifying artists", 0, 0)
        identification = identify_artists(library)
    if found and not options.json:
        print(found[0].method(), "", _line(options, _FINDING_LINE, findings.HEADINGS), sep="\n")
    for finding in found:
        emit(options, finding.record(), _line(options, _FINDING_LINE, finding.cells()))
    emit(options, identification.record(), "", *identification.lines())
    if refusal:
        raise refusal
    return 0
