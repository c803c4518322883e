"""Finding a track's shape: roughly for a scan, and exactly when the track is opened."""

import math
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from qbd_desktop.dsp import Array
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listening import open_track
from qbd_desktop.hearing import levels
from qbd_desktop.hearing.analysers import MUSICNN, Result
from qbd_desktop.hearing.excerpts import Clip, Excerpts, passage_around, plan_passages
from qbd_desktop.hearing.figures import DETECTORS, detector_columns
from qbd_desktop.hearing.levels import ENDING_SECONDS, OPENING_SECONDS, Envelope
from qbd_desktop.hearing.networks import musicnn_outputs
from qbd_desktop.hearing.shape import Shape
from qbd_desktop.hearing.spectra import PATCH_SECONDS
from qbd_desktop.meaning.traits import COLUMN, traits_of_patches
from qbd_desktop.models.registry import Models

# The voice is in standard deviations of ordinary music.
_SUNG = 0.6  # two excerpts with this much make a song
_FAINTEST = 1.75  # under those two, and still singing
_NEVER_SUNG = -0.25
_HEARD_AFTER = PATCH_SECONDS / 2  # an excerpt hears a voice that enters before its middle
_NEAR_ENOUGH = 6.0  # seconds between excerpts, for a rough start of the singing
_LONGEST_SEARCH = 90  # seconds before the first sung excerpt
_NO_SOUND = "The start and the end of its sound could not be found."


def rough_shape(sound: Excerpts, models: Models) -> Result:
    """The analyser. Besides the excerpts, it decodes the two ends and hears one more excerpt."""
    shape = _from_levels(sound)
    if not (sung := _first_sung(sound, models)):
        return Result(data=shape)
    first, least = sung
    unsung = float(sound.starts[sound.starts < first].max(initial=shape.start - _HEARD_AFTER))
    if first - unsung > _NEAR_ENOUGH:
        middle = (unsung + first) / 2
        is_sung = _voice_at(sound, middle, models) > least
        unsung, first = (unsung, middle) if is_sung else (middle, first)
    voice = np.clip((unsung + first) / 2 + _HEARD_AFTER, shape.start, shape.end)
    return Result(data=shape._replace(voice=float(voice)))


def exact_shape(path: Path | str, start: float, end: float | None, models: Models) -> Shape:
    """Only its markers differ from a scan's, so that opening a track moves it in no search by
    level. Without the models it has no voice, and so is not exact."""
    with open_track(path, start, end) as track:
        sound = track.excerpts()
        shape = _from_levels(sound)
        if not math.isnan(shape.fade):
            ending = sound.part(shape.end - levels.LONGEST_FADE, shape.end)
            fade = Envelope.of([ending], sound.loudness).fade_start(shape.end)
            shape = shape._replace(fade=max(fade, shape.start))
        if not models.ready():
            return shape
        return shape._replace(voice=_exact_voice(sound, shape.start, models), is_exact=True)


def _from_levels(sound: Excerpts) -> Shape:
    # The tail first: going back to the head makes an MP3's decoder forget where its frames are.
    (end, tail), (start, head) = _tail(sound), _head(sound)
    envelope = Envelope.of([head, tail, *sound.clips], sound.loudness)
    fade_chance = levels.fade_chance(tail.scaled(10 ** (-sound.loudness / 20)))
    apart = sound.duration / len(plan_passages(sound.duration))
    return Shape(
        envelope.step_levels(sound.duration, reach=0.75 * apart),
        start=start,
        fade=max(envelope.fade_start(end), start) if fade_chance > 0.5 else math.nan,
        end=end,
        fade_chance=fade_chance,
        firm_chance=envelope.firm_chance(end),
        cold_chance=envelope.cold_chance(start),
    )


def _head(sound: Excerpts) -> tuple[float, Clip]:
    """Where the sound starts, however much silence comes first, and its OPENING_SECONDS."""
    for first in np.arange(0, sound.duration, 2 * OPENING_SECONDS).tolist():
        clip = sound.part(first, first + 2 * OPENING_SECONDS)
        if span := Envelope.of([clip], sound.loudness).sound():
            is_enough = span[0] <= first + OPENING_SECONDS
            return span[0], clip if is_enough else sound.part(span[0], span[0] + OPENING_SECONDS)
    raise QbdError(_NO_SOUND)


def _tail(sound: Excerpts) -> tuple[float, Clip]:
    """Where the sound ends, however much silence follows, and its last ENDING_SECONDS."""
    for last in np.arange(sound.duration, 0, -ENDING_SECONDS).tolist():
        clip = sound.part(last - ENDING_SECONDS, last)
        if span := Envelope.of([clip], sound.loudness).sound():
            end = min(span[1], sound.duration)
            if (first := max(end - ENDING_SECONDS, 0.0)) < clip.start:
                samples = np.concatenate([sound.part(first, clip.start).samples, clip.samples])
                clip = Clip(first, samples, ())
            return end, clip.between(first, end)
    raise QbdError(_NO_SOUND)


def _first_sung(sound: Excerpts, models: Models) -> tuple[float, float] | None:
    """The start of the first sung excerpt, and the least voice that is singing in this track."""
    voices = _voices(sound, models)
    if (clear := float(np.sort(voices)[-2:][0])) < _SUNG:
        return None
    least = max(clear - _FAINTEST, _NEVER_SUNG)
    # One excerpt by itself may be an instrument that sounds like a voice.
    is_sung = (voices > least) & ((np.append(voices[1:], clear) > least) | (voices >= _SUNG))
    return float(sound.starts[is_sung][0]), least


def _exact_voice(sound: Excerpts, start: float, models: Models) -> float:
    """It hears an excerpt each second, until two in a row are sung."""
    if not (sung := _first_sung(sound, models)):
        return math.nan
    first, least = sung
    times = np.arange(max(start, first - _LONGEST_SEARCH), first + 2).tolist()
    heard = ((time, _voice_at(sound, time, models) > least) for time in times)
    pairs = (time for (time, is_sung), (_, goes_on) in pairwise(heard) if is_sung and goes_on)
    found = next(pairs, first)
    return start if found <= start else found + _HEARD_AFTER


def _voice_at(sound: Excerpts, time: float, models: Models) -> float:
    passage = passage_around(max(0.0, min(time, sound.duration - PATCH_SECONDS)))
    clip = replace(sound.part(passage.start, passage.end), excerpts=passage.excerpts)
    return float(_voices(Excerpts([clip], sound.duration, sound.decode, sound.loudness), models)[0])


def _voices(sound: Excerpts, models: Models) -> Array:
    detectors = np.full((len(sound.starts), len(DETECTORS)), np.nan, np.float32)
    detectors[:, detector_columns(MUSICNN.name)] = sound.shared(musicnn_outputs, sound, models)[0]
    return traits_of_patches(detectors)[:, COLUMN["vocal"]]
