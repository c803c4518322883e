"""Where in a track a query fits. It is apart from `words`, since it loads the whole search."""

from dataclasses import replace

import numpy as np

from qbd_desktop.features.search.passages import fit_over_time
from qbd_desktop.features.structure.words import WordRows
from qbd_desktop.library.library import Library


def with_query(library: Library, rows: WordRows, text: str) -> tuple[WordRows, list[str]]:
    """With a first row for a query, and notices about its words."""
    fit, notices = fit_over_time(library, text, rows.detectors)
    if fit is None:
        return rows, notices or ["Those words say nothing about the sound."]
    words = [f"“{' '.join(text.split())}”", *rows.words]
    fits = np.vstack([fit, rows.fits])
    return replace(rows, words=words, kinds=["", *rows.kinds], fits=fits), notices
