"""Tries each part of an installation on a scratch library, with music that it makes itself.

Each check imports what it needs, so that one broken package fails only the checks that use it.
"""

import gc
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.errors import QbdError
from qbd_desktop.library.children import Child
from qbd_desktop.library.library import Library
from qbd_desktop.models.catalogue import Models, Progress

Check = Callable[[Library], str]  # says what it saw, or raises
CALM_TITLE = "Café chords"
CALM_QUERY = "calm and quiet"
_RATE = 48000
_SECONDS = 8
_PITCH = 220
_PATIENCE = 300
_ENCODERS = {
    "flac": "flac",
    "mp3": "libmp3lame",
    "m4a": "aac",
    "opus": "libopus",
    "wav": "pcm_s16le",
}
# What each network must hear in the chords and not in the drums, and the other way round.
_TELLING_DETECTORS = {"msd": ("ambient", "electronic"), "mtt": ("slow", "beat")}


class CheckResult(NamedTuple):
    check: str
    passed: bool
    detail: str


def run_checks(models: Models, checks: Mapping[str, Check]) -> Iterator[CheckResult]:
    """The checks share one library, so a later one may count on the work of those before it."""
    with _scratch_library(models) as library:
        for name, check in checks.items():
            try:
                finding = CheckResult(name, True, check(library))
            except QbdError as error:
                finding = CheckResult(name, False, str(error))
            except Exception as error:
                finding = CheckResult(name, False, f"{type(error).__name__}: {error}")
            yield finding


@contextmanager
def _scratch_library(models: Models) -> Iterator[Library]:
    scratch = Path(tempfile.mkdtemp(prefix="qbd-é-")).resolve()  # users' names have accents too
    try:
        library = Library(scratch / "library", models)
        with closing(library.store):
            yield library
    finally:
        # Windows deletes no open file, and only a collection closes ended threads' connections.
        gc.unfreeze()
        gc.collect()
        shutil.rmtree(scratch, ignore_errors=True)


def expect(truth: object, complaint: str) -> None:
    if not truth:
        raise QbdError(complaint)


def check_models(library: Library, progress: Progress) -> str:
    library.models.fetch(progress)
    return f"verified in {library.models.folder}"


def _decoding(library: Library) -> str:
    from qbd_desktop.audio.decoding import blocks, probe

    for suffix in _ENCODERS:
        path = _encode(library.folder.parent / f"chords.{suffix}", _chords(), CALM_TITLE)
        expect(abs(probe(path).duration - _SECONDS) < 0.2, f"{path.name} has the wrong length.")
        second = np.concatenate(list(blocks(path, 16000, 1, 2.0, 3.0)))[:, 0]
        strongest = np.abs(np.fft.rfft(second, 16000)).argmax()
        expect(abs(strongest - _PITCH) <= 1, f"{path.name} was decoded at the wrong pitch.")
    return ", ".join(_ENCODERS)


def _networks(library: Library) -> str:
    from qbd_desktop.features.scan.listening import listen
    from qbd_desktop.hearing.figures import DETECTORS

    calm, lively = (listen(path, library.models) for path in _music(library))
    difference = dict(zip(DETECTORS, calm.detectors - lively.detectors, strict=True))
    for network, (in_chords, in_drums) in _TELLING_DETECTORS.items():
        margin = min(difference[f"{network}:{in_chords}"], -difference[f"{network}:{in_drums}"])
        expect(margin > 0.1, f"The {network.upper()} network does not tell chords from drums.")
    return "MSD and MTT both tell chords from drums"


def _text_encoder(library: Library) -> str:
    from qbd_desktop.meaning.sentence_bridge import Encoder

    texts = "a gentle lullaby", "a soft song for bedtime", "quarterly tax return"
    asked, near, far = map(Encoder(library.models).embed, texts)
    expect(asked @ near > asked @ far + 0.2, "It does not tell related phrases from unrelated.")
    return "places related phrases together"


def _store(library: Library) -> str:
    from qbd_desktop.features.scan.scan import scan
    from qbd_desktop.features.scan.workers import Pace

    scan(library, [_music(library)[0].parent], Pace.of_processor(100, workers=1))
    reopened = Library(library.folder, library.models)
    with closing(reopened.store):
        tracks = reopened.catalog().tracks
    expect(len(tracks) == 2, f"A scan of 2 files stored {len(tracks)} tracks.")
    for track in tracks:
        expect(track.state == "ready", f"A scanned track is {track.state}. {track.reason or ''}")
    return "keeps a scan made in child processes"


