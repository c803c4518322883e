"""Upkeep ▸ Tags to Review: garbled names, and genres and moods that the sound speaks against."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.explore.odd import Oddity, confirm, odd_ones, retagged
from qbd_desktop.features.tag.edits import FileWrite
from qbd_desktop.features.tag.garbled import garbled_files
from qbd_desktop.features.teach.examples import answers_for, put_answers
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import AlbumIndex, album_index
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.children import in_child
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.tag.changes import ChangeLine, change_lines, start_writing
from qbd_desktop.ui.tag.doubt_counter import TAGS_TO_REVIEW
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel
from qbd_desktop.ui.widgets.view_updater import ViewUpdater
from qbd_desktop.ui.workspace import Ids

_HEADINGS = dict.fromkeys(("Why", "Title", "Artist", "Tag", "Now", "Suggested"), "")
_WIDTHS = {0: "Sounds somewhat odd", 3: "Album artist"}


class Doubt(NamedTuple):
    track: Track
    about: ChangeLine | Oddity


class DoubtsPage(TablePage[Doubt]):
    """It has only the oddest few hundred, so each search asks for its own."""

    id_field = "file_id"

    def __init__(self, context: Context, jobs: TagWriteRunner) -> None:
        super().__init__(context.workspace, TAGS_TO_REVIEW, RowModel(_HEADINGS), _WIDTHS)
        self._context, self._jobs = context, jobs
        self._garbled: list[Doubt] | None = None
        self._odd: list[Doubt] | None = None
        self._read: AlbumIndex | None = None  # a new index means that tags have changed
        self._among: Rows | None = None
        self.play_button = add_button(self.buttons, "Play", self._play)
        self.right_button = add_button(self.buttons, "The Tag Is Right", self._confirm)
        self.right_button.setToolTip("Counts as a thumb up for a genre or mood. No file changes.")
        self.fix_button = add_button(self.buttons, "Change the Tag…", self._fix)
        self.list_button = add_button(self.buttons, "List in Tracks", self._list)
        self.buttons.addStretch()
        self.write_button = add_button(self.buttons, "Repair", self._repair)
        self.table.activated.connect(self._play)
        self.table.selectionModel().selectionChanged.connect(self._announce_selection)
        self._updater = ViewUpdater(self, context.workspace, self._load)
        context.workspace.shown_changed.connect(self._load_for_search)
        jobs.began.connect(self.update_controls)
        jobs.ended.connect(self._start_over)
        self.update_controls()

    def cells(self, item: Doubt) -> tuple[str, ...]:
        track, about = item
        names = track.telling_title, track.artist
        if isinstance(about, ChangeLine):
            return *(("Looks garbled", *names) if about.is_first else ("", "", "")), *about.cells
        values = "; ".join(about.tags), ", ".join(about.sounds_like)
        return f"Sounds {about.verdict}", *names, about.field.capitalize(), *values

    def ids_of(self, item: Doubt) -> list[int]:
        return [item.track.file_id]

    def key_of(self, item: Doubt) -> tuple[int, type, str]:
        return item.track.id, type(item.about), item.about.field

    def update_controls(self) -> None:
        garbled, odd = len(_writes(self.items)), len(_oddities(self.items))
        found = [f"{count(garbled, 'file')} with garbled names"] if garbled else []
        found += [f"{count(odd, 'tag')} that the sound speaks against"] if odd else []
        if self._garbled is None or self._odd is None:
            self.note.setText("Looking at the tags…")
        elif found:
            self.say(f"{', and '.join(found)}. Each suggestion is a guess: read or listen first.")
        else:
            self.say("No name looks garbled, and no genre or mood clearly belies its sound.")
        selected = self.selected()
        self.list_button.setEnabled(bool(self.items))
        self.play_button.setEnabled(bool(selected))
        self.fix_button.setEnabled(bool(selected))
        self.right_button.setEnabled(bool(_oddities(selected)))
        files = len(_writes(selected)) if selected else garbled
        self.write_button.setText(f"Repair {count(files, 'Garbled File')}" if files else "Repair")
        self.write_button.setEnabled(files > 0 and not self._jobs.busy)
        self.write_button.setVisible(garbled > 0)

    def _listed_rows(self) -> Rows | None:
        return self._workspace.matched_rows() if self._workspace.is_narrowed else None

    def _load_for_search(self) -> None:
        if not np.array_equal(self._listed_rows(), self._among):  # type: ignore[arg-type]
            self._updater.now()

    def _start_over(self) -> None:
        self._read = self._garbled = None
        self._show()
        self._updater.now()

    def _load(self) -> None:
        space, self._among = self._workspace, self._listed_rows()
        library, catalog, read, among = space.library, space.catalog, self._read, self._among

        def find_odd(cancel: threading.Event) -> list[Doubt]:
            found = odd_ones(library, catalog, among=among, cancel=cancel)
            return [Doubt(each.track, each) for each in found]

        def find_garbled(cancel: threading.Event) -> tuple[AlbumIndex, list[Doubt]] | None:
            if (albums := album_index(catalog)) is read:
                return None
            return albums, _lines(catalog, in_child(garbled_files, library, cancel=cancel))

        def take_garbled(found: tuple[AlbumIndex, list[Doubt]] | None) -> None:
            if found:
                self._read, self._garbled = found
                self._show()

        space.tasks.run(find_odd, self._take_odd, key="odd ones")
        space.tasks.run(find_garbled, take_garbled, key="garbled", pool="bulk")

    def _take_odd(self, found: list[Doubt]) -> None:
        self._odd = found
        self._show()

    def _show(self) -> None:
        self.show_items([*(self._garbled or ()), *(self._odd or ())])
        if self._among is None and self._garbled is not None and self._odd is not None:
            number = len(_writes(self._garbled)) + len(self._odd)
            self._context.shell.set_count(TAGS_TO_REVIEW, number)

    def _selected_ids(self) -> Ids:
        return np.unique(np.array([each.track.id for each in self.selected()], np.int64))

    def _announce_selection(self) -> None:
        if self.current and self.isVisible():
            self._context.select(self._selected_ids())

    def _play(self) -> None:
        if self.current:
            self._context.play(self.current.track.id)

    def _confirm(self) -> None:
        space, chosen = self._workspace, _oddities(self.selected())

        self._context.undo.edit(
            f"confirming {count(len(chosen), 'tag')}",
            partial(confirm, space.library, chosen),
            partial(answers_for, space.library, {tag for each in chosen for tag in each.tags}),
            partial(put_answers, space.library),
            space.words_changed.emit,
        )
        self._take_odd([each for each in self._odd or () if each.about not in chosen])

    def _fix(self) -> None:
        """The editor starts with the suggestion, if that is the same for all."""
        space, chosen = self._workspace, self.selected()
        edit = partial(self._context.edit_tags, self._selected_ids())
        if not (writes := _writes(chosen)):
            space.tasks.run(lambda _: retagged(space.library, _oddities(chosen)), edit)
        elif len(self._selected_ids()) == 1:
            edit({name: "; ".join(values) for name, values in writes[0].new.items()})
        else:
            edit({})

    def _repair(self) -> None:
        writes = _writes(self.selected() or self.items)
        start_writing(self, self._jobs, "Repair", writes)

    def _list(self) -> None:
        self._context.shell.show_tab(TRACKS)
        ids = list(dict.fromkeys(each.track.id for each in self.items))
        self._workspace.show_only("tags to review", ids)


def _lines(catalog: Catalog, writes: list[FileWrite]) -> list[Doubt]:
    rows = {file_id: row for row, file_id in enumerate(catalog.tracks.values("file_id"))}
    listed = change_lines([write for write in writes if write.file_id in rows])
    return [Doubt(catalog.tracks[rows[line.write.file_id]], line) for line in listed]


def _writes(doubts: Sequence[Doubt]) -> list[FileWrite]:
    lines = (about for _, about in doubts if isinstance(about, ChangeLine))
    return list({line.write.file_id: line.write for line in lines}.values())


def _oddities(doubts: Sequence[Doubt]) -> list[Oddity]:
    return [about for _, about in doubts if isinstance(about, Oddity)]
