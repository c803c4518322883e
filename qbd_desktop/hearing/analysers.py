"""The table of analysers, and what one is given and gives back."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Analyser:
    """`needs` says how its function is called, and what the result belongs to.

    excerpts: `function(Excerpts, Models)` returns a Result, for the recording.
    track: `function(TrackToRead, Models)` yields Results as it streams, for the recording.
    file: the same for a whole file. The result lasts only while that file is unchanged.
    """

    name: str
    version: int  # raise it when the results change
    function: str  # "module:name", so that only the process that runs it imports it
    label: str  # what it is doing, for progress and problems
    needs: Literal["excerpts", "track", "file"] = "excerpts"
    by_default: bool = True
    models: tuple[str, ...] = ()  # rows of the table of models
    detectors: tuple[str, ...] = ()  # its columns of the catalog
    measures: tuple[str, ...] = ()
    vector_size: int = 0
    megabytes: int = 200  # that a worker takes

    def load(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(self.function)


def _nothing() -> NDArray[np.float32]:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class Result:
    """What one analyser found. It fills only the parts that it has."""

    measures: Mapping[str, float] = field(default_factory=dict)  # NaN stands for "has none"
    detectors: NDArray[np.float32] = field(default_factory=_nothing)  # probabilities
    vector: NDArray[np.float32] = field(default_factory=_nothing)
    excerpt_starts: NDArray[np.float32] = field(default_factory=_nothing)
    excerpt_detectors: NDArray[np.float32] = field(default_factory=_nothing)
    data: Any = None  # whatever JSON can hold
    done: float = 1.0  # the share of a stream behind it. The last Result yielded is kept


class TrackToRead(NamedTuple):
    """What a streaming analyser is to read. It opens the file itself."""

    path: Path
    start: float
    end: float | None
    resume_from: Any  # the `data` of a Result that it yielded before it was stopped, or None


_MSD_TAGS = (
    "rock,pop,alternative,indie,electronic,female vocalists,dance,00s,alternative rock,jazz,"
    "beautiful,metal,chillout,male vocalists,classic rock,soul,indie rock,mellow,electronica,80s,"
    "folk,90s,chill,instrumental,punk,oldies,blues,hard rock,ambient,acoustic,experimental,"
    "female vocalist,guitar,hip-hop,70s,party,country,easy listening,sexy,catchy,funk,electro,"
    "heavy metal,progressive rock,60s,rnb,indie pop,sad,house,happy"
)
_MTT_TAGS = (
    "guitar,classical,slow,techno,strings,drums,electronic,rock,fast,piano,ambient,beat,violin,"
    "vocal,synth,female,indian,opera,male,singing,vocals,no vocals,harpsichord,loud,quiet,flute,"
    "woman,male vocal,no vocal,pop,soft,sitar,solo,man,classic,choir,voice,new age,dance,"
    "male voice,female vocal,beats,harp,cello,no voice,weird,country,metal,female voice,choral"
)
_OWN_SOUNDS = (
    "saxophone clarinet oboe bassoon brass trumpet trombone french_horn tuba harmonica accordion "
    "bagpipes whistling organ pipe_organ hammond electric_piano banjo ukulele mandolin "
    "acoustic_guitar nylon_guitar steel_string_guitar electric_guitar clean_guitar "
    "distorted_guitar double_bass bass_guitar synth_bass pizzicato marimba vibraphone bells "
    "glockenspiel church_bells kalimba steel_drum timpani hand_drums tabla shaker drum_machine "
    "acoustic_drums handclaps synth_lead synth_pad "
    "applause speech spoken_word waltz swinging reggae_offbeat four_on_the_floor"
)
# A track counts as heard once it has a result of this one, of any version.
MUSICNN = Analyser(
    "musicnn",
    1,
    "qbd_desktop.hearing.networks:musicnn",
    "Listening",
    models=("ear",),
    detectors=(
        *(f"msd:{tag}" for tag in _MSD_TAGS.split(",")),
        *(f"mtt:{tag}" for tag in _MTT_TAGS.split(",")),
    ),
    vector_size=400,  # the embedding
)
INSTRUMENTS = Analyser(
    "instruments",
    3,
    "qbd_desktop.hearing.instruments:instruments",
    "Listening for instruments and speech",
    models=("ear",),
    detectors=tuple(f"own:{sound}" for sound in _OWN_SOUNDS.split()),
)
OUTLINE = Analyser(
    "outline",
    1,
    "qbd_desktop.hearing.checks.outline:outline",
    "Outlining the spectrum",
    vector_size=128,
)
# Its `data` is a Shape, which has a table of its own.
SHAPE = Analyser(
    "shape",
    1,
    "qbd_desktop.features.scan.markers:rough_shape",
    "Finding starts and endings",
    models=("ear",),
)
CHECK = Analyser(
    "check",
    2,
    "qbd_desktop.hearing.checks.integrity:check",
    "Checking",
    needs="file",
    by_default=False,
)
TRANSCRIPT = Analyser(
    "transcript",
    1,
    "qbd_desktop.features.lyrics.transcribing:transcribe",
    "Transcribing lyrics",
    needs="track",
    by_default=False,
    models=("whisper", "whisper_tokenizer", "whisper_settings", "ear", "text_encoder", "tokenizer"),
    megabytes=500,
)
_TABLE = (
    MUSICNN,
    Analyser(
        "tempo",
        2,
        "qbd_desktop.hearing.tempo:tempo",
        "Finding the tempo",
        models=("tempo",),
        measures=("bpm", "bpm_chance", "other_bpm", "other_bpm_chance"),
    ),
    Analyser(
        "key",
        3,
        "qbd_desktop.hearing.key:key",
        "Finding the key",
        models=("ear",),
        measures=(
            "key",  # index into KEYS
            "key_chance",
            "other_key",
            "other_key_chance",
            "tuning",  # Hz of the A that the key is named by
            "major",  # -1 (clearly minor) to 1 (clearly major)
            "tonality",  # 0 to 1: how well the best key fits
        ),
    ),
    Analyser(
        "texture",
        2,
        "qbd_desktop.hearing.texture:texture",
        "Measuring the sound",
        measures=(
            "loudness",  # dBFS RMS. No other figure depends on the playback level
            "lufs_offset",  # dB from that to its LUFS on two speakers
            "dynamics",  # dB between loud and soft moments
            "brightness",  # spectral centroid, log2 Hz
            "bass",  # share of the power under 150 Hz, dB
            "noisiness",  # spectral flatness, dB
            "pulse",  # 0 to 1: how steady and clear the beat is
            "onsets",  # note and drum onsets a second
            "attack",  # mean onset strength
            "dissonance",  # 0 to 1: clashing pitch classes
            "harmonic_change",  # how fast the harmony moves
            "bandwidth",  # log2 Hz under which nearly all the power lies
        ),
        vector_size=40,  # the timbre: the mean, then the spread, of 20 MFCCs
    ),
    INSTRUMENTS,
    OUTLINE,
    SHAPE,
    CHECK,
    TRANSCRIPT,
)
ANALYSERS = {analyser.name: analyser for analyser in _TABLE}
NO_VERSION = 0  # what is stored under it is served, and stays due
# The two after musicnn cost little. Without them, a search would favour the completed tracks.
FIRST_LISTEN = [
    replace(MUSICNN, version=NO_VERSION),
    replace(
        INSTRUMENTS, version=NO_VERSION, function="qbd_desktop.hearing.instruments:first_listen"
    ),
    replace(ANALYSERS["texture"], version=NO_VERSION),
]


def default_analysers() -> list[Analyser]:
    return [analyser for analyser in ANALYSERS.values() if analyser.by_default]


def edition(of_figures: bool = False) -> str:
    """Differs whenever a scan would give other results, or else other figures to learn from."""
    kept = (
        each
        for each in default_analysers()
        if not of_figures or each.detectors or each.measures or each.vector_size
    )
    return ", ".join(f"{each.name} {each.version}" for each in kept)
