import itertools
import os
import threading
import time

import pytest

from qbd_desktop.errors import Cancelled
from qbd_desktop.runtime.children import Child, ChildCrashed
from qbd_desktop.runtime.pools import Pools


def test_a_child_outlives_errors_and_is_replaced_after_a_crash_or_a_hang():
    with Child() as child:
        first = child.call(os.getpid)
        with pytest.raises(RuntimeError, match="ValueError"):
            child.call(int, "x")
        assert child.call(os.getpid) == first != os.getpid()
        with pytest.raises(ChildCrashed, match="crashed"):
            child.call(os._exit, 1)
        with pytest.raises(ChildCrashed, match="no further"):
            child.call(time.sleep, 600, timeout=0.1)
        assert list(child.stream(range, 3)) == [0, 1, 2]


def test_cancelling_stops_an_endless_stream():
    cancel = threading.Event()
    with Child() as child, pytest.raises(Cancelled):
        for _ in child.stream(itertools.count, cancel=cancel):
            cancel.set()


def test_a_newer_request_cancels_the_one_it_replaces_and_closing_finishes_writes():
    pools, written = Pools(), []
    _, first = pools.submit("waiting", lambda cancel: cancel.wait(), "search")
    _, second = pools.submit("waiting", lambda cancel: cancel.wait(), "search")
    assert first.is_set() and not second.is_set()
    pools.submit("writes", lambda cancel: cancel.wait())
    pools.submit("writes", lambda _: written.append("example"))
    pools.close()
    assert written == ["example"]
