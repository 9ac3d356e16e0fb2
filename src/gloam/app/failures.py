"""Where failures go when there is no console: a log file, and a sentence for the window."""

import logging
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path

LOG_NAME = "gloam.log"
LOG_BYTES = 1_000_000


class LatestFailure(logging.Handler):
    """Keeps the latest failure as a sentence for the GM. A library's messages go only to the log file."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.text = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.name.startswith("gloam."):
            self.text = record.getMessage()
        elif record.levelno >= logging.ERROR:
            self.text = f"Something went wrong. What was recorded is safe, and {LOG_NAME} has the details."


def log_failures(folder: Path) -> LatestFailure:
    """Also logs uncaught exceptions. A folder that cannot hold the log file goes without one."""
    root, latest = logging.getLogger(), LatestFailure()
    root.addHandler(latest)
    if folder.is_dir():
        file = RotatingFileHandler(folder / LOG_NAME, "a", LOG_BYTES, 1, "utf-8", delay=True)
        file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        root.addHandler(file)
    sys.excepthook = lambda kind, error, trace: root.error("Not caught", exc_info=error)
    threading.excepthook = lambda thread: root.error("Not caught", exc_info=thread.exc_value)
    return latest
