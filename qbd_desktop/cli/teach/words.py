"""`qbd teach` and `words`."""

from pathlib import Path
from typing import Any

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library, tell
from qbd_desktop.cli.teach.common import SOURCES, recordings_in, table_line
from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.examples import (
    ANSWERS,
    change_examples,
    checked_key,
    examples_to_review,
    least_sure,
)
from qbd_desktop.features.teach.vocabulary import LearntWord, Vocabulary, vocabulary
from qbd_desktop.formatting import count
from qbd_desktop.meaning.lexicon import lexicon

_WORD_LINE = "{:<28} {:<10} {:<9} {:>8}", " {:>8} {:>5} {:>6}"


def register(commands: Commands) -> None:
    teach = commands.add("teach", _teach)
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

    words = commands.add("words", _words)
    words.add_argument("word", nargs="?", metavar="WORD", help="just this word, with its tracks")
    words.add_argument("--source", choices=(*SOURCES, "public"), help="only words from here")
    words.add_argument("--audible", action="store_true", help="only words that can be heard")
    words.add_argument("--lexicon", action="store_true", help="the built-in words too")
    words.add_argument("--details", action="store_true", help="show the statistics too")


def _teach(options: Options) -> None:
    checked_key(word := options.word)
    library = open_library(options)
    catalog = library.catalog()
    yes, no, forgotten = (
        recordings_in(catalog, f) for f in (options.yes, options.no, options.forget)
    )
    if changes := bool(yes or no or forgotten or options.forget_all):
        removed = change_examples(library, word, yes, no, None if options.forget_all else forgotten)
        if forgotten or options.forget_all:
            tell(f"{count(removed, 'example')} taken back.")
    own = vocabulary(library, library.catalog())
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
    library = open_library(options)
    own = vocabulary(library, library.catalog())
    if options.word is not None:
        _show_word(options, own, options.word)
        return
    words = [
        word
        for word in own.words()
        if options.source in (None, word.origin) and (word.audible or not options.audible)
    ]
    if not words and not options.lexicon:
        tell("No such words yet. They come from tags, notes, `qbd import` and `qbd teach`.")
    elif not options.json:
        headings = "Word", "Verdict", "Source", "Examples", "ROC area", "P(a)", "Bits"
        print(table_line(options, _WORD_LINE, headings))
    for word in words:
        cells = word.word, word.verdict, word.origin, word.examples, *word.figures()
        emit(options, _record(word), table_line(options, _WORD_LINE, cells))
    if options.lexicon:
        for entry in lexicon().entries:
            if entry.word not in own:
                record = {"word": entry.word, "source": "lexicon", "examples": 0, "grounding": None}
                emit(options, record, f"{entry.word:<39} lexicon")


def _show_word(options: Options, own: Vocabulary, text: str) -> None:
    if not (word := own.find(text)):
        raise QbdError(f"“{text}” has no examples. Give some: qbd teach WORD --yes FILE...")
    tracks = [
        {"path": own.catalog.tracks[row].path, "answer": ANSWERS[answer]}
        for row, answer in zip(*examples_to_review(own, text), strict=True)
    ]
    lines = (f"{track['answer']:5}{track['path']}" for track in tracks)
    emit(options, _record(word) | {"tracks": tracks}, f"“{word.word}”: {word.summary()}", *lines)


def _record(word: LearntWord) -> dict[str, Any]:
    figures = {"grounding": word.grounding, "p_a": word.accuracy, "bits": word.bits}
    return {
        "word": word.word,
        "source": word.origin,
        "examples": word.examples,
        "against": word.against,
        **{name: round(figure, 4) for name, figure in figures.items()},
        "roc_area": word.area and round(word.area, 4),
        "verdict": word.verdict,
        "audible": word.audible,
        "guessed": word.guessed,
    }
