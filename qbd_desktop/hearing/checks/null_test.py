"""Excerpts of two copies, lined up to the sample: what is left when one is taken from the other.

An encoder leaves noise. A new mix or master changes tone, balance or dynamics by more than that
noise accounts for. The noise also shows, at times, which copy was made from the other.
"""

from typing import Any, NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from qbd_desktop.dsp import Array, decibels, stft_power
from qbd_desktop.hearing.checks.likeness import FEW_BITS, Loss

_SLACK = 0.06  # seconds by which two excerpts may be out of step
_BIN_HERTZ = 25
_BAND_EDGES = 75 * 2 ** (np.arange(16) / 2)  # to 13.6 kHz, since encoders thin out what lies above
_PASSED = 0.84  # the share of the spectrum that resamplers leave alone
_FAINT = 1e-5  # of the strongest band's power
_CODED_AWAY = 12  # dB
_MOMENT_FRAMES, _LOW_HERTZ = 4, 3000
# In dB: what any copy may differ by, and how that grows with the noise between the two.
_TONE, _WIDTH, _DYNAMICS, _PLACING = (0.6, 3), (1.0, 7), (0.5, 3), (0.3, 6)
_MOST_NOISE = 1.5  # dB. With more, they are not the same waveform
_NARROW = 1e-3  # the power of the sides over the middle's, under which music is as good as mono
_USUAL_RATES = 44100, 48000
_CD_NOISE = 4.0**-15 / 12
_LEFT, _RIGHT, _MIDDLE, _SIDES = range(4)


class Excerpts(NamedTuple):
    """The same moments of one track."""

    sounds: list[Array]  # each [frames, 2]
    rate: int
    is_lossless: bool
    is_coarse: bool
    bits: int

    @property
    def depth(self) -> int:
        """8, 16 or 24. A change of volume can leave a few bits more or fewer."""
        return 8 if self.bits <= FEW_BITS else 16 if self.bits <= 18 else 24

    @property
    def rounding_noise(self) -> float:
        return 4.0 ** (1 - self.bits) / 12


