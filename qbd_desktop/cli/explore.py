"""`qbd axes`, `map`, `basis`, `similar`, `review`, `trim`, `ratings` and `odd`."""

import argparse
import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qbd_desktop.cli.common import Commands, Options, between, emit, open_library, rows_found, tell
from qbd_desktop.errors import QbdError
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.textfiles import read_text

if TYPE_CHECKING:
    from qbd_desktop.library.catalog.albums import Level, Subject

_MOST_TEXT_BYTES = 8_000_000


def register(commands: Commands) -> None:
    add = commands.add("axes", "list pairs of opposite words, or place tracks on them", _axes)
    add.add_argument("files", nargs="*", type=Path, metavar="FILE", help="tracks to place")
    change = add.add_mutually_exclusive_group()
    change.add_argument("--add", nargs="+", metavar="WORD", help="a word, and its opposite")
    change.add_argument("--remove", metavar="AXIS", help="an axis is named by either word")
    add.add_argument("--sort", metavar="WORD", help="list tracks, from this end of an axis")
    add.add_argument(
        "--where",
        type=_range,
        action="append",
        default=[],
        metavar="AXIS=FROM..TO",
        help="list tracks in this range, such as loud=70..100; may be repeated",
    )
    add.add_argument("--search", metavar="WORDS", help="list only tracks that match")
    _add_limit(add, 0)

    add = commands.add("map", "list the regions of the library's map, or its places", _map)
    add.add_argument("--places", action="store_true", help="list every track's place")
    add.add_argument("--region", type=between(1, 99), metavar="N", help="list one region's tracks")
    add.add_argument("--axes", nargs=2, metavar=("X", "Y"), help="list places on two axes")

    add = commands.add("basis", "list the few words that describe the library best", _basis)
    add.add_argument("files", nargs="*", type=Path, metavar="FILE", help="tracks to describe")
    add.add_argument("--size", type=between(1, 100), metavar="R", help="how many words")

    add = commands.add("similar", "list what is like a track, an album or an artist", _similar)
    _add_subject(add)
    add.add_argument(
        "--limit", type=between(1, 1000), default=10, metavar="N", help="at most N (10)"
    )
    _add_subject(commands.add("review", "describe a track, an album or an artist", _review))

    add = commands.add("trim", "cut a review to its sentences about the sound", _trim)
    add.add_argument("file", type=Path, metavar="TEXTFILE")
    add.add_argument("--threshold", type=_share, metavar="G", help="from 0 (keep all) to 1")
    add.add_argument("--scores", action="store_true", help="show every sentence with its score")

    for add, usual in (
        (commands.add("ratings", "predict star ratings for unrated tracks", _ratings), 20),
        (commands.add("odd", "list tracks whose tags disagree with their sound", _odd), 50),
    ):
        _add_limit(add, usual)
        add.add_argument("--details", action="store_true", help="show the statistics too")


def _add_limit(parser: argparse.ArgumentParser, usual: int) -> None:
    summary = f"at most N ({usual}); 0 is all"
    parser.add_argument("--limit", type=between(0, 10**9), default=usual, metavar="N", help=summary)


def _add_subject(parser: argparse.ArgumentParser) -> None:
    summary = "a track or an album's folder; with --album or --artist, also a name"
    parser.add_argument("subject", metavar="FILE", help=summary)
    levels = parser.add_mutually_exclusive_group()
    for level in ("album", "artist"):
        levels.add_argument(
            f"--{level}", dest="level", action="store_const", const=level, help=f"the whole {level}"
        )


def _range(text: str) -> tuple[str, int, int]:
    name, _, span = text.rpartition("=")
    least, dots, most = span.partition("..")
    ends = least.strip() or "0", most.strip() or "100"
    if name and dots and all(map(str.isdecimal, ends)) and int(ends[0]) <= int(ends[1]) <= 100:
        return name, int(ends[0]), int(ends[1])
    raise argparse.ArgumentTypeError("must be like loud=70..100, from 0 to 100")


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("must be a number from 0 to 1")


def _track(track: Track) -> dict[str, Any]:
    return {"path": track.path, "start": track.start, "title": track.title}


def _name(track: Track) -> str:
    return f"{' – '.join(filter(None, (track.artist, track.title)))}  {displayable(track.path)}"


