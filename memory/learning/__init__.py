"""What a model makes of a conversation: digests, facts and summaries."""

from collections.abc import Awaitable, Callable

Ask = Callable[[str, str], Awaitable[str]]
"""Gives a model's answer to instructions and the material that they are about."""
