"""What the public says of an artist or an album, with its sources. Part of the Explore panel."""

import threading
from textwrap import shorten

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QToolButton, QWidget

from qbd_desktop.features.community.artists import (
    TAGS_SOURCE,
    TEXT_SOURCE,
    Profile,
    musicbrainz_page,
    profiles,
    wikipedia_page,
)
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.community import said_of_albums
from qbd_desktop.library.catalog.groups import Level
from qbd_desktop.library.store.community import Tags
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.flow_layout import FlowLayout
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, heading, menu_text, narrow, tip

_MOST_TAGS, _LONGEST_TAG, _OPENING_LETTERS = 12, 30, 300


class PublicWords(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._workspace = context, context.workspace
        self._profile: Profile | None = None
        self._text = ""
        self.introduction, self.verdict = narrow(Label(wrap=True)), narrow(MutedLabel(wrap=True))
        self.introduction.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.more = push_button("Read On", self._show_whole)
        self._cloud = QWidget()
        self._flow, self.tags = FlowLayout(self._cloud), list[QToolButton]()
        self.text_source, self.tags_source = _Source(), _Source()
        self.act = push_button("", self._act)
        tags = heading("What the public says"), self.verdict, self._cloud, self.tags_source
        texts = self.introduction, self.text_source, hbox(self.more, self.act, None)
        self.setLayout(vbox(*tags, *texts, margins=NO_MARGINS, spacing=4))
        self.hide()

    def show_for(self, level: Level, row: int | None) -> None:
        store, catalog = self._workspace.library.store, self._workspace.catalog

        def read(_: threading.Event) -> tuple[Profile | None, Tags]:
            if row is None or level == "track":
                return None, {}
            if level == "album":
                said = said_of_albums(store, catalog)
                return None, said.tags[said.of_row[row]] if said.of_row[row] >= 0 else {}
            profile = next(iter(profiles(store, catalog, [int(catalog.ids[row])])), None)
            return profile, profile.artist.tags if profile and profile.artist else {}

        self._workspace.tasks.run(read, lambda found: self._show(*found), key="public words")

    def _show(self, profile: Profile | None, tags: Tags) -> None:
        self._profile = profile
        artist = profile.artist if profile else None
        if (text := artist.introduction if artist else "") != self._text:
            self._text, is_long = text, len(text) > _OPENING_LETTERS
            opening = shorten(text, _OPENING_LETTERS, placeholder="…") if is_long else text
            self.introduction.setText(opening)
        self.introduction.setVisible(bool(text))
        self.more.setVisible(self.introduction.text() != text)
        self.text_source.link(TEXT_SOURCE if text else "", artist and wikipedia_page(artist))
        self._show_tags(tags)
        self.tags_source.link(TAGS_SOURCE if tags else "", musicbrainz_page(artist))
        self.verdict.setText(profile.verdict if profile else "")
        self.act.setText("Pick the Artist…" if profile and profile.identity else "Look Up…")
        for widget in (self.verdict, self.act):
            widget.setVisible(profile is not None)
        self.setVisible(bool(profile or tags))

    def _show_whole(self) -> None:
        self.introduction.setText(self._text)
        self.more.hide()

    def _show_tags(self, tags: Tags) -> None:
        for button in self.tags:
            self._flow.removeWidget(button)
            button.hide()
            button.deleteLater()
        self.tags = []
        for tag, votes in list(tags.items())[:_MOST_TAGS]:
            self.tags.append(button := QToolButton())
            button.setText(menu_text(tag[:_LONGEST_TAG]))
            button.setToolTip(tip(f"{tag}: {count(votes, 'vote')}. Click to search for it."))
            button.clicked.connect(lambda _=False, tag=tag: self._workspace.search_for(tag))
            self._flow.addWidget(button)
        self._cloud.setVisible(bool(tags))

    def _act(self) -> None:
        if self._profile and self._profile.identity:
            self._context.pick_namesake(self._profile)
        else:
            self._context.look_up()


class _Source(QToolButton):
    """Names a source and its licence, and opens its page."""

    def __init__(self) -> None:
        super().__init__(autoRaise=True)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIcon(theme.icon("mdi6.open-in-new"))
        self._address = ""
        self.clicked.connect(lambda: QDesktopServices.openUrl(QUrl(self._address)))

    def link(self, source: str, address: str | None) -> None:
        self._address = address or ""
        self.setText(source)
        self.setToolTip(tip(self._address))
        self.setVisible(bool(source))
