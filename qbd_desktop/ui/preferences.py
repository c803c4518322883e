"""The one dialog for options. Each takes effect at once, and features add pages of their own."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QPushButton, QWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.jobs import CONVERTS_ID3
from qbd_desktop.ui.widgets.buttons import choice_box
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.flat_tabs import FlatTabs
from qbd_desktop.ui.widgets.layouts import holder, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel

T = TypeVar("T")
_NOTATIONS = {False: "Standard, such as Am", True: "Camelot, such as 8A"}
_SHARES = {0: "Usual"} | {percent: f"{percent}%" for percent in (10, 25, 50, 75, 100)}
_CONVERTING = "Files with this old kind of tag are otherwise skipped. Undo does not convert back."


class PreferencesDialog(Dialog):
    def __init__(self, context: Context, title: str = "") -> None:
        super().__init__(context.window, "Preferences")
        self.tabs = FlatTabs("Pages", theme.SPACE_L)
        self.pages = {name: build() for name, (_, build) in context.shell.preference_pages.items()}
        for name, page in self.pages.items():
            self.tabs.addTab(page, name)
        if title:
            self.tabs.setCurrentWidget(self.pages[title])
        self.setLayout(vbox(self.tabs, self.button_box()))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)  # Return ends an entry, and presses nothing
        self.resize(self.fontMetrics().averageCharWidth() * 100, self.sizeHint().height())


def general_page(context: Context) -> QWidget:
    space, scanner, settings = context.workspace, context.scanner, context.workspace.settings

    def set_appearance(name: str) -> None:
        settings.setValue("appearance", name)
        theme.set_appearance(name)

    looks, look = {name: name for name in theme.APPEARANCES}, str(settings.value("appearance"))
    convert = QCheckBox("Convert &ID3v2.2 tags to ID3v2.3 when writing")
    convert.setChecked(bool(settings.value(CONVERTS_ID3, False, bool)))
    convert.toggled.connect(lambda is_on: settings.setValue(CONVERTS_ID3, is_on))
    form = QFormLayout(verticalSpacing=theme.SPACE_L)
    form.addRow("&Appearance:", _choice(looks, look, set_appearance))
    form.addRow("&Key notation:", _choice(_NOTATIONS, space.uses_camelot, space.set_camelot))
    form.addRow("", MutedLabel("Proposed key tags follow it too."))
    form.addRow(
        "&Processor use:", _choice(_SHARES, scanner.processor_share, scanner.set_processor_share)
    )
    form.addRow("", convert)
    form.addRow("", MutedLabel(_CONVERTING, wrap=True))
    return holder(form)


def _choice(titles: dict[T, str], current: T, choose: Callable[[T], object]) -> QComboBox:
    box = choice_box(titles, current)
    box.currentIndexChanged.connect(lambda: choose(box.currentData()))
    return box
