"""Running work apart from the turn that asked for it."""

import asyncio
from collections.abc import Coroutine
from contextvars import Context
from typing import Any, TypeVar

Result = TypeVar("Result")


def detached(work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """For work that may open a pooled connection.

    A connection keeps the context that it was opened in, and LangGraph puts the whole turn there.
    """
    return asyncio.create_task(work, context=Context())
