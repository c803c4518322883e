"""The log of unexpected errors, kept beside the library."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

LOG_NAME = "qbd.log"


def start_log(folder: Path) -> Path:
    path = folder / LOG_NAME
    handler = RotatingFileHandler(
        path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", errors="replace", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    # A full disk must not turn the log itself into a fault.
    logging.raiseExceptions = False
    return path
