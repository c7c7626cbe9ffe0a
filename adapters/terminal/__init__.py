"""A chat with one private user, at a terminal or through a pipe."""

from adapters.terminal.platform import TerminalPlatform

__all__ = ["TerminalPlatform"]
