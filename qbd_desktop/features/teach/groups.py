"""Which tracks share an artist or an album."""

from qbd_desktop.library.albums import learning_albums as albums_of
from qbd_desktop.library.albums import learning_artists as artists_of

__all__ = ["albums_of", "artists_of"]
