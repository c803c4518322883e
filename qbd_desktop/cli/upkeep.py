"""`qbd duplicates` and `qbd check`."""

from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.workers import Pace
from qbd_desktop.features.upkeep import groups, trash
from qbd_desktop.features.upkeep.checking import check_files, faulty_files, music_at
from qbd_desktop.features.upkeep.duplicates import NotAllCompared, count_unheard, find_duplicates
from qbd_desktop.features.upkeep.groups import Group, regroup
from qbd_desktop.features.upkeep.quality import SAME_AUDIO, Copy
from qbd_desktop.features.upkeep.spares import Spare, count_in_doubt, preview
from qbd_desktop.features.upkeep.system_trash import NO_TRASH
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.copies import copies_of
from qbd_desktop.library.library import Library


def register(commands: Commands) -> None:
    add = commands.add("duplicates", _duplicates).add_argument
    add("--versions", action="store_true", help="also list single copies that have a version")
    add("--export", type=Path, metavar="FILE", help="write the lesser copies as CSV")
    add(
        "--not-same",
        nargs=2,
        type=Path,
        metavar="FILE",
        help="take the first out of the other's group",
    )
    add("--forget-not-same", action="store_true", help="take back every --not-same")
    add("--keep", type=Path, metavar="FILE", help="choose this copy, and make the others lesser")
    add("--forget-keep", type=Path, metavar="FILE", help="take back --keep for this file's group")
    add("--trash", action="store_true", help="preview moving the spare copies to the trash")
    add(
        "--tied",
        action="store_true",
        help="with --trash: also copies that seem as good, or have more tags",
    )
    add("--apply", action="store_true", help="with --trash: move them")
    add("--undo-trash", action="store_true", help="put back what the last --apply moved")

    add = commands.add("check", _check).add_argument
    add("paths", nargs="*", type=Path, metavar="FILE or FOLDER")
    add("--again", action="store_true", help="also decode files that were checked before")
    add("--known", action="store_true", help="decode nothing, and list the faults found so far")
    add("--workers", type=between(1, 64), metavar="N", help="files at a time")


def _duplicates(options: Options) -> None:
    if (options.apply or options.tied) and not options.trash:
        raise QbdError("--apply and --tied go with --trash.")
    if options.trash and options.undo_trash:
        raise QbdError("Choose either --trash or --undo-trash.")
    store = (library := open_library(options)).store
    if options.undo_trash:
        _put_back(options, library)
        return
    if options.forget_not_same:
        groups.forget_not_the_same(store)
    failure = None
    try:
        with progress_bar() as show:
            find_duplicates(library, show)
    except NotAllCompared as error:
        failure = error
    catalog = library.catalog()
    if options.not_same:
        own, other = (catalog.rows_at(path) for path in options.not_same)
        fellows = np.flatnonzero(copies_of(store, catalog).of(other[:1]))
        if (
            catalog.heard[own[0]]
            and catalog.recording_ids[own[0]] == catalog.recording_ids[other[0]]
        ):
            raise QbdError(SAME_AUDIO)
        groups.say_not_the_same(store, catalog.tracks[own[0]], catalog.tracks.take(fellows))
    if path := options.keep or options.forget_keep:
        tracks = catalog.tracks.take(catalog.rows_at(path))
        for group, track in groups.groups_with(regroup(store, catalog), tracks):
            groups.choose_keeper(store, group, track if options.keep else None)
    found = regroup(store, catalog)
    doubled = [group for group in found if len(group.copies) > 1]
    if not options.trash:
        _list(options, found, doubled)
    if unheard := count_unheard(store, catalog):
        tell(f"{count(unheard, 'track')} could not be compared yet. Run `qbd scan` first.")
    if options.export:
        written = groups.export_lesser_copies(options.export, doubled)
        tell(f"{count(written, 'lesser track')} listed in {options.export}.")
    if options.trash:
        _trash(options, library, doubled)
    if failure:
        raise failure


def _list(options: Options, found: list[Group], doubled: list[Group]) -> None:
    for copies, versions, reason, _ in found if options.versions else doubled:
        record = {
            "paths": [copy.track.path for copy in copies],
            "reason": reason,
            "tied": copies[0].role == "tied",
            "copies": list(map(_record, copies)),
            "versions": list(map(_record, versions)),
        }
        title = f"{copies[0].track.telling_title}: {reason}".removesuffix(": ")
        emit(options, record, title, *map(_line, copies + versions), "")
    tell(f"{count(len(doubled), 'piece')} of music held twice or more.")
    if not options.versions and (edited := len(found) - len(doubled)):
        tell(f"--versions also lists {count(edited, 'track')} with a version but no copy.")


