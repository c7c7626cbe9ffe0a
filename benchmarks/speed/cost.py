"""Tokens, background calls and storage over one long conversation, at default settings."""

import json
import os
from itertools import pairwise
from statistics import mean

import bson

from benchmarks.speed.stage import MESSAGE_CHARACTERS, stage, turn
from benchmarks.tables import heading, row

CHARACTERS_PER_TOKEN = 4
TURNS = (100, 150, 300, 1000)


def _sent(request):
    """In the order that a provider caches it."""
    tools = json.dumps(request.body["tools"]) if "tools" in request.body else ""
    return tools + "".join(f"<{m['role']}>{m['content']}" for m in request.messages)


async def cost(uri, seed):
    heading(
        f"One conversation of {MESSAGE_CHARACTERS}-character messages, counted up to each turn",
        [
            "turn",
            "tokens",
            "with the whole history",
            "times fewer",
            "largest of the last 50 prompts, tokens",
            "prefix of the one before, %",
            "background calls a turn",
            "KB stored a turn",
        ],
    )
    async with stage(uri, seed) as bot:
        await bot.start()
        person = bot.telegram.person()
        for number in range(1, TURNS[-1] + 1):
            await turn(bot, person)
            await bot.idle()
            if number in TURNS:
                await bot.embedded()
                row(f"{number:,}", await _figures(bot, person, number))


async def _figures(bot, person, turns):
    ours, _ = await bot.services.usage.spent_today(person.key)  # As the endpoint reported them.
    # No system prompt and no tools: the least that such a bot could send.
    whole = (
        sum(2 * number * MESSAGE_CHARACTERS for number in range(1, turns + 1))
        // CHARACTERS_PER_TOKEN
    )
    prompts = [_sent(request) for request in bot.model.asked()]
    shared = [len(os.path.commonprefix(pair)) / len(pair[1]) for pair in pairwise(prompts)]  # noqa: RUF071
    stored = 0
    for name in await bot.database.list_collection_names():
        stored += sum([len(bson.encode(document)) async for document in bot.database[name].find()])
    return [
        f"{ours:,}",
        f"{whole:,}",
        whole / ours,
        f"{max(map(len, prompts[-50:])) // CHARACTERS_PER_TOKEN:,}",
        100 * mean(shared),
        f"{len(bot.model.asked('learning')) / turns:.3f}",
        stored / turns / 1024,
    ]
