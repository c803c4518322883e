"""What tests need from the system. Its lack skips them on a person's machine, and fails in CI."""

import os
import sys
from pathlib import Path

import pytest


def require(is_there, what):
    if not is_there:
        stop = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        stop(f"needs {what}")


def require_on_linux(is_there, what):
    """For what other systems cannot have."""
    if sys.platform != "linux":
        pytest.skip(f"needs {what}, on Linux")
    require(is_there, what)


def require_alsa():
    require_on_linux(Path("/usr/share/alsa").is_dir(), "ALSA, to capture playback")
