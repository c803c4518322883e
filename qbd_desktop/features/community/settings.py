"""What a person has decided about look-ups. It is kept in the library, for window and command."""

import re
from typing import Any, Literal, NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store.community import save_settings
from qbd_desktop.library.store.database import Store

_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./~-]*)?", re.IGNORECASE)


class LookupSettings(NamedTuple):
    mirror: str = ""  # of MusicBrainz
    keeps_up: bool = False  # the window looks up new music unasked
    was_offered: bool = False
    state: Literal["", "running", "paused"] = ""  # of the window's look-up, until it is complete


def settings_of(store: Store) -> LookupSettings:
    with store.reading() as db:
        return LookupSettings(**dict(db.execute("SELECT name, value FROM lookup_settings")))


def change_settings(store: Store, **changes: Any) -> None:
    with store.writing() as db:
        save_settings(db, changes)


def mirror_address(text: str) -> str:
    """As it is kept. An empty one stands for MusicBrainz itself."""
    address = text.strip().rstrip("/").removesuffix("/ws/2")
    if text.strip() and not _ADDRESS.fullmatch(address):
        raise QbdError(
            "A mirror's address looks like https://example.org or http://localhost:5000."
        )
    return address
