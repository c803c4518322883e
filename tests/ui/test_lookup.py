import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from qbd_desktop.features.community.settings import change_settings, settings_of
from qbd_desktop.ui.community import controller
from qbd_desktop.ui.community.consent import ConsentDialog
from qbd_desktop.ui.community.controller import LookupController
from qbd_desktop.ui.community.namesakes import PickDialog
from qbd_desktop.ui.preferences import PreferencesDialog
from tests.ui.test_shell import nameless


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)


def dialog_of(window, kind, until):
    until(lambda: window.findChild(kind))
    return window.findChild(kind)


def test_from_the_offer_to_a_pick_and_forgetting(
    scanned, services, open_window, until, monkeypatch
):
    for number in (1, 2):
        services.add_artist("Aleksi", {"r&b <i>": 3 - number}, f"<b>Number {number}</b>")
    services.add_artist("sectoid", {"heavy metal": 2})
    change_settings(scanned.store, was_offered=False)
    window = open_window(scanned)
    lookups = window.findChild(LookupController)
    until(lookups.offer.isVisible)
    lookups.offer.buttons[0].click()
    consent = dialog_of(window, ConsentDialog, until)
    assert consent.note.text() == "4 artists and 4 albums will be looked up."
    choices = PreferencesDialog(window.context).pages["Look-ups"]
    until(choices.isEnabled)
    choices.mirror.setText("nonsense")
    choices.mirror.editingFinished.emit()
    assert "Not saved" in choices.note.text() and not services.asked
    for wanted in (True, False):
        choices.keeps_up.click()
        until(lambda wanted=wanted: settings_of(scanned.store).keeps_up == wanted)
    consent.go.click()

    page = window.shell.show_tab("Namesakes")
    until(lambda: page.items and not lookups.status.isVisible())
    assert page.cells(page.current) == ("Aleksi", "Unsure", "4", "Nobody")
    assert page.cells(page.items[1]) == ("sectoid", "Guessed", "4", "heavy metal")
    page.pick.click()
    picking = dialog_of(window, PickDialog, until)
    assert not picking.pick.isEnabled()
    picking.table.selectRow(1)
    assert nameless(picking) == []
    QTest.keyClick(picking.table, Qt.Key.Key_Return)
    window.context.select(page.current[1][:1])
    window.library_section._go_to("artist")
    until(lambda: window.covers.header)
    header = window.covers.header
    until(lambda: header.public.introduction.text() == "<b>Number 2</b>")
    assert header.public.introduction.textFormat() == Qt.TextFormat.PlainText
    assert header.public.tags.buttons[0].text() == "r&&b <i>"
    assert "CC BY-SA" in header.public.text_source.text()

    monkeypatch.setattr(controller, "confirm", lambda *_: True)
    lookups.forget()
    until(lambda: header.public.verdict.text() == "Not looked up yet.")
    assert not header.public.introduction.isVisible()


def test_keeping_up_pauses_fails_once_and_goes_on(scanned, services, open_window, until):
    def hold(path):
        if "/1/" in path:
            is_held.set()
            released.wait(90)
            return 403, {}, b""
        return None

    is_held, released, services.interfere = threading.Event(), threading.Event(), hold
    services.add_artist("sectoid", {"metal": 1}, "A band.")
    change_settings(scanned.store, keeps_up=True)
    window = open_window(scanned)
    status = window.findChild(LookupController).status
    until(lambda: is_held.is_set() and "Wikipedia" in status.label.text())
    status.button.click()
    until(lambda: settings_of(scanned.store).state == "paused")
    assert status.label.text() == "The look-up is paused"
    released.set()
    services.asked.clear()
    status.button.click()
    until(lambda: "ListenBrainz" in window.banner.text())
    services.interfere = lambda path: None
    status.button.click()
    until(lambda: not status.isVisible())
    assert "extracts" in services.asked[-1] and not any("/ws/2" in path for path in services.asked)
