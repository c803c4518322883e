"""The proposals by field and word, to list, accept or reject in bulk."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from qbd_desktop.features.tag.summary import Tally
from qbd_desktop.features.tag.tag_settings import FIELD_TITLES
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.layouts import hbox, vbox

VERBS = {"accept": "Accept", "untick": "Skip for Now", "reject": "Reject"}
VERB_TIPS = {
    "accept": "Write these, and take back any rejection",
    "untick": "Do not write these this time",
    "reject": "These are wrong: never propose them again, and learn from it",
}
Topic = tuple[str | None, str | None]  # a field and a word; None is any
_EVERYTHING: Topic = None, None
_OPEN_AT_FIRST = "genre"


class SummaryTree(QWidget):
    chosen = Signal()
    judged = Signal(str)  # one of VERBS

    def __init__(self) -> None:
        super().__init__()
        self.items: dict[Topic, QTreeWidgetItem] = {}
        self.tree = tree = QTreeWidget()
        tree.setAccessibleName("Proposals by field and word")
        tree.setHeaderLabels(["Proposed", "Tracks"])
        tree.setUniformRowHeights(True)
        tree.setIndentation(14)
        tree.setFrameShape(QTreeWidget.Shape.NoFrame)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        tree.currentItemChanged.connect(lambda: self.chosen.emit())
        row = hbox(spacing=theme.SPACE_S)
        self.buttons = {
            verb: add_button(row, title, partial(self.judged.emit, verb), hint=VERB_TIPS[verb])
            for verb, title in VERBS.items()
        }
        for button in self.buttons.values():
            button.setMinimumWidth(40)
        self.setLayout(vbox(tree, row, margins=(theme.SPACE_M, theme.SPACE_M, theme.SPACE_M, 0)))

    @property
    def topic(self) -> Topic:
        current = self.tree.currentItem()
        return next((topic for topic, item in self.items.items() if item is current), _EVERYTHING)

    def clear(self) -> None:
        with QSignalBlocker(self):
            self.items = {}
            self.tree.clear()
        self.setEnabled(False)

    def show_tallies(self, tallies: list[Tally]) -> None:
        if not self.items:
            self.items[_EVERYTHING] = QTreeWidgetItem(self.tree, ["Everything"])
            with QSignalBlocker(self):
                self.tree.setCurrentItem(self.items[_EVERYTHING])
        for stale in list(self.items.values())[1:]:
            stale.setText(1, "0")
        for field, word, wanted, proposed in tallies:
            if (item := self.items.get((field, word))) is None:
                item = self.items[field, word] = QTreeWidgetItem([word or FIELD_TITLES[field]])
                (self.items[field, None] if word else self.tree.invisibleRootItem()).addChild(item)
                item.setExpanded(field == _OPEN_AT_FIRST)
                item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight)
            item.setText(1, f"{wanted:,}" + (f" of {proposed:,}" if wanted < proposed else ""))
        shown = {_EVERYTHING, self.topic, (self.topic[0], None), *(each[:2] for each in tallies)}
        for topic, item in self.items.items():
            item.setHidden(topic not in shown)
        self.setEnabled(True)
