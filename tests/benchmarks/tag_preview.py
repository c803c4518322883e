"""Times the tag preview of a whole library in the real window. It writes no tags.

usage: python -m tests.benchmarks.tag_preview LIBRARY
"""

import json
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import Qt

from qbd_desktop.ui.app import make_application, open_window
from qbd_desktop.ui.tag.model import COLUMNS
from tests.benchmarks.window import Clock


def tag_preview(clock):
    """Seconds for the preview, and then for each thing that a person does with it."""
    page = clock.window.shell.show_tab("Tag Proposals")
    review, shown = page.review, []
    review.changed.connect(lambda: review.model.rowCount() and shown.append(True))
    header = review.table.horizontalHeader()

    def timed(action):
        began = time.perf_counter()
        shown.clear()
        action()
        clock.until(lambda: shown)
        took = time.perf_counter() - began
        clock.rest(0.2)
        return round(took, 3)

    def sort(name):
        return lambda: header.setSortIndicator(COLUMNS.index(name), Qt.SortOrder.DescendingOrder)

    return {
        "preview": timed(lambda: page.preview("all")),
        **{f"sort by {name}": timed(sort(name)) for name in ("title", "new", "confidence")},
        "least sure first": timed(lambda: review.order.activated.emit(2)),
        "albums only": timed(lambda: review.order.activated.emit(1)),
        "by album and track": timed(lambda: (review.order.activated.emit(0), review.arrange())),
        "leave out all": timed(lambda: review.judge("untick", review.model.lines, wide=True)),
        "accept all": timed(lambda: review.judge("accept", review.model.lines, wide=True)),
        "filter": timed(lambda: review.filter.setText("a")),
        "one word": timed(
            lambda: review.summary.tree.setCurrentItem([*review.summary.items.values()][2])
        ),
        "rows": len(review.model.preview),
    }


if __name__ == "__main__":
    application = make_application()
    clock = Clock(open_window(Path(sys.argv[1]), None, []))
    clock.until(lambda: clock.window.is_loaded and not clock.window.scanner.is_busy)
    clock.rest(3)
    clock.stalls.clear()
    print(
        json.dumps(tag_preview(clock) | clock.stall_figures()),
        flush=True,
    )
    clock.window.close()
    os._exit(0)
