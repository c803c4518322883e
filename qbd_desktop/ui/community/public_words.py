"""What the public says of an artist or an album, with its sources. Part of their header."""

import threading
from functools import partial
from textwrap import shorten

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.community.artists import (
    TAGS_SOURCE,
    TEXT_SOURCE,
    Profile,
    musicbrainz_page,
    profiles,
    wikipedia_page,
)
from qbd_desktop.features.words.describing import ShownWord
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.community import said_of_albums
from qbd_desktop.library.catalog.groups import Level
from qbd_desktop.library.store.community import Tags
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.search.buttons import Choice, LinkButton
from qbd_desktop.ui.widgets.cloud import WordCloud
from qbd_desktop.ui.widgets.dialogs import TextDialog
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, MutedLabel

_MOST_TAGS, _OPENING_LETTERS = 12, 300


class PublicWords(QWidget):
    """A line each for the introduction, the tags, and who the artist is taken to be."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._workspace = context, context.workspace
        self.introduction, self.verdict = ElidedLabel(), ElidedLabel(is_muted=True)
        self.tags = WordCloud(is_one_line=True)
        self.tags.word_clicked.connect(self._workspace.search_for)
        self.more, self.text_source, self.tags_source, self.act = links = [
            LinkButton(self) for _ in range(4)
        ]
        for small in (*links, self.verdict):
            small.setFont(theme.font(theme.SMALL))
        self._lead_in = MutedLabel("The public says")
        lines = (
            hbox((self.introduction, 1), self.more, self.text_source),
            hbox(self._lead_in, (self.tags, 1), spacing=theme.SPACE_S),
            hbox((self.verdict, 1), self.act, self.tags_source),
        )
        self.setLayout(vbox(*lines, margins=NO_MARGINS, spacing=0))
        self.hide()

    def show_for(self, catalog: Catalog, level: Level, row: int | None) -> None:
        store = self._workspace.library.store
        if row is None:
            self._workspace.tasks.cancel("public words")
            self.hide()
            return

        def read(_: threading.Event) -> tuple[Profile | None, Tags]:
            if level == "album":
                said = said_of_albums(store, catalog)
                return None, said.tags[said.of_row[row]] if said.of_row[row] >= 0 else {}
            profile = next(iter(profiles(store, catalog, [int(catalog.ids[row])])), None)
            return profile, profile.artist.tags if profile and profile.artist else {}

        self._workspace.tasks.run(read, lambda found: self._show(*found), key="public words")

    def _show(self, profile: Profile | None, tags: Tags) -> None:
        artist = profile.artist if profile else None
        text = artist.introduction if artist else ""
        self.introduction.show_text(shorten(text, _OPENING_LETTERS, placeholder="…"))
        self.more.show_choice(Choice("Read On", partial(self._read_on, text)))
        self.text_source.show_choice(_source(TEXT_SOURCE, artist and wikipedia_page(artist)))
        self.tags.show_words([ShownWord(tag, 0, "public", "") for tag in list(tags)[:_MOST_TAGS]])
        self.tags_source.show_choice(_source(TAGS_SOURCE, musicbrainz_page(artist)))
        self.verdict.show_text(profile.verdict if profile else "")
        if profile and profile.identity:
            pick = partial(self._context.pick_namesake, profile)
            self.act.show_choice(Choice("Pick the Artist…", pick))
        else:
            self.act.show_choice(Choice("Look Up…", self._context.look_up))
        for is_known, widgets in (
            (text, (self.introduction, self.more, self.text_source)),
            (tags, (self._lead_in, self.tags, self.tags_source)),
            (profile, (self.act,)),
            (profile or tags, (self,)),
        ):
            for widget in widgets:
                widget.setVisible(bool(is_known))

    def _read_on(self, text: str) -> None:
        TextDialog(self, "Introduction", TEXT_SOURCE, text).open()


def _source(name: str, address: str | None) -> Choice:
    """Names a source and its licence, and opens its page."""
    return Choice(name, lambda: QDesktopServices.openUrl(QUrl(address or "")), note=address or "")
