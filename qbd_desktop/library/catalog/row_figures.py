"""What is derived from each track's own sound, for every row of a catalog."""

from qbd_desktop.library.catalog.catalog import ROWS, Catalog
from qbd_desktop.meaning.chances import music_chance
from qbd_desktop.meaning.detector_odds import ODDS_STEP, detector_odds
from qbd_desktop.meaning.traits import TRAIT_STEP, Floats, traits_of
from qbd_desktop.meaning.vectors import ByteTable, Quantised, quantised
from qbd_desktop.runtime.memo import memo


def row_traits(catalog: Catalog) -> ByteTable:
    return ByteTable(_trait_bytes(catalog), TRAIT_STEP)


def row_detector_odds(catalog: Catalog) -> ByteTable:
    return ByteTable(_odds_bytes(catalog), ODDS_STEP)


@memo(ROWS, on_disk=True)
def row_music_chance(catalog: Catalog) -> Floats:
    return music_chance(catalog.sounds)


@memo(ROWS, on_disk=True)
def _trait_bytes(catalog: Catalog) -> Quantised:
    return quantised(traits_of(catalog.sounds), TRAIT_STEP)


@memo(ROWS, on_disk=True)
def _odds_bytes(catalog: Catalog) -> Quantised:
    return quantised(detector_odds(catalog.sounds), ODDS_STEP)
