"""Which of several copies is the best, and which are surely lesser. A doubt is a tie."""

import math
from collections.abc import Mapping
from pathlib import PurePath
from typing import Literal, NamedTuple

import numpy as np

from qbd_desktop.features.upkeep.checking import Finding, is_broken
from qbd_desktop.hearing.checks.likeness import Loss, is_coarse
from qbd_desktop.library.track import Track

Role = Literal["best", "chosen", "tied", "identical", "lesser", "unconfirmed", "version"]
# For two recordings that were compared with each other: how the first falls short, if it does.
Losses = Mapping[tuple[int, int], Loss | None]

SAME_AUDIO = "These files hold the same audio, bit for bit."
_LOSSLESS_FORMATS = {"FLAC", "WAV", "AIFF", "ALAC", "APE", "WavPack", "TAK", "TrueAudio", "OggFLAC"}
_WORTH_OF_A_KILOBIT = {"opus": 1.5, "aac": 1.25, "vorbis": 1.25, "musepack8": 1.2}  # MP3's is 1
_LOSSLESS, _COARSE = 1000.0, 64.0
# About where MP3 encoders cut the treble at each bit rate.
_HERTZ, _KILOBITS = (4000, 5500, 11000, 15000, 17000, 18600, 20000), (24, 32, 64, 96, 128, 192, 320)
_SAME_EDGE = 500
_SURE_TREBLE = 18_000  # above it, a lossy file may hold only noise, up to its encoder's own edge
_CLEARLY_MORE = 1.3
_LOSSES: dict[Loss, str] = {
    "dead channel": "has a dead channel",
    "decoded": "is made from a lossy copy",
    "padded": "is padded to more bits",
    "upsampled": "is upsampled",
    "downsampled": "has a lower sample rate",
    "rounded": "has fewer bits",
    "noisier": "has added noise",
    "clipped": "is clipped",
    "duller": "has less treble",
}


class Copy(NamedTuple):
    track: Track
    format: str
    kilobits: int
    finding: Finding
    chosen_over: frozenset[int] = frozenset()  # recordings, if the user chose to keep this file
    offset: float = 0.0  # the same music comes this much later than in a copy whose offset is 0
    role: Role = "unconfirmed"
    difference: str = ""  # how a version differs, or what makes a copy lesser

    @property
    def recording(self) -> int:
        return self.track.recording_id or 0

    @property
    def is_spare(self) -> bool:
        """Whether the first of its group can stand in for it, beyond doubt."""
        return self.role in ("lesser", "identical")

    @property
    def notes(self) -> list[str]:
        kinds = self.finding.kinds
        return ["offline", *kinds] if self.track.state == "offline" else kinds

    @property
    def codec(self) -> str:
        return str((self.finding.figures or {}).get("codec", ""))

    @property
    def is_lossless(self) -> bool:
        return bool(self.figure("lossless", self.format in _LOSSLESS_FORMATS))

    @property
    def is_coarse(self) -> bool:
        return is_coarse(self.codec, int(self.figure("bits")))

    @property
    def is_untouched(self) -> bool:
        """Lossless, with no sign of a poorer source."""
        return self.is_lossless and not self.is_coarse and not self.figure("edge")

    @property
    def edge(self) -> float:
        """In Hz, or infinite if it has the whole treble."""
        rate = self.figure("rate", math.inf)
        return self.figure("edge") or (rate / 2 if rate < 40_000 else math.inf)

    def figure(self, name: str, otherwise: float = 0) -> float:
        return float((self.finding.figures or {}).get(name, otherwise) or 0)


def best_first(copies: list[Copy], losses: Losses) -> list[Copy]:
    worths = {copy.recording: _worth(copy, copies) for copy in copies}
    whole = {copy.recording for copy in copies if not is_broken(copy.finding)}
    poorer = [(own, other) for own in worths for other in whole if losses.get((own, other))]
    for own, other in poorer * 3:  # again, for a copy of a copy
        worths[own] = min(worths[own], worths[other] * 0.99)

    stems = {copy.track.id: PurePath(copy.track.path).stem for copy in copies}
    known = set(stems.values())

    def rank(copy: Copy) -> tuple[object, ...]:
        merit = not copy.chosen_over, is_broken(copy.finding), -worths[copy.recording]
        track, stem = copy.track, stems[copy.track.id]
        tags = sum(map(bool, (track.artist, track.album, track.number, track.year, track.genre)))
        # As "Song (1)" and "Song copy" are, beside "Song".
        is_renamed = any(stem[:end] in known for end in range(1, len(stem)))
        is_plain = copy.format in ("WAV", "AIFF")
        # Among ties: more bits are a lossy file's chance to be better, and a lossless one's waste.
        size = copy.figure("rate") if copy.is_lossless else -copy.kilobits
        return *merit, "clipped" in copy.finding.kinds, size, is_plain, -tags, is_renamed, track.id

    return sorted(copies, key=rank)


