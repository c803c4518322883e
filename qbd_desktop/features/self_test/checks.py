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

from qbd_desktop.errors import QbdError
from qbd_desktop.features.self_test.sounds import (
    CALM_TITLE,
    DRUMS_BPM,
    ENCODERS,
    PITCH,
    SECONDS,
    chords,
    drums,
    encode,
    music,
)
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models, Progress
from qbd_desktop.runtime.children import Child

Check = Callable[[Library], str]  # says what it saw, or raises
CALM_QUERY = "calm and quiet"
_PATIENCE = 300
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

    for suffix in ENCODERS:
        path = encode(library.folder.parent / f"chords.{suffix}", chords(), CALM_TITLE)
        expect(abs(probe(path).duration - SECONDS) < 0.2, f"{path.name} has the wrong length.")
        second = np.concatenate(list(blocks(path, 16000, 1, 2.0, 3.0)))[:, 0]
        strongest = np.abs(np.fft.rfft(second, 16000)).argmax()
        expect(abs(strongest - PITCH) <= 1, f"{path.name} was decoded at the wrong pitch.")
    return ", ".join(ENCODERS)


def _networks(library: Library) -> str:
    from qbd_desktop.features.scan.listening import listen
    from qbd_desktop.hearing.figures import DETECTORS

    calm, lively = (listen(path, library.models) for path in music(library))
    difference = dict(zip(DETECTORS, calm.detectors - lively.detectors, strict=True))
    for network, (in_chords, in_drums) in _TELLING_DETECTORS.items():
        margin = min(difference[f"{network}:{in_chords}"], -difference[f"{network}:{in_drums}"])
        expect(margin > 0.1, f"The {network.upper()} network does not tell chords from drums.")
    return "MSD and MTT both tell chords from drums"


def _analysers(library: Library) -> str:
    from qbd_desktop.features.scan.listening import listen
    from qbd_desktop.hearing.figures import KEYS, MEASURES, detector_columns

    calm, lively = (listen(path, library.models) for path in music(library))
    bpm, key = lively.measures[MEASURES.index("bpm")], calm.measures[MEASURES.index("key")]
    expect(abs(bpm - DRUMS_BPM) < 1, f"Drums at {DRUMS_BPM} BPM were measured at {bpm:.0f}.")
    expect(key == KEYS.index("A"), "Chords in A major were given another key.")
    difference = (calm.detectors - lively.detectors)[detector_columns("instruments")]
    expect(np.abs(difference).max() > 0.01, "The instrument detectors hear no difference.")
    return "tempo, key and instruments"


def _text(library: Library) -> str:
    """Each of these libraries reads data files, which a bundle may leave out."""
    import ftfy

    from qbd_desktop.tags.languages import language_of
    from qbd_desktop.textfiles import decode_text

    line = "Мы долго шли по берегу реки и пели старые песни о далёком доме"
    expect(decode_text(line.encode("cp1251")) == line, "Cyrillic text is misread.")
    expect(ftfy.fix_encoding("CÃ©line") == "Céline", "A garbled name is not repaired.")
    expect(language_of(line) == "russian", "The language of a Russian line is not told.")
    return "code pages, garbled names and languages"


def _playlists(library: Library) -> str:
    from qbd_desktop.features.playlists.editing import new_playlist, open_playlist
    from qbd_desktop.features.playlists.journeys import Wish, plan_journey

    catalog = library.catalog()
    stops = catalog.ids[::-1].tolist()
    journey = plan_journey(library, catalog, Wish(tuple(stops), minutes=1))
    expect(journey.track_ids.tolist() == stops, "A journey does not join its two stops.")
    new_playlist(library, "Été", journey.track_ids)
    expect(len(open_playlist(library, "Été").entries) == 2, "A playlist was not kept.")
    return "a journey is planned and kept"


def _clips(library: Library) -> str:
    from qbd_desktop.audio.decoding import probe
    from qbd_desktop.features.structure.clips import Cut, save_clip
    from qbd_desktop.features.structure.reader import Reader
    from qbd_desktop.features.structure.source import Source

    path = library.folder.parent / "clip.mp3"
    with closing(Reader()) as reader:
        save_clip(library, reader, Source.of_file(music(library)[0]), Cut(1, 4), path)
    expect(abs(probe(path).duration - 3) < 0.1, "A clip has the wrong length.")
    return "cut and encoded"


def _upkeep(library: Library) -> str:
    from qbd_desktop.features.scan.scan import scan
    from qbd_desktop.features.upkeep.checking import check_unlisted
    from qbd_desktop.features.upkeep.duplicates import find_duplicates

    whole, lively = music(library)
    cut = library.folder.parent / "cut.flac"
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    good, bad = check_unlisted([whole, cut])
    expect("truncated" not in good.kinds and "truncated" in bad.kinds, "A cut file is not told.")
    encode(lively.with_suffix(".opus"), drums(), "Copy")
    scan(library, [])
    found = [{copy.track.title for copy in group.copies} for group in find_duplicates(library)]
    expect(found == [{"Drums", "Copy"}], "A copy in another format was not found.")
    return "finds a truncated file and a duplicate"


def _runtimes(library: Library) -> str:
    with Child() as child:
        return child.call(_load_runtimes, timeout=_PATIENCE)


def _load_runtimes() -> str:
    import_module("qbd_desktop.hearing.whisper")
    kinds = import_module("ctranslate2").get_supported_compute_types("cpu")
    expect("int8" in kinds, "The runtime for lyrics cannot compute in 8 bits here.")
    import_module("qbd_desktop.hearing.modulation")
    return "those for transcribing and evaluating load"


def _text_encoder(library: Library) -> str:
    from qbd_desktop.meaning.sentence_bridge import Encoder

    texts = "a gentle lullaby", "a soft song for bedtime", "quarterly tax return"
    asked, near, far = map(Encoder(library.models).embed, texts)
    expect(asked @ near > asked @ far + 0.2, "It does not tell related phrases from unrelated.")
    return "places related phrases together"


def _store(library: Library) -> str:
    from qbd_desktop.features.scan.scan import scan
    from qbd_desktop.features.scan.workers import Pace

    scan(library, [music(library)[0].parent], Pace.of_processor(100, workers=1))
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

    song = np.concatenate([np.tile(chords(), 3), np.tile(drums(), 3)])
    path = encode(library.folder.parent / "song.flac", song, "Song")
    with closing(Reader()) as reader:
        form = form_of(library, reader, Source.of_file(path), None, None)
    found = any(abs(section.start - 3 * SECONDS) < 3 for section in form.sections)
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
    "analysers": _analysers,
    "text": _text,
    "text encoder": _text_encoder,
    "store": _store,
    "search": _search,
    "tag writing": _tag_writing,
    "structure": _structure,
    "playlists": _playlists,
    "clips": _clips,
    "upkeep": _upkeep,
    "runtimes": _runtimes,
    "sound": _sound,
}
