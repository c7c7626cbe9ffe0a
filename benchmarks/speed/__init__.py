"""The real `remembot` process, against stand-in servers that answer at once."""
