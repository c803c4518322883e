"""Puts Duplicates and Damaged Files in the window. Their pages load when they are first shown."""

from PySide6.QtWidgets import QWidget

from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor

DUPLICATES, DAMAGED = "Duplicates", "Damaged Files"


def install(context: Context) -> None:
    shell = context.shell
    monitor = UpkeepMonitor(context)

    def duplicates() -> QWidget:
        from qbd_desktop.ui.upkeep.duplicates import DuplicatesPage

        return DuplicatesPage(context, monitor)

    def damaged() -> QWidget:
        from qbd_desktop.ui.upkeep.damaged import DamagedPage

        return DamagedPage(context, monitor)

    def check_selected() -> None:
        context.scanner.request(CHECK, context.workspace.selected_ids.tolist())
        shell.show_tab(DAMAGED)

    def count_pieces() -> None:
        shell.set_count(DUPLICATES, sum(len(group.copies) > 1 for group in monitor.groups or ()))

    shell.add_page(DUPLICATES, duplicates, "mdi6.content-duplicate")
    shell.add_page(DAMAGED, damaged, "mdi6.file-alert-outline")
    shell.add_action("Track", "&Check for Faults", check_selected)
    monitor.regrouped.connect(count_pieces)
    monitor.faults_changed.connect(lambda: shell.set_count(DAMAGED, len(monitor.faulty or ())))
