"""`qbd search` and `describe`."""

from pathlib import Path
from typing import Any

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    between,
    emit,
    open_library,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import write_playlist
from qbd_desktop.features.search import saved
from qbd_desktop.features.search.chips import Chip
from qbd_desktop.features.search.narrowing import narrowing_words
from qbd_desktop.features.search.reasons import matched_words
from qbd_desktop.features.search.results import Results
from qbd_desktop.formatting import clock, count
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.figures import sounds_from, summary_of
from qbd_desktop.library.track import Track
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS
from qbd_desktop.runtime.heap import uncollected
from qbd_desktop.textfiles import read_text

_USUAL_LIMIT = 20
_MOST_QUERY_BYTES, _MOST_QUERIES = 10_000_000, 100_000


def register(commands: Commands) -> None:
    search = commands.add("search", _search)
    add = search.add_argument
    add("words", nargs="*", metavar="WORDS", help="put -- first if a word starts with a dash")
    add("--queries", type=Path, metavar="FILE", help="answer each line of this file")
    add(
        "--like",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="an example, in the library or not; may be repeated",
    )
    add(
        "--limit",
        type=between(0, 10**9),
        metavar="N",
        help=f"at most N tracks ({_USUAL_LIMIT}; in a playlist, every match); "
        "0 is all that pass the filters, weak matches and duplicates too",
    )
    add("--weaker", action="store_true", help="go on past the good matches")
    add("--save", metavar="NAME", help="keep this search under a name")
    add("--saved", metavar="NAME", help="run a saved search, with any further words")
    add("--playlist", type=Path, metavar="FILE", help="write the results as M3U8")
    add("--relative", action="store_true", help="with paths relative to the playlist")

    describe = commands.add("describe", _describe)
    describe.add_argument("files", nargs="+", type=Path, metavar="FILE")


def _search(options: Options) -> None:
    from qbd_desktop.features.explore.like_search import search_like
    from qbd_desktop.features.explore.saved_views import in_saved_order, within_ranges
    from qbd_desktop.features.search.selection import check_length

    _check_options(options)
    library = open_library(options)
    catalog = _catalog_of(library)
    kept = saved.SavedSearch("", "")
    if options.saved is not None:
        kept = saved.saved_search(library.store, displayable(options.saved))
    like, outside = _examples(library, catalog, options.like)
    like = [*kept.like, *like]
    typed = " ".join(filter(None, (kept.query, *map(displayable, options.words))))
    texts = _lines(options.queries) if options.queries else [typed]
    wholes = [f"{text}, {typed}" if options.queries and typed else text for text in texts]
    too_long = [line for line, whole in enumerate(wholes, 1) if len(whole) > MOST_CHARACTERS]
    check_length(typed)
    if options.save is not None:
        if outside:
            raise QbdError("A saved search can only be like tracks that the library has heard.")
        name = displayable(options.save)
        saved.save_search(library.store, kept._replace(name=name, query=typed, like=tuple(like)))
    if not len(catalog):
        tell("The library is empty. Add a folder: qbd scan FOLDER")
    limit = _USUAL_LIMIT if options.limit is None and not options.playlist else options.limit
    allowed = within_ranges(library, catalog, kept)
    how = {"everything": limit == 0, "like_sounds": outside, "weaker": options.weaker}
    for text, whole in zip(texts, wholes, strict=True):
        results = search_like(library, catalog, whole, like, allowed, **how)
        results = in_saved_order(library, results, kept)
        rows = results.rows[: limit or None].tolist()
        if options.playlist and results.are_closest:
            tell(f"No match is good, so {options.playlist} was not written.")
        elif options.playlist:
            write_playlist(options.playlist, (catalog.tracks[r] for r in rows), options.relative)
            tell(f"{count(len(rows), 'track')} written to {options.playlist}.")
        _show(options, library, text, results, rows)
    if too_long:  # only now, so that every line has its answer
        raise QbdError(f"Line {too_long[0]} is over the limit of {MOST_CHARACTERS:,} characters.")


@uncollected()
def _catalog_of(library: Library) -> Catalog:
    return library.catalog()


def _check_options(options: Options) -> None:
    if not (options.words or options.queries or options.like or options.saved is not None):
        raise QbdError("Say what to search for: some words, --like, --queries or --saved.")
    if options.queries and (options.playlist or options.save is not None):
        raise QbdError("--playlist and --save take one search, so they cannot go with --queries.")
    if options.relative and not options.playlist:
        raise QbdError("--relative needs --playlist.")


def _lines(path: Path) -> list[str]:
    # Not splitlines, which also cuts at characters that may stand inside a query.
    text = read_text(path, _MOST_QUERY_BYTES)
    if text.count("\n") > _MOST_QUERIES:
        raise QbdError(f"{path.name} has more than the limit of {_MOST_QUERIES:,} lines.")
    return text.removesuffix("\n").split("\n") if text else []


def _heard_rows(catalog: Catalog, path: Path) -> list[int]:
    try:
        return [row for row in catalog.rows_at(path).tolist() if catalog.heard[row]]
    except QbdError:
        return []


