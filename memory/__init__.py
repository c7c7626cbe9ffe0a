"""What the bot remembers: storing, recalling, learning and erasing."""