def with_roles(copies: list[Copy], losses: Losses) -> list[Copy]:
    """`copies` has the best first."""
    best, others = copies[0], [_judged(copy, copies, losses) for copy in copies[1:]]
    roles = {copy.role for copy in others}
    role: Role = "best"
    if not others:
        role = "version"
    elif best.chosen_over:
        role = "chosen"
    elif "unconfirmed" in roles:
        role = "unconfirmed"
    elif "tied" in roles:
        role = "tied"
    return [best._replace(role=role), *others]


def reason_for(copies: list[Copy]) -> str:
    """Why the first is first, as a sentence."""
    lesser = next((copy.difference for copy in copies if copy.role == "lesser"), "")
    return {
        "version": "Versions of one piece. None is a lesser copy.",
        "chosen": "You chose to keep the first.",
        "unconfirmed": "They have yet to be compared closely, so none is the best.",
        "tied": "A tie: nothing shows for sure which of the tied copies is the best.",
        "best": f"The first is the best: the runner-up {lesser}." if lesser else SAME_AUDIO,
    }[copies[0].role]


def _judged(copy: Copy, copies: list[Copy], losses: Losses) -> Copy:
    best = copies[0]
    if copy.recording == best.recording:
        return copy._replace(role="identical")
    if copy.recording in best.chosen_over:
        return copy._replace(role="lesser", difference="was not chosen")
    is_checked = best.finding.figures and copy.finding.figures
    if not is_checked or (copy.recording, best.recording) not in losses:
        return copy._replace(role="unconfirmed")
    shortfall = "" if copy.chosen_over else _shortfall(copy, best, copies, losses)
    return copy._replace(role="lesser" if shortfall else "tied", difference=shortfall)


def _shortfall(copy: Copy, best: Copy, copies: list[Copy], losses: Losses) -> str:
    """What surely makes a copy poorer than the best, or nothing."""
    if is_broken(best.finding):
        return ""
    if is_broken(copy.finding):
        return f"is {copy.finding.kinds[0]}"
    if losses[best.recording, copy.recording]:
        return ""
    loss, lead = losses[copy.recording, best.recording], _worth(best, copies) / _worth(copy, copies)
    if loss == "noisier" and copy.is_untouched and not best.is_lossless:
        return ""  # too slight a sign to give up the only lossless file
    if loss in ("noisier", "clipped", "duller"):  # it may be better in other ways
        return _LOSSES[loss] if lead >= 1 else ""
    if loss:
        return _LOSSES[loss]
    if best.is_coarse or lead < 1:
        return ""
    if copy.is_coarse:
        return "is 8-bit or ADPCM" if best.is_lossless or lead > 2 else ""
    if best.is_untouched and not copy.is_untouched:
        return "seems to have a lossy source" if copy.is_lossless else "is lossy"
    has_more_bits = _by_rate(copy) > _by_edge(best) * _CLEARLY_MORE  # than the best's source had
    if best.is_lossless and not copy.is_lossless and not has_more_bits:
        return "is lossy"
    # A higher bit rate proves nothing: the file may have been made from the other.
    is_sure = _has_more_treble(best, copy) and (best.is_lossless or lead > _CLEARLY_MORE)
    return _LOSSES["duller"] if is_sure else ""


def _has_more_treble(copy: Copy, other: Copy) -> bool:
    may_be_made_from_it = other.is_lossless and not copy.is_lossless
    edge = min(copy.edge, _SURE_TREBLE) if may_be_made_from_it else copy.edge
    return edge > other.edge + _SAME_EDGE


def _by_edge(copy: Copy) -> float:
    return float(np.interp(copy.edge, _HERTZ, _KILOBITS)) if copy.edge < math.inf else _LOSSLESS


def _by_rate(copy: Copy) -> float:
    return max(copy.kilobits, 1) * _WORTH_OF_A_KILOBIT.get(copy.codec, 1)


def _worth(copy: Copy, copies: list[Copy]) -> float:
    """As the bit rate of an MP3 that would be about as good."""
    by_edge = _by_edge(copy)
    if copy.is_coarse:
        return min(by_edge * 0.9, _COARSE)
    if not copy.is_lossless:
        own = _by_rate(copy)
        # Far more bits than its treble calls for: it was made from something poorer.
        return min(own, _LOSSLESS * 0.9) if own <= 2 * by_edge else by_edge * 0.99
    lossy = (each for each in copies if not each.is_lossless and not _has_more_treble(each, copy))
    return max([by_edge, *(_worth(each, []) * 1.01 for each in lossy)])
