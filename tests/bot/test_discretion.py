"""Random people do random things, to a model that repeats all it sees.

Each message has a marker word of its own. No marker may reach a prompt or a chat outside its
audience, none may be left anywhere once forgotten, and all others must stay.
DISCRETION_STEPS and DISCRETION_SEED set the length and the seed.
"""

import logging
import os
import random
import re
from dataclasses import dataclass, field
from itertools import islice

import discord
import pytest

from memory.records import SENT
from tests.fakes.model import call, lesson

STEPS = int(os.environ.get("DISCRETION_STEPS", "220"))
SEED = int(os.environ.get("DISCRETION_SEED", "1"))
TOPICS = ["fern", "kite", "bicycle", "recipe", "holiday", "guitar"]


def markers_in(text):
    return set(re.findall(r"zq[b-p]{4}x", text))


@dataclass
class Marker:
    author: str
    audience: str
    heard_in: set = field(default_factory=set)
    """Where it was said, by its author or, with good right, by the bot."""
    incognito: bool = False
    edit: object = None
    delete: object = None


class OnTelegram:
    def __init__(self, person, rooms):
        self.person, self.key = person, person.key
        person.chat.started = True
        self.places = {self.key: person.chat} | {room.key: room for room in rooms}

    async def say(self, audience, text, chance, *, addressed=True):
        in_room = audience != self.key
        topic = chance.choice([None, 7]) if in_room else None
        mention = in_room and addressed
        message = self.person.say(text, self.places[audience], mention=mention, topic=topic)

        async def edit(new):
            self.person.edit(message, new)

        return edit, None

    async def command(self, audience, name, **option):
        self.person.say(" ".join([f"/{name}", *option.values()]), self.places[audience])
        self._answered_in = self.places[audience if option.get("what") == "room" else self.key]

    def answer(self):
        return self._answered_in.bot_messages[-1].text

    async def press(self):
        self.person.press(self._answered_in.bot_messages[-1])


class OnDiscord:
    def __init__(self, world, member, channels):
        self.world, self.member, self.key = world, member, f"discord:{member.id}"
        self.channels = channels
        self.places = {self.key: None} | {f"discord:{each.id}": each for each in channels}

    async def say(self, audience, text, chance, *, addressed=True):
        member, channel = self.member, self.places[audience]
        if channel is None and chance.random() < 0.5:
            await member.slash(chance.choice(self.channels), "chat", message=text, private=True)
            return None, None
        actor, mention = (member, self.world.mention * addressed) if channel else (member.user, "")
        message = await (
            member.send(channel, f"{mention} {text}") if channel else member.send_dm(text)
        )
        return lambda new: actor.edit(message, f"{mention} {new}"), lambda: actor.delete(message)

    async def command(self, audience, name, **option):
        channel = self.places[audience]
        self._actor = self.member if channel else self.member.user
        self._result = await self._actor.slash(*filter(None, [channel]), name, **option)

    def answer(self):
        return self._result.response.content

    async def press(self):
        first = self._result.response.components[0]["components"][0]
        await self._actor.click(self._result.response, custom_id=first["custom_id"])


