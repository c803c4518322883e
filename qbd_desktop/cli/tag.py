"""`qbd tag` and `undo`."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    add_selection,
    between,
    emit,
    open_library,
    printable,
    progress_bar,
    rows_found,
    rows_under,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag import journal, tag_settings
from qbd_desktop.features.tag.edits import FileOutcome, title_of
from qbd_desktop.features.tag.preview import Lines, Preview
from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.features.tag.rejections import remember
from qbd_desktop.features.tag.writer import tag_writer
from qbd_desktop.features.texts.updating import follow_edits
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.track_columns import numbered
from qbd_desktop.library.library import Library
from qbd_desktop.runtime.heap import uncollected
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.textfiles import read_text

# What else a write does, by its name in JSON and in `FileWrite`.
ASIDES = {
    "repeated": "Repeats the old tag's",
    "wiped": "Also clears the old tag's",
    "uncovered": "Another tag will show as the",
}


def register(commands: Commands) -> None:
    tag = commands.add("tag", _tag)
    tag.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="only these files or folders"
    )
    add_writing(tag)
    for name, policy in tag_settings.default_policies().items():
        tag.add_argument(
            f"--{name.removeprefix('qbd_')}",
            dest=name,
            choices=tag_settings.policies_for(name),
            default=policy,
            help=f"default: {policy}",
        )
    tag.add_argument(
        "--confidence",
        type=between(1, 100),
        default=tag_settings.DEFAULT_CONFIDENCE,
        metavar="PERCENT",
        help="propose nothing less sure than this (default: %(default)s)",
    )
    tag.add_argument("--camelot", action="store_true", help="write keys as 8A, not Am")
    tag.add_argument(
        "--genres",
        type=between(1, tag_settings.MOST_GENRES),
        default=1,
        metavar="N",
        help="at most N genres for a track, the most specific first (default: 1)",
    )
    tag.add_argument("--album-genre", action="store_true", help="one genre for each album")
    tag.add_argument("--vocabulary", type=Path, metavar="FILE", help="write only these words")
    add_selection(tag)
    judge = tag.add_mutually_exclusive_group()
    judge.add_argument("--reject", metavar="WORD", help="remember that a proposal is wrong here")
    judge.add_argument("--accept", metavar="WORD", help="take a rejection back")

    undo = commands.add("undo", _undo)
    undo.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="only these files or folders"
    )
    which = undo.add_mutually_exclusive_group()
    which.add_argument("--batch", type=int, metavar="N", help="this batch, and not the last")
    which.add_argument("--all", action="store_true", help="everything that QBD ever wrote")
    which.add_argument("--list", action="store_true", help="list the batches, and undo nothing")


def add_writing(command: argparse.ArgumentParser) -> None:
    command.add_argument("--apply", action="store_true", help="write what the preview shows")
    command.add_argument("--convert-id3v22", action="store_true", help="let ID3v2.2 become 2.3")


def tell_to_apply(files: int) -> None:
    tell(f"{count(files, 'file')} would change. Add --apply to write; `qbd undo` takes it back.")


def _choices(options: Options) -> tag_settings.TagSettings:
    return tag_settings.TagSettings(
        {name: getattr(options, name) for name in tag_settings.FIELDS},
        options.confidence,
        options.camelot,
        options.album_genre,
        tag_settings.own_words_in(read_text(options.vocabulary, 10**6))
        if options.vocabulary
        else None,
        options.genres,
    )


def _tag(options: Options) -> int:
    library = open_library(options)
    rows = rows_found(library, catalog := library.catalog(), options.query)
    if options.limit and not options.query:
        rows = in_order(catalog, rows)
    if options.paths:
        rows = rows[np.isin(rows, rows_under(catalog, options.paths))]
    rows = rows[: options.limit]
    with progress_bar() as show, uncollected():
        preview = propose(library, catalog, rows, _choices(options), show)
    for notice in preview.notices:
        tell(notice)
    if options.reject or options.accept:
        _judge(library, preview, options.reject or options.accept, bool(options.accept))
    lines = preview.wanted()
    total = len(np.unique(preview.rows[lines]))
    if not total:
        tell("There is nothing to write.")
    elif options.apply:
        with tag_writer(library.store) as writer:
            outcomes = writer.write(preview.file_writes(lines), options.convert_id3v22)
            return report(options, outcomes, total, "Writing", "written")
    else:
        _emit_preview(options, preview, lines)
        tell_to_apply(total)
    return 0


def _judge(library: Library, preview: Preview, word: str, accept: bool) -> None:
    slots = preview.slots_of(np.arange(len(preview)), word)
    if not slots.any():
        raise QbdError(f"“{word}” is not proposed for these tracks.")
    changed = preview.judge(slots, accept)
    remember(library, preview, changed, rejected=not accept)
    tracks = count(len(np.unique(preview.rows[changed.any(axis=1)])), "track")
    tell(f"“{word}” {'accepted' if accept else 'rejected'} for {tracks}.")


@uncollected()
def _emit_preview(options: Options, preview: Preview, lines: Lines) -> None:
    """Most lines are like an earlier one, so each kind is put into words once."""
    confidences = preview.confidence().astype(float).round(2)
    words = np.where(preview.rejected, -1, preview.words)
    facts = np.column_stack([preview.fields, preview.old, confidences, words])[lines].T.tolist()
    kinds = numbered(zip(*facts, strict=True))[0]
    known = [
        _change_text(options, _proposal(preview, line, float(confidences[line])))
        for line in lines[np.unique(kinds, return_index=True)[1]].tolist()
    ]
    texts = np.array(known, object)[kinds].tolist()
    firsts = np.flatnonzero(np.diff(preview.rows[lines], prepend=-1))
    rows, bounds = preview.rows[lines[firsts]], pairwise([*firsts.tolist(), len(lines)])
    paths = preview.catalog.tracks.values("path", rows)
    out = []
    for path, row, (start, end) in zip(paths, rows.tolist(), bounds, strict=True):
        repeated = row in preview.old_tags and preview.repeated(lines[start])
        more = {"repeated": repeated} if repeated else {}
        out += _file_lines(options, path, texts[start:end], more)
    _print(out)


def _proposal(preview: Preview, line: int, confidence: float) -> dict[str, Any]:
    return {
        "field": preview.field_of(line),
        "old": preview.old_values(line),
        "new": preview.new_values(line),
        "confidence": confidence,
    }


def emit_changes(options: Options, path: str, changes: list[dict[str, Any]], **more: Any) -> None:
    _print(_file_lines(options, path, [_change_text(options, each) for each in changes], more))


def _change_text(options: Options, change: dict[str, Any]) -> str:
    if options.json:
        return json.dumps(change, allow_nan=False)
    old, new = ("; ".join(change[side]) or "(none)" for side in ("old", "new"))
    if change["field"] == "rating" and old == new:
        old = "(other stars in QBD)"
    confidence = f"  {change['confidence']:.0%}" if "confidence" in change else ""
    return f"  {title_of(change['field']):11} {old} -> {new}{confidence}"


def _file_lines(options: Options, path: str, changes: list[str], more: dict[str, Any]) -> list[str]:
    if options.json:
        rest = f", {json.dumps(more)[1:]}" if more else "}"
        return [f'{{"path": {json.dumps(path)}, "changes": [{", ".join(changes)}]{rest}']
    asides = [
        f"  {words} {name}: {value if isinstance(value, str) else '; '.join(value)}"
        for part, words in ASIDES.items()
        for name, value in more.get(part, {}).items()
    ]
    return [printable(line) for line in (path, *changes, *asides)] if changes or asides else []


def _print(lines: list[str]) -> None:
    if lines:
        print("\n".join(lines))


def report(
    options: Options, outcomes: Iterable["FileOutcome"], total: int, doing: str, did: str
) -> int:
    """A skipped file is reported, and fails the command only if no file could be done."""
    tally: Counter[bool] = Counter()
    finished = []
    try:
        with progress_bar() as show:
            for outcome in outcomes:
                finished.append(outcome)
                show(Progress(doing, len(finished), total))
            follow_edits(options.opened, show)
    finally:  # after the bar, which takes over the terminal, and also when interrupted
        for outcome in finished:
            path, changes, skipped, spared, _ = outcome
            tally[skipped is None] += 1
            records = [change._asdict() for change in changes]
            emit_changes(options, path, records, skipped=skipped, spared=spared)
            if outcome.remark:
                tell(f"{path}: {outcome.remark}")
    tell(f"{count(tally[True], 'file')} {did}, {tally[False]:,} skipped.")
    return int(bool(tally[False]) and not tally[True])


def _undo(options: Options) -> int:
    library = open_library(options)
    if options.list:
        for number, made, files, undone in journal.batches(library.store):
            record = {"batch": number, "made": made.isoformat(), "files": files, "undone": undone}
            line = f"{number:4}  {made:%Y-%m-%d %H:%M}  {count(files, 'file')}, {undone:,} undone"
            emit(options, record, line)
        return 0
    file_ids = None
    if options.paths:
        catalog = library.catalog()
        file_ids = set(catalog.tracks.values("file_id", rows_under(catalog, options.paths)))
    with tag_writer(library.store) as writer:
        if options.batch is not None and not journal.writes(library.store, options.batch):
            raise QbdError(f"There is no batch {options.batch}. See `qbd undo --list`.")
        found = writer.writes_to(file_ids) if file_ids else journal.writes(library.store)
        written = [w for w in found if not w.undone and options.batch in (None, w.batch_id)]
        if file_ids and options.batch is not None and not written:
            raise QbdError(f"Batch {options.batch} has no such files. See `qbd undo --list`.")
        if options.all and not options.paths:
            return report(options, writer.remove_everything(), len(written), "Undoing", "restored")
        if not options.all:
            written = journal.last_of_each(written) if file_ids else journal.last_batch(written)
        if not written:
            tell("There is nothing to undo.")
            return 0
        status = report(options, writer.undo(written), len(written), "Undoing", "restored")
    if status:
        tell("To go on to an earlier batch, see `qbd undo --list` and use --batch.")
    return status
