"""Puts look-ups and the Namesakes page in the window."""

from typing import TYPE_CHECKING

from qbd_desktop.ui.community.controller import NAMESAKES, LookupController
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import

if TYPE_CHECKING:
    from qbd_desktop.ui.community import consent, namesakes
else:
    consent = lazy_import("qbd_desktop.ui.community.consent")
    namesakes = lazy_import("qbd_desktop.ui.community.namesakes")


def install(context: Context) -> None:
    shell, controller = context.shell, LookupController(context)
    shell.add_action("Look Up Artists and Albums…", controller.ask)
    shell.add_preferences(
        "Look-ups",
        "New music, MusicBrainz mirror, forget what was looked up",
        lambda: consent.LookupPreferences(context.workspace, controller.forget),
    )
    shell.add_page(
        NAMESAKES, lambda: namesakes.NamesakesPage(context), "mdi6.account-question-outline"
    )
    shell.set_listed(NAMESAKES, False)
    context.look_up, context.pick_namesake = controller.ask, controller.ask_who
