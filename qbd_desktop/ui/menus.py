"""Where each command stands in the menus, and the commands that belong to no one feature."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from qbd_desktop import __version__
from qbd_desktop.runtime.log import LOG_NAME
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import open_path
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.scan.folders import FoldersDialog, add_folder
from qbd_desktop.ui.shell import WindowShell
from qbd_desktop.ui.widgets.plain_text import message_box

if TYPE_CHECKING:
    from qbd_desktop.ui import command_list, preferences
else:
    command_list = lazy_import("qbd_desktop.ui.command_list")
    preferences = lazy_import("qbd_desktop.ui.preferences")

# Commands by name, in groups with a line between. A submenu's entries drop the words of its title.
_Groups = Sequence[Sequence[str]]
_BAR: dict[str, _Groups] = {
    "File": (
        ("Add Folder…", "Import Library or Playlists…"),
        ("New Playlist…", "Plan a Journey"),
        ("Export", "Deliver Listed Tracks…"),
        ("Back Up Library…", "Restore Library…"),
        ("Quit",),
    ),
    "Edit": (
        ("Undo", "Redo"),
        ("Copy Files", "Select All"),
        ("Find", "Save Search…"),
        ("Preferences…",),
    ),
    "View": (
        ("Back", "Forward"),
        ("Tracks", "Covers", "Map", "Structure", "Compare"),
        ("Columns", "Sort By", "Panes"),
    ),
    "Track": (  # also the context menu
        ("Play", "Play Next", "Add to Queue", "Add to Playlist"),
        ("More Like This", "Show"),
        ("Stars", "Edit Tags…", "Teach", "Deliver…"),
    ),
    "Library": (
        ("Folders…", "Scan Again", "Pause Listening"),
        ("Tags", "Transcribe Lyrics", "Look Up Artists and Albums…", "Check Selection for Faults"),
        ("Predicted Ratings", "Evaluate Learnt Words…", "Clear Listening Log…"),
    ),
    "Playback": (
        ("Play or Pause", "Stop", "Previous", "Next"),
        ("Play Selection", "Position and Volume"),
        ("Shuffle", "Repeat", "Go On with Similar Music", "Show Queue"),
    ),
    "Help": (("Find a Command…", "How to Search"), ("Open Log", "About QBD")),
}
_SUBMENUS: dict[str, _Groups] = {
    "Export": (("Export Playlist…", "Export Tracks and Words…", "Export Listening Log…"),),
    "Compare": (("Compare Selected Tracks", "Compare Tracks of the Album"),),
    "Panes": (("Show Sidebar", "Show Axes"), ("Next Pane", "Previous Pane")),
    "Show": (
        ("Show Album", "Show Artist", "Show Structure", "Show Lyrics"),
        ("Show What Mixes Well After It", "Show in Folder"),
    ),
    "Teach": (
        ("Fits the Search", "Does Not Fit the Search"),
        ("Teach a Word…", "Teach a Word for the Cover…", "Write a Note"),
    ),
    "Tags": (
        ("Propose Tags for Selection", "Propose Tags for All Tracks"),
        ("Undo Last Write to Selection", "Tag History…"),
    ),
    "Transcribe Lyrics": (
        (
            "Transcribe Lyrics of Selection",
            "Transcribe Lyrics of This List…",
            "Transcribe Lyrics of All Tracks…",
        ),
        ("Stop Transcribing",),
    ),
    "Play Selection": (("Play from the Start", "Play Summary", "Play, Then Similar Music"),),
    "Position and Volume": (
        ("Skip Back", "Skip Forward", "End Loop"),
        ("Volume Up", "Volume Down", "Mute"),
    ),
}
_SEARCH_HELP = """<h3>Say what you want to hear</h3>
<table cellspacing=6 style="white-space:nowrap">
<tr><td>Moods, genres, instruments, uses<td><i>wistful folk with violin</i>, <i>workout</i>
<tr><td>Leave something out<td><i>no vocals</i>, <i>not too fast</i>, <i>-guitar</i>
<tr><td>More or less of it<td><i>very calm</i>, <i>a bit funky</i>
<tr><td>What happens when<td><i>builds</i>, <i>starts quiet, then drums</i>, <i>hard ending</i>
<tr><td>Mix in names<td><i>slow nina simone</i>, <i>calm bach</i>
<tr><td>Others who sound so<td><i>like Billie Holiday</i>
<tr><td>Like a track<td>Track ▸ More Like This, then add <i>slower</i>
<tr><td>The words sung<td><i>"a line in quotes"</i>, <i>songs about trains</i>, <i>in Spanish</i>
<tr><td>Dates and lengths<td><i>before 1970</i>, <i>under 3 minutes</i>
<tr><td>Words of the trade<td><i>underscore</i>, <i>sting</i>, <i>no explicit</i>, <i>3/4</i>
<tr><td>Your listening<td><i>never played</i>, <i>most played</i>, <i>4 stars</i>
<tr><td>Any tag<td><i>composer:bach</i>, <i>rating:4+</i>, <i>key:Am</i>,<br>
<i>bpm:&gt;120</i>, <i>year:1960..1969</i>
<tr><td>Either of two filters<td><i>artist:evans or composer:ravel</i>
<tr><td>Gaps in your tags<td><i>no genre</i>, <i>composer:none</i>, <i>unrated</i>
</table>
<p>For songs without lyrics of their own, choose Library ▸ Transcribe Lyrics first.</p>"""
_ABOUT = f"""QBD {__version__}: query by description

