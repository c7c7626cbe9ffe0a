"""`remembot doctor`: try each part, and carry on after a failure."""

import asyncio
import difflib
from collections.abc import AsyncIterator, Mapping

from adapters.errors import MisconfiguredError, PlatformError
from adapters.platform import Finding, Platform
from bot.app import chat_platforms
from bot.config.env_file import ENV_FILE, read_env_file
from bot.config.settings import Settings, examine_settings, group_of
from bot.errors import StartupError
from bot.logs import configure_logs, describe, redact
from bot.operations.model_checks import check_embedder, check_models
from bot.operations.storage_checks import check_storage
from bot.tools.mcp import McpServers

Check = AsyncIterator[Finding]


def doctor() -> bool:
    """Whether all is well."""
    settings, faults = examine_settings()
    configure_logs("error", settings.secrets)
    return asyncio.run(examine(settings, faults))


async def examine(settings: Settings, faults: Mapping[str, str]) -> bool:
    healthy = True
    for part, check in _checks(settings, faults):
        async for finding in _guarded(check):
            line = " ".join(redact(finding.text, settings.secrets).split())
            print(f"{'ok' if finding.ok else 'FAIL':<5} {part:<9} {line}", flush=True)
            healthy &= finding.ok
    return healthy


def _checks(settings: Settings, faults: Mapping[str, str]) -> list[tuple[str, Check]]:
    """A part with a wrong setting is not tried: its default may be another server altogether."""
    unsound = set(map(group_of, faults))
    tokens = {f"{name.partition('_')[0]}_bot_token": None for name in faults}
    platforms = chat_platforms(settings.model_copy(update=tokens))
    checks = [("settings", _check_settings(settings, faults))]
    checks += [(platform.name, _check_platform(platform)) for platform in platforms]
    if "Models" not in unsound:
        checks += [("models", check_models(settings)), ("embedder", check_embedder(settings))]
    if "Storage" not in unsound:
        checks.append(("mongodb", check_storage(settings, may_embed="Models" not in unsound)))
    return [*checks, ("mcp", _check_mcp(settings))]


async def _guarded(check: Check) -> Check:
    try:
        async for finding in check:
            yield finding
    except (StartupError, MisconfiguredError) as error:
        yield Finding(False, str(error))
    except Exception as error:
        yield Finding(False, f"The check broke off ({describe(error)}).")


async def _check_settings(settings: Settings, faults: Mapping[str, str]) -> Check:
    known = [name.upper() for name in Settings.model_fields]
    lines = list(faults.values())
    for name in sorted(read_env_file(ENV_FILE).keys() - known):
        meant = difflib.get_close_matches(name, known, n=1, cutoff=0.85)
        if meant and meant[0].lower() not in settings.model_fields_set:
            lines.append(f"{name} in {ENV_FILE} is no setting. Rename it to {meant[0]}.")
    for line in lines:
        yield Finding(False, line)
    if not lines:
        has_token = settings.telegram_bot_token or settings.discord_bot_token
        note = "" if has_token else " With no platform token, the bot chats in the terminal."
        yield Finding(True, f"The settings are valid.{note}")


async def _check_platform(platform: Platform) -> Check:
    try:
        await platform.open()
        findings = await platform.diagnose()
    except MisconfiguredError:
        raise
    except PlatformError as error:
        address = " and TELEGRAM_API_URL" if platform.name == "telegram" else ""
        token = f"{platform.name.upper()}_BOT_TOKEN"
        findings = [Finding(False, f"{error}. Check the network, {token}{address}.")]
    finally:
        await platform.close()
    for finding in findings:
        yield finding


async def _check_mcp(settings: Settings) -> Check:
    for ok, text in await McpServers(settings.mcp_config).diagnose():
        yield Finding(ok, text if ok else f"{text} (check its entry in MCP_CONFIG)")
