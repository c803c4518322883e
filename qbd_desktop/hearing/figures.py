"""What the ear reports about a recording. Other packages know the ear only through this file."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

# Raise this when figures change meaning: recordings heard by another version are heard again.
ANALYSIS_VERSION = 1

MSD_TAGS = (
    "rock,pop,alternative,indie,electronic,female vocalists,dance,00s,alternative rock,jazz,"
    "beautiful,metal,chillout,male vocalists,classic rock,soul,indie rock,mellow,electronica,80s,"
    "folk,90s,chill,instrumental,punk,oldies,blues,hard rock,ambient,acoustic,experimental,"
    "female vocalist,guitar,hip-hop,70s,party,country,easy listening,sexy,catchy,funk,electro,"
    "heavy metal,progressive rock,60s,rnb,indie pop,sad,house,happy"
)
MTT_TAGS = (
    "guitar,classical,slow,techno,strings,drums,electronic,rock,fast,piano,ambient,beat,violin,"
    "vocal,synth,female,indian,opera,male,singing,vocals,no vocals,harpsichord,loud,quiet,flute,"
    "woman,male vocal,no vocal,pop,soft,sitar,solo,man,classic,choir,voice,new age,dance,"
    "male voice,female vocal,beats,harp,cello,no voice,weird,country,metal,female voice,choral"
)
DETECTORS = (
    *(f"msd:{tag}" for tag in MSD_TAGS.split(",")),
    *(f"mtt:{tag}" for tag in MTT_TAGS.split(",")),
)

# Only `loudness` depends on the playback level. NaN stands for "has none".
MEASURES = (
    "bpm",  # beats a minute
    "key",  # index into KEYS
    "major",  # -1 (clearly minor) to 1 (clearly major)
    "tonality",  # 0 to 1: how well the best key fits
    "loudness",  # dBFS RMS, before the level is normalised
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
)
NOTES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
KEYS = (*NOTES, *(f"{note}m" for note in NOTES))
EMBEDDING_SIZE = 400
TIMBRE_SIZE = 40
DIRECTION_SIZE = 64


@dataclass(frozen=True)
class Figures:
    """One recording, as heard."""

    duration: float
    detectors: NDArray[np.float32]  # probability of each of DETECTORS, averaged over excerpts
    measures: NDArray[np.float32]  # one value for each of MEASURES
    embedding: NDArray[np.float32]  # EMBEDDING_SIZE values, averaged over excerpts
    timbre: NDArray[np.float32]  # the mean, then the spread, of 20 MFCCs
    excerpt_starts: NDArray[np.float32]  # seconds from the start of the track
    excerpt_detectors: NDArray[np.float32]  # excerpts by DETECTORS


@dataclass(frozen=True)
class Sounds:
    """What a search reads of many recordings, one row each. Small enough to keep in memory."""

    detectors: NDArray[np.float16]
    measures: NDArray[np.float32]
    directions: NDArray[np.float32]  # the embedding in brief: products of rows are cosines

    def __len__(self) -> int:
        return len(self.detectors)

    def take(self, rows: NDArray[np.intp] | slice) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def measure(self, name: str) -> NDArray[np.float32]:
        return self.measures[:, MEASURES.index(name)]


@dataclass(frozen=True)
class FullSounds(Sounds):
    """With the bulky figures too, which only learning needs."""

    embedding: NDArray[np.float16]
    timbre: NDArray[np.float16]
