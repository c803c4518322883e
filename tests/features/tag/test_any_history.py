"""Whatever happens to the files, a write or an undo changes only the one it was asked to.

QBD_TEST_HISTORIES=500 tries many more histories.
"""

import itertools
import os
import shutil
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from mutagen.flac import FLAC

from qbd_desktop.audio.identity import fingerprint
from qbd_desktop.features.scan import listing
from qbd_desktop.features.scan.queue import Queue
from qbd_desktop.features.tag import journal
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.backup import back_up, restore
from qbd_desktop.library.store.folders import add_folders, move_folder
from tests.features.tag.test_writer import genre, orders, writer_for
from tests.music import ffmpeg

picks = st.integers(0, 59)
drives = st.sampled_from(["home", "usb"])


@dataclass(eq=False)
class File:
    drive: str
    name: str
    genres: list  # its owner's, then each that was written and not yet undone
    comment: str = ""


class Histories(RuleBasedStateMachine):
    def __init__(self, songs, models):
        super().__init__()
        self.top, self.numbers = Path(tempfile.mkdtemp()).resolve(), itertools.count()
        self.roots = {drive: self.top / drive for drive in ("home", "usb")}
        self.away, self.files, self.abandoned, self.backups = set(), [], {}, []
        for (drive, root), owner in zip(self.roots.items(), ["Rock", "Jazz"], strict=True):
            root.mkdir()
            for song in songs:
                self.files.append(file := File(drive, song.name, [[owner]]))
                set_tag(shutil.copy(song, self.path(file)), "genre", owner)
        self.written = []
        self.library = Library(self.top / "library", models)
        self.store = self.library.store
        add_folders(self.store, self.roots.values())
        self.scan()

    def path(self, file):
        root = self.roots[file.drive]
        return (root.with_suffix(".away") if file.drive in self.away else root) / file.name

    def pick(self, number):
        here = [file for file in self.files if file.drive not in self.away]
        return here[number % len(here)]

    def new_name(self):
        return f"{next(self.numbers)}.flac"

    def contents(self):
        return {file: self.path(file).read_bytes() for file in self.files}

    def changed_since(self, before):
        assert all(path.read_bytes() == data for path, data in self.abandoned.items())
        return {file for file, data in self.contents().items() if data != before[file]}

    @rule()
    def scan(self):
        listing.list_files(self.store)
        queue = Queue(self.store)
        while (job := queue.take()) and job.is_new:
            queue.heard(job, fingerprint(job.path), None, {})

    @rule(number=picks, drive=drives, keeps_time=st.booleans())
    def copy(self, number, drive, keeps_time):
        if drive not in self.away:
            source = self.pick(number)
            self.files.append(file := File(drive, self.new_name(), [], source.comment))
            (shutil.copy2 if keeps_time else shutil.copy)(self.path(source), self.path(file))
            file.genres = [genre(self.path(file))]

    @rule(number=picks, drive=drives)
    def move(self, number, drive):
        if drive not in self.away:
            old = self.path(file := self.pick(number))
            file.drive, file.name = drive, self.new_name()
            old.rename(self.path(file))

    @rule(first=picks, second=picks)
    def swap(self, first, second):
        one, other = self.pick(first), self.pick(second)
        if one is not other:
            spare = self.path(one).rename(self.top / "spare")
            self.path(other).rename(self.path(one))
            spare.rename(self.path(other))
            one.drive, one.name, other.drive, other.name = (
                *(other.drive, other.name),
                *(one.drive, one.name),
            )

    @rule(drive=drives)
    def plug_or_unplug(self, drive):
        root = self.roots[drive]
        if drive in self.away:
            root.with_suffix(".away").rename(root)
            self.away.remove(drive)
        elif any(file.drive not in (drive, *self.away) for file in self.files):
            root.rename(root.with_suffix(".away"))
            self.away.add(drive)

    @rule(drive=drives)
    def copy_a_drive_and_say_it_moved(self, drive):
        # A copy has new inodes, so it would erase the only trace of an earlier swap of twins.
        written = [write for write in journal.writes(self.store) if not write.undone]
        if drive not in self.away and all(journal.seen_at(w.path) == w.seen for w in written):
            old, new = self.roots[drive], self.top / f"disk{next(self.numbers)}"
            self.roots[drive] = shutil.copytree(old, new)
            self.abandoned |= {path: path.read_bytes() for path in old.iterdir()}
            move_folder(self.store, old, new)

    @rule(number=picks)
    def edit_elsewhere(self, number):
        file = self.pick(number)
        file.comment = self.new_name()
        set_tag(self.path(file), "comment", file.comment)

    @rule(number=picks, word=st.sampled_from(["Ska", "Dub"]), is_typed=st.booleans())
    def write(self, number, word, is_typed):
        self.scan()
        file, before = self.pick(number), self.contents()
        (order,) = orders(self.library, [self.path(file)], genre=[word])
        (outcome,) = writer_for(self.store).write(
            [order._replace(chosen=[]) if is_typed else order]
        )
        assert not outcome.skipped
        assert self.changed_since(before) <= {file}
        if file.genres[-1] != [word]:
            file.genres.append([word])
            self.written.append(file)

    @rule(number=picks)
    def undo_a_file(self, number):
        self.scan()
        file, before, catalog = self.pick(number), self.contents(), self.library.catalog()
        writer = writer_for(self.store)
        found = writer.writes_to([catalog.tracks[catalog.rows_at(self.path(file))[0]].file_id])
        list(writer.undo(journal.last_of_each(found)))
        self.check_undone(file, before)

    @precondition(lambda self: self.written)
    @rule()
    def undo_the_last_batch(self):
        before = self.contents()
        last = next(write for write in journal.writes(self.store) if not write.undone)
        list(writer_for(self.store).undo([last]))
        self.check_undone(self.written[-1], before)

    def check_undone(self, file, before):
        changed = self.changed_since(before)
        assert changed <= ({file} if file in self.written else set())
        if changed:
            file.genres.pop()
            del self.written[max(i for i, other in enumerate(self.written) if other is file)]
        assert genre(self.path(file)) == file.genres[-1]

    @rule()
    def back_up(self):
        self.backups.append((self.top / f"{next(self.numbers)}.qbdbackup", dict(self.roots)))
        back_up(self.store, self.backups[-1][0])

    @precondition(lambda self: self.backups)
    @rule(number=picks)
    def restore(self, number):
        backup, roots = self.backups[number % len(self.backups)]
        if roots == self.roots:
            restore(self.library.folder, backup, self.store)
            self.library.forget_catalog()

    def teardown(self):
        with closing(self.store):
            for drive in list(self.away):
                self.plug_or_unplug(drive)
            self.scan()
            before = self.contents()
            written = [write for write in journal.writes(self.store) if not write.undone]
            assert not [o for o in writer_for(self.store).undo(written) if o.skipped]
            assert self.changed_since(before) <= set(self.written)
            for file in self.files:
                assert genre(self.path(file)) == file.genres[0]
                assert FLAC(self.path(file)).get("comment", [""]) == [file.comment]
        shutil.rmtree(self.top)


def set_tag(path, name, value):
    tags = FLAC(path)
    tags[name] = value
    tags.save()


class InProcess:
    """A history lists its folders dozens of times, and starting a child is most of that cost."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def stream(self, function, *arguments, **_):
        return function(*arguments)


def test_only_the_right_file_changes_and_every_owner_gets_their_values(
    tmp_path, models, monkeypatch
):
    monkeypatch.setattr(listing, "Child", InProcess)
    songs = [tmp_path / f"{name}.flac" for name in "ab"]
    for hertz, song in zip((300, 500), songs, strict=True):
        ffmpeg("-f", "lavfi", "-i", f"sine={hertz}:d=0.2", song)
    many = settings(
        max_examples=int(os.environ.get("QBD_TEST_HISTORIES", 15)),
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(lambda: Histories(songs, models), settings=many)
