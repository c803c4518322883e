"""The sections of any file: as a person left them, or else as found."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure import kept
from qbd_desktop.features.structure.reader import Cancel, Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.library.library import Library
from qbd_desktop.structure.features import Features
from qbd_desktop.structure.form import Form, Sections
from qbd_desktop.structure.sections import Analysis, analyse, summary


@dataclass(frozen=True)
class Study:
    """A track that has been read. `form` has a person's edits; `analysis.form` has none."""

    source: Source
    fingerprint: str
    features: Features
    analysis: Analysis
    form: Form

    def edited(self, sections: Sections) -> Form:
        found = self.analysis.form
        if sections == found.sections:
            return found
        return Form(sections, summary(sections, self.analysis.typicality), "", found.detail, True)


def study(
    library: Library,
    source: Source,
    fingerprint: str,
    features: Features,
    detail: int | None = None,
) -> Study:
    """No `detail` means the one last chosen for this recording."""
    detail = detail or kept.chosen_detail(library.store, fingerprint)
    analysis = analyse(features, detail)
    form = kept.edited_form(library.store, fingerprint, detail) or analysis.form
    return Study(source, fingerprint, features, analysis, form)


def sections_of(
    library: Library,
    path: Path | str,
    start: float = 0.0,
    end: float | None = None,
    *,
    detail: int | None = None,
    cancel: Cancel = None,
) -> Form:
    """Times are seconds from `start`. About a second's work the first time, in a child process."""
    with closing(Reader()) as reader:
        return form_of(library, reader, Source(str(path), start, end), detail, cancel)


def form_of(
    library: Library, reader: Reader, source: Source, detail: int | None, cancel: Cancel
) -> Form:
    store, fingerprint = library.store, reader.identify(library.store, source, cancel)
    detail = detail or kept.chosen_detail(store, fingerprint)
    form = kept.edited_form(store, fingerprint, detail) or kept.found_form(
        store, fingerprint, detail
    )
    if form is None:
        form = analyse(reader.read(source, cancel), detail).form
        with suppress(QbdError):  # a full disk should not withhold the answer
            kept.keep_found(store, fingerprint, form)
    return form