def _heard(catalog: Catalog, files: list[Path]) -> Rows:
    from qbd_desktop.features.teach.examples import recordings_at

    rows = np.concatenate([catalog.rows_at(path) for path in files])
    recordings_at(catalog, rows)
    return rows


def _axes(options: Options) -> None:
    from qbd_desktop.features.explore import axes

    library = open_library(options)
    catalog = library.catalog()
    if options.add:
        if len(options.add) > 2:
            raise QbdError("--add takes one or two words. Put quotes around a phrase.")
        tell(f"Added {axes.add_axis(library, catalog, *options.add)}.")
    elif options.remove is not None:
        axes.remove_axis(library, unwanted := axes.find_axis(library, options.remove))
        tell(f"Removed {unwanted}.")
    if options.files or options.where or options.sort is not None or options.search is not None:
        _place_tracks(options, library, catalog)
        return
    for axis in axes.list_axes(library):
        poles = axes.poles_of(library, catalog, axis)
        record = {"axis": str(axis), **vars(axis), "poles": [pole._asdict() for pole in poles]}
        emit(options, record, f"{axis!s:26}{'; '.join(map(str, poles))}")


def _place_tracks(options: Options, library: Library, catalog: Catalog) -> None:
    from qbd_desktop.features.explore.axes import find_axis, list_axes
    from qbd_desktop.meaning.spelling import key_of

    allowed = catalog.heard.copy()
    if options.files:
        allowed &= np.isin(np.arange(len(catalog)), _heard(catalog, options.files))
    for name, least, most in options.where:
        allowed &= find_axis(library, name).between(library, catalog, least, most)
    rows = rows_found(library, catalog, options.search or None, strict=False)
    rows = rows[allowed[rows]]
    if options.sort is not None:
        axis = find_axis(library, options.sort)
        sign = -1 if key_of(options.sort) == key_of(axis.high) else 1
        rows = rows[np.argsort(sign * axis.places(library, catalog)[rows], kind="stable")]
    places = {str(axis): axis.places(library, catalog) for axis in list_axes(library)}
    if not options.json:
        emit(options, {}, "  ".join(places))
    for row in rows[: options.limit or None]:
        track = catalog.tracks[row]
        found = {
            name: None if np.isnan(each[row]) else round(float(each[row]), 1)
            for name, each in places.items()
        }
        cells = (f"{each[row]:^{len(name)}.0f}" for name, each in places.items())
        emit(options, {**_track(track), "places": found}, "  ".join([*cells, _name(track)]))


def _map(options: Options) -> None:
    from qbd_desktop.features.explore.atlas import atlas_of, lay_out
    from qbd_desktop.features.explore.axes import find_axis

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
            emit(options, _track(track) | place, f"{x:5.1f} {y:5.1f}  {_name(track)}")


def _basis(options: Options) -> None:
    from qbd_desktop.features.explore import basis as bases
    from qbd_desktop.features.words.chances import track_words

    library = open_library(options)
    words = track_words(library, catalog := library.catalog())
    if not (basis := bases.basis_of(words, options.size or bases.BASIS_SIZE)):
        raise QbdError("A basis needs at least two different tracks that QBD has heard.")
    if options.files:
        for row in _heard(catalog, options.files):
            track, fits = catalog.tracks[row], words.chances(np.array([row])).backed()[0]
            found = {words.words[column].name: round(float(fits[column]), 3) for column in basis}
            line = ", ".join(f"{word} {fit:.2f}" for word, fit in found.items())
            emit(options, {**_track(track), "basis": found}, _name(track), f"  {line}")
        return
    groundings, tested = bases.groundings_of(words).tolist(), bases.measured_groundings(words)
    for column in basis:
        word, grounding, measured = (
            words.words[column].name,
            groundings[column],
            bool(tested[column]),
        )
        record = {"word": word, "grounding": round(grounding, 3), "measured": measured}
        emit(options, record, f"{grounding:4.0%} {'measured' if measured else 'assumed '}  {word}")


