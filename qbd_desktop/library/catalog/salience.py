"""How readily each track would answer any brief at all."""

from functools import cache

import numpy as np

from qbd_desktop.library.catalog.catalog import ROWS, Catalog
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.sentence_bridge import bridge
from qbd_desktop.meaning.traits import HEARD, Floats, scores
from qbd_desktop.runtime.memo import memo

_COMMONEST_WORDS = 200
_SHARPNESS = 0.5
_BLOCK = 4096


@memo(ROWS, on_disk=True)
def row_salience(catalog: Catalog) -> Floats:
    """Two columns. The first is how far a recording is from an average one, about 1 for most. The
    second is how well it fits the words that most briefs have."""
    traits = row_traits(catalog)
    found = np.empty((len(traits), 2), np.float32, order="F")
    profiles, shares = _common_words()
    for start in range(0, len(traits), _BLOCK):
        block = traits[start : start + _BLOCK]
        extremeness = np.sqrt(np.square(block[:, : len(HEARD)]).mean(axis=1)).clip(0.1)
        hubness = np.log(np.exp(_SHARPNESS * scores(block, profiles)) @ shares) / _SHARPNESS
        found[start : start + _BLOCK] = np.column_stack([extremeness, hubness])
    return found


@cache
def _common_words() -> tuple[Floats, Floats]:
    uses = bridge()["uses"]
    commonest = np.argsort(-uses, kind="stable")[:_COMMONEST_WORDS]
    entries = [lexicon().by_word[word] for word in bridge()["words"][commonest].tolist()]
    return lexicon().profiles_of(entries), (uses[commonest] / uses[commonest].sum()).astype(
        np.float32
    )
