"""A clip of each track of a list, numbered in its order."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.clips import Cut, save_clip
from qbd_desktop.features.structure.reader import Cancel, Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.file_names import file_stem, numbered_paths
from qbd_desktop.library.library import Library
from qbd_desktop.structure.similarity import Span


class Clipped(NamedTuple):
    source: Source
    path: Path
    span: Span | None
    complaint: str = ""


def save_clips(
    library: Library,
    sources: Sequence[Source],
    cut: Cut,
    folder: Path,
    kind: str,
    cancel: Cancel = None,
) -> Generator[Clipped]:
    """Saves nothing if a name is taken. A track that cannot be cut leaves its number free."""
    stems = (" - ".join(filter(None, (source.artist, source.title))) for source in sources)
    paths = numbered_paths(folder, [f"{file_stem(stem)}.{kind}" for stem in stems])
    with closing(Reader()) as reader:
        for number, (source, path) in enumerate(zip(sources, paths, strict=True), 1):
            try:
                yield Clipped(source, path, save_clip(library, reader, source, cut, path, cancel))
            except QbdError as error:
                complaint = f"Number {number}, “{source.title}”, has no clip. {error}"
                yield Clipped(source, path, None, complaint)
