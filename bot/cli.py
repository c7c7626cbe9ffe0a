"""The `remembot` command. It imports next to nothing until it knows what is asked."""

import argparse
import importlib
import sys
import threading
from importlib.metadata import version
from pathlib import Path

from bot.errors import StartupError

INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="remembot",
        description="A Telegram and Discord bot that remembers. With no command, it serves every "
        "platform that has a token, or else chats in the terminal. Settings come from the "
        "environment or .env.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('remembot')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands.add_parser("chat", help="chat in the terminal, or answer piped lines")
    commands.add_parser("doctor", help="try each part, and say what to fix")
    commands.add_parser("stats", help="show people, memories, storage, use and failed jobs")
    for name, purpose in (
        ("backup", "write the whole database to a file"),
        ("restore", "load a backup into an empty database"),
    ):
        commands.add_parser(name, help=purpose).add_argument("file", type=Path, metavar="FILE")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    try:
        sys.exit(_run(arguments))
    except StartupError as error:
        sys.exit(f"remembot: {error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _run(arguments: argparse.Namespace) -> int:
    match arguments.command:
        case None | "chat":
            return _serve(terminal=arguments.command == "chat")
    raise NotImplementedError


def _serve(*, terminal: bool) -> int:
    import uvloop

    from bot.logs import configure_logs
    from bot.resources import provide
    from bot.settings import load_settings

    settings = load_settings()
    terminal = terminal or not (settings.telegram_bot_token or settings.discord_bot_token)
    is_quiet = terminal and "log_level" not in settings.model_fields_set
    configure_logs("warning" if is_quiet else settings.log_level, settings.secrets)
    # The libraries take seconds to import, and the embedded servers can start meanwhile.
    importing = threading.Thread(target=importlib.import_module, args=["bot.app"], daemon=True)
    importing.start()
    with provide(settings) as resources:
        importing.join()
        from bot.app import run

        uvloop.run(run(resources, terminal=terminal))
    return 0
