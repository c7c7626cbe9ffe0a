class StartupError(Exception):
    """The bot cannot start. The message is one line that names the setting or cause, and the fix."""
