"""Tests start a thousand child processes, and importing takes most of each one's time.

On Linux they are forked from a server that has done the imports. Tests that run `qbd` as a
process, and all tests on other systems, start them as the product does.
"""

import multiprocessing
import os
from multiprocessing.context import ForkServerContext, ForkServerProcess

from qbd_desktop.runtime import children

_PRELOADED = """features.scan.listening features.scan.listing features.scan.markers
    features.tag.file_steps features.teach.relearning features.texts.encoding
    features.upkeep.checking features.upkeep.confirming audio.identity hearing.instruments"""


class _Process(ForkServerProcess):
    """With the environment of the moment, which the server lacks."""

    def start(self):
        self._environment = dict(os.environ)
        super().start()

    def run(self):
        os.environ.clear()
        os.environ.update(self._environment)
        super().run()


class _Context(ForkServerContext):
    Process = _Process


def install():
    ours = [f"qbd_desktop.{name}" for name in _PRELOADED.split()]
    multiprocessing.set_forkserver_preload([__name__, "tokenizers", *ours])
    children.CONTEXT = _Context()
