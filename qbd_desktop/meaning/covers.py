"""Words for a picture, from figures of its colour and texture: built in, or taught by examples."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.learning.rlsc import exact_scores
from qbd_desktop.meaning.traits import Floats

SIDE = 64
# The hue, in degrees, at which each colour ends.
_HUES = {"red": 15, "orange": 42, "yellow": 70, "green": 172, "blue": 258, "purple": 305}
_HUES |= {"pink": 342}
COLOURS = (*_HUES, "brown", "black", "white", "grey")
_LIGHT, _CONTRAST, _CHROMA, _EDGES = range(len(COLOURS), len(COLOURS) + 4)
_LEAST_SHARE = 0.3
_SPELLINGS = {"gray": "grey", "colorful": "colourful", "bright": "light", "violet": "purple"}
_SPELLINGS |= dict.fromkeys(("monochrome", "b&w", "bw", "black-&-white"), "black-and-white")
BUILT_IN = (*COLOURS, "dark", "light", "black-and-white", "colourful", "plain", "busy")
_MOST_OTHERS = 300
Mask = NDArray[np.bool_]


def cover_word(typed: str) -> str:
    word = "-".join(typed.casefold().split())
    return _SPELLINGS.get(word, word)


def picture_figures(rgb: NDArray[np.uint8], hues: NDArray[np.uint8]) -> Floats:
    """From a square of SIDE pixels. The figures are scaled to count about alike in a distance."""
    pixels, degrees = rgb.astype(np.float32) / 255, hues * (360 / 255)
    value, chroma = pixels.max(axis=2), np.ptp(pixels, axis=2)
    light = pixels @ np.array([0.299, 0.587, 0.114], np.float32)
    names = np.searchsorted(list(_HUES.values()), degrees) % len(_HUES)
    names[(names == 0) & (value > 0.8) & (chroma < 0.4)] = COLOURS.index("pink")
    names[(names == 1) & (value < 0.68)] = COLOURS.index("brown")
    is_coloured = (chroma > 0.1) & (chroma > 0.16 * value)
    names[~is_coloured] = COLOURS.index("grey")
    names[~is_coloured & (light < 0.2)] = COLOURS.index("black")
    names[~is_coloured & (light > 0.8)] = COLOURS.index("white")
    shares = np.bincount(names.ravel(), minlength=len(COLOURS)) / names.size
    texture = []
    for step in (1, 4, 16):
        across, down = pixels[:, step:] - pixels[:, :-step], pixels[step:] - pixels[:-step]
        wide, tall = np.abs(across).mean(), np.abs(down).mean()
        texture += [np.sqrt(wide + tall) * 1.5, 0.6 * (wide - tall) / (wide + tall + 0.02)]
    steps = np.abs(np.diff(pixels, axis=0)[:, 1:]) + np.abs(np.diff(pixels, axis=1)[1:])
    edges = (steps.max(axis=2) > 0.08).astype(np.float32)
    tone = [light.mean(), light.std(), np.quantile(chroma, 0.97), edges.mean()]
    layout = [_quarters(light) * 0.5, _quarters(np.pad(edges, (0, 1))) * 0.5]
    return np.concatenate([shares, tone, texture, *layout]).astype(np.float32)


def _quarters(plane: NDArray[np.floating]) -> Floats:
    return (plane.reshape(4, SIDE // 4, 4, SIDE // 4).mean(axis=(1, 3)) - plane.mean()).ravel()


def built_in_fits(word: str, figures: Floats) -> Mask:
    if word in COLOURS:
        return figures[:, COLOURS.index(word)] >= _LEAST_SHARE
    hues = figures[:, : len(_HUES)]
    return {
        "dark": figures[:, _LIGHT] < 0.28,
        "light": figures[:, _LIGHT] > 0.7,
        "black-and-white": figures[:, _CHROMA] < 0.07,
        "colourful": ((hues > 0.07).sum(axis=1) >= 3) & (figures[:, _CHROMA] > 0.5),
        "plain": figures[:, _EDGES] < 0.1,
        "busy": figures[:, _EDGES] > 0.5,
    }[word]


def taught_fits(yes: Floats, no: Floats, figures: Floats) -> Mask:
    """The library's other covers are the contrast. Those that fit would count against the word,
    so it is learnt again without them."""
    if not len(yes) or not len(figures):
        return np.zeros(len(figures), bool)
    fits = _fits(yes, no, figures, figures)
    return fits if fits.all() else _fits(yes, no, figures[~fits], figures)


def _fits(yes: Floats, no: Floats, contrast: Floats, figures: Floats) -> Mask:
    """By RLSC. A cover fits if it scores nearly half of what an example scores when the model is
    not told of it."""
    others = np.random.default_rng(0).permutation(contrast)[:_MOST_OTHERS]
    points = np.concatenate([yes, no, others])
    centre = points.mean(axis=0)
    # A figure counts for more if the examples agree in it: texture for "striped", not colour.
    usual = points.var(axis=0) + 1e-4
    within = (yes.var(axis=0) * len(yes) + 2 * usual) / (len(yes) + 1)
    weights = (usual + (yes.mean(axis=0) - centre) ** 2) / within
    weights /= max(float(np.sqrt((((points - centre) * weights) ** 2).sum(axis=1).mean())), 1e-3)
    # The first column is the word. Each other one leaves an example out.
    targets = np.zeros((len(points), 1 + len(yes)), np.float32)
    targets[: len(yes)] = 1 - np.eye(len(yes), 1 + len(yes), 1)
    targets[len(yes) : len(yes) + len(no)] = -1
    unseen = np.concatenate([yes, figures])
    scores = exact_scores((points - centre) * weights, targets, (unseen - centre) * weights)
    told, untold = scores[: len(yes), 0], scores[: len(yes), 1:].diagonal()
    typical = np.median(untold) if len(yes) > 1 else told[0]
    return scores[len(yes) :, 0] >= max(0.4 * typical, 0.2 * np.median(told), 1e-3)
