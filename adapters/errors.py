"""How a platform fails. The type says what to do next; no message holds a token or chat text."""


class PlatformError(Exception):
    pass


class PlatformUnavailableError(PlatformError):
    """It may work later."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class UndeliverableError(PlatformError):
    """It never will: the bot is blocked, lacks permission, or the chat or file is gone."""


class PrivateChatClosedError(UndeliverableError):
    """A private reply was asked for in a room, and the person's private chat is shut to the bot."""


class FileTooLargeError(PlatformError):
    pass


class MisconfiguredError(PlatformError):
    """Only the operator can fix it. The message is one line that names the setting."""