class NullTest:
    def __init__(self, first: Excerpts, second: Excerpts) -> None:
        self._both, self._rate = (first, second), min(first.rate, second.rate, 48000)
        resampled = (
            [soxr.resample(sound, each.rate, self._rate, "VHQ") for sound in each.sounds]
            for each in self._both
        )
        self._pairs = [_lined_up(a, b, self._rate) for a, b in zip(*resampled, strict=True)]
        self._spectra, self._clipped_side = _Spectra(self._pairs, self._rate), None
        self.is_another_mix = self._spectra.differ()
        if self.is_another_mix:  # unless one was only turned up until it clipped
            pairs, side = _clipped(self._pairs)
            if not _Spectra(pairs, self._rate).differ():
                self.is_another_mix, self._clipped_side = False, side

    def losses(self) -> tuple[Loss | None, Loss | None]:
        """How each falls short of the other. Where both do, neither is the poorer."""
        first, second = self._loss(0), self._loss(1)
        if not first and not second:
            first, second = ("duller" if self._is_duller(side) else None for side in (0, 1))
        return (None, None) if first and second else (first, second)

    def _loss(self, side: int) -> Loss | None:
        own, other = self._both[side], self._both[1 - side]
        if side == self._clipped_side:
            return "clipped"
        if not own.is_lossless:
            return "noisier" if own.is_coarse and self._adds_hiss(side) else None
        power, noise = self._spectra.powers[side, _LEFT], self._spectra.noise[side]
        rounding = max(own.rounding_noise, other.rounding_noise, _CD_NOISE)
        is_exact = noise < 10 * rounding + 1e-5 * power
        if other.is_lossless and is_exact.mean() > 0.5:
            return self._lossless_loss(side)
        is_heard = power > 1e5 * rounding  # nearer to the last bit, a good encoder is exact too
        is_telling = not other.is_lossless and not own.is_coarse and is_heard.mean() > 0.3
        if is_telling and (noise < 4 * rounding + 1e-5 * power)[is_heard].mean() > 0.9:
            return "decoded"
        return "noisier" if self._adds_hiss(side) else None

    def _lossless_loss(self, side: int) -> Loss | None:
        """They differ only by their rates and depths."""
        own, other = self._both[side], self._both[1 - side]
        if other.rate > own.rate and _reaches_past(other, own.rate):
            return "downsampled"
        for rate in (each for each in _USUAL_RATES if each < min(own.rate, other.rate)):
            if _reaches_past(other, rate) and _reaches_past(own, rate) is False:
                return "upsampled"
        if own.depth < other.depth:
            return None if self._holds_rounding_of(side) else "rounded"
        if own.depth > other.depth and not self._holds_rounding_of(1 - side):
            return None
        if own.rate > other.rate:
            return "upsampled" if _reaches_past(own, other.rate) is False else None
        return "padded" if own.depth > other.depth else None

    def _holds_rounding_of(self, side: int) -> bool:
        """Whether the other copy repeats even the noise of this one's last bit. Shaped dither
        hides that noise in all but the treble."""
        noise, own = self._spectra.noise[side], self._both[side]
        treble = np.median(noise[-len(noise) // 6 :]) * own.rate / self._rate
        return bool(treble < 0.3 * own.rounding_noise)

    def _is_duller(self, side: int) -> bool:
        """Whether a lossless copy ends where the other's treble goes on."""
        edge, other = self._spectra.edge(side), self._spectra.powers[1 - side, _LEFT]
        if not self._both[side].is_lossless or self._both[1 - side].is_coarse:
            return False
        if not 10 < edge < 0.75 * len(other):
            return False
        under, over = other[int(edge * 0.7) : edge], other[int(edge * 1.1) : int(edge * 1.6)]
        return bool(np.median(over) > np.median(under) / 30)

    def _adds_hiss(self, side: int) -> bool:
        """Rounding and ADPCM add an even hiss. A starved encoder's noise can be as even, but it
        does not make the quiet bins of its source louder by all of its power."""
        spectra = self._spectra
        low, high = np.quantile(spectra.noise[side], (0.05, 0.95))
        kept = slice(max(int(spectra.edge(1 - side) * _PASSED), 20))
        own, other = spectra.powers[[side, 1 - side], _LEFT, kept]
        found_and_due = decibels(own / other), _added_by(spectra.noises[[side], _LEFT, kept], own)
        by_level, count = np.stack(found_and_due)[:, np.argsort(other)], len(own) // 20
        found, due = by_level[:, :count].mean(axis=1) - by_level[:, -count:].mean(axis=1)
        return bool(found > max(0.5, 0.6 * due) and high < 4 * low and low > 100 * _CD_NOISE)


class _Spectra:
    """`powers` is [copy, signal, bin]. White noise of variance 1 has a power of 1 in each bin."""

    def __init__(self, pairs: list[Array], rate: int) -> None:
        size = rate // _BIN_HERTZ
        bins, window = int(size / 2 * _PASSED), np.hanning(size).astype(np.float32) ** 2
        window /= np.linalg.norm(window)
        hertz = np.arange(bins) * _BIN_HERTZ
        bands = np.searchsorted(_BAND_EDGES, hertz)
        self._bank = bands[:, None] == np.arange(1, min(bands[-1] + 1, len(_BAND_EDGES)))
        self._is_low = hertz < _LOW_HERTZ
        powers, noises, moments, crosses = [], [], [], []
        for pair in pairs:
            frames = sliding_window_view(pair, size, axis=1)[:, :: size // 2]
            left, right = np.moveaxis(fft.rfft(frames * window)[..., :bins], 2, 0)
            spectra = np.stack([left, right, left + right, left - right], axis=1)
            squares = np.abs(spectra) ** 2
            powers.append(squares.mean(axis=2) + 1e-20)
            # The noise is what no filter could make of the other copy.
            crosses.append((spectra * spectra[::-1].conj()).mean(axis=2))
            filters = crosses[-1] / powers[-1][::-1]
            noises.append((np.abs(spectra - spectra[::-1] * filters[:, :, None]) ** 2).mean(axis=2))
            levels = squares[:, :2, :, self._is_low].sum(axis=(1, 3))
            moments.append(sliding_window_view(levels, _MOMENT_FRAMES, axis=1).sum(axis=2))
        self.powers, self.noises = np.mean(powers, axis=0), np.mean(noises, axis=0)
        self.noise = np.median(noises, axis=0)[:, _LEFT]
        self._crosses = np.mean(crosses, axis=0)[0].real
        self._moments = np.concatenate(moments, axis=1)

    def differ(self) -> bool:
        powers, noises = self.powers @ self._is_low, self.noises @ self._is_low
        louder = int(powers[0, _SIDES] > 4 * powers[0, _MIDDLE])  # if a channel is upside down
        noise = float(_added_by(noises, powers)[_MIDDLE + louder])
        placing = _added_by(noises[:, :2].sum(axis=1), powers[:, :2].sum(axis=1))
        widths = powers[:, _SIDES] / powers[:, _MIDDLE]
        is_mono = widths.min() < _NARROW / 100
        width = np.ptp(decibels(widths + _NARROW)) - (0 if is_mono else _WIDTH[1] * noise**0.5)
        # Swapping the channels turns the sides upside down, however narrow the stereo.
        agreement = self._crosses @ self._is_low / np.sqrt(powers).prod(axis=0)
        return bool(
            noise > _MOST_NOISE
            or agreement[_MIDDLE] * agreement[_SIDES] < -0.5
            or width > _WIDTH[0]
            or placing - _PLACING[1] * noise > _PLACING[0]
            or self._change_of_dynamics() - _DYNAMICS[1] * noise**0.5 > _DYNAMICS[0]
            or self._change_of_tone() > _TONE[0]
        )

    def edge(self, side: int) -> int:
        """The bin from which most of the other copy's sound is missing in this one."""
        powers = self.powers[[side, 1 - side], :2].sum(axis=1)
        own, other = decibels(powers / (powers @ self._is_low)[:, None])
        is_dropped = other - own > _CODED_AWAY
        is_dropped &= is_dropped[::-1].cumsum()[::-1] > np.arange(len(own), 0, -1) / 2
        return int(is_dropped.argmax()) if is_dropped.any() else len(own)

    def _change_of_dynamics(self) -> float:
        is_loud = self._moments >= self._moments.mean(axis=1, keepdims=True) * 0.03
        own, other = decibels(self._moments[:, is_loud.any(axis=0)])
        return float(np.ptp(np.quantile(own - other, (0.02, 0.98))))

    def _change_of_tone(self) -> float:
        """The most in any band of either channel, beyond what the noise there allows."""
        powers, noises = self.powers[:, :2] @ self._bank, self.noises[:, :2] @ self._bank
        change, noise = decibels(powers[1] / powers[0]), _added_by(noises, powers)
        gain = np.average(change, weights=powers[0] ** 0.5 / (noise + 0.05))
        is_heard = (powers > powers.max(axis=(1, 2), keepdims=True) * _FAINT).all(axis=0)
        # An encoder drops the treble from some edge up, and begins to a little under it.
        if (edge := min(self.edge(0), self.edge(1))) < len(self._bank):
            is_heard &= ~self._bank[int(edge * _PASSED) :].any(axis=0)
        allowed = _TONE[1] * np.maximum(noise, noise**0.5)
        return float((np.abs(change - gain) - allowed)[is_heard].max(initial=0))


def _added_by(noises: NDArray[Any], powers: NDArray[Any]) -> NDArray[Any]:
    """The dB that noise adds, in the copy where it adds more."""
    return -decibels(1 - (noises / powers).max(axis=0).clip(0, 0.99))


def _lined_up(own: Array, other: Array, rate: int) -> Array:
    """[copy, frame, channel], with the other moved by whole samples and a fraction of one."""
    length, reach = min(len(own), len(other)), round(_SLACK * rate)
    size = fft.next_fast_len(length + reach, real=True)
    ours, theirs = (fft.rfft(each[:length].astype(float), size, axis=0) for each in (own, other))
    cross: NDArray[Any] = (ours * theirs.conj()).sum(axis=1)
    cross /= np.abs(cross) ** 0.5 + 1e-20  # or the bass alone would decide
    lags = np.arange(-reach, reach + 1)
    fits = fft.irfft(cross, size)[lags]
    lag, turns = float(lags[np.abs(fits).argmax()]), 2 * np.pi * np.arange(len(cross)) / size
    cross *= np.sign(fits[int(lag) + reach])
    for _ in range(3):  # Newton's method, towards the top of the correlation
        turned = cross * np.exp(1j * turns * lag)
        lag -= np.clip(turned.imag @ turns / (abs(turned.real @ turns**2) + 1e-20), -0.5, 0.5)
    moved = fft.irfft(theirs * np.exp(-1j * turns * lag)[:, None], size, axis=0)
    return np.stack([each[reach : length - reach] for each in (own, moved)], dtype=np.float32)


def _clipped(pairs: list[Array]) -> tuple[list[Array], int]:
    """At one volume and cut to the lower of their ceilings, and whose that is."""
    both = np.abs(np.concatenate(pairs, axis=1)).reshape(2, -1)
    levels = np.quantile(both, 0.6, axis=1).astype(np.float32) + 1e-9
    ceilings = np.minimum(both.max(axis=1), 1) / levels
    side = int(ceilings.argmin())
    limit = ceilings[side]
    return [(pair / levels[:, None, None]).clip(-limit, limit) for pair in pairs], side


def _reaches_past(own: Excerpts, lower_rate: int) -> bool | None:
    """Whether it has sound that the lower rate could not hold. None if that is in doubt."""
    size, limit = own.rate // _BIN_HERTZ, lower_rate // 2 // _BIN_HERTZ
    powers = np.concatenate([stft_power(sound[:, 0], size, size) for sound in own.sounds])
    steps = np.arange(3, min(limit // 16, size // 2 - limit))
    if not len(steps):
        return None
    past, floor = np.median(powers[:, limit + steps]), own.rounding_noise * size * 0.26
    # What a resampler lets through is the mirror image of what lies under the limit.
    above, below = (decibels(powers[:, limit + each]) for each in (steps, -steps))
    above, below = (each - each.mean(axis=0) for each in (above, below))
    above, below = (each - each.mean(axis=1, keepdims=True) for each in (above, below))
    is_mirrored = np.vdot(above, below) > 0.15 * np.linalg.norm(above) * np.linalg.norm(below)
    if is_mirrored or past < 5 * floor:
        return False
    within = np.median(powers[:, int(limit * 0.75) : int(limit * _PASSED)])
    return True if past > max(within / 300, 300 * floor) else None
