"""The speed benchmark's probe sees a stall and a peak, and charges them to the right feature."""

import asyncio
import os
import time

import pytest

from benchmarks.speed.features import watching
from benchmarks.speed.interfaces import BEATS, interface
from benchmarks.speed.probe import beat


@pytest.fixture
async def beats(tmp_path):
    beating = asyncio.create_task(beat(tmp_path / BEATS))
    yield tmp_path / BEATS
    beating.cancel()


def stall(seconds, megabytes=0):
    held = b"x" * (megabytes * 2**20)
    time.sleep(seconds)
    del held


async def test_a_stall_and_a_peak_at_the_very_end_are_seen_and_not_carried_over(beats):
    async with watching(os.getpid(), beats) as during:
        stall(0.5, megabytes=100)
    stall(0.5)
    async with watching(os.getpid(), beats) as after:
        pass

    assert after["stall"] < 490 < during["stall"]
    assert during["MB"] - after["MB"] > 80


@pytest.mark.parametrize("name", ["Telegram", "Discord", "terminal"])
async def test_each_interface_has_the_probe(stopped_bot, name):
    async with (
        interface(name, stopped_bot) as chat,
        chat.started() as pid,
        watching(pid, chat.folder / BEATS) as worst,
    ):
        await chat.command("start", "/help")

    assert worst["MB"] > 50
