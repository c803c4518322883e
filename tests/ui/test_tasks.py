from PySide6.QtWidgets import QWidget

from qbd_desktop.ui import tasks as task_module


def test_a_result_is_painted_before_the_work_that_it_sets_off(qtbot, monkeypatch):
    monkeypatch.setattr(task_module, "_LONGEST_PAINTING", 60)
    happened, tasks = [], task_module.Tasks()

    class View(QWidget):
        def paintEvent(self, event):
            happened.append("painted")

    def show(_):
        happened.clear()
        tasks.run(lambda _: happened.append("replaced"), key="next")
        tasks.run(lambda _: happened.append("followed"), key="next")
        view.update()

    qtbot.addWidget(view := View())
    with qtbot.waitExposed(view):
        view.show()
    tasks.run(lambda _: None, show)
    qtbot.waitUntil(lambda: "followed" in happened)
    tasks.close()
    assert happened == ["painted", "followed"]
