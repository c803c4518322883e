"""Renews docs/images from Debian's game music, with covers that are drawn for the occasion.

usage: xvfb-run -a -s "-screen 0 2600x1500x24" python -m tests.screenshots [--keep DIR] [NAME...]

Beside the tests' music, it needs the packages that hold SOUNDTRACKS, such as singularity-music.
"""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import mutagen
from PIL import Image
from PySide6.QtWidgets import QDialog

from qbd_desktop.features.community.settings import change_settings
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search.saved import SavedSearch, save_search
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.ui import theme
from qbd_desktop.ui.app import make_application, open_window
from qbd_desktop.ui.places import ALL_TRACKS
from qbd_desktop.ui.player.controller import item_of
from qbd_desktop.ui.playlists.install import PlaylistPlaces
from qbd_desktop.ui.tag.editor import TagEditor
from tests.benchmarks.window import Clock
from tests.covers import STYLES, draw_cover
from tests.music import FRETS, GAMES, ROCK, WESNOTH, ffmpeg

SOUNDTRACKS = (
    WESNOTH,
    GAMES / "singularity/music",
    GAMES / "warzone2100/music/albums",
    GAMES / "lincity-ng/music",
    GAMES.parent / "hyperrogue/music",
)


def gather_music(music):
    """A folder for each album, of whichever packages are installed."""
    for source in sorted(path for folder in SOUNDTRACKS for path in folder.rglob("*.o[gp]*")):
        album = mutagen.File(source).get("album", [""])[0].replace(":", "")
        game = source.relative_to(GAMES.parent).parts[source.is_relative_to(GAMES)]
        name = source.parent.name if "_" in source.parent.name else game
        folder = music / (album or f"Other {name.replace('_', ' ')}").capitalize()
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder)
    for artist, titles in ROCK.items():
        (folder := music / artist.title()).mkdir()
        for number, title in enumerate(titles, 1):
            tags = {"title": title.replace("_", " ").capitalize(), "artist": artist.title()}
            tags |= {"album": "Frets on Fire", "track": number}
            ffmpeg(
                *("-i", FRETS / artist / title / "song.ogg"),
                *("-i", FRETS / artist / title / "guitar.ogg"),
                *("-filter_complex", "amix=2:normalize=0,alimiter", "-map_metadata", -1),
                *(option for tag in tags.items() for option in ("-metadata", "{}={}".format(*tag))),
                folder / f"{tags['title']}.flac",
            )
    for seed, folder in enumerate(sorted(music.iterdir())):
        draw_cover(STYLES[seed % len(STYLES)], seed).save(folder / "cover.jpg", quality=92)


def make_lesser_copies(music):
    (music / "Portable").mkdir()
    for source in sorted(music.glob("*/*.flac"))[:3]:
        ffmpeg("-i", source, "-b:a", "96k", music / "Portable" / f"{source.stem}.mp3")


def prepare(kept):
    if not (kept / "Music").exists():
        gather_music(kept / "Music")
    if not (kept / "Music/Portable").exists():
        make_lesser_copies(kept / "Music")
    library = Library(kept / "library", Models())
    scan(library, [kept / "Music"])
    change_settings(library.store, was_offered=True)
    for name, query in (("Quiet mornings", "calm, no drums"), ("Action cues", "loud and fast")):
        save_search(library.store, SavedSearch(name, query))
    titles = ("Nunc Dimittis", "Transience", "Revelation", "Sad", "Elvish theme", "Love Theme")
    yes = [track.recording_id for track in library.catalog().tracks if track.title in titles]
    add_examples(library, "cathedral dawn", yes=yes)
    (library.folder / "window.ini").unlink(missing_ok=True)


def select(clock, title):
    space = clock.window.workspace
    clock.window.context.select([next(t.id for t in space.catalog.tracks if t.title == title)])


def pause_within(clock):
    """So that the player shows the selected track, with its cover and its waveform."""
    player, track = clock.window.player, clock.window.workspace.current_track()
    player.load(replace(item_of(track), offset=0.4 * track.duration))
    clock.until(lambda: player.duration)


def search(clock, text="dark orchestral for a trailer, builds, no vocals"):
    clock.window.workspace.search_for(text)
    clock.until(lambda: clock.window.is_loaded)
    clock.window.context.select(clock.window.workspace.shown_ids[:1])
    pause_within(clock)


def albums(clock):
    shell = clock.window.shell
    select(clock, "Nunc Dimittis")
    shell.choose(shell.sidebar.place_of("album"))
    clock.rest(1)
    clock.until(lambda: not shell.show_tab("Covers").thumbnails.is_loading)


