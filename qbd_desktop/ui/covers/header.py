"""The header above an album's or an artist's tracks: cover, facts, words and look-ups."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.browse.overview import Overview, overview
from qbd_desktop.features.words.describing import ShownWord, describe
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.groups import Level
from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.ui import theme
from qbd_desktop.ui.community.public_words import PublicWords
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.covers.artwork import Artwork
from qbd_desktop.ui.widgets.cloud import WordCloud
from qbd_desktop.ui.widgets.layouts import PANEL_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, MutedLabel
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_COVER_SIDE, _MOST_WORDS = 112, 10
_Found = tuple[Overview, list[ShownWord]] | None


class PlaceHeader(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(accessibleName="About this album or artist")
        self._workspace = space = context.workspace
        self._place = space.place
        self.cover = Artwork(space.tasks, _COVER_SIDE)
        self.title, self.facts = ElidedLabel(), ElidedLabel(is_muted=True)
        self.title.setFont(theme.font(theme.TITLE, bold=True))
        self.words, self.public = WordCloud(is_one_line=True), PublicWords(context)
        self.words.word_clicked.connect(space.search_for)
        self._lead_in = MutedLabel("Sounds:")
        texts = self.title, self.facts, hbox(self._lead_in, (self.words, 1)), self.public
        column = vbox(None, *texts, None, spacing=theme.SPACE_S)
        row = hbox(self.cover, (column, 1), margins=PANEL_MARGINS, spacing=theme.SPACE_XL)
        row.setAlignment(self.cover, Qt.AlignmentFlag.AlignTop)
        self.setLayout(row)
        self._updater = ViewUpdater(self, space, self._request)

    def follow_place(self) -> None:
        space, before, self._place = self._workspace, self._place, self._workspace.place
        if before.key != space.place.key:  # nothing of the last place may stand under this title
            space.tasks.cancel("header")
            self._show(space.catalog, "album", None)
        if before is not space.place:
            self._updater.now()

    def _request(self) -> None:
        space, place, catalog = self._workspace, self._place, self._workspace.catalog
        if not (level := place.level):
            return

        def gather(_: object) -> _Found:
            if not (place.rows and len(rows := place.rows(catalog))):
                return None
            return overview(catalog, level, rows), describe(space.library, catalog, rows)

        self.title.show_text(place.title)
        space.tasks.run(gather, partial(self._show, catalog, level), key="header")

    def _show(self, catalog: Catalog, level: Level, found: _Found) -> None:
        about, words = found or (None, [])
        self.cover.show_track(catalog.tracks[about.row] if about else None)
        self.facts.show_text(" · ".join(about.facts) if about else "")
        # The public's words have a line of their own.
        self.words.show_words([word for word in words if word.source not in PUBLIC][:_MOST_WORDS])
        self._lead_in.setVisible(bool(self.words.buttons))
        self.public.show_for(catalog, level, about.row if about else None)
