"""Kills the bot and its database under load, and checks what people got."""
