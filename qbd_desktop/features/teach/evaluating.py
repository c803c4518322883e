"""`qbd evaluate`: how well each model finds the library's own words on unseen artists."""

import threading
from collections.abc import Iterator

from qbd_desktop.features.teach.findings import ModelFinding, Plan
from qbd_desktop.library.library import Library
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.progress import Progress, Report

_COMPARE = ChildOnly("qbd_desktop.features.teach.model_comparison:compare")


def evaluate(
    library: Library, plan: Plan, report: Report, cancel: threading.Event | None = None
) -> Iterator[ModelFinding]:
    """Chance first, then each model as it is done. An error if there is too little to test."""
    with Child() as child:
        for news in child.stream(_COMPARE, library, plan, cancel=cancel):
            if isinstance(news, Progress):
                report(news)
            else:
                yield news
