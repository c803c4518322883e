"""`qbd review` and `trim`."""

import argparse
import textwrap
from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, tell
from qbd_desktop.cli.explore.common import about, add_subject
from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore.reviews import review, sentences_of, structure_sentences
from qbd_desktop.features.explore.subjects import subjects_of
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.formatting import count
from qbd_desktop.meaning.explore.trimming import USUAL_THRESHOLD, trimmed
from qbd_desktop.textfiles import read_text

_MOST_TEXT_BYTES = 8_000_000


def register(commands: Commands) -> None:
    add_subject(commands.add("review", _review))

    parser = commands.add("trim", _trim)
    parser.add_argument("file", type=Path, metavar="TEXTFILE")
    parser.add_argument("--threshold", type=_share, metavar="G", help="from 0 (keep all) to 1")
    parser.add_argument("--scores", action="store_true", help="show every sentence with its score")


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("must be a number from 0 to 1")


def _review(options: Options) -> None:
    library = open_library(options)
    words = track_words(library, catalog := library.catalog())
    for subject in subjects_of(catalog, options.subject, options.level):
        sentences = review(words, subject)
        try:
            sentences += structure_sentences(library, catalog, subject)
        except QbdError as error:
            tell(f"The structure is left out: {error}")
        text = " ".join(sentences)
        record = about(catalog, subject) | {"review": text, "sentences": sentences}
        emit(options, record, str(subject), *textwrap.wrap(text, 88), "")


def _trim(options: Options) -> None:
    text = read_text(options.file, _MOST_TEXT_BYTES)
    library = open_library(options)
    if not (sentences := sentences_of(library, library.catalog(), text)):
        raise QbdError(f"{options.file} has no text in it.")
    threshold = USUAL_THRESHOLD if options.threshold is None else options.threshold
    if options.json or options.scores:
        for start, end, score in sentences:
            sentence, kept = " ".join(text[start:end].split()), score >= threshold
            record = {"sentence": sentence, "score": round(score, 4), "kept": kept}
            emit(options, record, f"{score:.2f} {'keep' if kept else 'cut '}  {sentence}")
    else:
        emit(options, {}, *trimmed(text, sentences, threshold).splitlines())
    remaining = sum(sentence.grounding >= threshold for sentence in sentences)
    tell(f"Kept {remaining:,} of {count(len(sentences), 'sentence')} at {threshold:g} or more.")
