"""Looking up, picking among namesakes, and forgetting."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from qbd_desktop.errors import QbdError
from qbd_desktop.features.community.artists import Profile, count_unsure
from qbd_desktop.features.community.namesakes import settle_again
from qbd_desktop.features.community.pending import TrackIds, pending
from qbd_desktop.features.community.settings import change_settings, settings_of
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.community import MUSICBRAINZ_ID, artist_credits
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import community
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.children import Child, ChildOnly, in_child
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched

NextStep = Literal["offer", "look up", "show pause", "show changes"] | None
# In a child, so that pausing need not wait for a slow server, and parsing does not hold the GIL.
_FETCH_PENDING = ChildOnly("qbd_desktop.features.community.fetching:fetch_pending")
_FETCH_ARTIST = ChildOnly("qbd_desktop.features.community.fetching:fetch_artist")


def look_up(
    library: Library,
    track_ids: TrackIds = None,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
) -> None:
    """Sends names and IDs, so call it only when the person has asked. If a service fails, what
    came before is learnt from all the same."""
    trouble = None
    with Child() as child:
        try:
            with _turn(library, report, cancel):
                change_settings(library.store, was_offered=True)
                for progress in child.stream(_FETCH_PENDING, library, track_ids, cancel=cancel):
                    report(progress)
        except QbdError as error:
            trouble = error
        report(Progress("Learning words"))
        update_learnt_words(library, cancel, child=child)
    if trouble:
        raise trouble


def what_is_new(store: Store, catalog: Catalog) -> str:
    albums, artists, _ = pending(store, catalog)
    if not (albums or artists):
        return "There is no new artist or album to look up."
    return f"{count(len(artists), 'artist')} and {count(len(albums), 'album')} will be looked up."


def after_scan(library: Library, cancel: threading.Event) -> NextStep:
    """What the window should do now. This sends nothing."""
    store, catalog, settings = library.store, library.catalog(), settings_of(library.store)
    if not settings.was_offered:
        return "offer" if artist_credits(store, catalog)[1] else None
    if settings.state == "paused" or (settings.state and not settings.keeps_up):
        return "show pause"
    if settings.keeps_up and (settings.state or any(pending(store, catalog))):
        return "look up"
    if count_unsure(store, catalog) and settle_again(store, catalog):
        update_learnt_words(library, cancel)
        return "show changes"
    return None


def pick_artist(
    library: Library, profile: Profile, choice: str | None, cancel: threading.Event | None = None
) -> None:
    """`choice` holds an ID, as the address of a MusicBrainz page does. None picks nobody.
    An ID that is not among the candidates is asked for."""
    if not profile.identity:
        raise QbdError(f"Look “{profile.credit.name}” up first.")
    artist_id, fetched = None, []
    if choice is not None:
        if not (found := MUSICBRAINZ_ID.search(choice.lower())):
            raise QbdError("That is not an artist's MusicBrainz ID, nor the address of its page.")
        artist_id = found[0]
        if artist_id not in (artist.id for artist in profile.candidates):
            fetched = in_child(_FETCH_ARTIST, library, artist_id, cancel=cancel)
            if not fetched:
                raise QbdError(f"MusicBrainz has no artist with the ID {artist_id}.")
    with library.store.writing() as db:
        community.save_artists(db, fetched)
        community.save_pick(db, profile.credit.key, artist_id)


def forget(library: Library, cancel: threading.Event | None = None) -> None:
    """All that was fetched, and what was learnt from it. Picks are the person's own, and stay."""
    with _turn(library, unwatched, cancel), library.store.writing() as db:
        community.forget_fetched(db)
        community.save_settings(db, {"keeps_up": False, "state": ""})
    update_learnt_words(library, cancel)


@contextmanager
def _turn(library: Library, report: Report, cancel: threading.Event | None) -> Iterator[None]:
    """Two at once would ask twice, and at twice the pace that the services allow."""
    waiting = Progress("Another QBD is looking up this library")
    with turn_at("lookup", library.folder, lambda _: report(waiting), cancel or threading.Event()):
        yield
