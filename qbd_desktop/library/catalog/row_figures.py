"""What is derived from each track's own sound, for every row of a catalog."""

from qbd_desktop.library.catalog.catalog import ROWS, Catalog
from qbd_desktop.meaning.chances import music_chance
from qbd_desktop.meaning.detector_odds import detector_odds
from qbd_desktop.meaning.traits import Floats, traits_of
from qbd_desktop.runtime.memo import memo


@memo(ROWS, on_disk=True)
def row_traits(catalog: Catalog) -> Floats:
    return traits_of(catalog.sounds)


@memo(ROWS, on_disk=True)
def row_detector_odds(catalog: Catalog) -> Floats:
    return detector_odds(catalog.sounds)


@memo(ROWS, on_disk=True)
def row_music_chance(catalog: Catalog) -> Floats:
    return music_chance(catalog.sounds)