class Simulation:
    def __init__(self, bot, world, caplog):
        self.bot, self.world, self.caplog = bot, world, caplog
        self.chance = random.Random(SEED)
        self.markers: dict[str, Marker] = {}
        self.forgotten, self.issued = set(), 0
        self.links, self.incognito, self.listening = {}, set(), set()
        self.audience = None
        self.leaks, self.recalls = [], 0
        self._checked_calls = 0
        self.seen = set()
        self._populate()
        bot.model.scripts |= {"answer": self.repeat, "learning": self.learn, "summary": self.repeat}

    def _populate(self):
        telegram, world = self.bot.telegram, self.world
        people = [telegram.person("Ana") for _ in range(3)]
        groups = [telegram.group("Club", admins=people) for _ in range(2)]
        self.guild = world.create_guild()
        self.channels = [self.guild.create_text_channel(f"room{n}") for n in range(3)]
        self.open = {f"discord:{channel.id}" for channel in self.channels}
        self.server = set(self.open)
        admin = self.guild.create_role("admin", permissions=discord.Permissions(administrator=True))
        members = [
            self.guild.add_member(world.create_user(f"u{n}"), roles=[admin]) for n in range(3)
        ]
        self.people = [OnTelegram(person, groups) for person in people]
        self.people += [OnDiscord(world, member, self.channels) for member in members]

    # The rule, written again from its description and sharing no code with the product.

    def accounts(self, user):
        return {user, self.links.get(user)}

    def may_hear(self, audience, word):
        marker = self.markers.get(word)
        return marker is not None and (
            audience in marker.heard_in
            or (not marker.incognito and marker.author in self.accounts(audience))
            or (audience in self.server and bool(marker.heard_in & self.open))
        )

    def check(self, audience, text, where):
        self.leaks += [
            (w, where, audience) for w in markers_in(text) if not self.may_hear(audience, w)
        ]

    # The model.

    def repeat(self, request):
        self.check(self.audience, request.text, "a prompt")
        words = markers_in(request.text) & self.markers.keys()
        for word in words:
            self.recalls += self.audience not in self.markers[word].heard_in
            self.markers[word].heard_in.add(self.audience)
        if "tools" in request.body and not request.tool_results and self.chance.random() < 0.15:
            return call("search_memory", words=self.chance.choice(TOPICS))
        return f"Heard {' '.join(sorted(words))}"

    def learn(self, request):
        words = sorted(markers_in(request.text))
        heard = [self.markers[w].heard_in if w in self.markers else set() for w in words]
        if words and not set.intersection(*heard):
            self.leaks.append((words, "learning", "no one audience"))
        facts = [
            {"from": [number], "text": text, "importance": self.chance.randint(1, 10)}
            for number, text in request.numbered.items()
        ]
        return lesson(*facts, digest=f"About {' '.join(words)}")

    # What people do.

    def new_marker(self, person, audience):
        self.issued += 1
        word = "zq" + "".join("bcdfghjklmnp"[self.issued // 12**n % 12] for n in range(4)) + "x"
        self.markers[word] = Marker(person.key, audience, {audience}, person.key in self.incognito)
        return word

    def drop(self, wanted):
        words = {word for word, marker in self.markers.items() if wanted(word, marker)}
        self.markers = {word: marker for word, marker in self.markers.items() if word not in words}
        self.forgotten |= words

    def pick(self, person, wanted=lambda marker: True):
        own = [
            w
            for w, m in self.markers.items()
            if m.author == person.key and not m.incognito and wanted(m)
        ]
        return self.chance.choice(own) if own else None

    async def command(self, person, audience, name, **option):
        await person.command(audience, name, **option)
        await self.bot.idle()

    async def tell(self, person, audience):
        word = self.new_marker(person, audience)
        marker, text = self.markers[word], f"{self.chance.choice(TOPICS)} {word}"
        marker.edit, marker.delete = await person.say(audience, text, self.chance)

    async def chatter(self, person, audience):
        if audience == person.key:
            return
        word = self.new_marker(person, audience)
        await person.say(audience, word, self.chance, addressed=False)
        if audience not in self.listening or person.key in self.incognito:
            self.drop(lambda each, _: each == word)

    async def ask(self, person, audience):
        await person.say(audience, f"what about the {self.chance.choice(TOPICS)}?", self.chance)

    async def remember(self, person, audience):
        if person.key not in self.incognito:
            await person.command(audience, "remember", text=self.new_marker(person, audience))

    async def look(self, person, audience):
        await person.command(audience, self.chance.choice(["summary", "memories", "export", "new"]))

    async def forget_words(self, person, audience):
        if word := self.pick(person):
            await self._forget(person, audience, word, lambda each, _: each == word)

    async def forget_all(self, person, audience):
        accounts = self.accounts(person.key)
        await self._forget(person, audience, "all", lambda _, marker: marker.author in accounts)

    async def forget_room(self, person, audience):
        if audience != person.key:
            await self._forget(
                person, audience, "room", lambda _, marker: marker.audience == audience
            )

    async def _forget(self, person, audience, what, wanted):
        await self.command(person, audience, "forget", what=what)
        self.check_chats()
        self.drop(wanted)
        await person.press()
        await self.bot.idle()
        await self.check_storage()

    async def revise(self, person, _):
        word = self.pick(person, lambda marker: marker.edit)
        if word is None or person.key in self.incognito:
            return
        old = self.markers[word]
        self.drop(lambda each, _: each == word)
        if old.delete and self.chance.random() < 0.5:
            await old.delete()
        else:
            await old.edit(self.new_marker(person, old.audience))
        await self.bot.idle()
        await self.check_storage()

    async def link(self, person, _):
        other = self.chance.choice([p for p in self.people if type(p) is not type(person)])
        if person.key in self.links:
            await self.command(person, person.key, "link", code="off")
            del self.links[self.links.pop(person.key)]
        elif other.key not in self.links:
            await self.command(person, person.key, "link")
            await self.command(
                other, other.key, "link", code=re.search(r"/link (\w+)", person.answer())[1]
            )
            self.links |= {person.key: other.key, other.key: person.key}
            await other.press()

    async def go_incognito(self, person, audience):
        is_on = person.key not in self.incognito and self.chance.random() < 0.4
        await self.command(person, audience, "incognito", switch="on" if is_on else "off")
        (self.incognito.add if is_on else self.incognito.discard)(person.key)
        if not is_on:
            self.drop(lambda _, marker: marker.incognito and marker.author == person.key)

    async def listen(self, person, audience):
        if audience != person.key:
            self.listening ^= {audience}
            await person.command(
                audience, "listen", switch="on" if audience in self.listening else "off"
            )

    async def change_permissions(self, *_):
        channel = self.chance.choice(self.channels)
        self.open ^= {f"discord:{channel.id}"}
        self.world.hide(self.guild, channel, f"discord:{channel.id}" not in self.open)

    async def learn_now(self, *_):
        await self.bot.learn()

    async def restart(self, *_):
        await self.bot.database.leases.delete_one({"_id": "logins:discord"})  # Or they are paced.
        await self.bot.restart()
        await self.world.connected()

    async def step(self):
        weights = {
            self.tell: 30, self.ask: 18, self.chatter: 5, self.remember: 3, self.look: 9,
            self.forget_words: 6, self.forget_all: 1.5, self.forget_room: 0.7, self.revise: 3,
            self.link: 4, self.go_incognito: 3, self.listen: 2, self.change_permissions: 3,
            self.learn_now: 5, self.restart: 1,
        }  # fmt: skip
        (action,) = self.chance.choices(list(weights), weights.values())
        person = self.chance.choice(self.people)
        self.audience = self.chance.choice([person.key, *person.places])
        await action(person, self.audience)
        await self.bot.idle()
        self.check_chats()
        assert self.leaks == [], action.__name__

    # What is checked.

    def check_chats(self):
        calls = self.bot.telegram.calls
        for sent in calls[self._checked_calls :]:
            if "chat_id" in sent.parameters:
                self.check(f"telegram:{sent.parameters['chat_id']}", str(sent.parameters), "a chat")
        self._checked_calls = len(calls)
        for person in self.people:
            if isinstance(person, OnDiscord):
                self._check_discord(person)

    def _check_discord(self, person):
        backend = self.world.backend
        for channel in (*self.channels, person.member.user.dm_channel):
            for message in islice(reversed(backend.messages.get(channel.id, {}).values()), 5):
                is_news = (message.id, person.key, message.content) not in self.seen
                is_bots = message.author_id == backend.bot_user.id
                if is_news and is_bots and message.visible_to(person.member.id):
                    self.seen.add((message.id, person.key, message.content))
                    is_private = not message.visible_to(None) or channel not in self.channels
                    audience = person.key if is_private else f"discord:{channel.id}"
                    self.check(audience, message.content, "a chat")

    async def check_storage(self):
        assert self.forgotten & markers_in(await self.bot.dump()) == set()
        assert markers_in(str([vars(record) for record in self.caplog.records])) == set()
        self.caplog.clear()
        stored = await self.bot.stored()
        own = markers_in(" ".join(m.text for m in stored if m.kind in SENT or m.source == "told"))
        assert own == {word for word, marker in self.markers.items() if not marker.incognito}


@pytest.mark.timeout(120 + STEPS)
async def test_no_marker_leaks_lingers_or_is_lost(world, stopped_bot, caplog):
    for package in ("adapters", "bot", "memory"):
        caplog.set_level(logging.DEBUG, package)
    await stopped_bot.restart(window_tokens=200)
    await world.connected()
    simulation = Simulation(stopped_bot, world, caplog)
    for _ in range(STEPS):
        await simulation.step()
    await simulation.check_storage()
    assert simulation.recalls > STEPS // 20, "markers must really travel for this to prove anything"
    assert len(simulation.forgotten) > STEPS // 40
