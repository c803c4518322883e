"""Notes when the machine itself stands still, as the cores of a virtual one do.

A process that only sleeps watches each core. What holds it up is no stall of the window's.
"""

import os
import subprocess
import sys
import time

LEAST_PAUSE = 0.05


class Pauses:
    def __init__(self):
        cores = os.sched_getaffinity(0) if sys.platform == "linux" else ()
        self.watchers = [
            subprocess.Popen([sys.executable, "-S", __file__, str(core)], stdout=subprocess.PIPE)
            for core in cores
        ]

    def finish(self):
        """Each pause's start and end, by `time.perf_counter`."""
        for watcher in self.watchers:
            watcher.kill()
        lines = [
            line for watcher in self.watchers for line in watcher.communicate()[0].splitlines()
        ]
        return sorted(tuple(map(float, line.split())) for line in lines)


def outside(pauses, start, end):
    """How much of a span of time no pause covers."""
    free, covered_to = 0.0, start
    for began, ended in pauses:
        if began < end and ended > covered_to:
            free += max(began - covered_to, 0)
            covered_to = ended
    return free + max(end - covered_to, 0)


def watch(core):
    os.sched_setaffinity(0, {core})
    parent, last = os.getppid(), time.perf_counter()
    while os.getppid() == parent:
        time.sleep(0.005)
        if (now := time.perf_counter()) - last > LEAST_PAUSE:
            print(last + 0.005, now, flush=True)
        last = now


if __name__ == "__main__":
    watch(int(sys.argv[1]))
