"""The analyser that checks a whole file: its faults, loudness and true peak, in one decoding."""

import time
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from qbd_desktop.audio.opening import open_file
from qbd_desktop.audio.strict import StrictDecoder, channels_of
from qbd_desktop.containers.ape import after_leading_tags
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.analysers import Result, TrackToRead
from qbd_desktop.hearing.checks.faults import Fault, falls_short
from qbd_desktop.hearing.checks.meters import (
    ClipMeter,
    EdgeMeter,
    LoudnessMeter,
    PeakMeter,
    SilenceMeter,
    bits_of,
)
from qbd_desktop.tags.fields import number_of
from qbd_desktop.tags.reading import FileTags, read_tags

_SECONDS_BETWEEN_REPORTS = 0.5
_SAMPLES_FOR_DEPTH = 8192


def check(reading: TrackToRead, models: object = None) -> Iterator[Result]:
    """A file that was interrupted starts again, since FFmpeg's meter cannot be saved."""
    with open_file(reading.path) as file, file.explaining_errors():
        decoder, header = StrictDecoder(file), _header_of(reading.path)
        loudness, peaks = LoudnessMeter(), PeakMeter(decoder.rate)
        clips, edges = ClipMeter(decoder.is_lossless), EdgeMeter(decoder.rate)
        silence, bits, reported = SilenceMeter(), 0, time.monotonic()
        for number, frame in enumerate(decoder.frames()):
            start = decoder.seconds - frame.samples / frame.sample_rate
            channels = list(_as_floats(frame))
            for samples, peak in channels:
                peaks.add(samples, peak)
                clips.add(samples, peak, start, frame.sample_rate)
            edges.add(channels[number % min(2, len(channels))][0])
            loudest, peak = max(channels, key=lambda channel: channel[1])
            silence.add(loudest, peak, start, frame.sample_rate)
            if decoder.is_lossless:
                bits = max(bits, bits_of(loudest[:_SAMPLES_FOR_DEPTH]))
            loudness.add([each[0] for each in channels], frame.layout.name, frame.sample_rate)
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                yield Result(done=min(start / (header.duration or np.inf), 0.99))
        size = reading.path.stat().st_size - after_leading_tags(file, file.seek(0, 2))
        faults = list(_faults_of_bytes(decoder, header, size))
    # Uncoded zeros are silence, so only the way that it begins gives them away.
    is_uncoded = "pcm" in decoder.codec and decoder.ends_in_zeros and not faults
    if cut := is_uncoded and silence.cut_at(
        decoder.seconds, decoder.rate, decoder.stops_at_a_block
    ):
        faults.append(Fault("truncated", round(cut, 2), round(decoder.seconds, 2)))
    if clipping := clips.clipping():
        faults.append(Fault("clipped", round(clipping[1], 2), round(clipping[0], 5)))
    if (edge := edges.edge()) and decoder.is_lossless:
        faults.append(Fault("lossy source", None, edge))
    peak = peaks.true_peak()
    yield Result(
        data={
            "faults": faults,
            "stops_dead": bool(cut),
            "edge": edge,
            "lossless": decoder.is_lossless,
            "codec": decoder.codec,
            "kilobits": round(decoder.coded_bytes / 125 / (decoder.seconds or np.inf)),
            "rate": decoder.rate,
            "bits": bits,
            "channels": decoder.channels,
            "lufs": loudness.lufs(),
            "truepeak": round(20 * np.log10(peak).item(), 2) if peak else None,
        }
    )


def _header_of(path: Path) -> FileTags:
    try:
        return read_tags(path)
    except Exception:  # damaged tags raise anything, and the audio can still be checked
        return FileTags({}, None)


def _as_floats(frame: av.AudioFrame) -> Iterator[tuple[Array, float]]:
    """Each channel, with its highest sample."""
    for raw in channels_of(frame):
        if raw.dtype.kind == "f":
            samples = raw.astype(np.float32, copy=False)
        else:
            samples = np.multiply(raw, 2.0 ** (1 - 8 * raw.itemsize), dtype=np.float32)
        if raw.dtype.kind == "u":
            samples -= 1
        peak = max(samples.max(), -samples.min())
        if not peak < 8:  # damage can decode to any number at all
            samples, peak = np.nan_to_num(samples).clip(-1, 1), 1
        yield samples, float(peak)


def _faults_of_bytes(decoder: StrictDecoder, header: FileTags, size: int) -> Iterator[Fault]:
    stream, places, end = header.stream or {}, decoder.bad_places, round(decoder.seconds, 2)
    stated = header.duration, "".join(stream.get("format", ())), number_of(stream, "bitrate") or 0
    # What was lost in the middle is missing from the length too.
    slack = 0.25 + 2 * len(places) if decoder.codec != "flac" or places else 0.01
    is_short = falls_short(decoder.seconds, *stated, 0 if decoder.ends_in_zeros else size, slack)
    if is_cut := is_short or decoder.breaks_off():
        yield Fault("truncated", end, round(header.duration or 0, 2) if is_short else None)
    elif (start := decoder.unwritten_from()) is not None:
        yield Fault("truncated", round(start, 2), end)
    if places:
        yield Fault("damaged", round(places[0], 2), len(places))
    elif decoder.fails_checksum and not is_cut:
        yield Fault("damaged")
