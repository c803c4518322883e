"""The panel in which a person says what to tag, and how."""

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QInputDialog,
    QSpinBox,
    QToolButton,
    QWidget,
)

from qbd_desktop.features.tag import tag_settings
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import choice_box
from qbd_desktop.ui.widgets.layouts import hbox
from qbd_desktop.ui.widgets.plain_text import heading

_SCOPES = {"all": "Whole library", "listed": "Search results", "selected": "Selected tracks"}
_POLICIES = {"skip": "Skip", "fill": "Fill if empty", "append": "Append", "replace": "Replace"}
_FIELD_TIPS = {
    "qbd_words": "Voice, texture and words that you taught",
    "grouping": "The best mood, instrument and word, for players that show Grouping",
}


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings = settings
        form = QFormLayout(self)
        form.setVerticalSpacing(theme.SPACE_S)
        form.setContentsMargins(theme.SPACE_L, theme.SPACE_M, theme.SPACE_L, theme.SPACE_M)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.scope = self._combo(_SCOPES, "all")
        form.addRow("Tracks", self.scope)
        form.addRow(heading("Fields"))
        self.policies = {}
        for name, default in tag_settings.default_policies().items():
            offered = {str(policy): _POLICIES[policy] for policy in tag_settings.policies_for(name)}
            self.policies[name] = self._combo(offered, str(self._stored(name, default)))
            self.policies[name].setToolTip(_FIELD_TIPS.get(name, ""))
            form.addRow(tag_settings.FIELD_TITLES[name], self.policies[name])
        form.addRow(heading("Limits"))
        self.confidence = QSpinBox(minimum=1, maximum=100, singleStep=5)
        self.confidence.setKeyboardTracking(False)
        self.confidence.setSuffix("% or more")
        least = settings.value("tagging/confidence", tag_settings.DEFAULT_CONFIDENCE, int)
        self.confidence.setValue(
            least if isinstance(least, int) else tag_settings.DEFAULT_CONFIDENCE
        )
        self.confidence.setToolTip("Higher gives fewer tags, and fewer wrong ones")
        self.confidence.valueChanged.connect(self._note_change)
        form.addRow("Confidence", self.confidence)
        self.genres = QSpinBox(minimum=1, maximum=tag_settings.MOST_GENRES, prefix="at most ")
        self.genres.setValue(int(str(self._stored("genres", 1))))
        self.genres.setToolTip("The most specific genre comes first")
        self.genres.valueChanged.connect(self._note_change)
        form.addRow("Genres", self.genres)
        self.checks = {
            "album": QCheckBox("One genre for each album"),
            "own": QCheckBox("Only my own words"),
        }
        for name, box in self.checks.items():
            box.setChecked(bool(settings.value(f"tagging/{name}", False, bool)))
            box.clicked.connect(self._note_change)
        self.own_words = str(self._stored("own_words", ""))
        edit = QToolButton()
        edit.setText("Edit…")
        edit.clicked.connect(self._edit_own_words)
        form.addRow(self.checks["album"])
        form.addRow(hbox((self.checks["own"], 1), edit))

    def chosen(self, camelot: bool) -> tag_settings.TagSettings:
        """Raises QbdError if the person's list of words cannot be used."""
        return tag_settings.TagSettings(
            {name: combo.currentData() for name, combo in self.policies.items()},
            self.confidence.value(),
            camelot,
            self.checks["album"].isChecked(),
            tag_settings.own_words_in(self.own_words) if self.checks["own"].isChecked() else None,
            self.genres.value(),
        )

    def _stored(self, name: str, default: object) -> object:
        return self._settings.value(f"tagging/{name}", default)

    def _combo(self, titles: dict[str, str], current: str) -> QComboBox:
        combo = choice_box(titles, current)
        combo.activated.connect(self._note_change)
        return combo

    def _edit_own_words(self) -> None:
        prompt = (
            "The only genres, moods and other words to write, one on each line, as you spell them:"
        )
        text, agreed = QInputDialog.getMultiLineText(self, "My Own Words", prompt, self.own_words)
        if agreed or not self.own_words.strip():
            self.own_words = text if agreed else ""
            self.checks["own"].setChecked(bool(self.own_words.strip()))
            self._note_change()

    def _note_change(self) -> None:
        if self.checks["own"].isChecked() and not self.own_words.strip():
            self._edit_own_words()
            return
        values = {name: combo.currentData() for name, combo in self.policies.items()}
        values |= {name: box.isChecked() for name, box in self.checks.items()}
        values |= {"confidence": self.confidence.value(), "own_words": self.own_words}
        values["genres"] = self.genres.value()
        for name, value in values.items():
            self._settings.setValue(f"tagging/{name}", value)
        self.changed.emit()
