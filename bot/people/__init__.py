"""Who may use the bot, and what it keeps about people and rooms besides their memories."""
