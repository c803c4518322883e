"""The selected track: its cover, its cloud of words and its tags."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFormLayout

from qbd_desktop.features.words.describing import ShownWord, describe
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import facts_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import Track
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.covers.artwork import Artwork
from qbd_desktop.ui.widgets.cloud import WordCloud
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.layouts import ScrollingColumn, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, heading, menu_text, narrow

_COVER_SIDE = 88
_MOST_WORDS = 24
_LONGEST_TEXT = 300
Facts = list[tuple[str, str]]
_Found = tuple[list[ShownWord], Facts, bool]  # and whether it has had only a first listen


class TrackPanel(ScrollingColumn):
    def __init__(self, context: Context) -> None:
        super().__init__("Selected track")
        workspace = context.workspace
        self._context, self._workspace = context, workspace
        self.facts: Facts = []
        self.cover = Artwork(workspace.tasks, _COVER_SIDE)
        self.title, self.artist = narrow(heading("", theme.LARGE)), narrow(Label(wrap=True))
        self.album, self.note = narrow(MutedLabel(wrap=True)), narrow(MutedLabel(wrap=True))
        self.note.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.note.setFont(theme.font(theme.SMALL))
        self.cloud = WordCloud()
        self._form = QFormLayout(verticalSpacing=theme.SPACE_S, horizontalSpacing=theme.SPACE_L)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._lay_out()
        self.cloud.word_clicked.connect(workspace.search_for)
        self.cloud.menu_requested.connect(self._open_word_menu)
        workspace.selection_changed.connect(self._follow)
        workspace.catalog_changed.connect(self._follow)
        workspace.words_changed.connect(self._follow)
        workspace.notation_changed.connect(self._follow)
        workspace.history_changed.connect(self._follow)
        self._follow()

    def _lay_out(self) -> None:
        names = vbox(None, self.title, self.artist, self.album, None, spacing=theme.SPACE_XS)
        top = hbox(self.cover, (names, 1), spacing=theme.SPACE_L)
        top.setAlignment(self.cover, Qt.AlignmentFlag.AlignTop)
        self.column.addLayout(
            vbox(top, self.cloud, self.note, self._form, None, spacing=theme.SPACE_L)
        )
        self.setMinimumWidth(260)

    def _follow(self) -> None:
        space, track = self._workspace, self._workspace.current_track()
        if track is None:
            space.tasks.cancel("details")
            self._show(None, ([], [], False))
        else:
            work = partial(_gather, space.library, space.catalog, track, space.uses_camelot)
            space.tasks.run(lambda _: work(), partial(self._show, track), key="details")

    def _show(self, track: Track | None, found: _Found) -> None:
        words, facts, is_provisional = found
        self.cover.show_track(track)
        self.cover.setVisible(track is not None)
        self.title.setText(track.telling_title[:_LONGEST_TEXT] if track else "")
        self.artist.setText(track.artist[:_LONGEST_TEXT] if track else "")
        self.album.setText(track.album[:_LONGEST_TEXT] if track else "")
        self.cloud.show_words(words)
        self.note.setText(_note(track, words, is_provisional))
        if facts != self.facts:
            self.facts = facts
            while self._form.rowCount():
                self._form.removeRow(0)
            for name, value in facts:
                self._form.addRow(MutedLabel(name), narrow(Label(_breakable(value), wrap=True)))

    def _open_word_menu(self, word: str, point: QPoint) -> None:
        menu = popup_menu(self)
        for text, run in [
            ("Search for “{}”", self._workspace.search_for),
            *self._context.shell.word_actions,
        ]:
            menu.addAction(text.format(menu_text(word)), partial(run, word))
        menu.popup(point)


def _breakable(text: str) -> str:
    return text[:_LONGEST_TEXT].replace("_", "_\u200b").replace("\\", "\\\u200b")


def _note(track: Track | None, words: list[ShownWord], is_provisional: bool) -> str:
    if track is None:
        return "Select a track to see its words."
    if track.state == "waiting":
        return "Its words will appear once QBD has listened to it."
    has_own = any(word.source in ("tag", "taught") for word in words)
    legend = (
        "Outlined words are yours; the rest are guesses." if has_own else "Guessed from the sound."
    )
    note = legend if words else "QBD hears nothing that it has a word for."
    if is_provisional:
        note += " It has had only a first listen."
    return track.reason or note


def _gather(library: Library, catalog: Catalog, track: Track, camelot: bool) -> _Found:
    rows = catalog.rows_of([track.id])
    words = describe(library, catalog, rows, _MOST_WORDS)
    return (
        words,
        facts_of(library.store, catalog, int(rows[0]), camelot),
        bool(catalog.provisional[rows[0]]),
    )
