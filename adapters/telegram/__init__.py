"""Telegram, through its Bot API. `platform.TelegramPlatform` is the way in."""
