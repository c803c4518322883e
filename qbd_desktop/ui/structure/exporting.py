"""The Export menu: views as PNG, and sections and markers as text."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QWidget

from qbd_desktop.disk import Kind, saving
from qbd_desktop.features.structure.exports import FORMATS, export_markers, export_sections
from qbd_desktop.ui.desktop import ask_where
from qbd_desktop.ui.structure.session import StructureModel


class ExportMenu(QMenu):
    def __init__(
        self,
        session: StructureModel,
        views: dict[str, QWidget],
        save_excerpt: Callable[[], None],
        parent: QWidget,
    ) -> None:
        super().__init__("Export", parent)
        self._session = session
        self._excerpt = self.addAction("Excerpt as Audio…", save_excerpt)
        self.addSeparator()
        self._views = {}
        for name, view in views.items():
            choose = partial(self._choose, "PNG picture", ".png", partial(self.save_picture, view))
            self._views[self.addAction(f"{name} as PNG…", choose)] = view
        self.addSeparator()
        self._texts = [
            self.addAction(
                f"Sections as {name}…", partial(self._choose, name, suffix, self.save_sections)
            )
            for suffix, name in FORMATS.items()
        ]
        choose = partial(self._choose, FORMATS[".txt"], ".txt", self.save_markers)
        self._markers = self.addAction("Markers as Audacity labels…", choose)
        self.aboutToShow.connect(self._enable)

    def save_picture(self, view: QWidget, path: Path) -> None:
        image = view.grab().toImage()
        self._save(path, lambda: _write_png(image, path))

    def save_sections(self, path: Path) -> None:
        form, markers = self._session.form, self._session.markers
        self._save(path, lambda: export_sections(path, form, markers))

    def save_markers(self, path: Path) -> None:
        if markers := self._session.markers:
            self._save(path, lambda: export_markers(path, markers))

    def _save(self, path: Path, write: Callable[[], None]) -> None:
        space = self._session.workspace
        space.tasks.run(
            lambda _: write(), lambda _: space.said.emit(f"Saved {path.name}."), pool="writes"
        )

    def _enable(self) -> None:
        self._excerpt.setEnabled(self._session.structure is not None)
        self._markers.setEnabled(self._session.markers is not None)
        for action, view in self._views.items():
            action.setVisible(view.isVisible())
        for action in self._texts:
            action.setEnabled(bool(self._session.form.sections))

    def _choose(self, kind: str, suffix: str, save: Callable[[Path], None]) -> None:
        source = self._session.source
        stem = f"{Path(source.path).stem if source else 'tracks'} structure"
        if chosen := ask_where(self.parentWidget() or self, "Export", stem, f"{kind} (*{suffix})"):
            save(chosen[0])


def _write_png(image: QImage, path: Path) -> None:
    # Through memory, because QImage does not say why a file could not be written.
    encoded = QBuffer()
    image.save(encoded, "PNG")  # type: ignore[call-overload]
    with saving(path, Kind.PICTURE) as draft:
        draft.write_bytes(encoded.data().data())
