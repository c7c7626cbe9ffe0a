"""Reminders: understanding a time, keeping it, and firing once."""
