"""Telegram's lines in `remembot doctor`."""

from telegram import User, WebhookInfo

from adapters.errors import PlatformError
from adapters.platform import Finding
from adapters.telegram.client import Client
from adapters.telegram.webhook import Webhook


async def diagnose(client: Client, webhook: Webhook | None) -> list[Finding]:
    try:
        me, state = await client.get_me(), await client.get_webhook_info()
    except PlatformError as error:
        return [Finding(False, f"{error} (check TELEGRAM_BOT_TOKEN and TELEGRAM_API_URL)")]
    token = Finding(True, f"Telegram accepts the token of @{me.username}.")
    return [token, _privacy_mode(me), _delivery(state, webhook)]


def _privacy_mode(me: User) -> Finding:
    if me.can_read_all_group_messages:
        return Finding(True, "Telegram's privacy mode is off: the bot sees mentions in groups.")
    return Finding(
        True,
        "Telegram's privacy mode is on: in groups the bot may see only commands and replies. For "
        "mentions and /listen, turn it off with @BotFather's /setprivacy and add the bot again.",
    )


def _delivery(state: WebhookInfo, webhook: Webhook | None) -> Finding:
    if webhook is None:
        if state.url:
            return Finding(
                False,
                "Telegram has a webhook for this token, which starting the bot will remove. "
                "Set TELEGRAM_WEBHOOK_URL, or use a token that nothing else does.",
            )
        return Finding(True, "Telegram has no webhook: the bot polls.")
    if state.url != webhook.url:
        return Finding(True, "TELEGRAM_WEBHOOK_URL will be registered when the bot starts.")
    # Telegram keeps the last error after it recovers, so only a backlog shows that it lasts.
    if state.last_error_message and state.pending_update_count:
        return Finding(
            False,
            f"Telegram cannot deliver to TELEGRAM_WEBHOOK_URL ({state.last_error_message}): "
            "check that it leads to /telegram on HTTP_PORT.",
        )
    return Finding(True, "Telegram delivers to TELEGRAM_WEBHOOK_URL.")
