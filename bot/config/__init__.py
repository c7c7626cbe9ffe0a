"""The settings, their types, and reading them from `.env`."""
