"""The server's own log: one JSON object a line, on standard error."""

import logging
import os
import traceback
from contextlib import suppress
from typing import Any

import orjson

from fairdeal import clock


def write_line(level: str, message: str, fields: dict[str, Any]) -> None:
    line = {"time": clock.to_text(clock.now()), "level": level, "message": message, **fields}
    # A single write keeps workers' lines from mixing. A full disk for logs must not fail a committed deal.
    with suppress(OSError):
        os.write(2, orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


class JsonLines(logging.Handler):
    """Writes each record as a line, with whatever was given as `extra={"fields": ...}`."""

    def emit(self, record: logging.LogRecord) -> None:
        fields = dict(getattr(record, "fields", {}))
        if record.exc_info and record.exc_info[0]:
            # Only the error's kind and place are logged, since its message could quote a seed or a card.
            frames = traceback.extract_tb(record.exc_info[2])
            fields["error"] = record.exc_info[0].__name__
            fields["where"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        write_line(record.levelname.lower(), record.getMessage().encode(errors="replace").decode(), fields)


def configuration(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {},
        "handlers": {"json": {"class": f"{__name__}.JsonLines"}},
        "root": {"handlers": ["json"], "level": "WARNING"},
        "loggers": {
            "fairdeal": {"level": level.upper()},
            "_granian": {"handlers": ["json"], "propagate": False},
        },
    }
