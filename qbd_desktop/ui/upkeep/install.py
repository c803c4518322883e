"""Puts Duplicates and Damaged Files in the window. Their pages load when they are first shown."""

from PySide6.QtWidgets import QWidget

from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.scan.scanner import Scanner
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.workspace import Workspace

DUPLICATES, DAMAGED = "Duplicates", "Damaged Files"


def install(frame: Frame, workspace: Workspace, deck: Deck, scanner: Scanner) -> None:
    monitor = UpkeepMonitor(workspace, scanner)

    def duplicates() -> QWidget:
        from qbd_desktop.ui.upkeep.duplicates import DuplicatesPage

        return DuplicatesPage(workspace, deck, monitor)

    def damaged() -> QWidget:
        from qbd_desktop.ui.upkeep.damaged import DamagedPage

        return DamagedPage(frame, workspace, deck, monitor)

    def check_selected() -> None:
        scanner.request(CHECK, workspace.selected_ids.tolist())
        frame.show_tab(DAMAGED)

    def count_pieces() -> None:
        frame.set_count(DUPLICATES, sum(len(group.copies) > 1 for group in monitor.groups or ()))

    frame.add_page(DUPLICATES, duplicates, "mdi6.content-duplicate")
    frame.add_page(DAMAGED, damaged, "mdi6.file-alert-outline")
    frame.add_action("Track", "&Check for Faults", check_selected)
    monitor.regrouped.connect(count_pieces)
    monitor.faults_changed.connect(lambda: frame.set_count(DAMAGED, len(monitor.faulty or ())))