def _trash(options: Options, library: Library, doubled: list[Group]) -> None:
    def show(spare: Spare, refusal: str, in_trash: str | None = None) -> None:
        keeper = spare.keeper.track.path
        record: dict[str, Any] = {"path": spare.path, "keeper": keeper, "reason": spare.reason}
        record |= {"skipped": refusal or None, "in_trash": in_trash}
        fate = "stays" if refusal else "trashed" if in_trash else "to trash"
        lines = f"{fate:8} {spare.path}  {refusal or spare.reason}", f"  keeper {keeper}"
        emit(options, record, *lines)

    found = preview(library.store, doubled)
    spares = [spare for spare in found if options.tied or not spare.is_in_doubt]
    for spare in spares:
        if spare.refusal or not options.apply:
            show(spare, spare.refusal)
    wanted, refused = [spare for spare in spares if not spare.refusal], 0
    if options.apply:
        with progress_bar() as report:
            for outcome, spare in zip(trash.trash(library, wanted, report), wanted, strict=True):
                show(spare, outcome.refusal, outcome.in_trash)
                refused += bool(outcome.refusal)
    if not (moved := len(wanted) - refused):
        tell("Nothing was moved." if options.apply else "No copy can go to the trash.")
    elif options.apply:
        tell(f"{count(moved, 'file')} moved to the trash. --undo-trash takes that back.")
    else:
        tell(f"{count(moved, 'file')} would go to the trash. Add --apply to do that.")
    if not options.tied and (tied := count_in_doubt(found)):
        tell(f"--tied also takes {count(tied, 'file')} that may be as good, or have more tags.")
    if options.apply and (refused := refused + sum(each.refusal == NO_TRASH for each in spares)):
        raise QbdError(f"{count(refused, 'file')} could not be moved. Nothing was deleted.")


def _put_back(options: Options, library: Library) -> None:
    back = refused = 0
    with progress_bar() as report:
        for path, refusal, *_ in trash.put_back(library.store, None, report):
            back, refused = back + (not refusal), refused + bool(refusal)
            record = {"path": path, "skipped": refusal or None}
            emit(options, record, f"{path}: {refusal or 'put back.'}")
    tell(f"{count(back, 'file')} put back." if back or refused else "There is nothing to put back.")
    regroup(library.store, library.catalog())
    if refused:
        raise QbdError(f"{count(refused, 'file')} could not be put back.")


def _record(copy: Copy) -> dict[str, Any]:
    track = copy.track
    place = {"path": track.path, "start": track.start, "duration": track.duration}
    facts = {"state": track.state, "format": copy.format, "bit_rate": copy.kilobits or None}
    verdict = {"role": copy.role, "difference": copy.difference or None}
    return place | facts | {"faults": copy.finding.kinds} | verdict


def _line(copy: Copy) -> str:
    facts = f"{copy.format:10} {copy.kilobits:5} kb/s {clock(copy.track.duration):>7}"
    notes = f"  [{', '.join(copy.notes)}]" if copy.notes else ""
    difference = f" ({copy.difference})" if copy.difference else ""
    return f"  {copy.role:9} {facts}  {copy.track.path}{notes}{difference}"


def _check(options: Options) -> None:
    catalog = (library := open_library(options)).catalog()
    if not options.paths and not len(catalog):
        raise QbdError("The library is empty. Scan a folder, or name one: qbd check FOLDER")
    paths = list(dict.fromkeys(file for path in options.paths for file in music_at(path)))
    if options.known:
        wanted, known = set(map(str, paths)), faulty_files(library.store, catalog)
        found = iter([(t.path, each) for t, each in known if not wanted or t.path in wanted])
    else:
        if not paths and (offline := int(catalog.offline.sum())):
            tell(f"{count(offline, 'offline track')} left out.")
        with progress_bar() as show:
            pace = Pace(options.workers)
            found = check_files(library, paths, options.again, pace, show)
    files = faulty = unread = 0
    for path, finding in found:
        files, faulty = files + 1, faulty + bool(finding.faults)
        details = [fault._asdict() | {"text": finding.told(fault)} for fault in finding.faults]
        figures = finding.figures or {}
        record: dict[str, Any] = {"path": path, "faults": finding.kinds, "details": details}
        record |= {"lufs": figures.get("lufs"), "true_peak": figures.get("truepeak")}
        lines = [f"{path}: {each['kind']}. {each['text']}" for each in details]
        if finding.problem and not lines:
            unread += 1
            lines = [f"{path}: not checked. {finding.problem}"]
        elif not lines and len(options.paths) == len(paths) > 0:
            lines = [f"{path}: no fault found."]
        emit(options, record | {"problem": finding.problem}, *lines)
    regroup(library.store, catalog)  # a fault can make another copy the best
    summary = f"{count(files - unread, 'file')} checked, {faulty:,} with faults"
    tell(f"{count(faulty, 'file')} with faults so far." if options.known else f"{summary}.")