def artists(clock):
    clock.until(lambda: clock.window.library_section.facets)
    headings = clock.window.library_section.open("artist")
    headings.choose([heading.name for heading in headings.shown].index("Maxstack"))


def the_map(clock, across=0, panel="Similar"):
    select(clock, "The Deep Path")
    page = clock.window.shell.show_tab("Map")
    clock.until(lambda: page.view and page.view.across.count() > across)
    page.view.across.setCurrentIndex(across)
    clock.rest(1)
    clock.until(lambda: page.view.canvas.atlas and page.view.canvas.atlas.is_final)
    return clock.window.shell.show_tab(panel)


def map_axes(clock):
    sliders = the_map(clock, 3, "Axes")
    clock.until(lambda: sliders.rows)
    next(iter(sliders.rows.values())).slider.setValue((5, 45))


def structure(clock, title="Nunc Dimittis"):
    select(clock, title)
    view = clock.window.shell.show_tab("Structure")
    clock.rest(1)
    clock.until(lambda: view.session.structure and view.matrix.matrix and view.session.words)
    return view


def structure_zoom(clock):
    structure(clock).timeline.show_span((60, 72))


def structure_album(clock):
    structure(clock, "Aberrations").compare_album()


def teaching(clock):
    clock.window.shell.show_tab("Words").review("cathedral dawn")


def tagging(clock):
    space = clock.window.workspace
    clock.window.context.select([t.id for t in space.catalog.tracks if t.artist == "Maxstack"])
    clock.window.shell.show_tab("Tag Proposals").preview("selected")


def editing(clock):
    space = clock.window.workspace
    clock.window.context.edit_tags(
        [t.id for t in space.catalog.tracks if t.artist == "Sectoid"], {}
    )
    editor = clock.window.findChild(TagEditor)
    clock.until(lambda: editor.boxes)
    editor.boxes["genre"].put("Metal")
    editor.boxes["date"].put("2007")


def journey(clock):
    places = clock.window.findChild(PlaylistPlaces)
    clock.window.workspace.search_for("40 minutes from calm piano to loud rock")
    places.offer.click()
    clock.until(lambda: places.journey_view().journey)


def duplicates(clock):
    page = clock.window.shell.show_tab("Duplicates")
    clock.until(lambda: page.export_button.isEnabled())
    page.copy_table.hideColumn(page.copies.columnCount() - 1)  # a folder of this computer


SCENES = {
    "search": ("Light", search),
    "search-dark": ("Dark", lambda clock: search(clock, "electronic, no vocals")),
    "albums": ("Light", albums),
    "artists": ("Dark", artists),
    "map": ("Light", the_map),
    "map-axes": ("Dark", map_axes),
    "structure": ("Light", structure),
    "structure-zoom": ("Dark", structure_zoom),
    "structure-album": ("Light", structure_album),
    "teaching": ("Light", teaching),
    "tagging": ("Light", tagging),
    "editing": ("Light", editing),
    "journey": ("Light", journey),
    "duplicates": ("Dark", duplicates),
}


def opened(library):
    clock = Clock(window := open_window(library, None, []))
    window.resize(1280, 720)
    clock.until(lambda: window.is_loaded and not window.scanner.is_busy)
    return clock


def save(clock, path):
    clock.rest(2.5)
    dialogs = [dialog for dialog in clock.window.findChildren(QDialog) if dialog.isVisible()]
    Image.fromqpixmap([*dialogs, clock.window][0].grab()).convert("RGB").save(path, optimize=True)
    for dialog in dialogs:
        dialog.reject()
    if clock.window.width() > 1280:
        print(f"{path.name}: something makes the window too wide", file=sys.stderr)


def take(kept, out, names):
    prepare(kept)
    make_application()
    if "welcome" in names:
        theme.set_appearance("Light")
        save(clock := opened(kept / "empty"), out / "welcome.png")
        clock.window.close()
    clock = opened(kept / "library")
    shell, space = clock.window.shell, clock.window.workspace
    for name in filter(SCENES.get, names):
        appearance, arrange = SCENES[name]
        theme.set_appearance(appearance)
        for narrowing in list(space.narrowings):
            space.narrow(narrowing, None)
        shell.choose(ALL_TRACKS)
        shell.show_tab("Track")
        clock.until(lambda: clock.window.is_loaded)
        arrange(clock)
        save(clock, out / f"{name}.png")
    clock.window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", default=["welcome", *SCENES])
    parser.add_argument("--keep", type=Path, help="keep the library here, for the next run")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs/images")
    options = parser.parse_args()
    # A plain exit would wait for the window's threads.
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    with tempfile.TemporaryDirectory() as scratch:
        take((options.keep or Path(scratch)).absolute(), options.out, options.names)
    os._exit(0)
