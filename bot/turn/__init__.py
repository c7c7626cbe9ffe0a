"""Answering a message: `conversation` runs the `graph`, which builds the `prompt`."""
