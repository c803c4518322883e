"""The words of the library's covers: looking at them, teaching a word, and finding by one."""

import threading
from dataclasses import dataclass, field

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.albums import album_index, tagged_albums
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.meaning.covers import BUILT_IN, Mask, built_in_fits, cover_word, taught_fits
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.memo import Memo, memo
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_LOOK_AT = ChildOnly("qbd_desktop.features.browse.cover_figures:look_at")
_SECONDS_A_BATCH = 300
_LONGEST_WORD = 60
_SAVE_COVER = "REPLACE INTO covers (file_id, state, digest, figures) VALUES (?, ?, ?, ?)"
_SAVE_EXAMPLE = "REPLACE INTO cover_examples (word, digest, fits, figures) VALUES (?, ?, ?, ?)"


@dataclass(frozen=True, eq=False)
class _Pictures:
    digests: list[str]
    figures: Floats
    of_rows: Rows  # for each row of the catalog; -1 for a track without a cover
    memo: Memo = field(default_factory=Memo)


class CoverWords:
    """A tagged album has the cover of its first track. Any other track has its own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.looks_when_asked = True  # the window looks in the background instead
        self._looked_at: Rows | None = None

    def look(
        self,
        catalog: Catalog,
        report: Report = unwatched,
        cancel: threading.Event | None = None,
        rows: Rows | None = None,
    ) -> None:
        """Reads the covers that are new or changed. A report follows each change."""
        bearers = _bearers(catalog)
        with self._store.reading() as db:
            states = dict(db.execute("SELECT file_id, state FROM covers"))
        tracks = map(
            catalog.tracks.__getitem__,
            np.unique(bearers if rows is None else bearers[rows]).tolist(),
        )
        files = [(t.file_id, t.path, states.get(t.file_id, "")) for t in tracks]
        with Child() as child:
            for done, seen in child.stream(
                _LOOK_AT, files, cancel=cancel, timeout=_SECONDS_A_BATCH
            ):
                if seen:
                    with self._store.writing() as db:
                        db.executemany(_SAVE_COVER, seen)
                    report(Progress("Looking at covers", done, len(files)))
        if rows is None:
            self._looked_at = bearers

    def taught_words(self) -> dict[str, int]:
        """Each with its number of examples."""
        with self._store.reading() as db:
            return dict(db.execute("SELECT word, count(*) FROM cover_examples GROUP BY word"))

    def words(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN, *self.taught_words()]))

    def having(self, catalog: Catalog, typed: str | None) -> Mask:
        """For each row; None is any cover. What people said of a cover overrules the figures."""
        if typed is None:
            return self._pictures(catalog).of_rows >= 0
        word = cover_word(typed)
        examples = [(digest, *said) for digest, said in self.examples(typed).items()]
        if not examples and word not in BUILT_IN:
            raise QbdError(f"“{typed}” is no word for a cover. Try {', '.join(self.words())}.")
        pictures = self._pictures(catalog)
        if not pictures.digests:
            return np.zeros(len(catalog), bool)
        if word in BUILT_IN:
            fits = built_in_fits(word, pictures.figures)
        else:
            fits = _taught_fits(pictures, tuple(examples))
        said = {digest: fits for digest, fits, _ in examples}
        return np.array([*map(said.get, pictures.digests, fits.tolist()), 0], bool)[
            pictures.of_rows
        ]

    def teach(self, catalog: Catalog, typed: str, yes: Rows, no: Rows) -> int:
        """Returns the number of covers that these tracks have."""
        if not 0 < len(word := cover_word(typed)) <= _LONGEST_WORD or '"' in word:
            raise QbdError(f"A cover's word has 1 to {_LONGEST_WORD} letters, and no quotes.")
        if self._looked_at is not _bearers(catalog):
            self.look(catalog, rows=np.concatenate([yes, no]))
        pictures = self._pictures(catalog)
        examples = [
            (word, pictures.digests[picture], fits, pictures.figures[picture].tobytes())
            for rows, fits in ((yes, True), (no, False))
            for picture in set(pictures.of_rows[rows].tolist()) - {-1}
        ]
        if not examples:
            raise QbdError("None of these tracks has a cover that can be read.")
        with self._store.writing() as db:
            db.executemany(_SAVE_EXAMPLE, examples)
        return len(examples)

    def examples(self, typed: str) -> dict[str, tuple[bool, bytes]]:
        """By a picture's digest: whether the word fits it, and its figures."""
        with self._store.reading() as db:
            query = "SELECT digest, fits, figures FROM cover_examples WHERE word = ?"
            return {row[0]: row[1:] for row in db.execute(query, (cover_word(typed),))}

    def put_examples(self, typed: str, examples: dict[str, tuple[bool, bytes] | None]) -> None:
        word, delete = cover_word(typed), "DELETE FROM cover_examples WHERE word = ? AND digest = ?"
        with self._store.writing() as db:
            db.executemany(delete, ((word, digest) for digest in examples))
            db.executemany(_SAVE_EXAMPLE, ((word, key, *it) for key, it in examples.items() if it))

    def forget(self, typed: str) -> None:
        with self._store.writing() as db:
            query = "DELETE FROM cover_examples WHERE word = ?"
            if not db.execute(query, (cover_word(typed),)).rowcount:
                raise QbdError(f"No cover has been taught “{typed}”.")

    def _pictures(self, catalog: Catalog) -> _Pictures:
        if self.looks_when_asked and self._looked_at is not _bearers(catalog):
            self.look(catalog)
        return _stored_pictures(self._store, catalog)


@memo()
def cover_words_of(library: Library) -> CoverWords:
    return CoverWords(library.store)


@memo(TAGS, until=changes_to("covers"))
def _stored_pictures(store: Store, catalog: Catalog) -> _Pictures:
    bearers = _bearers(catalog)
    with store.reading() as db:
        found = db.execute("SELECT file_id, digest, figures FROM covers WHERE digest NOT NULL")
        of_files = {file_id: (digest, figures) for file_id, digest, figures in found}
    numbers: dict[tuple[str, bytes], int] = {}
    own = np.full(len(catalog), -1)
    for row in np.unique(bearers).tolist():
        if picture := of_files.get(catalog.tracks[row].file_id):
            own[row] = numbers.setdefault(picture, len(numbers))
    figures = _as_figures([figures for _, figures in numbers])
    return _Pictures([digest for digest, _ in numbers], figures, own[bearers])


@memo()
def _taught_fits(pictures: _Pictures, examples: tuple[tuple[str, bool, bytes], ...]) -> Mask:
    figures = _as_figures([figures for *_, figures in examples])
    is_yes = np.array([fits for _, fits, _ in examples], bool)
    return taught_fits(figures[is_yes], figures[~is_yes], pictures.figures)


@memo(TAGS)
def first_rows(catalog: Catalog) -> Rows:
    """Each album's first track."""
    index = album_index(catalog)
    return index.order[np.flatnonzero(np.diff(index.numbers[index.order], prepend=-1))]


@memo(TAGS)
def _bearers(catalog: Catalog) -> Rows:
    """For each row, the row whose file has its cover."""
    order = album_index(catalog).order
    albums = tagged_albums(catalog)
    numbers, firsts = np.unique(albums[order], return_index=True)
    return order[firsts][np.searchsorted(numbers, albums)]


def _as_figures(blobs: list[bytes]) -> Floats:
    return np.frombuffer(b"".join(blobs), np.float32).reshape(len(blobs), -1 if blobs else 0)
