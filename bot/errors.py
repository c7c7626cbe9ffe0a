class StartupError(Exception):
    """The bot cannot start. The message is one line naming the setting or cause, and the fix."""
