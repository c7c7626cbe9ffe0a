"""Where an event happened, and who can read what there."""

import discord

from adapters.discord.ids import room_id, server_id, side_thread_id, user_id
from adapters.incoming import Place

_READ = discord.Permissions(view_channel=True, read_message_history=True).value
_READ_IN_VOICE = _READ | discord.Permissions(connect=True).value


def direct_place(channel: int, user: int) -> Place:
    return Place(thread=room_id(channel), audience=user_id(user), private=True)


def room_place(channel_id: int, channel: object, guild_id: int | None) -> Place:
    """`channel` is whatever is known of it, which for a user-installed app can be nothing."""
    return Place(
        thread=room_id(channel_id),
        audience=room_id(channel_id),
        private=False,
        title=getattr(channel, "name", None) or "",
        server=server_id(guild_id) if guild_id else None,
        parent=room_id(channel.parent_id) if isinstance(channel, discord.Thread) else None,
    )


def asked_in(room: Place, channel: int, user: int, guild: discord.Guild | None) -> Place:
    """The room, with what it takes to answer someone there."""
    side_thread = side_thread_id(channel, user)
    return room.model_copy(update={"side_thread": side_thread, "open_rooms": open_rooms(guild)})


def side_place(room: Place, channel: int, user: int) -> Place:
    """The exchange in a room that only this person sees."""
    return Place(
        thread=side_thread_id(channel, user),
        audience=user_id(user),
        private=True,
        title=room.title,
        server=room.server,
        parent=room.parent or room.thread,
    )


def open_rooms(guild: discord.Guild | None) -> tuple[str, ...]:
    if guild is None or guild.unavailable or (everyone := guild.get_role(guild.id)) is None:
        return ()
    channels = {channel.id for channel in guild.channels if _all_can_read(channel, everyone)}
    threads = {
        thread.id
        for thread in guild.threads
        if thread.parent_id in channels and not thread.is_private()
    }
    return tuple(map(room_id, sorted(channels | threads)))


def _all_can_read(channel: discord.abc.GuildChannel, everyone: discord.Role) -> bool:
    if isinstance(channel, discord.CategoryChannel) or getattr(channel, "nsfw", False):
        return False
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    needed = _READ_IN_VOICE if is_voice else _READ
    granted = everyone.permissions.value
    # The public `overwrites` builds an object for each, too slow for 500 channels on every turn.
    for overwrite in channel._overwrites:
        if overwrite.deny & needed:
            return False
        if overwrite.id == everyone.id:
            granted |= overwrite.allow
    return granted & needed == needed


def administers(permissions: discord.Permissions) -> bool:
    return permissions.administrator or permissions.manage_guild
