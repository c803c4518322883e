"""`qbd structure --clip`: a part of a track, or of each track of a playlist, as audio."""

import argparse
from pathlib import Path

from qbd_desktop.cli.common import Options, between, emit, progress_bar, tell
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.delivery import Delivery, deliver
from qbd_desktop.features.playlists.editing import open_playlist
from qbd_desktop.features.structure.clips import FORMATS, Cut, save_clip
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.formatting import moment, seconds_in
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable

_NEED_A_CLIP = ("start", "end", "section", "best", "fade", "fade_in", "fade_out", "playlist")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("clips").add_argument
    add("--clip", type=Path, metavar="OUT", help="save audio as .wav, .flac or .mp3")
    add("--from", dest="start", type=seconds, metavar="S", help="in seconds, or as 1:30.5")
    add("--to", dest="end", type=seconds, metavar="S", help="(default: the end)")
    add("--section", metavar="NAME", help='a role such as "chorus", a label, or "summary"')
    add("--best", type=between(1, 3600), metavar="N", help="the best N seconds: 15, 30, 60...")
    add("--fade", type=seconds, metavar="S", help="fade in and out over this long")
    add("--fade-in", type=seconds, metavar="S")
    add("--fade-out", type=seconds, metavar="S")
    add("--playlist", metavar="NAME", help="in place of FILE: each track, into the folder OUT")
    add("--format", choices=FORMATS, help="for a playlist (default: flac)")


def seconds(text: str) -> float:
    if (time := seconds_in(text)) is None:
        raise argparse.ArgumentTypeError("must be seconds from 0 up, such as 90.5 or 1:30.5")
    return time


def cut_of(options: Options) -> Cut | None:
    if (options.file is None) == (options.playlist is None):
        raise QbdError("Give either a FILE, or --playlist NAME with --clip FOLDER.")
    if options.format and not options.playlist:
        raise QbdError("--format is for a playlist. The ending of OUT gives one clip's format.")
    if options.playlist and (options.export or options.markers or options.picture or options.track):
        raise QbdError("--export, --markers, --picture and --track are for one FILE.")
    if options.clip is None:
        if any(getattr(options, name) is not None for name in _NEED_A_CLIP):
            raise QbdError("Say where to save the clip, with --clip OUT.")
        return None
    has_times = options.start is not None or options.end is not None
    if has_times + (options.section is not None) + (options.best is not None) != 1:
        raise QbdError("Say which part to save, with one of --from and --to, --section or --best.")
    rise, fall = (
        options.fade or 0.0 if own is None else own for own in (options.fade_in, options.fade_out)
    )
    section = displayable(options.section or "")
    return Cut(
        options.start or 0.0, options.end, section, options.best, (rise, fall), options.detail
    )


def clip_track(
    library: Library, reader: Reader, source: Source, cut: Cut, options: Options
) -> None:
    span = save_clip(library, reader, source, cut, options.clip)
    _report(options, source.path, options.clip, span)
    if cut.end is not None and cut.end > span[1] + 0.05:
        tell(f"The track ends at {moment(span[1], 1)}, so the clip does too.")


def clip_playlist(library: Library, cut: Cut, options: Options) -> int:
    playlist = open_playlist(library, displayable(options.playlist))
    delivery = Delivery(options.clip, kind=options.format or "flac", cut=cut)
    with progress_bar() as show:
        done = deliver(library, playlist.track_ids, delivery, show)
    for track, cue in done.files:
        if cue.file and cue.excerpt:
            _report(options, track.path, cue.file, cue.excerpt)
    for complaint in done.complaints:
        tell(complaint)
    return int(bool(done.complaints))


def _report(options: Options, source: str, path: Path, span: tuple[float, float]) -> None:
    record = {"path": source, "clip": str(path.absolute()), "from": span[0], "to": span[1]}
    times = f"{moment(span[0], 1)} to {moment(span[1], 1)}"
    emit(options, record, f"Saved {times} as {displayable(str(path))}")
