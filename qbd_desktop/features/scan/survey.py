"""How the disk differs from the list of files. A child finds out, since that takes every file's
stamp in memory."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.disk import PLACEHOLDER
from qbd_desktop.features.scan.walk import Stamp, walk
from qbd_desktop.library.scope import Scope
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.files import INSIDE, STAMP, span_of

# A placeholder is offline like a missing file, so nothing opens it, but every scan still sees it.
SEEN = f"(presence = 'here' OR presence = 'offline' AND touched = {PLACEHOLDER})"


class Survey(NamedTuple):
    scope: Scope
    news: dict[bytes, Stamp]
    unseen: dict[bytes, Stamp]
    unreadable: dict[bytes, str]
    reached: set[bytes]

    def add(self, part: "Survey") -> None:
        self.news.update(part.news)
        self.unseen.update(part.unseen)
        self.unreadable.update(part.unreadable)
        self.reached.update(part.reached)


def survey_parts(
    library_folder: Path, roots: list[str], excluded: list[str], scope: Scope
) -> Iterator[tuple[int, Survey]]:
    """Each comes with the number of files found so far."""
    with closing(Store(library_folder)) as store:
        unseen, count = _present_files(store, scope), 0
    for found in walk(roots, excluded, scope):
        news = {path: new for path, new in found.files.items() if unseen.pop(path, None) != new}
        count += len(found.files)
        yield count, Survey(scope, news, {}, found.unreadable, found.reached)
    yield count, Survey(scope, {}, unseen, {}, set())


def _present_files(store: Store, scope: Scope) -> dict[bytes, Stamp]:
    query = f"SELECT path, {STAMP} FROM files WHERE {SEEN}"
    with store.reading() as db:
        if scope.is_everything:
            return {row[0]: row[1:] for row in db.execute(query)}
        return {
            row[0]: row[1:]
            for folder in scope.folders | scope.trees
            for row in db.execute(f"{query} AND {INSIDE}", span_of(Path(os.fsdecode(folder))))
            if scope.holds(os.path.dirname(row[0]))
        }
