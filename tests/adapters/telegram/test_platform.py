import logging
import traceback

import pytest

from adapters.errors import (
    FileTooLargeError,
    MisconfiguredError,
    PlatformUnavailableError,
    UndeliverableError,
)
from adapters.outgoing import Reply
from adapters.telegram.platform import TelegramPlatform
from tests.fakes.telegram import FakeTelegram


def assert_discreet(error, *secrets):
    assert (error.__cause__, error.__context__) == (None, None)
    assert not any(secret in traceback.format_exception_only(error)[0] for secret in secrets)


async def test_a_wrong_token_is_named_but_not_shown(telegram, menu):
    with pytest.raises(MisconfiguredError, match="TELEGRAM_BOT_TOKEN") as caught:
        await TelegramPlatform("1:mistyped", menu, telegram.url).open()
    assert_discreet(caught.value, "mistyped")


async def test_a_server_that_is_down_may_work_later(menu):
    async with FakeTelegram() as stopped:
        pass
    with pytest.raises(PlatformUnavailableError) as caught:
        await TelegramPlatform(stopped.token, menu, stopped.url).open()
    assert_discreet(caught.value, stopped.token)


async def test_open_can_be_tried_again(telegram, menu):
    telegram.fail("getMe", 502)
    platform = TelegramPlatform(telegram.token, menu, telegram.url)
    with pytest.raises(PlatformUnavailableError):
        await platform.open()
    await platform.open()
    assert (await platform.diagnose())[0].ok
    await platform.close()


async def test_the_proxy_in_the_environment_is_used(telegram, menu, monkeypatch):
    async with FakeTelegram() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        platform = TelegramPlatform(telegram.token, menu, telegram.url)
        await platform.open()
        await platform.close()
    assert (len(proxy.calls), len(telegram.calls)) == (1, 0)


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, UndeliverableError),
        (401, MisconfiguredError),
        (403, UndeliverableError),
        (500, PlatformUnavailableError),
    ],
)
async def test_failures_and_logs_hold_no_token_or_text(telegram, ana, outlet, caplog, status, kind):
    caplog.set_level(logging.DEBUG)
    telegram.fail("sendMessage", status, "Unauthorized, or unhappy with Zorvex")
    ana.say("Zorvex")
    with pytest.raises(kind) as caught:
        await anext((await outlet()).send(Reply("Zorvex")))
    assert_discreet(caught.value, "Zorvex", telegram.token)
    assert "Zorvex" not in caplog.text
    assert telegram.token not in caplog.text


@pytest.fixture
async def photo(ana, received):
    ana.send_photo(b"0123456789")
    [event] = await received()
    return event.content.attachments[0]


async def test_the_largest_size_of_a_photo_is_downloaded(platform, photo):
    assert await platform.download(photo, max_bytes=10) == b"0123456789"


@pytest.mark.parametrize(("size", "lookups"), [(10, 0), (None, 1)])
async def test_a_download_stops_at_the_limit(telegram, platform, photo, size, lookups):
    with pytest.raises(FileTooLargeError):
        await platform.download(photo.model_copy(update={"size": size}), max_bytes=9)
    assert len(telegram.calls_to("getFile")) == lookups


async def test_files_that_telegram_will_not_give(telegram, platform, photo):
    telegram.fail("getFile", 400, "Bad Request: file is too big")
    with pytest.raises(FileTooLargeError):
        await platform.download(photo, max_bytes=100)
    telegram.files.clear()
    with pytest.raises(UndeliverableError):
        await platform.download(photo, max_bytes=100)


async def test_only_a_rooms_admins_administer_it(telegram, platform, ana, received):
    club = telegram.group(admins=[ana])
    ana.say("hi", club)
    telegram.person("Ben").say("hi", club)
    ana.say("hi")
    assert [await platform.is_admin(event) for event in await received()] == [True, False, False]


async def test_diagnosis(telegram, platform):
    assert [finding.ok for finding in await platform.diagnose()] == [True] * 3
    telegram.privacy_mode, telegram.webhook = True, {"url": "https://other.example.org"}
    _, privacy, webhook = await platform.diagnose()
    assert "/setprivacy" in privacy.text
    assert not webhook.ok
    telegram.token = "4242:a-new-one"
    [finding] = await platform.diagnose()
    assert not finding.ok
    assert "TELEGRAM_BOT_TOKEN" in finding.text
