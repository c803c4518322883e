"""Telling the language of the lyrics that were read from files."""

import json
import threading

from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.lyrics import save_languages
from qbd_desktop.runtime.children import Child
from qbd_desktop.tags.languages import language_of

_UNTOLD = "SELECT id, lines FROM lyrics WHERE language IS NULL LIMIT 2000"


def tell_languages(store: Store, child: Child, cancel: threading.Event) -> None:
    """In a child, since the identifier takes 100 MB."""
    while True:
        with store.reading() as db:
            untold = db.execute(_UNTOLD).fetchall()
        if not untold:
            return
        told = child.call(_languages, untold, cancel=cancel)
        with store.writing() as db:
            save_languages(db, told)


def _languages(untold: list[tuple[int, str]]) -> list[tuple[str, int]]:
    texts = ((each, "\n".join(text for text, _ in json.loads(lines))) for each, lines in untold)
    return [(language_of(text), lyrics_id) for lyrics_id, text in texts]
