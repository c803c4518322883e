"""Reads tracks through a child process, which stays ready for the next one."""

import threading
from collections.abc import Callable
from pathlib import Path

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.source import Source
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import span_fingerprint
from qbd_desktop.library.store.recordings import name_audio, reading_in
from qbd_desktop.runtime.children import ChildOnly, SharedChild
from qbd_desktop.structure.features import Features
from qbd_desktop.structure.overview import Overview, OverviewHeader, Strip
from qbd_desktop.structure.similarity import Span
from qbd_desktop.structure.spectrogram import Picture, View
from qbd_desktop.tags.fields import Fields

Cancel = threading.Event | None

LONGEST_CLOSE_UP = 300.0  # a wider view is drawn from the overview, since decoding it takes seconds
_DECODING = "qbd_desktop.features.structure.decoding"
PATIENCE = 600.0
_CLOSE_UP_PATIENCE = 20.0


class Reader(SharedChild):
    def prepare(self, cancel: Cancel = None) -> None:
        with self.turn(cancel) as child:
            child.call(_step("load"), cancel=cancel)

    def identify(self, store: Store, source: Source, cancel: Cancel = None) -> str:
        """The name under which a track's sections are kept."""
        with self.turn(cancel) as child:
            path, read = Path(source.path), reading_in(child, cancel)
            try:
                name = name_audio(store, path, read, whole=True)
            except QbdError:  # a full disk should not withhold the sections; a bad file fails again
                name = "{}+{}".format(*read(path, True))
        return span_fingerprint(name, source.start, source.end)

    def read(
        self,
        source: Source,
        cancel: Cancel = None,
        drawn: Callable[[Overview], object] | None = None,
    ) -> Features:
        """`drawn` is given the overview each time that it has grown."""
        with self.turn(cancel) as child:
            arguments = source, drawn is not None
            for part in child.stream(_step("read"), *arguments, cancel=cancel, timeout=PATIENCE):
                if isinstance(part, OverviewHeader):
                    overview = Overview(part.framing, part.duration)
                elif not isinstance(part, Strip):
                    features: Features = part
                elif drawn:
                    overview.add(part)
                    drawn(overview)
        return features

    def picture(
        self, source: Source, overview: Overview, view: View, cancel: Cancel = None
    ) -> Picture:
        """A view as sharp as its pixels allow."""
        if overview.resolves(view) or view.end - view.start > LONGEST_CLOSE_UP:
            return overview.picture(view)
        with self.turn(cancel) as child:
            # Left to finish even if unwanted: that is quicker than starting another child.
            return child.call(_step("look_closer"), source, view, timeout=_CLOSE_UP_PATIENCE)

    def cut(
        self,
        source: Source,
        span: Span,
        fades: tuple[float, float],
        fields: Fields | None,
        draft: Path,
        kind: str,
        cancel: Cancel = None,
    ) -> Span:
        with self.turn(cancel) as child:
            arguments = source, span, fades, fields, draft, kind
            saved: Span = child.call(_step("cut"), *arguments, cancel=cancel, timeout=PATIENCE)
        return saved


def _step(name: str) -> ChildOnly:
    return ChildOnly(f"{_DECODING}:{name}")