def _search(library: Library) -> str:
    from qbd_desktop.features.search.ranking import search

    catalog = library.catalog()
    for text in (CALM_QUERY, "title:cafe"):
        found = [catalog.tracks[row].title for row in search(library, catalog, text).rows]
        expect(found[:1] == [CALM_TITLE], f"“{text}” did not find “{CALM_TITLE}” first.")
    return "by sound and by name"


def _tag_writing(library: Library) -> str:
    from qbd_desktop.features.tag.edits import typed_edits
    from qbd_desktop.features.tag.journal import writes
    from qbd_desktop.features.tag.writer import tag_writer
    from qbd_desktop.tags.reading import read_tags

    mood = "Träumerisch"
    files = list(typed_edits(library.store, library.catalog().tracks, {"mood": mood}))
    expect(files, "There is no scanned file to write to.")
    with tag_writer(library.store) as writer:
        for outcome in writer.write(files):
            written = read_tags(Path(outcome.path)).fields.get("mood")
            expect(written == [mood], outcome.skipped or "The tag cannot be read back.")
        for outcome in writer.undo(writes(library.store)):
            left = "mood" in read_tags(Path(outcome.path)).fields
            expect(not left, outcome.skipped or "The tag is still there after an undo.")
    return "written, read back and undone"


def _structure(library: Library) -> str:
    from qbd_desktop.features.structure.forms import form_of
    from qbd_desktop.features.structure.reader import Reader
    from qbd_desktop.features.structure.source import Source

    song = np.concatenate([np.tile(_chords(), 3), np.tile(_drums(), 3)])
    path = _encode(library.folder.parent / "song.flac", song, "Song")
    with closing(Reader()) as reader:
        form = form_of(library, reader, Source.of_file(path), None, None)
    found = any(abs(section.start - 3 * _SECONDS) < 3 for section in form.sections)
    expect(found, "The change from chords to drums was not found.")
    return "finds where a song changes"


def _sound(library: Library) -> str:
    with Child() as child:
        return child.call(_sound_devices, timeout=_PATIENCE)


def _sound_devices() -> str:
    import_module("qbd_desktop.audio.playback.engine")
    devices = import_module("sounddevice").query_devices()
    return f"PortAudio loads; outputs: {sum(each['max_output_channels'] > 0 for each in devices)}"


CHECKS: dict[str, Check] = {
    "decoding": _decoding,
    "networks": _networks,
    "text encoder": _text_encoder,
    "store": _store,
    "search": _search,
    "tag writing": _tag_writing,
    "structure": _structure,
    "sound": _sound,
}


def _music(library: Library) -> list[Path]:
    """A calm file and a lively one."""
    folder = library.folder.parent / "music"
    folder.mkdir(exist_ok=True)
    return [
        _encode(folder / "calm.flac", _chords(), CALM_TITLE),
        _encode(folder / "lively.mp3", _drums(), "Drums"),
    ]


def _chords() -> NDArray[np.float64]:
    times = np.arange(_SECONDS * _RATE) / _RATE
    notes = (np.sin(2 * np.pi * _PITCH * step * times) / step**2 for step in (1, 1.25, 1.5, 2, 3))
    return sum(notes) * (0.15 + 0.05 * np.sin(2 * np.pi * times / 4))


def _drums() -> NDArray[np.float64]:
    times = np.arange(_SECONDS * _RATE) / _RATE
    beat, tick = times % 0.4, times % 0.1
    kick = np.sin(2 * np.pi * (50 * beat - 4 * np.exp(-30 * beat))) * np.exp(-10 * beat)
    hat = np.random.default_rng(0).uniform(-1, 1, len(times)) * np.exp(-60 * tick)
    return 0.6 * kick + 0.2 * hat


def _encode(path: Path, samples: NDArray[np.float64], title: str) -> Path:
    import av

    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.rate = _RATE
    with av.open(str(path), "w") as file:
        file.metadata["title"] = title
        stream = file.add_stream(_ENCODERS[path.suffix[1:]], _RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path
