import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from qbd_desktop.runtime.memo import Memo, memo


class Owner:
    def __init__(self):
        self.memo, self.stamp = Memo(), 0


def fresh(*_, **__):
    return Owner()


def test_each_owner_and_argument_has_its_own_result():
    made, owner = memo()(fresh), Owner()
    first = made(owner, "a")
    others = made(owner, "b"), made(Owner(), "a"), made(owner, "a", more=1)
    assert first not in others and made(owner, "a") is first


def test_a_new_stamp_or_another_owner_replaces_the_result():
    made, owner, other = memo(until=lambda owner, _: owner.stamp)(fresh), Owner(), Owner()
    first = made(owner, other)
    assert made(owner, other) is first
    owner.stamp += 1
    second = weakref.ref(made(owner, other))
    assert second() is not first
    made(owner, Owner())
    assert second() is None


def test_only_the_most_recently_used_are_kept():
    made, owner = memo(recent=2)(fresh), Owner()
    a, b = made(owner, "a"), made(owner, "b")
    made(owner, "a"), made(owner, "c")
    assert made(owner, "a") is a and made(owner, "b") is not b


def test_results_go_with_their_owner_without_the_collector():
    made, owner = memo()(fresh), Owner()
    result = weakref.ref(made(owner))
    gc.disable()
    try:
        del owner
        assert result() is None
    finally:
        gc.enable()


def test_a_failure_is_tried_again():
    made, owner = memo()(lambda owner: 1 / owner.stamp), Owner()
    with pytest.raises(ZeroDivisionError):
        made(owner)
    owner.stamp = 1
    assert made(owner) == 1


def test_threads_share_one_result():
    together, owner = threading.Barrier(4), Owner()

    @memo(until=lambda _: together.wait() * 0)
    def made(_):
        threading.Event().wait(0.01)
        return object()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(made, [owner] * 4))) == 1