def _subjects(options: Options, catalog: Catalog) -> "list[Subject]":
    """Several for a file with a CUE sheet, or a folder of albums."""
    from qbd_desktop.library.catalog.albums import groups_of, subject_of, subjects_named

    text = options.subject
    level: Level = options.level or ("album" if os.path.isdir(text) else "track")
    if os.path.isdir(text):
        rows = catalog.rows_under(Path(text))
    elif options.level and not os.path.exists(text):
        if not (named := subjects_named(catalog, level, displayable(text))):
            raise QbdError(
                f"The library has no {level} called “{text}”, and there is no such file."
            )
        return named
    else:
        rows = catalog.rows_at(Path(text))
    numbers, firsts = np.unique(groups_of(catalog, level).numbers[rows], return_index=True)
    firsts = firsts[numbers >= 0] if numbers.max() >= 0 else firsts
    return [subject_of(catalog, level, int(row)) for row in rows[firsts]]


def _about(catalog: Catalog, subject: "Subject") -> dict[str, Any]:
    path = catalog.tracks[subject.rows[0]].path
    names = {"kind": subject.level, "name": subject.name, "by": subject.by or None}
    return {"path": path, **names, "tracks": len(subject.rows)}


def _similar(options: Options) -> None:
    from qbd_desktop.features.explore.similar import similar
    from qbd_desktop.features.words.chances import track_words
    from qbd_desktop.features.words.describing import describe

    library = open_library(options)
    words = track_words(library, catalog := library.catalog())
    for subject in _subjects(options, catalog):
        neighbours = similar(words, subject, options.limit)
        cloud = describe(library, catalog, subject.rows)
        record = _about(catalog, subject) | {
            "words": [word._asdict() for word in cloud],
            "similar": [
                _about(catalog, each.subject) | dict(list(each._asdict().items())[1:])
                for each in neighbours
            ],
        }
        lines = [f"  {each.score:.2f}  {each.subject} ({each.reason})" for each in neighbours]
        heading = f"{subject}: {', '.join(word.word for word in cloud[:12])}"
        emit(options, record, heading, *(lines or [f"  No other {subject.level} is like it."]))


def _review(options: Options) -> None:
    from qbd_desktop.features.explore.reviews import review, structure_sentences
    from qbd_desktop.features.words.chances import track_words

    library = open_library(options)
    words = track_words(library, catalog := library.catalog())
    for subject in _subjects(options, catalog):
        sentences = review(words, subject)
        try:
            sentences += structure_sentences(library, catalog, subject)
        except QbdError as error:
            tell(f"The structure is left out: {error}")
        text = " ".join(sentences)
        record = _about(catalog, subject) | {"review": text, "sentences": sentences}
        emit(options, record, str(subject), *textwrap.wrap(text, 88), "")


def _trim(options: Options) -> None:
    from qbd_desktop.features.explore.reviews import sentences_of
    from qbd_desktop.meaning.explore.trimming import USUAL_THRESHOLD, trimmed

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


def _ratings(options: Options) -> None:
    from qbd_desktop.features.explore.ratings import predict_ratings

    library = open_library(options)
    ratings = predict_ratings(library, catalog := library.catalog())
    figures = {
        name: getattr(ratings.model, name, None) for name in ("correlation", "bound", "error")
    }
    record = {"offered": ratings.is_offered, "rated": ratings.rated, "verdict": ratings.verdict}
    emit(options, record | figures, ratings.verdict, *[ratings.details][: options.details])
    for row in ratings.best_first()[: options.limit or None]:
        track, stars = catalog.tracks[row], round(float(ratings.predicted[row]), 2)
        emit(options, {**_track(track), "stars": stars}, f"{stars:.1f}  {_name(track)}")


def _odd(options: Options) -> None:
    from qbd_desktop.features.explore.odd import odd_ones

    library = open_library(options)
    found = odd_ones(library, library.catalog(), options.limit or None)
    for oddity in found:
        track, field, tags, odds, heard = oddity
        record = {"field": field, "tags": tags, "odds": round(odds, 1), "sounds_like": heard}
        instead = f", but sounds {', '.join(heard)}" if heard else ""
        line = f"{oddity.verdict.capitalize()}: {field} {'; '.join(tags)}{instead}"
        line += f" (odds of {odds:,.0f} to 1)" * options.details
        emit(
            options, _track(track) | record | {"verdict": oddity.verdict}, line, f"  {_name(track)}"
        )
    if not found:
        tell("No track has a genre or mood tag that clearly disagrees with its sound.")
