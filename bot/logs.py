"""Structured logs that hold neither secrets nor chat text."""

import logging
import sys
import traceback
from collections.abc import Sequence

import structlog
from structlog.typing import EventDict

_OURS = ("adapters", "bot", "memory")


def describe(error: BaseException) -> str:
    """Only our own errors and the network's are quoted: others may repeat what they were given."""
    quotable = type(error).__module__.partition(".")[0] in _OURS or isinstance(error, OSError)
    quotable |= any(base.__name__ == "ConnectionFailure" for base in type(error).__mro__)
    detail = str(error) if quotable else getattr(error, "code", None)
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def _without_chat_text(_logger: object, _level: str, event: EventDict) -> EventDict:
    record = event.get("_record")
    if record and not record.name.startswith(_OURS):
        event["event"] = str(record.msg).partition("\n")[0][
            :200
        ]  # A library's, without its values.
    if exc_info := event.pop("exc_info", None):
        error = exc_info[1] if isinstance(exc_info, tuple) else sys.exception()
        if error:
            frames = traceback.extract_tb(error.__traceback__)
            event["error"] = describe(error)
            event["trace"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
    return event


def configure_logs(level: str, secrets: Sequence[str]) -> None:
    """JSON lines on standard error, or coloured ones when a person is watching."""

    def redact(_logger: object, _level: str, line: str) -> str:
        for secret in secrets:
            line = line.replace(secret, "***") if len(secret) >= 8 else line
        return line

    renderer = (
        structlog.dev.ConsoleRenderer()
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(ensure_ascii=False)
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.TimeStamper(fmt="iso"),
            ],
            processors=[
                _without_chat_text,
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                renderer,
                redact,  # type: ignore[list-item]  # It follows the renderer, so it gets a string.
            ],
        )
    )
    # Libraries stay at warnings whatever the level: below that they log requests whole.
    logging.basicConfig(handlers=[handler], level=max(logging.WARNING, _number(level)), force=True)
    for package in _OURS:
        logging.getLogger(package).setLevel(_number(level))


def _number(level: str) -> int:
    return logging.getLevelNamesMapping()[level.upper()]
