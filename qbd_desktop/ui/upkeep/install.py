"""Puts Duplicates and Problems in the window."""

from typing import TYPE_CHECKING

from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import PROBLEMS
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor

if TYPE_CHECKING:
    from qbd_desktop.ui.upkeep import duplicates, problems
else:
    duplicates = lazy_import("qbd_desktop.ui.upkeep.duplicates")
    problems = lazy_import("qbd_desktop.ui.upkeep.problems")

DUPLICATES = "Duplicates"


def install(context: Context) -> None:
    shell = context.shell
    monitor = UpkeepMonitor(context)

    def check_selected() -> None:
        context.scanner.request(CHECK, context.workspace.selected_ids.tolist())
        shell.show_tab(PROBLEMS)

    def count_problems() -> None:
        shell.set_count(PROBLEMS, len(monitor.problems) + len(monitor.faults))

    def count_pieces() -> None:
        shell.set_count(DUPLICATES, sum(len(group.copies) > 1 for group in monitor.groups or ()))

    shell.add_page(
        DUPLICATES, lambda: duplicates.DuplicatesPage(context, monitor), "mdi6.content-duplicate"
    )
    shell.add_page(PROBLEMS, lambda: problems.ProblemsPage(context, monitor), "mdi6.alert-outline")
    shell.add_track_action("Check Selection for Faults", check_selected)
    monitor.problems_changed.connect(count_problems)
    monitor.regrouped.connect(count_pieces)