Free software under the GNU GPL, version 3 or later.

It listens with musicnn (Jordi Pons and Xavier Serra) and Tempo-CNN (Hendrik Schreiber), \
and reads with all-MiniLM-L6-v2. \
Its methods follow Brian Whitman, and Douglas Turnbull, Luke Barrington and Gert Lanckriet."""


def install(context: Context) -> None:
    scanner, workspace = context.scanner, context.workspace
    window, add, keys = context.window, context.shell.add_action, QKeySequence.StandardKey

    def open_log() -> None:
        log = workspace.library.folder / LOG_NAME

        def show(_: None) -> None:
            if not open_path(log):
                workspace.warned.emit(f"No program could be started to show the log, {log}.")

        workspace.tasks.run(lambda _: log.touch(), show)

    add("Add Folder…", lambda: add_folder(window, scanner), keys.Open)
    add("Folders…", lambda: FoldersDialog(window, scanner).open())
    add("Scan Again", scanner.scan, "Ctrl+R")
    pause = add("Pause Listening", lambda: scanner.set_paused(not scanner.paused))
    pause.setCheckable(True)
    scanner.progressed.connect(lambda: pause.setChecked(scanner.paused))
    add("Find a Command…", lambda: command_list.CommandList(context).open(), "Ctrl+K")
    add(
        "How to Search",
        partial(QMessageBox.about, window, "How to Search", _SEARCH_HELP),
        keys.HelpContents,
    )
    add("Open Log", open_log)
    about = add("About QBD", lambda: message_box(window, _ABOUT, QMessageBox.Icon.NoIcon).open())
    about.setMenuRole(QAction.MenuRole.AboutRole)
    choose = add("Preferences…", lambda: preferences.PreferencesDialog(context).open(), "Ctrl+,")
    choose.setMenuRole(QAction.MenuRole.PreferencesRole)
    general = "Appearance, key notation, processor use, converting ID3v2.2"
    context.shell.add_preferences("General", general, lambda: preferences.general_page(context))
    leave = add("Quit", window.close)
    leave.setShortcuts([QKeySequence("Ctrl+Q"), QKeySequence("Ctrl+W")])
    leave.setMenuRole(QAction.MenuRole.QuitRole)


def fill_menus(context: Context) -> None:
    """Once every feature has added its commands."""
    shell = context.shell
    for title, groups in _BAR.items():
        shell.menus[title] = context.window.menuBar().addMenu(f"&{title}")
        _fill(shell, shell.menus[title], groups, "")


def _fill(shell: WindowShell, menu: QMenu, groups: _Groups, prefix: str) -> None:
    for group in groups:
        if not menu.isEmpty():
            menu.addSeparator()
        for name in group:
            if name in _SUBMENUS:
                _fill(shell, menu.addMenu(name), _SUBMENUS[name], f"{name} ")
            else:
                menu.addAction(action := shell.actions[name])
                if prefix and (short := name.removeprefix(prefix)) != name:
                    action.setObjectName(name)  # for the list of commands
                    action.setText(short[0].upper() + short[1:])
    _add_mnemonics(menu.actions())


def _add_mnemonics(actions: list[QAction]) -> None:
    """Each entry gets a letter of its own. One whose text changes has brought its letter."""
    taken = set(re.findall(r"&(\w)", "".join(each.text() for each in actions).lower()))
    for action in sorted(actions, key=lambda each: len(each.text())):  # the fewest choices first
        text = action.text()
        letters = [*re.finditer(r"\b[A-Z]", text), *re.finditer(r"\w", text)]
        if "&" not in text and (
            free := next((m for m in letters if m[0].lower() not in taken), None)
        ):
            taken.add(free[0].lower())
            action.setText(f"{text[: free.start()]}&{text[free.start() :]}")