def _listened(library: Library, path: Path) -> Sounds:
    from qbd_desktop.features.scan.listening import listen

    if not path.is_file():
        raise QbdError(f"{path} is not a file.")
    library.models.fetch()
    try:
        return sounds_from([summary_of(listen(path, library.models))])
    except QbdError as error:
        raise QbdError(f"{path}: {error}") from error


def _examples(
    library: Library, catalog: Catalog, paths: list[Path]
) -> tuple[list[int], list[Sounds]]:
    """The recording ids of the files that the library has heard, and the sounds of the others."""
    like, outside = [], []
    for path in paths:
        if rows := _heard_rows(catalog, path):
            like += catalog.recording_ids[rows].tolist()
        else:
            outside.append(_listened(library, path))
    return like, outside


def _show(options: Options, library: Library, text: str, results: Results, rows: list[int]) -> None:
    hits: list[dict[str, Any]] = []
    lines = [f"# {text}"] if options.queries else []
    moments = results.moments(library, rows)
    for row, score in zip(rows, results.scores.tolist(), strict=False):
        track, (passage, reasons) = results.catalog.tracks[row], moments[row]
        hits.append(
            {
                "path": track.path,
                "score": round(score, 4),
                "title": track.title,
                "artist": track.artist or None,
                "start": track.start,
                "matched": [each.word for each in reasons if each.is_backed],
                "reasons": [
                    {
                        "word": each.word,
                        "reason": each.text,
                        "chance": round(each.chance, 4),
                        "at": each.seconds,
                        **({"line": each.line} if each.line else {}),
                    }
                    for each in reasons
                ],
                "duplicates": results.copies(row),
                **({"passage": passage} if passage else {}),
            }
        )
        name = " – ".join(filter(None, (track.artist, track.title)))
        why = f"  [{summary}]" if (summary := matched_words(results.query, reasons)) else ""
        if passage and any(term.when for term in results.query.terms):
            why += f"  {clock(passage[0])}–{clock(passage[1])}"
        lines.append(f"{score:4.0%}  {name}{why}  {track.path}")
    chips = [
        {
            "label": chip.label,
            "kind": chip.kind,
            "read_as": chip.read_as,
            "inferred": chip.is_inferred,
            "note": chip.note,
        }
        for chip in results.chips
    ]
    notice = " ".join(filter(None, (results.notice, _next_step(results, text))))
    record = {"query": text, "results": hits, "understood": chips, "closest": results.are_closest}
    record |= {"notices": [notice] if notice else [], "weaker": results.weaker}
    if options.json:
        if options.limit != 0:
            record["narrow"] = [each.word for each in narrowing_words(results)]
        emit(options, record)
        return
    for line in filter(None, (_understood(results), notice)):
        tell(line)
    emit(options, record, *lines)
    if options.limit != 0 and (words := narrowing_words(results)):
        listed = ", ".join(each.word for each in words)
        tell(f"To narrow, add one of: {listed}. To exclude one: “{words[0].negation}”.")
    if results.weaker and len(rows) == len(results.rows):
        tell(f"Add --weaker for {count(results.weaker, 'track')} with a weaker match.")


def _understood(results: Results) -> str:
    """Without a word that the notice is about."""
    chips = [c for c in results.chips if c.kind != "unknown" or c.note != results.notice]
    if not chips:
        return ""
    legend = "  (? marks a guess)" if any(map(_is_guess, chips)) else ""
    return f"Understood: {' '.join(map(_as_text, chips))}{legend}"


def _is_guess(chip: Chip) -> bool:
    return chip.is_doubtful and chip.kind != "unknown"


def _as_text(chip: Chip) -> str:
    if chip.kind == "unknown":
        return f"[{chip.label}: left out]"
    read_as = f" → {chip.read_as}" if chip.is_reworded else ""
    return f"[{chip.label}{read_as}{'?' if _is_guess(chip) else ''}]"


def _next_step(results: Results, text: str) -> str:
    if results.query.journey:
        return f'To plan it: qbd journey "{text}"'
    return "To transcribe: qbd lyrics --transcribe" if results.needs_lyrics else ""


def _describe(options: Options) -> None:
    from qbd_desktop.features.words.describing import ShownWord, describe, describe_sounds

    library = open_library(options)
    catalog = _catalog_of(library)
    for path in options.files:
        rows = _heard_rows(catalog, path)
        answers: list[tuple[Track | None, list[ShownWord]]]
        answers = [(catalog.tracks[row], describe(library, catalog, [row])) for row in rows]
        if catalog.provisional[rows].any():
            tell(f"{path} has had only a first listen, so its words may change.")
        for track, words in answers or [(None, describe_sounds(_listened(library, path)))]:
            record = {
                "path": track.path if track else str(path.absolute()),
                "start": track.start if track else 0.0,
                "words": [word._asdict() | {"score": round(word.score, 4)} for word in words],
            }
            heading = f"{path}: {track.title}" if track and track.is_span else str(path)
            lines = [f"{w.score:5.0%}  {w.word:24} {w.kind:11} {w.source}" for w in words]
            emit(options, record, heading, *lines or ["  No word fits."])
