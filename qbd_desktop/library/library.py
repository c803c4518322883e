"""An open library: its store, its models and the latest snapshot of its tracks."""

import threading
from pathlib import Path

from platformdirs import user_data_path

from qbd_desktop.library.catalog import cache_file
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import keep_summaries_current
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.memo import Memo


def library_folder(chosen: Path | None) -> Path:
    return (chosen or user_data_path("QBD", appauthor=False)).absolute()


class Library:
    def __init__(self, folder: Path | None, models: Models) -> None:
        self.folder = library_folder(folder)
        self.models = models
        self.store = Store(self.folder)
        self._catalog = Catalog.empty()
        self._was_loaded = False  # from the cache file
        self._refreshing = threading.Lock()
        self.memo = Memo()  # what features keep for as long as the library is open

    def __reduce__(self) -> tuple[type["Library"], tuple[Path, Models]]:
        """A child process that is handed a library opens it for itself."""
        return Library, (self.folder, self.models)

    def catalog(self) -> Catalog:
        """Every track as it is now. Nearly free when nothing has changed."""
        keep_summaries_current(self.store)
        with self._refreshing, self.store.reading() as db:
            if not self._catalog and (loaded := cache_file.load(db, self.folder)):
                self._catalog, self._was_loaded = loaded, True
            self._catalog = self._catalog.refreshed(db)
            return self._catalog

    def keep_catalog(self) -> None:
        """Lets the next start skip reading the tracks. It takes a while if they have changed."""
        cache_file.keep(self.store, self._catalog, self._was_loaded)

    def share_catalog(self) -> None:
        """After `keep_catalog`, in a process that goes on: refreshes need then copy no table."""
        with self.store.reading() as db:
            cache_file.share(db, self.folder, self._catalog)

    def forget_catalog(self) -> None:
        """For when the whole store has been replaced."""
        with self._refreshing:
            self._catalog, self._was_loaded = Catalog.empty(), False
