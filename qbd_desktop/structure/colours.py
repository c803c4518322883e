"""Colours that stay readable with colour blindness, for the window and for saved pictures."""

import numpy as np

from qbd_desktop.structure.spectrogram import Shades


def _table(stops: str) -> Shades:
    colours = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(-1, 3)
    places = np.linspace(0, 255, len(colours))
    channels = [np.interp(np.arange(256), places, channel) for channel in colours.T]
    return np.stack(channels, axis=1).round().astype(np.uint8)


# Perceptually uniform maps by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0).
MAGMA = _table(
    "000004 090721 1c1046 35106a 50127b 691c81 822581 9b2e7f b63679 "
    "cf406f e55063 f4695c fb8761 fea571 fec287 fde0a1 fcfdbf"
)
VIRIDIS = _table(
    "440154 481769 472c7a 423f85 3b518b 33628d 2c718e 26818e 21908c "
    "1f9f88 27ad80 3dbc73 5cc862 81d34c aadc31 d5e219 fde725"
)
# Paul Tol's "light" scheme, made to carry black text.
_SECTIONS = "#77aadd #ee8866 #eedd88 #44bb99 #ffaabb #99ddff #bbcc33 #dddddd #aaaa00"


def section_colour(group: int) -> str:
    colours = _SECTIONS.split()
    return colours[group % len(colours)]
