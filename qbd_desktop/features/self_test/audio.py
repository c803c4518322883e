"""Checks of decoding, cutting and playing sound."""

from contextlib import closing
from importlib import import_module

import numpy as np

from qbd_desktop.audio.decoding import blocks, probe
from qbd_desktop.features.self_test.checks import PATIENCE, expect
from qbd_desktop.features.self_test.sounds import (
    CALM_TITLE,
    ENCODERS,
    PITCH,
    SECONDS,
    chords,
    encode,
    music,
    songs,
)
from qbd_desktop.features.structure.clips import Cut, save_clip
from qbd_desktop.features.structure.forms import form_of
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.library.library import Library
from qbd_desktop.runtime.children import Child


def check_decoding(library: Library) -> str:
    for suffix in ENCODERS:
        path = encode(library.folder.parent / f"chords.{suffix}", chords(), CALM_TITLE)
        expect(abs(probe(path).duration - SECONDS) < 0.2, f"{path.name} has the wrong length.")
        second = np.concatenate(list(blocks(path, 16000, 1, 2.0, 3.0)))[:, 0]
        strongest = np.abs(np.fft.rfft(second, 16000)).argmax()
        expect(abs(strongest - PITCH) <= 1, f"{path.name} was decoded at the wrong pitch.")
    return ", ".join(ENCODERS)


def check_clips(library: Library) -> str:
    path = library.folder.parent / "clip.mp3"
    with closing(Reader()) as reader:
        save_clip(library, reader, Source.of_file(music(library)[0]), Cut(1, 4), path)
    expect(abs(probe(path).duration - 3) < 0.1, "A clip has the wrong length.")
    return "cut and encoded"


def check_structure(library: Library) -> str:
    with closing(Reader()) as reader:
        form = form_of(library, reader, Source.of_file(songs(library)[0]), None, None)
    found = any(abs(section.start - 3 * SECONDS) < 3 for section in form.sections)
    expect(found, "The change from chords to drums was not found.")
    return "finds where a song changes"


def check_sound(library: Library) -> str:
    with Child() as child:
        return child.call(_sound_devices, timeout=PATIENCE)


def _sound_devices() -> str:
    import_module("qbd_desktop.audio.playback.engine")
    devices = import_module("sounddevice").query_devices()
    return f"PortAudio loads; outputs: {sum(each['max_output_channels'] > 0 for each in devices)}"
