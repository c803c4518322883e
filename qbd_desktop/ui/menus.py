"""The menu entries that belong to no one feature."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from qbd_desktop import __version__
from qbd_desktop.runtime.log import LOG_NAME
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import open_path
from qbd_desktop.ui.scan.folders import FoldersDialog, add_folder
from qbd_desktop.ui.widgets.plain_text import message_box

_SEARCH_HELP = """<h3>Say what you want to hear</h3>
<table cellspacing=6>
<tr><td>Moods, genres, instruments, uses<td><i>wistful folk with violin</i>, <i>workout</i>
<tr><td>Leave something out<td><i>no vocals</i>, <i>not too fast</i>, <i>-guitar</i>
<tr><td>More or less of it<td><i>very calm</i>, <i>a bit funky</i>
<tr><td>Mix in names<td><i>slow nina simone</i>, <i>calm bach</i>
<tr><td>Others who sound so<td><i>like Billie Holiday</i>
<tr><td>Like a track<td>Track ▸ More Like This, then add <i>slower</i>
<tr><td>The words sung<td><i>"a line in quotes"</i>, <i>songs about trains</i>, <i>in Spanish</i>
<tr><td>Dates and lengths<td><i>before 1970</i>, <i>under 3 minutes</i>
<tr><td>Words of the trade<td><i>underscore</i>, <i>sting</i>, <i>no explicit</i>, <i>3/4</i>
<tr><td>Any tag<td><i>composer:bach</i>, <i>rating:4+</i>, <i>key:Am</i>,<br>
<i>bpm:&gt;120</i>, <i>year:1960..1969</i>
<tr><td>Either of two filters<td><i>artist:evans or composer:ravel</i>
<tr><td>Gaps in your tags<td><i>no genre</i>, <i>composer:none</i>, <i>unrated</i>
</table>
<p>For songs without lyrics of their own, choose Library ▸ Transcribe All Lyrics first.</p>"""
_ABOUT = f"""QBD {__version__}: query by description

Free software under the GNU GPL, version 3 or later.

It listens with musicnn (Jordi Pons and Xavier Serra) and Tempo-CNN (Hendrik Schreiber), \
and reads with all-MiniLM-L6-v2. \
Its methods follow Brian Whitman, and Douglas Turnbull, Luke Barrington and Gert Lanckriet."""


def add_library_menus(context: Context) -> None:
    scanner = context.scanner
    window, add = context.window, context.shell.add_action
    add("File", "&Add Folder…", lambda: add_folder(window, scanner), QKeySequence.StandardKey.Open)
    add("Library", "&Folders…", lambda: FoldersDialog(window, scanner).open())
    add("Library", "&Scan Again", scanner.scan, "Ctrl+R")
    pause = add("Library", "&Pause Listening", lambda: scanner.set_paused(not scanner.paused))
    pause.setCheckable(True)
    scanner.progressed.connect(lambda: pause.setChecked(scanner.paused))
    shares = {"Usual": 0} | {f"{percent}%": percent for percent in (10, 25, 50, 75, 100)}
    _add_choice(
        context.shell.menus["Library"].addMenu("Processor &Use"),
        {title: percent == scanner.processor_share for title, percent in shares.items()},
        lambda title: scanner.set_processor_share(shares[title]),
    )


def add_last_menus(context: Context) -> None:
    shell, workspace = context.shell, context.workspace
    window, settings, add = context.window, workspace.settings, shell.add_action

    def set_appearance(name: str) -> None:
        settings.setValue("appearance", name)
        theme.set_appearance(name)

    def open_log() -> None:
        log = workspace.library.folder / LOG_NAME

        def show(_: None) -> None:
            if not open_path(log):
                workspace.warned.emit(f"No program could be started to show the log, {log}.")

        workspace.tasks.run(lambda _: log.touch(), show)

    shell.menus["View"].addSeparator()
    _add_choice(
        shell.menus["View"].addMenu("&Appearance"),
        {name: name == settings.value("appearance", "System") for name in theme.APPEARANCES},
        set_appearance,
    )
    shell.menus["File"].addSeparator()
    add("File", "&Close Window", window.close, "Ctrl+W")
    add("File", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
    tips = partial(QMessageBox.about, window, "How to Search", _SEARCH_HELP)
    add("Help", "How to &Search", tips, QKeySequence.StandardKey.HelpContents)
    add("Help", "Open &Log", open_log)
    about = add(
        "Help", "&About QBD", lambda: message_box(window, _ABOUT, QMessageBox.Icon.NoIcon).open()
    )
    about.setMenuRole(QAction.MenuRole.AboutRole)


def _add_choice(menu: QMenu, choices: dict[str, bool], choose: Callable[[str], object]) -> None:
    group = QActionGroup(menu)
    for title, chosen in choices.items():
        action = group.addAction(menu.addAction(title, partial(choose, title)))
        action.setCheckable(True)
        action.setChecked(chosen)
