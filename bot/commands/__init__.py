"""The chat commands. `table` declares them all; each other file carries some out."""
