"""Qt windows and item models. The only package that imports Qt."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide hooks every import and reads each module's source, for `from __feature__ import`, which
# QBD does not use.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
